import { type Context, Hono } from "hono";
import type { Child, FC } from "hono/jsx";
import { type Automation, needsAttention } from "../../core/automations/automations.ts";
import { formatInstant } from "../../core/automations/times.ts";
import { takesWebhook } from "../../core/automations/triggers.ts";
import { automationCard, STATE_WORDS, scheduleInWords } from "../../core/conversation/cards.ts";
import type { Actor } from "../../core/operations/actor.ts";
import { namesOf } from "../../core/operations/destination-names.ts";
import { listEvents } from "../../core/operations/events.ts";
import { getAutomation, getSigningSecret, listAutomations } from "../../core/operations/finding.ts";
import { type LastRun, lastRunsOf, listRuns, type RunRecord } from "../../core/operations/history.ts";
import { runNow } from "../../core/operations/running.ts";
import { routinesOf, switchRoutine } from "../../core/operations/starters.ts";
import { pauseAutomation, resumeAutomation } from "../../core/operations/switching.ts";
import { whyNoCommands } from "../../core/operations/tasking.ts";
import { getWebhookSecret, rotateWebhookSecret } from "../../core/operations/webhook-secrets.ts";
import { orRefusal, Refusal } from "../../core/store/refusal.ts";
import { webhookUrlOf } from "../api/webhook.ts";
import { commandRoutes } from "../automations/command.tsx";
import { EventList, eventRoutes } from "../automations/events.tsx";
import { Starters } from "../automations/starters.tsx";
import { WebhookPanel } from "../automations/webhook.tsx";
import { committed, formOf, type SignedIn, STATUS_OF } from "../context.ts";
import { Blocks } from "./blocks.tsx";
import { Badge, Flash, Older, page } from "./layout.tsx";

const LATEST_EVENTS = 8;

const AutomationRow: FC<{ actor: Actor; automation: Automation; last?: LastRun }> = ({ actor, automation, last }) => {
  const { id, state, definition, nextRunAt } = automation;
  return (
    <li>
      <div>
        <a class="title" href={`/automations/${id}`}>
          {definition.title}
        </a>{" "}
        <Badge kind={state}>{STATE_WORDS[state]}</Badge>{" "}
        {needsAttention(automation) && <Badge kind="failed">needs attention</Badge>}
        <p class="muted">
          {scheduleInWords(definition)} · to {namesOf(actor, automation)}
        </p>
      </div>
      <div class="aside">
        {last && (
          <a href={`/runs/${last.id}`}>
            Last run <Badge kind={last.status} />
          </a>
        )}
        {nextRunAt && <p class="muted">Next {formatInstant(nextRunAt, actor.person.zone ?? definition.zone)}</p>}
      </div>
    </li>
  );
};

const RunRow: FC<{ run: RunRecord; zone: string }> = ({ run, zone }) => (
  <li>
    <div>
      <a class="title" href={`/runs/${run.id}`}>
        {formatInstant(run.dueAt, zone)}
      </a>
      <p class="muted">{run.explanation ?? run.headline}</p>
    </div>
    <div class="aside">
      <Badge kind={run.status} />
    </div>
  </li>
);

const TaskLink: FC<{ actor: Actor; automation: Automation }> = ({ actor, automation }) => {
  const { task } = automation.definition;
  if (automation.ownerId !== actor.person.id) return null;
  if (task.kind === "workflow")
    return (
      <a class="button" href={`/workflows/${task.workflow}`}>
        Its workflow
      </a>
    );
  if (task.kind !== "command") return null;
  const problem = whyNoCommands(actor);
  return problem ? (
    <span class="note">{problem}</span>
  ) : (
    <a class="button" href={`/automations/${automation.id}/command`}>
      Edit
    </a>
  );
};

const Controls: FC<{ actor: Actor; automation: Automation }> = ({
  actor,
  automation,
  automation: { id, state, version },
}) => (
  <form method="post" action={`/automations/${id}/run`} class="buttons noted">
    <input type="hidden" name="version" value={version} />
    {state === "active" && (
      <button type="submit" formaction={`/automations/${id}/pause`}>
        Pause
      </button>
    )}
    {(state === "paused" || state === "draft") && (
      <button type="submit" formaction={`/automations/${id}/resume`} class="primary">
        {state === "draft" ? "Turn on" : "Resume"}
      </button>
    )}
    <button type="submit">{state === "draft" ? "Try it now" : "Run now"}</button>
    <TaskLink actor={actor} automation={automation} />
  </form>
);

