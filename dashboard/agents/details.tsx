import type { FC } from "hono/jsx";
import { type Agent, agentName, DEFAULT_AGENT } from "../../core/agents/agents.ts";
import { changeBlocks, profileBlocks } from "../../core/agents/cards.ts";
import { formatInstant } from "../../core/automations/times.ts";
import type { Actor } from "../../core/operations/actor.ts";
import { mayEditAgent } from "../../core/operations/agents.ts";
import type { OwnTask } from "../../core/operations/tasks.ts";
import { Blocks } from "../pages/blocks.tsx";
import { Badge, Flash, type Flashed } from "../pages/layout.tsx";
import { StateBadge } from "./list.tsx";

interface Props {
  actor: Actor;
  agent: Agent;
}

const Controls: FC<{ agent: Agent }> = ({ agent: { id, state, ownerId } }) => (
  <form method="post" action={`/agents/${id}/${state === "active" ? "pause" : "resume"}`} class="buttons">
    {state === "deleted" ? (
      <button type="submit" class="primary">
        Undo
      </button>
    ) : (
      <>
        <a class="button" href={`/agents/${id}/edit`}>
          Edit
        </a>
        {id !== DEFAULT_AGENT && <button type="submit">{state === "paused" ? "Resume" : "Pause"}</button>}
        {ownerId && (
          <button type="submit" formaction={`/agents/${id}/delete`} class="danger">
            Delete
          </button>
        )}
      </>
    )}
  </form>
);

const Change: FC<Props & { heldBack: Agent }> = ({ actor, agent, heldBack }) => (
  <form method="post" action={`/agents/${agent.id}/accept`} class="panel attention">
    <p class="title">Someone has changed it. For you it works as before until you accept.</p>
    <Blocks blocks={changeBlocks(actor.core.kits, heldBack, agent)} />
    <div class="buttons">
      <button type="submit" name="version" value={agent.version} class="primary">
        Accept
      </button>
    </div>
  </form>
);

const TaskRow: FC<{ task: OwnTask; zone: string }> = ({ task, zone }) => {
  const { id, agentId, text, status, deadline, wakeAt, assignedBy } = task;
  const facts = [
    deadline && `Due ${formatInstant(deadline, zone)}`,
    wakeAt && `runs by itself on ${formatInstant(wakeAt, zone)}`,
    assignedBy && `Assigned by ${assignedBy}`,
  ];
  return (
    <li>
      <div>
        <span id={`task-${id}`}>{text}</span> {status === "running" && <Badge kind={status}>under way</Badge>}
        <p class="muted">{facts.filter(Boolean).join(" · ")}</p>
      </div>
      <form method="post" action={`/agents/${agentId}/tasks/${id}/done`} class="aside">
        <button type="submit" aria-describedby={`task-${id}`}>
          Tick off
        </button>
      </form>
    </li>
  );
};

/** `heldBack` is the older version that still works for the reader. */
export const AgentPage: FC<Props & Flashed & { heldBack?: Agent; tasks: OwnTask[] }> = ({
  actor,
  agent,
  heldBack,
  tasks,
  ...flashed
}) => (
  <main>
    <h1>
      {agentName(agent.name)} <StateBadge agent={agent} />
    </h1>
    <p class="muted">
      {agent.ownerId ? "Your agent" : "Shared agent"} · version {agent.version}
      {agent.state === "active" && ` · talk to it in the chat with “${agent.name}: …”`}
    </p>
    <Flash {...flashed} />
    {heldBack && <Change actor={actor} agent={agent} heldBack={heldBack} />}
    <section class="panel">
      <Blocks blocks={profileBlocks(actor.core.kits, agent)} />
      {mayEditAgent(actor, agent) ? (
        <Controls agent={agent} />
      ) : (
        <p class="note buttons">Everyone shares it, so only an admin can change it.</p>
      )}
    </section>
    <h2>Your open tasks for it</h2>
    {tasks.length === 0 ? (
      <p class="muted">
        None.{agent.state !== "deleted" && ` Give it one in the chat with “task for ${agent.name}: …”.`}
      </p>
    ) : (
      <ul class="rows">
        {tasks.map((task) => (
          <TaskRow task={task} zone={actor.person.zone ?? task.terms.zone} />
        ))}
      </ul>
    )}
  </main>
);
