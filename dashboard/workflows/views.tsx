import type { Child, FC } from "hono/jsx";
import { agentName } from "../../core/agents/agents.ts";
import type { Automation } from "../../core/automations/automations.ts";
import type { Workflow, WorkflowStep } from "../../core/automations/workflows.ts";
import { STATE_WORDS } from "../../core/conversation/cards.ts";
import { count } from "../../core/store/text.ts";
import { Badge, Flash } from "../pages/layout.tsx";
import { KIND_WORDS } from "./form.tsx";
import { inputsAsTyped } from "./typed.ts";

export const WorkflowList: FC<{ workflows: Workflow[] }> = ({ workflows }) => (
  <main>
    <h1>Workflows</h1>
    <p class="muted">
      Saved steps that an automation runs in order. Start one in <a href="/chat">the chat</a> with “run my NAME every
      weekday at 9”.
    </p>
    <p class="buttons">
      <a class="button primary" href="/workflows/new">
        New workflow
      </a>
    </p>
    {workflows.length > 0 && (
      <ul class="rows">
        {workflows.map(({ id, version, plan }) => (
          <li>
            <div>
              <a class="title" href={`/workflows/${id}`}>
                {plan.name}
              </a>
              <p class="muted">
                {count(plan.steps.length, "step")} · version {version}
              </p>
            </div>
          </li>
        ))}
      </ul>
    )}
  </main>
);

const StepItem: FC<{ step: WorkflowStep }> = ({ step }) => (
  <li>
    <div class="prose">
      <span class="title">{step.name}</span>{" "}
      <span class="muted">{step.kind === "agent" ? `Ask ${agentName(step.agentName)}` : KIND_WORDS[step.kind]}</span>
      <p>{step.kind === "tool" ? `${step.tool} ${JSON.stringify(step.args)}` : step.text}</p>
    </div>
  </li>
);

const Runner: FC<{ automation: Automation; children?: Child }> = ({ automation, children }) => (
  <li>
    <div class="whole">
      <a class="title" href={`/automations/${automation.id}`}>
        {automation.definition.title}
      </a>{" "}
      <Badge kind={automation.state}>{STATE_WORDS[automation.state]}</Badge>
      {children}
    </div>
  </li>
);

export const WorkflowPage: FC<{ workflow: Workflow; automations: Automation[] }> = ({ workflow, automations }) => {
  const { id, version, plan } = workflow;
  return (
    <main>
      <h1>{plan.name}</h1>
      <p class="muted">
        Version {version}
        {plan.inputs.length > 0 && ` · inputs: ${inputsAsTyped(plan).replaceAll("\n", "; ")}`}
      </p>
      <ol class="rows">
        {plan.steps.map((step) => (
          <StepItem step={step} />
        ))}
      </ol>
      <form method="post" action={`/workflows/${id}/delete`} class="buttons noted">
        <a class="button" href={`/workflows/${id}/edit`}>
          Edit
        </a>
        <button type="submit" class="danger">
          Delete
        </button>
        {automations.length > 0 && <span class="note">Deleting it pauses the automations below.</span>}
      </form>
      {automations.length > 0 && (
        <>
          <h2>Run by</h2>
          <ul class="rows">
            {automations.map((automation) => (
              <Runner automation={automation} />
            ))}
          </ul>
        </>
      )}
    </main>
  );
};

export interface Refused {
  failure: string;
  /** The form that was sent, if it gave an automation another workflow. */
  typed?: Record<string, string>;
}

interface DeletedProps extends Partial<Refused> {
  workflow: Workflow;
  automations: Automation[];
  others: Workflow[];
}

const Replacement: FC<DeletedProps & { automation: Automation }> = ({ workflow, automation, others, typed }) => {
  const own = typed?.automation === automation.id ? typed : undefined;
  return (
    <form method="post" action={`/workflows/${workflow.id}/replace`} class="buttons">
      <input type="hidden" name="automation" value={automation.id} />
      <select name="workflow" aria-label="Workflow">
        {others.map(({ id, plan }) => (
          <option value={id} selected={id === own?.workflow}>
            {plan.name}
          </option>
        ))}
      </select>
      <input name="inputs" aria-label="Inputs" placeholder="Inputs, such as topic: AI news" value={own?.inputs} />
      <button type="submit">{automation.state === "paused" ? "Use it and resume" : "Use it"}</button>
    </form>
  );
};

export const DeletedWorkflow: FC<DeletedProps> = (props) => {
  const { workflow, automations, others, failure } = props;
  return (
    <main>
      <h1>
        {workflow.plan.name} <Badge kind="deleted" />
      </h1>
      <Flash failure={failure} />
      {automations.length > 0 && (
        <>
          <p>
            These ran it, and cannot run now. Give each another workflow, or <a href="/workflows/new">make a new one</a>
            .
          </p>
          <ul class="rows">
            {automations.map((automation) => (
              <Runner automation={automation}>
                {others.length > 0 && <Replacement {...props} automation={automation} />}
              </Runner>
            ))}
          </ul>
        </>
      )}
      <form method="post" action={`/workflows/${workflow.id}/restore`} class="buttons">
        <button type="submit">Bring it back</button>
        <a class="button" href="/workflows">
          All workflows
        </a>
      </form>
    </main>
  );
};
