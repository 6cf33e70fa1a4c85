import { Hono } from "hono";
import { type EventRecord, listEvents, runAnyway } from "../../core/operations/events.ts";
import { committed, type SignedIn } from "../context.ts";

function eventDocument({ id, source, summary, status, reason, runId, count, at }: EventRecord): object {
  return { id, source, summary, status, reason, runId, at, [status === "refused" ? "calls" : "failedRuns"]: count };
}

export const eventApiRoutes = new Hono<SignedIn>()
  .get("/automations/:id/events", async (c) => {
    const { items, next } = await listEvents(c.var.actor, c.req.param("id"), c.req.query());
    return c.json({ items: items.map(eventDocument), next });
  })
  .post("/events/:id/run", async (c) => {
    const { runId, automation } = await committed(c, runAnyway(c.var.actor, c.req.param("id")));
    return c.json({ runId, automationId: automation.id, status: "queued" }, 202);
  });
