import { type Context, Hono } from "hono";
import { type Agent, agentName } from "../../core/agents/agents.ts";
import {
  acceptAgentEdit,
  createAgent,
  editAgent,
  getEditableAgent,
  getOwnOrShared,
  heldBackVersion,
  setAgentState,
  teamOfActor,
} from "../../core/operations/agents.ts";
import { listTasks, tickOffTask } from "../../core/operations/tasks.ts";
import { orRefusal, Refusal } from "../../core/store/refusal.ts";
import { committed, formOf, type SignedIn, STATUS_OF } from "../context.ts";
import { page } from "../pages/layout.tsx";
import { AgentPage } from "./details.tsx";
import { AgentForm, type Refused, typedIn } from "./form.tsx";
import { AgentList } from "./list.tsx";

type Visit = Context<SignedIn>;

const DONE = new Map([
  ["saved", "Saved."],
  ["accepted", "Accepted. This version works for you now."],
  ["ticked", "Ticked off."],
]);

async function showAgent(c: Visit, id: string, refusal?: Refusal): Promise<Response> {
  const { actor } = c.var;
  const agent = await getOwnOrShared(actor, id);
  const [heldBack, tasks] = await Promise.all([heldBackVersion(actor, agent), listTasks(actor)]);
  const body = (
    <AgentPage
      actor={actor}
      agent={agent}
      heldBack={heldBack}
      tasks={tasks.filter(({ agentId, status }) => agentId === agent.id && status !== "done")}
      done={DONE.get(c.req.query("done") ?? "")}
      failure={refusal?.message}
    />
  );
  return page(c, agentName(agent.name), body, refusal && STATUS_OF[refusal.code]);
}

async function showForm(c: Visit, id?: string, refused?: Refused): Promise<Response> {
  const { actor } = c.var;
  const agent = id === undefined ? undefined : await getEditableAgent(actor, id);
  const body = <AgentForm kits={actor.core.kits} agent={agent} refused={refused} />;
  return page(c, agent ? "Edit agent" : "New agent", body, refused && STATUS_OF[refused.refusal.code]);
}

const toAgent = (c: Visit, id: string, done?: string): Response =>
  c.redirect(`/agents/${id}${done ? `?done=${done}` : ""}`, 303);

async function act(c: Visit, id: string, work: () => Promise<Agent>, done?: string): Promise<Response> {
  const agent = await orRefusal(work);
  return agent instanceof Refusal ? showAgent(c, id, agent) : toAgent(c, agent.id, done);
}

async function save(c: Visit, id?: string): Promise<Response> {
  const { actor } = c.var;
  const form = await formOf(c);
  const typed = typedIn(form);
  const version = Number(form.version) || 0;
  const saved = await orRefusal(() =>
    committed(c, id === undefined ? createAgent(actor, typed) : editAgent(actor, id, typed, version)),
  );
  return saved instanceof Refusal ? showForm(c, id, { typed, refusal: saved, version }) : toAgent(c, saved.id, "saved");
}

export const agentRoutes = new Hono<SignedIn>()
  .get("/", async (c) => {
    const { actor } = c.var;
    return page(c, "Agents", <AgentList kits={actor.core.kits} agents={await teamOfActor(actor)} />);
  })
  .get("/new", (c) => showForm(c))
  .post("/new", (c) => save(c))
  .get("/:id", (c) => showAgent(c, c.req.param("id")))
  .get("/:id/edit", (c) => showForm(c, c.req.param("id")))
  .post("/:id/edit", (c) => save(c, c.req.param("id")))
  .post("/:id/:action{pause|resume|delete}", (c) => {
    const { id, action } = c.req.param();
    const state = action === "pause" ? "paused" : action === "delete" ? "deleted" : "active";
    return act(c, id, () => committed(c, setAgentState(c.var.actor, id, state)));
  })
  .post("/:id/accept", async (c) => {
    const id = c.req.param("id");
    const { version } = await formOf(c);
    return act(c, id, () => committed(c, acceptAgentEdit(c.var.actor, id, Number(version))), "accepted");
  })
  .post("/:id/tasks/:task/done", async (c) => {
    const { agentId } = await committed(c, tickOffTask(c.var.actor, c.req.param("task")));
    return toAgent(c, agentId, "ticked");
  });
