import { type Context, Hono } from "hono";
import type { Child, FC } from "hono/jsx";
import { agentName } from "../../core/agents/agents.ts";
import { formatClock, formatInstant } from "../../core/automations/times.ts";
import { filePath } from "../../core/delivery/files.ts";
import { parseMarkdown } from "../../core/delivery/markdown.ts";
import { paragraph, quote } from "../../core/delivery/message.ts";
import { type DeliveryRecord, getFile, getTimeline, type Timeline } from "../../core/operations/history.ts";
import { sendAgain } from "../../core/operations/resending.ts";
import type { StoredStep, ToolStep } from "../../core/runs/steps.ts";
import { formatCharge, formatUsd } from "../../core/spend/ledger.ts";
import { Refusal } from "../../core/store/refusal.ts";
import { surfaceName } from "../../core/store/surfaces.ts";
import { count } from "../../core/store/text.ts";
import { fileResponse, formOf, type SignedIn } from "../context.ts";
import { Blocks } from "./blocks.tsx";
import { Badge, page } from "./layout.tsx";

interface Moment {
  at: Date | null;
  title: Child;
  /** Shown when the moment is opened. */
  detail?: string;
}

const MODES: Record<Timeline["mode"], string> = {
  event: "Due for its events",
  check: "Check asked for",
  step: "Step begun",
  handoff: "Handed over",
  task: "Task begun",
  slot: "Due",
  manual: "Started by hand",
  trial: "Trial asked for",
  chat: "Asked in chat",
};

const LOOSE_TITLES: Partial<Record<Timeline["mode"], string>> = {
  handoff: "Hand-off to",
  task: "Task for",
  chat: "Chat with",
};

const FIXED_TITLES: Partial<Record<Timeline["mode"], string>> = {
  check: "Check of a condition",
  step: "Step of a workflow",
};

const ORIGINS: Partial<Record<Timeline["mode"], string>> = {
  handoff: "The run that handed it over",
  step: "The workflow's run",
};

