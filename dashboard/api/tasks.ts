import { Hono } from "hono";
import {
  assignTask,
  doTaskNow,
  dropTask,
  editTask,
  getTask,
  listTasks,
  type OwnTask,
  tickOffTask,
} from "../../core/operations/tasks.ts";
import { committed, type SignedIn } from "../context.ts";
import { jsonOf } from "./bodies.ts";

function taskDocument(task: OwnTask): object {
  const { id, agentName: agent, agentId, text, status, deadline, wakeAt: runsAt, assignedBy, needsYes } = task;
  return { id, agent, agentId, text, status, deadline, runsAt, assignedBy, needsAllowing: needsYes };
}

export const taskRoutes = new Hono<SignedIn>()
  .get("/", async (c) => c.json({ items: (await listTasks(c.var.actor)).map(taskDocument), next: null }))
  .post("/", async (c) => c.json(taskDocument(await committed(c, assignTask(c.var.actor, await jsonOf(c)))), 201))
  .get("/:id", async (c) => c.json(taskDocument(await getTask(c.var.actor, c.req.param("id")))))
  .patch("/:id", async (c) =>
    c.json(taskDocument(await committed(c, editTask(c.var.actor, c.req.param("id"), await jsonOf(c))))),
  )
  .delete("/:id", async (c) => {
    await committed(c, dropTask(c.var.actor, c.req.param("id")));
    return c.body(null, 204);
  })
  .post("/:id/done", async (c) => c.json(taskDocument(await committed(c, tickOffTask(c.var.actor, c.req.param("id"))))))
  .post("/:id/run", async (c) =>
    c.json(taskDocument(await committed(c, doTaskNow(c.var.actor, c.req.param("id")))), 202),
  );
