import { isDeepStrictEqual } from "node:util";
import { circlesReachedBy } from "../people/permissions.ts";
import { nextFiring } from "../schedule/index.ts";
import { shortId } from "../store/ids.ts";
import { Refusal } from "../store/refusal.ts";
import type { Chat } from "../store/shapes.ts";
import type { Tx } from "../store/store.ts";
import type { AutomationState, Db } from "../store/tables.ts";
import type { Definition } from "./definition.ts";

export interface Automation {
  id: string;
  ownerId: string;
  state: AutomationState;
  version: number;
  definition: Definition;
  /** The chat where it was set up, until it is changed out of that chat's sight. Then the owner's direct chat. */
  origin: Chat;
  sharedWith: string[];
  nextRunAt: Date | null;
  createdAt: Date;
  deletedAt: Date | null;
}

/** Sent when a due time changes, so that the dispatcher can sleep until the right moment. */
export const DUE_TIMES_CHANGED = "due";

export const UNDO_DELETE_DAYS = 30;

export const selectAutomations = (db: Db) =>
  db
    .selectFrom("automations as a")
    .select(["a.id", "a.owner_id as ownerId", "a.state", "a.version", "a.origin", "a.shared_with as sharedWith"])
    .select(["a.next_run_at as nextRunAt", "a.created_at as createdAt", "a.deleted_at as deletedAt"])
    // A subquery and not a join: a row lock that had to wait checks a join against the old version, and loses the row.
    .select((query) =>
      query
        .selectFrom("automation_versions as v")
        .select("v.definition")
        .whereRef("v.automation_id", "=", "a.id")
        .whereRef("v.version", "=", "a.version")
        .as("definition"),
    )
    .$castTo<Automation>();

export const findAutomation = (db: Db, id: string): Promise<Automation | undefined> =>
  selectAutomations(db).where("a.id", "=", id).executeTakeFirst();

/** Holds the automation until the transaction ends, and returns it as it is then. */
export async function lockAutomation(tx: Tx, id: string): Promise<Automation | undefined> {
  await tx.db.selectFrom("automations").select("id").where("id", "=", id).forNoKeyUpdate().execute();
  return findAutomation(tx.db, id);
}

function nextRunOf(next: Automation, before: Automation | undefined, now: Date): Date | null {
  const { schedule } = next.definition;
  if (next.state !== "active" || next.deletedAt || !schedule) return null;
  // A slot that is due but not yet claimed must survive an edit that leaves the schedule alone.
  if (before?.nextRunAt && isDeepStrictEqual(before.definition.schedule, schedule)) return before.nextRunAt;
  const firing = nextFiring(schedule, now);
  if (firing) return firing;
  throw new Refusal(
    "bad_schedule",
    `The time for “${next.definition.title}” has passed. Edit it and give a new time.`,
    "when",
  );
}

/** Creating, editing, turning on, pausing and deleting all end here, so the due time always matches the rest. */
async function save(tx: Tx, next: Automation, before: Automation | undefined, authorId: string): Promise<Automation> {
  const { id, state, definition } = next;
  const saved: Automation = {
    ...next,
    version: (before?.version ?? 0) + (definition === before?.definition ? 0 : 1),
    sharedWith: state === "draft" ? [] : circlesReachedBy(definition.destinations),
    nextRunAt: nextRunOf(next, before, tx.now),
  };
  const { version, sharedWith: shared_with, nextRunAt: next_run_at, deletedAt: deleted_at } = saved;
  const origin = JSON.stringify(saved.origin);
  const columns = { state, version, title: definition.title, origin, shared_with, next_run_at, deleted_at };
  const fixed = { id, owner_id: saved.ownerId, created_at: saved.createdAt };
  await (before
    ? tx.db.updateTable("automations").set(columns).where("id", "=", id)
    : tx.db.insertInto("automations").values({ ...fixed, ...columns })
  ).execute();
  if (version !== before?.version) {
    await tx.db
      .insertInto("automation_versions")
      .values({
        automation_id: id,
        version,
        definition: JSON.stringify(definition),
        author_id: authorId,
        created_at: tx.now,
      })
      .execute();
  }
  if (next_run_at) tx.hint(DUE_TIMES_CHANGED);
  return saved;
}

export function insertAutomation(
  tx: Tx,
  start: Pick<Automation, "ownerId" | "state" | "definition" | "origin">,
): Promise<Automation> {
  const blank = { id: shortId(), version: 0, sharedWith: [], nextRunAt: null, createdAt: tx.now, deletedAt: null };
  return save(tx, { ...blank, ...start }, undefined, start.ownerId);
}

export type Revision = Partial<Pick<Automation, "state" | "definition" | "origin" | "deletedAt">>;

/** `locked` must come from `lockAutomation` in this transaction. A new definition becomes a new version. */
export const updateAutomation = (
  tx: Tx,
  locked: Automation,
  revision: Revision,
  authorId: string,
): Promise<Automation> => save(tx, { ...locked, ...revision }, locked, authorId);
