import { type Context, Hono } from "hono";
import { z } from "zod";
import type { Automation } from "../../core/automations/automations.ts";
import type { Core } from "../../core/operations/actor.ts";
import { Fields } from "../../core/operations/defining.ts";
import { addressOf } from "../../core/operations/destination-names.ts";
import { checkNotDeleted, createAutomation, editAutomation } from "../../core/operations/editing.ts";
import { getAutomation, getSigningSecret, listAutomations } from "../../core/operations/finding.ts";
import { getFile, getTimeline, listRuns } from "../../core/operations/history.ts";
import { parseInput, text } from "../../core/operations/input.ts";
import { sendAgain } from "../../core/operations/resending.ts";
import { runNow } from "../../core/operations/running.ts";
import { MAX_WHEN, previewSchedule } from "../../core/operations/schedules.ts";
import { skipNextRun, undoSkips } from "../../core/operations/skipping.ts";
import {
  deleteAutomation,
  pauseAutomation,
  restoreAutomation,
  resumeAutomation,
} from "../../core/operations/switching.ts";
import { getWebhookSecret, rotateWebhookSecret } from "../../core/operations/webhook-secrets.ts";
import type { Change } from "../../core/store/store.ts";
import { committed, fileResponse, type SignedIn } from "../context.ts";
import { agentApiRoutes } from "./agents.ts";
import { approvalRoutes } from "./approvals.ts";
import { jsonOf, optionalJsonOf } from "./bodies.ts";
import { connectionApiRoutes } from "./connections.ts";
import { type OwnerKey, requireKey } from "./credentials.ts";
import { automationDocument, runDocument, timelineDocument } from "./documents.ts";
import { eventApiRoutes } from "./events.ts";
import { memoryRoutes } from "./memory.ts";
import { moneyRoutes } from "./money.ts";
import { taskRoutes } from "./tasks.ts";
import { webhookHandler } from "./webhook.ts";
import { workflowApiRoutes } from "./workflows.ts";

const Body = Fields.extend({ active: z.boolean("must be true or false").optional() });

const PauseBody = z.strictObject({ until: text(MAX_WHEN).optional() });

/** A key is given no secret that would let it do more than its scopes do. */
async function whole({ var: { actor, scopes } }: Context<SignedIn>, automation: Automation): Promise<object> {
  return {
    ...automationDocument(actor, scopes, automation),
    signingSecret: scopes.includes("write") ? await getSigningSecret(actor, automation) : undefined,
    webhookSecret: scopes.includes("trigger") ? await getWebhookSecret(actor, automation) : undefined,
  };
}

const saved = async (c: Context<SignedIn>, change: Promise<Change<Automation>>): Promise<object> =>
  whole(c, await committed(c, change));

export function apiRoutes(core: Core, ownerKey: OwnerKey): Hono<SignedIn> {
  const { transact } = core.store;
  return new Hono<SignedIn>()
    .post("/automations/:id/webhook", webhookHandler(core, ownerKey))
    .use(requireKey(core, ownerKey))
    .post("/schedules/preview", async (c) => {
      const around = { zone: c.var.actor.person.zone, now: core.store.clock.now(), fillHolidays: core.fillHolidays };
      return c.json(await previewSchedule(around, await jsonOf(c)));
    })
    .post("/automations", async (c) => {
      const { active = true, ...fields } = parseInput(Body, await jsonOf(c));
      return c.json(await saved(c, createAutomation(c.var.actor, fields, active ? "active" : "draft")), 201);
    })
    .get("/automations", async (c) => {
      const { items, next } = await listAutomations(c.var.actor, c.req.query());
      return c.json({
        items: items.map((automation) => automationDocument(c.var.actor, c.var.scopes, automation)),
        next,
      });
    })
    .get("/automations/:id", async (c) =>
      c.json(await whole(c, checkNotDeleted(await getAutomation(c.var.actor, c.req.param("id"))))),
    )
    .patch("/automations/:id", async (c) => {
      const { actor } = c.var;
      const id = c.req.param("id");
      const { active, ...fields } = parseInput(Body, await jsonOf(c));
      // A shell command cannot be edited here, but it can be switched.
      if (active !== undefined && Object.keys(fields).length === 0)
        return c.json(await saved(c, (active ? resumeAutomation : pauseAutomation)(actor, id)));
      const edit = await editAutomation(actor, id, fields);
      const toggle = active === undefined ? undefined : await (active ? resumeAutomation : pauseAutomation)(actor, id);
      const automation = await transact(async (tx) => {
        const edited = await edit(tx);
        return toggle?.(tx) ?? edited;
      });
      return c.json(await whole(c, automation));
    })
    .delete("/automations/:id", async (c) => {
      await transact(await deleteAutomation(c.var.actor, c.req.param("id")));
      return c.body(null, 204);
    })
    .post("/automations/:id/pause", async (c) => {
      const { until } = parseInput(PauseBody, await optionalJsonOf(c));
      return c.json(await saved(c, pauseAutomation(c.var.actor, c.req.param("id"), until)));
    })
    .post("/automations/:id/skip", async (c) => c.json(await saved(c, skipNextRun(c.var.actor, c.req.param("id")))))
    .delete("/automations/:id/skip", async (c) => c.json(await saved(c, undoSkips(c.var.actor, c.req.param("id")))))
    .post("/automations/:id/resume", async (c) =>
      c.json(await saved(c, resumeAutomation(c.var.actor, c.req.param("id")))),
    )
    .post("/automations/:id/restore", async (c) =>
      c.json(await saved(c, restoreAutomation(c.var.actor, c.req.param("id")))),
    )
    .post("/automations/:id/webhook-secret", async (c) =>
      c.json(await saved(c, rotateWebhookSecret(c.var.actor, c.req.param("id")))),
    )
    .post("/automations/:id/runs", async (c) => {
      const { runId, automation } = await transact(await runNow(c.var.actor, c.req.param("id")));
      return c.json({ runId, automationId: automation.id, status: "queued" }, 202);
    })
    .get("/runs", async (c) => {
      const { items, next } = await listRuns(c.var.actor, c.req.query());
      return c.json({ items: items.map(runDocument), next });
    })
    .get("/runs/:id", async (c) =>
      c.json(timelineDocument(c.var.scopes, await getTimeline(c.var.actor, c.req.param("id")))),
    )
    .get("/runs/:id/files/:file", async (c) =>
      fileResponse(await getFile(c.var.actor, c.req.param("id"), c.req.param("file"))),
    )
    .post("/runs/:id/deliveries", async (c) => {
      const { chats } = await transact(await sendAgain(c.var.actor, c.req.param("id"), await optionalJsonOf(c)));
      return c.json({ to: chats.map(addressOf) }, 202);
    })
    .route("/", approvalRoutes)
    .route("/", eventApiRoutes)
    .route("/workflows", workflowApiRoutes)
    .route("/connections", connectionApiRoutes)
    .route("/agents", agentApiRoutes)
    .route("/tasks", taskRoutes)
    .route("/memory", memoryRoutes)
    .route("/", moneyRoutes)
    .all("*", (c) => c.notFound());
}
