import { type Context, Hono } from "hono";
import type { Workflow } from "../../core/automations/workflows.ts";
import { stepAsFields } from "../../core/operations/planning.ts";
import {
  createWorkflow,
  deleteWorkflow,
  editWorkflow,
  findWorkflowNamed,
  listWorkflows,
} from "../../core/operations/workflows.ts";
import { Refusal } from "../../core/store/refusal.ts";
import { committed, type SignedIn } from "../context.ts";
import { jsonOf } from "./bodies.ts";

const workflowDocument = ({ id, version, plan }: Workflow): object => ({
  id,
  name: plan.name,
  version,
  inputs: Object.fromEntries(plan.inputs.map((input) => [input.name, input.default])),
  steps: plan.steps.map(stepAsFields),
});

/** Unlike in chat, a part of a name is not enough. */
async function addressed(c: Context<SignedIn>): Promise<Workflow> {
  const workflow = findWorkflowNamed(await listWorkflows(c.var.actor), c.req.param("id") ?? "");
  if (workflow) return workflow;
  throw new Refusal("not_found", "That workflow does not exist, or is not yours.");
}

export const workflowApiRoutes = new Hono<SignedIn>()
  .get("/", async (c) => c.json({ items: (await listWorkflows(c.var.actor)).map(workflowDocument), next: null }))
  .post("/", async (c) =>
    c.json(workflowDocument(await committed(c, createWorkflow(c.var.actor, await jsonOf(c)))), 201),
  )
  .get("/:id", async (c) => c.json(workflowDocument(await addressed(c))))
  .patch("/:id", async (c) => {
    const { id } = await addressed(c);
    return c.json(workflowDocument(await committed(c, editWorkflow(c.var.actor, id, await jsonOf(c)))));
  })
  .delete("/:id", async (c) => {
    await committed(c, deleteWorkflow(c.var.actor, (await addressed(c)).id));
    return c.body(null, 204);
  });