const took = (ms: number): string => (ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(1)} s`);

const isMission = ({ mode }: Timeline): boolean => mode === "handoff" || mode === "task";

const LIMITS = {
  turn_limit: "its turns",
  time_limit: "its time",
  cost_limit: "its cost limit",
  over_budget: "a budget",
};

function delegationOf({ delegated, held }: ToolStep): string | undefined {
  if (!delegated) return undefined;
  const { to, share, later } = delegated;
  const verb = later ? "left a task for" : held ? "asked to hand work to" : "handed work to";
  return `${verb} ${agentName(to)}${share > 0 ? `, with up to ${formatUsd(share)}` : ""}`;
}

function stageTitle(name: string, state: Child, runId: string | undefined): Child {
  return (
    <>
      Step “{name}” {state} {runId && <a href={`/runs/${runId}`}>Its run</a>}
    </>
  );
}

function stepMoment({ step, at, durationMs }: StoredStep): Moment {
  switch (step.kind) {
    case "events":
      return { at, title: `Took ${count(step.summaries.length, "event")}`, detail: step.summaries.join("\n") };
    case "verdicts":
      return { at, title: `Judged ${count(step.judged.length, "event")}` };
    case "command":
      return { at, title: "Shell command started" };
    case "plan":
      return {
        at,
        title: `Workflow “${step.plan.name}”, version ${step.version}`,
        detail: step.inputs.map(([name, value]) => `${name}: ${value}`).join("\n"),
      };
    case "stage_begun":
      return { at, title: stageTitle(step.name, "begun", step.runId) };
    case "stage": {
      const status = step.trouble?.status ?? (step.isQuiet ? "quiet" : "completed");
      return { at, title: stageTitle(step.name, <Badge kind={status} />, step.runId), detail: step.output };
    }
    case "capped":
      return { at, title: "Stopped by a shared limit" };
    case "prompt": {
      const said = step.entries.map((entry) => (entry.role === "assistant" ? entry.turn.text : entry.text));
      return {
        at,
        title: step.privacy ? "Prompt · holds private data" : "Prompt",
        detail: [step.system, ...said].join("\n\n"),
      };
    }
    case "model": {
      const { turn, charge } = step;
      const calls = turn.calls.map((call) => `${call.name} ${JSON.stringify(call.arguments, null, 2)}`);
      const asked = turn.calls.length > 0 ? `calls ${turn.calls.map(({ name }) => name).join(", ")}` : "answers";
      const title = `Model ${asked} · ${took(durationMs)} · ${formatCharge(charge)}`;
      return { at, title, detail: [turn.text, ...calls].join("\n").trim() };
    }
    case "tool": {
      const verdict = step.refused ? " was refused" : step.failed ? " failed" : "";
      return {
        at,
        title: [`${step.name}${verdict}`, step.source, delegationOf(step), took(durationMs)]
          .filter(Boolean)
          .join(" · "),
        detail: step.text,
      };
    }
    case "nudge":
      return {
        at,
        title: step.limit ? `Asked to wrap up, near the end of ${LIMITS[step.limit]}` : "Asked to go on",
        detail: step.text,
      };
    case "model_failure":
      return {
        at,
        title: `Model call failed: ${step.failure.reason.replaceAll("_", " ")}${step.fellBack ? " · the fallback model takes over" : ""}`,
        detail: step.failure.detail,
      };
  }
}

function deliveryMoment(run: Timeline, delivery: DeliveryRecord): Moment {
  const { kind, surface, name, link, status, explanation, maybeTwice, finishedAt } = delivery;
  const noun = isMission(run)
    ? delivery === run.deliveries[0]
      ? "Opening message"
      : "Message"
    : kind === "notice"
      ? "Notice to the owner"
      : "Reply";
  const what = kind === "result" ? `Result to ${name}` : `${noun} in ${surfaceName(surface)}`;
  return {
    at: finishedAt,
    title: (
      <>
        {link ? <a href={link}>{what}</a> : what} <Badge kind={status} /> {explanation}
        {status === "held" && "It waits for their quiet hours to end."}
        {maybeTwice && " An attempt got no answer, so it may have arrived twice."}
      </>
    ),
  };
}

/** A workflow's step is one moment: its beginning until it has ended, and then its end. */
const isSuperseded = ({ step }: StoredStep, { steps }: Timeline): boolean =>
  step.kind === "stage_begun" && steps.some((later) => later.step.kind === "stage" && later.step.name === step.name);

const momentsOf = (run: Timeline): Moment[] => [
  { at: run.dueAt, title: `${MODES[run.mode]}${run.late ? " (ran late)" : ""}` },
  ...(run.startedAt
    ? [{ at: run.startedAt, title: `Started ${took(run.startedAt.getTime() - run.dueAt.getTime())} later` }]
    : []),
  ...run.steps.filter((step) => !isSuperseded(step, run)).map(stepMoment),
  ...(run.finishedAt ? [{ at: run.finishedAt, title: <Badge kind={run.status} /> }] : []),
  ...run.deliveries.map((delivery) => deliveryMoment(run, delivery)),
];

const Result: FC<{ run: Timeline }> = ({
  run: { id: runId, mode, explanation, headline, report, definition, files },
}) => {
  // The report of an answer in chat holds its headline already.
  const written = [explanation || (mode === "chat" && report) ? "" : headline, report].filter(Boolean).join("\n\n");
  if (!explanation && !written) return null;
  return (
    <section class="panel">
      {explanation && <p class="error">{explanation}</p>}
      <Blocks blocks={definition?.task.kind === "message" ? [paragraph(written)] : parseMarkdown(written)} />
      {files.map(({ id, name }) => (
        <p>
          <a href={filePath(runId, id)}>{name}</a>
        </p>
      ))}
    </section>
  );
};

function Verdicts({ run }: { run: Timeline }): ReturnType<FC> {
  const judged = run.steps.flatMap(({ step }) => (step.kind === "verdicts" ? step.judged : []));
  if (judged.length === 0)
    return run.mode === "check" && run.status === "quiet" ? <p class="muted">There was no event to check.</p> : null;
  return (
    <ul class="rows">
      {judged.map(({ summary, matches, reason }) => (
        <li>
          <div>
            {summary}
            <p class="muted">{reason}</p>
          </div>
          <div class="aside">
            <Badge kind={matches ? "completed" : "unmatched"}>{matches ? "matches" : "does not match"}</Badge>
          </div>
        </li>
      ))}
    </ul>
  );
}

/** What a run outside any automation was asked, and where that came from. */
const Origin: FC<{ run: Timeline }> = ({ run: { automationId, definition, parentId, mode, inspectable } }) =>
  !automationId && inspectable ? (
    <div class="origin">
      {definition?.task.text && <Blocks blocks={[quote(definition.task.text)]} />}
      {parentId && <a href={`/runs/${parentId}`}>{ORIGINS[mode] ?? "The run that it follows"}</a>}
    </div>
  ) : null;

const SendAgain: FC<{ run: Timeline }> = ({ run: { id, status, inspectable, automationId } }) =>
  inspectable && automationId && (status === "completed" || status === "quiet") ? (
    <form method="post" action={`/runs/${id}/deliveries`} class="buttons">
      <input name="to" aria-label="Where to send it" placeholder="Where it has not arrived, or name a place" />
      <button type="submit">Send again</button>
    </form>
  ) : null;

async function runPage(c: Context<SignedIn>, id: string): Promise<Response> {
  const run = await getTimeline(c.var.actor, id);
  const zone = c.var.actor.person.zone ?? run.definition?.zone ?? "UTC";
  const task = run.definition?.task;
  const agent = task?.kind === "agent" ? agentName(task.agentName) : undefined;
  const title =
    (run.automationId && run.definition?.title) ||
    FIXED_TITLES[run.mode] ||
    (agent ? `${LOOSE_TITLES[run.mode]} ${agent}` : "Chat");
  // An approval can take days, which is too long to go on reloading.
  const unsettled =
    (!run.finishedAt && run.status !== "waiting") || run.deliveries.some(({ status }) => status === "pending");
  return page(
    c,
    title,
    <main data-unsettled={unsettled || undefined}>
      <h1>
        {run.automationId ? <a href={`/automations/${run.automationId}`}>{title}</a> : title}{" "}
        <Badge kind={run.status} />
      </h1>
      <p class="muted">
        {[
          `${formatInstant(run.dueAt, zone)} (${zone})`,
          run.version && `version ${run.version}`,
          agent && run.agentVersion && `${agent}, version ${run.agentVersion}`,
          formatCharge(run.spent),
        ]
          .filter(Boolean)
          .join(" · ")}
      </p>
      <Origin run={run} />
      <Result run={run} />
      <Verdicts run={run} />
      <SendAgain run={run} />
      <h2>Timeline</h2>
      <ol class="timeline">
        {momentsOf(run).map(({ at, title, detail }) => (
          <li>
            <time class="muted">{at && formatClock(at, zone)}</time>
            {detail ? (
              <details>
                <summary>{title}</summary>
                <pre>{detail}</pre>
              </details>
            ) : (
              <span>{title}</span>
            )}
          </li>
        ))}
      </ol>
    </main>,
  );
}

export const runRoutes = new Hono<SignedIn>()
  .get("/:id", (c) => runPage(c, c.req.param("id")))
  .get("/:id/files/:file", async (c) =>
    fileResponse(await getFile(c.var.actor, c.req.param("id"), c.req.param("file"))),
  )
  .post("/:id/deliveries", async (c) => {
    const { actor } = c.var;
    const id = c.req.param("id");
    const { to = "" } = await formOf(c);
    const { chats } = await actor.core.store.transact(await sendAgain(actor, id, to.trim() ? { to } : {}));
    if (chats.length === 0)
      throw new Refusal("conflict", "It has been sent wherever it goes. To send it anyway, name a place.");
    return c.redirect(`/runs/${id}`, 303);
  });
