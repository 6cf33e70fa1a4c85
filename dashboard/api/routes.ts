import { timingSafeEqual } from "node:crypto";
import { type Context, Hono, type MiddlewareHandler } from "hono";
import { HTTPException } from "hono/http-exception";
import { z } from "zod";
import type { Automation } from "../../core/automations/automations.ts";
import { type Actor, actAs, type Core } from "../../core/operations/actor.ts";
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
import { getPerson } from "../../core/people/people.ts";
import { hashToken } from "../../core/store/secrets.ts";
import type { Change } from "../../core/store/store.ts";
import { WEB } from "../../core/store/surfaces.ts";
import { fileResponse, type SignedIn } from "../context.ts";
import { agentApiRoutes } from "./agents.ts";
import { approvalRoutes } from "./approvals.ts";
import { jsonOf, optionalJsonOf } from "./bodies.ts";
import { connectionApiRoutes } from "./connections.ts";
import { automationDocument, runDocument, timelineDocument } from "./documents.ts";
import { memoryRoutes } from "./memory.ts";
import { moneyRoutes } from "./money.ts";
import { taskRoutes } from "./tasks.ts";

export interface OwnerKey {
  key: string | undefined;
  ownerId: string;
}

const Body = Fields.extend({
  active: z.boolean("must be true or false").optional(),
  webhook: z.literal(false, "cannot be switched on: start it with POST /api/automations/ID/runs").optional(),
});

const PauseBody = z.strictObject({ until: text(MAX_WHEN).optional() });

const requireKey =
  (core: Core, { key, ownerId }: OwnerKey): MiddlewareHandler<SignedIn> =>
  async (c, next) => {
    const [, given = ""] = /^bearer\s+(.+)$/i.exec(c.req.header("authorization") ?? "") ?? [];
    if (!key || !timingSafeEqual(Buffer.from(hashToken(given)), Buffer.from(hashToken(key)))) {
      c.header("WWW-Authenticate", "Bearer");
      throw new HTTPException(401, {
        message: 'Send "Authorization: Bearer KEY" with the key that is set in ERRAND_API_KEY.',
      });
    }
    c.set("actor", actAs(core, await getPerson(core.store.db, ownerId), { via: "api", surface: WEB }));
    return next();
  };

export function apiRoutes(core: Core, ownerKey: OwnerKey): Hono<SignedIn> {
  const { transact } = core.store;
  const whole = async (actor: Actor, automation: Automation): Promise<object> => ({
    ...automationDocument(actor, automation),
    signingSecret: await getSigningSecret(actor, automation),
  });
  const saved = async ({ var: { actor } }: Context<SignedIn>, change: Promise<Change<Automation>>): Promise<object> =>
    whole(actor, await transact(await change));

  return new Hono<SignedIn>()
    .use(requireKey(core, ownerKey))
    .post("/schedules/preview", async (c) => {
      const around = { zone: c.var.actor.person.zone, now: core.store.clock.now(), fillHolidays: core.fillHolidays };
      return c.json(await previewSchedule(around, await jsonOf(c)));
    })
    .post("/automations", async (c) => {
      const { active = true, webhook: _off, ...fields } = parseInput(Body, await jsonOf(c));
      return c.json(await saved(c, createAutomation(c.var.actor, fields, active ? "active" : "draft")), 201);
    })
    .get("/automations", async (c) => {
      const { items, next } = await listAutomations(c.var.actor, c.req.query());
      return c.json({ items: items.map((automation) => automationDocument(c.var.actor, automation)), next });
    })
    .get("/automations/:id", async (c) =>
      c.json(await whole(c.var.actor, checkNotDeleted(await getAutomation(c.var.actor, c.req.param("id"))))),
    )
    .patch("/automations/:id", async (c) => {
      const { actor } = c.var;
      const id = c.req.param("id");
      const { active, webhook: _off, ...fields } = parseInput(Body, await jsonOf(c));
      const edit = await editAutomation(actor, id, fields);
      const toggle = active === undefined ? undefined : await (active ? resumeAutomation : pauseAutomation)(actor, id);
      const automation = await transact(async (tx) => {
        const edited = await edit(tx);
        return toggle?.(tx) ?? edited;
      });
      return c.json(await whole(actor, automation));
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
    .post("/automations/:id/runs", async (c) => {
      const { runId, automation } = await transact(await runNow(c.var.actor, c.req.param("id")));
      return c.json({ runId, automationId: automation.id, status: "queued" }, 202);
    })
    .get("/runs", async (c) => {
      const { items, next } = await listRuns(c.var.actor, c.req.query());
      return c.json({ items: items.map(runDocument), next });
    })
    .get("/runs/:id", async (c) => c.json(timelineDocument(await getTimeline(c.var.actor, c.req.param("id")))))
    .get("/runs/:id/files/:file", async (c) =>
      fileResponse(await getFile(c.var.actor, c.req.param("id"), c.req.param("file"))),
    )
    .post("/runs/:id/deliveries", async (c) => {
      const { chats } = await transact(await sendAgain(c.var.actor, c.req.param("id"), await optionalJsonOf(c)));
      return c.json({ to: chats.map(addressOf) }, 202);
    })
    .route("/", approvalRoutes)
    .route("/connections", connectionApiRoutes)
    .route("/agents", agentApiRoutes)
    .route("/tasks", taskRoutes)
    .route("/memory", memoryRoutes)
    .route("/", moneyRoutes)
    .all("*", (c) => c.notFound());
}