async function showList(c: Context<SignedIn>, refusal?: Refusal): Promise<Response> {
  const { actor } = c.var;
  const { items, next } = await listAutomations(actor, { cursor: c.req.query("cursor") });
  const lastRuns = await lastRunsOf(
    actor,
    items.map(({ id }) => id),
  );
  const starters = <Starters routines={await routinesOf(actor)} />;
  const noCommands = whyNoCommands(actor);
  return page(
    c,
    "Automations",
    <main>
      <h1>Automations</h1>
      <Flash failure={refusal?.message} />
      {items.length === 0 ? (
        <>
          <p class="muted">
            Nothing yet. <a href="/chat">Open the chat</a> and say “remind me tomorrow at 9 to water the plants”.
          </p>
          {starters}
        </>
      ) : (
        <>
          <ul class="rows">
            {items.map((automation) => (
              <AutomationRow actor={actor} automation={automation} last={lastRuns.get(automation.id)} />
            ))}
          </ul>
          <Older cursor={next} />
          <details open={refusal !== undefined || c.req.query("routines") !== undefined}>
            <summary>Daily routines and starters</summary>
            {starters}
          </details>
        </>
      )}
      <p class="buttons">
        {noCommands ? (
          <span class="note">{noCommands}</span>
        ) : (
          <a class="button" href="/automations/new/command">
            New shell command
          </a>
        )}
      </p>
    </main>,
    refusal && STATUS_OF[refusal.code],
  );
}

/** Its webhook and its latest events, which are for its owner alone. */
async function triggerSections(c: Context<SignedIn>, automation: Automation): Promise<Child> {
  const { actor } = c.var;
  const { id, ownerId, definition, deletedAt } = automation;
  if (ownerId !== actor.person.id) return null;
  const { items, next } = await listEvents(actor, id, { limit: LATEST_EVENTS });
  if (!definition.triggers && items.length === 0) return null;
  return (
    <>
      {takesWebhook(definition) && !deletedAt && (
        <WebhookPanel
          id={id}
          url={webhookUrlOf(actor.core, id)}
          secret={await getWebhookSecret(actor, automation)}
          isOpen={c.req.query("secret") !== undefined}
        />
      )}
      <h2>Events</h2>
      <EventList automation={automation} events={items} zone={actor.person.zone ?? definition.zone} />
      {next && (
        <p class="buttons">
          <a href={`/automations/${id}/events`}>All events</a>
        </p>
      )}
    </>
  );
}

export const automationRoutes = new Hono<SignedIn>()
  .get("/", (c) => showList(c))
  .post("/routines/:starter/:state{on|off}", async (c) => {
    const { starter, state } = c.req.param();
    const switched = await orRefusal(() => committed(c, switchRoutine(c.var.actor, starter, state === "on")));
    return switched instanceof Refusal ? showList(c, switched) : c.redirect("/automations?routines", 303);
  })
  .route("/", commandRoutes)
  .route("/", eventRoutes)
  .post("/:id/webhook-secret", async (c) => {
    const { id } = await committed(c, rotateWebhookSecret(c.var.actor, c.req.param("id")));
    return c.redirect(`/automations/${id}?secret#webhook`, 303);
  })
  .get("/:id", async (c) => {
    const { actor } = c.var;
    const automation = await getAutomation(actor, c.req.param("id"));
    const { items, next } = await listRuns(actor, { automation: automation.id, cursor: c.req.query("cursor") });
    const { title, zone } = automation.definition;
    const signingSecret = await getSigningSecret(actor, automation);
    return page(
      c,
      title,
      <main>
        <h1>
          {title}{" "}
          <Badge kind={automation.state}>{automation.deletedAt ? "deleted" : STATE_WORDS[automation.state]}</Badge>
        </h1>
        <section class="panel">
          <Blocks blocks={automationCard(actor, { ...automation, deletedAt: null }).blocks.slice(1)} />
          {signingSecret && (
            <details>
              <summary>The secret that its webhooks are signed with</summary>
              <pre>{signingSecret}</pre>
            </details>
          )}
          {!automation.deletedAt && <Controls actor={actor} automation={automation} />}
        </section>
        {await triggerSections(c, automation)}
        <h2>Runs</h2>
        {items.length === 0 ? (
          <p class="muted">It has not run yet. Every run, and every skipped one, will be listed here.</p>
        ) : (
          <ul class="rows">
            {items.map((run) => (
              <RunRow run={run} zone={actor.person.zone ?? zone} />
            ))}
          </ul>
        )}
        <Older cursor={next} />
      </main>,
    );
  })
  .post("/:id/:action{pause|resume}", async (c) => {
    const { actor } = c.var;
    const { id, action } = c.req.param();
    const { version } = await formOf(c);
    const change = action === "pause" ? pauseAutomation(actor, id) : resumeAutomation(actor, id, Number(version));
    return c.redirect(`/automations/${(await actor.core.store.transact(await change)).id}`, 303);
  })
  .post("/:id/run", async (c) => {
    const { actor } = c.var;
    const { runId } = await actor.core.store.transact(await runNow(actor, c.req.param("id")));
    return c.redirect(`/runs/${runId}`, 303);
  });
