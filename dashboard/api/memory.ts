import { type Context, Hono } from "hono";
import type { Agent } from "../../core/agents/agents.ts";
import type { Memory } from "../../core/agents/memory.ts";
import type { Actor } from "../../core/operations/actor.ts";
import { teamOfActor } from "../../core/operations/agents.ts";
import { draftCorrection, draftMemory, forget, listMemories, saveMemory } from "../../core/operations/remembering.ts";
import { Refusal } from "../../core/store/refusal.ts";
import { committed, type SignedIn } from "../context.ts";
import { jsonOf } from "./bodies.ts";

function memoryDocument(team: Agent[], { id, personId, agentId, title, text, inferred }: Memory): object {
  const agent = team.find((each) => each.id === agentId)?.name ?? agentId;
  return { id, scope: agent ?? (personId ? "me" : "workspace"), agentId, title, text, inferred };
}

/** The operations also take a few words of the text, which would let a mistyped id change something else. */
async function exactly(actor: Actor, id: string): Promise<string> {
  if ((await listMemories(actor)).some((memory) => memory.id === id)) return id;
  throw new Refusal("not_found", "No rule or note of yours has that id. GET /api/memory lists them.");
}

const saved = async (c: Context<SignedIn>, draft: Memory): Promise<object> =>
  memoryDocument(await teamOfActor(c.var.actor), await committed(c, saveMemory(c.var.actor, draft)));

export const memoryRoutes = new Hono<SignedIn>()
  .get("/", async (c) => {
    const [team, memories] = await Promise.all([teamOfActor(c.var.actor), listMemories(c.var.actor)]);
    return c.json({ items: memories.map((memory) => memoryDocument(team, memory)), next: null });
  })
  .post("/", async (c) => c.json(await saved(c, await draftMemory(c.var.actor, await jsonOf(c))), 201))
  .patch("/:id", async (c) => {
    const { actor } = c.var;
    const id = await exactly(actor, c.req.param("id"));
    return c.json(await saved(c, await draftCorrection(actor, id, await jsonOf(c))));
  })
  .delete("/:id", async (c) => {
    const { actor } = c.var;
    await committed(c, forget(actor, await exactly(actor, c.req.param("id"))));
    return c.body(null, 204);
  });
