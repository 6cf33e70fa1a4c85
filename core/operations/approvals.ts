import { type SqlBool, sql } from "kysely";
import { z } from "zod";
import { type Approval, approvalsOfRun, findApproval, selectApprovals } from "../approvals/approvals.ts";
import { overseersOf } from "../approvals/deciders.ts";
import { isAdmin } from "../people/people.ts";
import { Refusal } from "../store/refusal.ts";
import type { ApprovalStatus } from "../store/tables.ts";
import { storable } from "../store/text.ts";
import type { Actor } from "./actor.ts";
import { type Page, Paging, pageOf, parseInput, text } from "./input.ts";

const STATUSES = [
  "pending",
  "scheduled",
  "approved",
  "executing",
  "done",
  "failed",
  "unknown",
  "rejected",
  "expired",
  "replaced",
  "cancelled",
] as const satisfies ApprovalStatus[];

const Filter = Paging.extend({
  status: text(20)
    .toLowerCase()
    .pipe(z.enum([...STATUSES, "all"], `must be one of: ${STATUSES.join(", ")}, all`))
    .default("pending"),
  automation: text(100).optional(),
});

/** The same for what does not exist and what is someone else's. */
const notYours = (): Refusal =>
  new Refusal(
    "not_found",
    "That is not yours to decide, or it no longer exists. Its automation's owner can name more approvers.",
  );

async function oversees({ core, person }: Actor, approval: Approval): Promise<boolean> {
  return approval.status !== "prepared" && (await overseersOf(core.store.db, approval)).includes(person.id);
}

export async function getApproval(actor: Actor, id: string): Promise<Approval> {
  const approval = await findApproval(actor.core.store.db, storable(id));
  if (approval && (await oversees(actor, approval))) return approval;
  throw notYours();
}

/** Those of a run that are the actor's to see. */
export async function approvalsIn(actor: Actor, runId: string): Promise<Approval[]> {
  const all = await approvalsOfRun(actor.core.store.db, storable(runId));
  const seen = await Promise.all(all.map((approval) => oversees(actor, approval)));
  return all.filter((_approval, index) => seen[index]);
}

export async function getGroup(actor: Actor, runId: string): Promise<[Approval, ...Approval[]]> {
  const [first, ...others] = (await approvalsIn(actor, runId)).filter(({ grouped }) => grouped);
  if (first) return [first, ...others];
  throw notYours();
}

/** Newest first. */
export async function listApprovals({ core, person }: Actor, filter: unknown): Promise<Page<Approval>> {
  const { status, automation, cursor, limit } = parseInput(Filter, filter);
  const isNamed = sql`exists (select from json_array_elements(coalesce(v.definition, r.definition)->'approvers') as named
    join people on people.id = named->>'id' where coalesce(people.merged_into, people.id) = ${person.id})`;
  const decidesMoney = sql`${person.role === "owner"} or (${isAdmin(person)} and (select admins_approve_money from workspace))`;
  const rows = await selectApprovals(core.store.db)
    .where("p.status", "in", status === "all" ? STATUSES : [status])
    .where(
      sql<SqlBool>`(coalesce(a.owner_id, r.person_id) = ${person.id} or ${isNamed} or (p.effect = 'money' and (${decidesMoney})))`,
    )
    .$if(automation !== undefined, (query) => query.where("p.automation_id", "=", automation ?? ""))
    .$if(cursor !== undefined, (query) =>
      query.where(sql<SqlBool>`p.position < (select position from approvals where id = ${cursor})`),
    )
    .orderBy("p.position", "desc")
    .limit(limit + 1)
    .execute();
  return pageOf(rows, limit);
}
