import { Hono } from "hono";
import { setLimit } from "../../core/operations/budgeting.ts";
import { type Usage, usageOf } from "../../core/operations/usage.ts";
import { committed, type SignedIn } from "../context.ts";
import { jsonOf } from "./bodies.ts";

const usageDocument = ({ month, automations, caps, people }: Usage): object => ({
  month,
  automations: automations.map(({ id, title, usd, unpricedTokens, runs }) => ({
    id,
    title,
    usd,
    unpricedTokens,
    runs,
  })),
  limits: caps.map(({ kind, period, ceiling: amount, used }) => ({ kind, period, amount, used })),
  people: people?.map(({ name, usd }) => ({ name, usd })),
});

export const moneyRoutes = new Hono<SignedIn>()
  .get("/usage", async (c) => c.json(usageDocument(await usageOf(c.var.actor, c.req.query()))))
  .put("/limits", async (c) => {
    const { kind, subject, ceiling: amount } = await committed(c, setLimit(c.var.actor, await jsonOf(c)));
    return c.json({ kind, personId: subject || null, amount });
  });
