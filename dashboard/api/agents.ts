import { type Context, Hono } from "hono";
import type { Agent } from "../../core/agents/agents.ts";
import type { Actor } from "../../core/operations/actor.ts";
import { createAgent, editAgent, getOwnOrShared, setAgentState, teamOfActor } from "../../core/operations/agents.ts";
import type { Change } from "../../core/store/store.ts";
import { committed, type SignedIn } from "../context.ts";
import { jsonOf } from "./bodies.ts";

function agentDocument({ core: { kits } }: Actor, agent: Agent): object {
  const { id, name, role, callWhen, job, toolbox, autonomy, model, takesHandOffs, ownerId, state, version } = agent;
  const tools = toolbox.filter((held) => kits.some((kit) => kit.name === held));
  return { id, name, role, callWhen, job, tools, autonomy, model, takesHandOffs, shared: !ownerId, state, version };
}

const saved = async (c: Context<SignedIn>, change: Change<Agent> | Promise<Change<Agent>>): Promise<object> =>
  agentDocument(c.var.actor, await committed(c, change));

export const agentApiRoutes = new Hono<SignedIn>()
  .get("/", async (c) => {
    const { actor } = c.var;
    return c.json({ items: (await teamOfActor(actor)).map((agent) => agentDocument(actor, agent)), next: null });
  })
  .post("/", async (c) => c.json(await saved(c, createAgent(c.var.actor, await jsonOf(c))), 201))
  .get("/:id", async (c) => {
    const agent = await getOwnOrShared(c.var.actor, c.req.param("id"));
    return agent.state === "deleted" ? c.notFound() : c.json(agentDocument(c.var.actor, agent));
  })
  .patch("/:id", async (c) => c.json(await saved(c, editAgent(c.var.actor, c.req.param("id"), await jsonOf(c)))))
  .delete("/:id", async (c) => {
    await committed(c, setAgentState(c.var.actor, c.req.param("id"), "deleted"));
    return c.body(null, 204);
  })
  .post("/:id/pause", async (c) => c.json(await saved(c, setAgentState(c.var.actor, c.req.param("id"), "paused"))))
  .post("/:id/resume", async (c) => c.json(await saved(c, setAgentState(c.var.actor, c.req.param("id"), "active"))));
