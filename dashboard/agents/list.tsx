import type { FC } from "hono/jsx";
import { type Agent, agentName } from "../../core/agents/agents.ts";
import { toolsInWords } from "../../core/agents/cards.ts";
import type { Kit } from "../../core/tools/kit.ts";
import { Badge } from "../pages/layout.tsx";

interface Props {
  kits: Kit[];
  agents: Agent[];
}

export const StateBadge: FC<{ agent: Agent }> = ({ agent: { state } }) =>
  state === "active" ? null : <Badge kind={state} />;

const Rows: FC<Props> = ({ kits, agents }) => (
  <ul class="rows">
    {agents.map((agent) => (
      <li>
        <div>
          <a class="title" href={`/agents/${agent.id}`}>
            {agentName(agent.name)}
          </a>{" "}
          <StateBadge agent={agent} />
          <p>{agent.callWhen ? `Call it in when ${agent.callWhen}` : agent.role}</p>
          <p class="muted">Tools: {toolsInWords(kits, agent)}</p>
        </div>
      </li>
    ))}
  </ul>
);

export const AgentList: FC<Props> = ({ kits, agents }) => {
  const own = agents.filter(({ ownerId }) => ownerId);
  return (
    <main>
      <h1>Agents</h1>
      <p class="muted">
        Each has a job and a toolbox, and can use nothing outside it. Talk to one in <a href="/chat">the chat</a> with
        “researcher: …”.
      </p>
      <p class="buttons">
        <a class="button primary" href="/agents/new">
          New agent
        </a>
      </p>
      {own.length > 0 && (
        <>
          <h2>Yours</h2>
          <Rows kits={kits} agents={own} />
        </>
      )}
      <h2>Shared by everyone</h2>
      <Rows kits={kits} agents={agents.filter(({ ownerId }) => !ownerId)} />
    </main>
  );
};
