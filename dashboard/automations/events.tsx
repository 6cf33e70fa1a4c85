import { Hono } from "hono";
import type { FC } from "hono/jsx";
import type { Automation } from "../../core/automations/automations.ts";
import { formatInstant } from "../../core/automations/times.ts";
import {
  canRunAnyway,
  EVENT_WORDS,
  type EventRecord,
  listEvents,
  runAnyway,
  tryCondition,
} from "../../core/operations/events.ts";
import { getAutomation } from "../../core/operations/finding.ts";
import { count } from "../../core/store/text.ts";
import { committed, type SignedIn } from "../context.ts";
import { Badge, Older, page } from "../pages/layout.tsx";

const EventRow: FC<{ automationId: string; event: EventRecord; zone: string }> = ({ automationId, event, zone }) => {
  const { id, summary, status, reason, runId, at } = event;
  const title = status === "refused" ? `${summary}: ${count(event.count, "call")}` : summary;
  return (
    <li>
      <div>
        {runId ? <a href={`/runs/${runId}`}>{title}</a> : title} <Badge kind={status}>{EVENT_WORDS[status]}</Badge>
        <p class="muted">{[formatInstant(at, zone), reason].filter(Boolean).join(" · ")}</p>
      </div>
      {canRunAnyway(event) && (
        <form method="post" action={`/automations/${automationId}/events/${id}/run`} class="aside">
          <button type="submit">Run anyway</button>
        </form>
      )}
    </li>
  );
};

export const EventList: FC<{ automation: Automation; events: EventRecord[]; zone: string }> = (props) => {
  const { automation, events, zone } = props;
  const { id, definition, deletedAt } = automation;
  return (
    <>
      {events.length === 0 ? (
        <p class="muted">
          Nothing has happened yet. Every event, and every one that was turned away, will be listed here.
        </p>
      ) : (
        <ul class="rows">
          {events.map((event) => (
            <EventRow automationId={id} event={event} zone={zone} />
          ))}
        </ul>
      )}
      {definition.condition && !deletedAt && (
        <form method="post" action={`/automations/${id}/events/try`} class="buttons noted">
          <button type="submit">Try on recent events</button>
          <span class="note">One paid check of its condition. It runs nothing.</span>
        </form>
      )}
    </>
  );
};

export const eventRoutes = new Hono<SignedIn>()
  .get("/:id/events", async (c) => {
    const { actor } = c.var;
    const automation = await getAutomation(actor, c.req.param("id"), "inspect");
    const { items, next } = await listEvents(actor, automation.id, { cursor: c.req.query("cursor") });
    const { title, zone } = automation.definition;
    return page(
      c,
      `Events of ${title}`,
      <main>
        <h1>
          Events of <a href={`/automations/${automation.id}`}>{title}</a>
        </h1>
        <EventList automation={automation} events={items} zone={actor.person.zone ?? zone} />
        <Older cursor={next} />
      </main>,
    );
  })
  .post("/:id/events/try", async (c) =>
    c.redirect(`/runs/${await committed(c, tryCondition(c.var.actor, c.req.param("id")))}`, 303),
  )
  .post("/:id/events/:event/run", async (c) => {
    const { automation, runId } = await committed(c, runAnyway(c.var.actor, c.req.param("event")));
    return c.redirect(runId ? `/runs/${runId}` : `/automations/${automation.id}`, 303);
  });
