import { Hono } from "hono";
import type { Child, FC } from "hono/jsx";
import { formatClock, formatInstant } from "../../core/automations/times.ts";
import { parseMarkdown } from "../../core/delivery/markdown.ts";
import { paragraph } from "../../core/delivery/message.ts";
import { type DeliveryRecord, getTimeline, type Timeline } from "../../core/operations/history.ts";
import type { StoredStep } from "../../core/runs/steps.ts";
import { formatCharge } from "../../core/spend/ledger.ts";
import type { SignedIn } from "../context.ts";
import { Blocks } from "./blocks.tsx";
import { Badge, page } from "./layout.tsx";

interface Moment {
  at: Date | null;
  title: Child;
  /** Shown when the moment is opened. */
  detail?: string;
}

const MODES = { slot: "Due", manual: "Started by hand", trial: "Trial asked for", chat: "Asked in chat" };

const took = (ms: number): string => (ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(1)} s`);

function stepMoment({ step, at, durationMs }: StoredStep): Moment {
  switch (step.kind) {
    case "prompt": {
      const said = step.entries.map((entry) => (entry.role === "assistant" ? entry.turn.text : entry.text));
      return { at, title: "Prompt", detail: [step.system, ...said].join("\n\n") };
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
        title: [`${step.name}${verdict}`, step.source, took(durationMs)].filter(Boolean).join(" · "),
        detail: step.text,
      };
    }
    case "nudge":
      return { at, title: step.limit ? "Asked to wrap up" : "Asked to go on", detail: step.text };
    case "model_failure":
      return {
        at,
        title: `Model call failed: ${step.failure.reason.replaceAll("_", " ")}`,
        detail: step.failure.detail,
      };
  }
}

function deliveryMoment(
  { kind, surface, chat, status, explanation, finishedAt }: DeliveryRecord,
  run: Timeline,
): Moment {
  const name = run.definition?.destinations.find(({ id }) => id === chat)?.name ?? surface;
  const what = kind === "notice" ? "Notice to the owner" : `${kind === "result" ? "Result" : "Reply"} to ${name}`;
  return {
    at: finishedAt,
    title: (
      <>
        {what} <Badge kind={status} /> {explanation}
      </>
    ),
  };
}

const momentsOf = (run: Timeline): Moment[] => [
  { at: run.dueAt, title: `${MODES[run.mode]}${run.late ? " (ran late)" : ""}` },
  ...(run.startedAt
    ? [{ at: run.startedAt, title: `Started ${took(run.startedAt.getTime() - run.dueAt.getTime())} later` }]
    : []),
  ...run.steps.map(stepMoment),
  ...(run.finishedAt ? [{ at: run.finishedAt, title: <Badge kind={run.status} /> }] : []),
  ...run.deliveries.map((delivery) => deliveryMoment(delivery, run)),
];

const Result: FC<{ run: Timeline }> = ({ run: { explanation, headline, report, definition } }) => {
  const written = [explanation ? "" : headline, report].filter(Boolean).join("\n\n");
  if (!explanation && !written) return null;
  return (
    <section class="panel">
      {explanation && <p class="error">{explanation}</p>}
      <Blocks blocks={definition?.task.kind === "message" ? [paragraph(written)] : parseMarkdown(written)} />
    </section>
  );
};

export const runRoutes = new Hono<SignedIn>().get("/:id", async (c) => {
  const run = await getTimeline(c.var.actor, c.req.param("id"));
  const zone = c.var.actor.person.zone ?? run.definition?.zone ?? "UTC";
  const title = run.definition?.title ?? "Chat";
  const unsettled = !run.finishedAt || run.deliveries.some(({ status }) => status === "pending");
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
          formatCharge(run.spent),
        ]
          .filter(Boolean)
          .join(" · ")}
      </p>
      <Result run={run} />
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
});
