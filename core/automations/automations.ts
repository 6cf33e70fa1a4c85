import { isDeepStrictEqual } from "node:util";
import { type RawBuilder, sql } from "kysely";
import { DUE_TIMES_CHANGED } from "../delivery/outbox.ts";
import { circlesReachedBy } from "../people/permissions.ts";
import { calendarUrlOf, nextFirings } from "../schedule/index.ts";
import { isSpendOf } from "../spend/ledger.ts";
import { after } from "../store/clock.ts";
import { shortId } from "../store/ids.ts";
import { Refusal } from "../store/refusal.ts";
import type { Chat } from "../store/shapes.ts";
import type { Tx } from "../store/store.ts";
import type { AutomationState, Db } from "../store/tables.ts";
import { type Definition, modelRunsADay } from "./definition.ts";
import { syncWatchers } from "./watchers.ts";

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
  /** When a pause ends by itself. */
  resumeAt: Date | null;
  /** The latest slot that a person asked to skip. */
  skippedThrough: Date | null;
  /** Why Errand itself has paused it, until its connections work. */
  suspendedFor: string | null;
  /** A draft written by a model that had read text from outside. Its words may be that text's until a person turns it on. */
  secondHand: boolean;
  /** Failed runs in a row. */
  failures: number;
  createdAt: Date;
  deletedAt: Date | null;
  /** The chats whose latest result failed. Some may no longer be destinations: `troublesOf` leaves those out. */
  failedChats?: FailedChat[] | null;
  /** Why a watcher of its cannot look, once its owner has been told. */
  watchProblem?: string | null;
  /** Of a draft: what its latest trial cost, if that is known. */
  trialUsd?: number | null;
  /** Straight after a change: how many "Always" it has ended. */
  lapsedGrants?: number;
}

export interface FailedChat {
  surface: string;
  chat: string;
  reason: string;
  runId: string;
}

export const UNDO_DELETE_DAYS = 30;

/** Without `failedChats`, which firing does not need. */
export const selectBareAutomations = (db: Db) =>
  db
    .selectFrom("automations as a")
    .select(["a.id", "a.owner_id as ownerId", "a.state", "a.version", "a.origin", "a.shared_with as sharedWith"])
    .select([
      "a.next_run_at as nextRunAt",
      "a.created_at as createdAt",
      "a.deleted_at as deletedAt",
      "a.second_hand as secondHand",
      "a.failures",
    ])
    .select(["a.resume_at as resumeAt", "a.skipped_through as skippedThrough", "a.suspended_for as suspendedFor"])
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

const FAILED_CHATS: RawBuilder<FailedChat[] | null> = sql`(
  select json_agg(json_build_object('surface', surface, 'chat', chat, 'reason', reason, 'runId', run_id))
  from (
    select distinct on (surface, chat) * from (
      select id, surface, chat, reason, run_id from deliveries
      where automation_id = a.id and kind = 'result' and status != 'pending' order by id desc limit 40
    ) as recent order by surface, chat, id desc
  ) as latest where reason is not null)`;

const TRIAL_USD: RawBuilder<number | null> = sql`case when a.state = 'draft' then (
  select sum(usd) from spend, (
    select id from runs where automation_id = a.id and status in ('completed', 'quiet') order by id desc limit 1) as trial
  where ${isSpendOf(sql`trial.id`)} having count(usd) = count(*)) end`;

export const selectAutomations = (db: Db) =>
  selectBareAutomations(db)
    .select([FAILED_CHATS.as("failedChats"), TRIAL_USD.as("trialUsd")])
    .select(sql`(select min(problem) from watchers where automation_id = a.id)`.as("watchProblem"))
    .$castTo<Automation>();

/** It is off, and its latest runs failed. */
export const hasFailedOut = ({ state, failures }: Automation): boolean => state === "paused" && failures > 0;

export const needsAttention = (automation: Automation): boolean =>
  automation.suspendedFor !== null ||
  Boolean(automation.watchProblem) ||
  hasFailedOut(automation) ||
  troublesOf(automation).length > 0;

export const troublesOf = ({ definition, failedChats }: Automation): (FailedChat & { destination: Chat })[] =>
  definition.destinations.flatMap((destination) => {
    const failed = failedChats?.find(({ surface, chat }) => surface === destination.surface && chat === destination.id);
    return failed ? [{ ...failed, destination }] : [];
  });

export const findAutomation = (db: Db, id: string): Promise<Automation | undefined> =>
  selectAutomations(db).where("a.id", "=", id).executeTakeFirst();

/** Holds the automation until the transaction ends, and returns it as it is then. */
export async function lockAutomation(tx: Tx, id: string): Promise<Automation | undefined> {
  await tx.db.selectFrom("automations").select("id").where("id", "=", id).forNoKeyUpdate().execute();
  return findAutomation(tx.db, id);
}

/** The same in one statement, for where every event passes. */
export async function lockBareAutomation(tx: Tx, id: string): Promise<Automation | undefined> {
  const locked = await selectBareAutomations(tx.db).where("a.id", "=", id).forNoKeyUpdate("a").executeTakeFirst();
  // A version committed while the statement waited is not visible to it.
  return locked?.definition === null ? lockBareAutomation(tx, id) : locked;
}

/** The slots that will run if it is on, or once it is: none that was skipped, and none before a pause ends. */
export function comingRuns(
  {
    definition: { schedule },
    resumeAt,
    skippedThrough,
  }: Pick<Automation, "definition" | "resumeAt" | "skippedThrough">,
  now: Date,
  count: number,
): Date[] {
  const from = resumeAt ? after(resumeAt, -1) : now;
  return schedule ? nextFirings(schedule, skippedThrough && skippedThrough > from ? skippedThrough : from, count) : [];
}

/** It has only a schedule, and no slot of that is left to run. */
export const hasRunOut = (automation: Parameters<typeof comingRuns>[0], now: Date): boolean =>
  automation.definition.schedule !== null &&
  !automation.definition.triggers &&
  comingRuns(automation, now, 1).length === 0;

function nextRunOf(next: Automation, before: Automation | undefined, now: Date): Date | null {
  const { schedule } = next.definition;
  if (next.state !== "active" || next.deletedAt || !schedule) return null;
  // A slot that is due but not yet claimed must survive an edit that leaves the timing alone.
  const sameTiming =
    next.skippedThrough === before?.skippedThrough && isDeepStrictEqual(before.definition.schedule, schedule);
  if (before?.nextRunAt && sameTiming) return before.nextRunAt;
  // Resuming early counts from now, and resuming on time from the pause's end, however late that is noticed.
  const [firing] = comingRuns(
    { ...next, resumeAt: next.resumeAt && next.resumeAt <= now ? next.resumeAt : null },
    now,
    1,
  );
  if (firing || next.definition.triggers) return firing ?? null;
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
    resumeAt: state === "paused" && !next.deletedAt ? next.resumeAt : null,
    secondHand: state === "draft" && next.secondHand,
    failures: state === "active" ? 0 : next.failures,
    suspendedFor: state === "paused" && !next.deletedAt ? next.suspendedFor : null,
  };
  const { version, nextRunAt, resumeAt } = saved;
  const columns = {
    state,
    version,
    title: definition.title,
    origin: JSON.stringify(saved.origin),
    shared_with: saved.sharedWith,
    next_run_at: nextRunAt,
    resume_at: resumeAt,
    suspended_for: saved.suspendedFor,
    second_hand: saved.secondHand,
    failures: saved.failures,
    skipped_through: saved.skippedThrough,
    model_runs_a_day: (nextRunAt ?? resumeAt) ? modelRunsADay(definition, tx.now) : 0,
    deleted_at: saved.deletedAt,
    ...(definition.schedule !== before?.definition.schedule && {
      calendar_read_at: definition.schedule && calendarUrlOf(definition.schedule) ? tx.now : null,
    }),
  };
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
  await syncWatchers(tx, saved, before);
  if (nextRunAt ?? resumeAt) tx.hint(DUE_TIMES_CHANGED);
  return saved;
}

export function insertAutomation(
  tx: Tx,
  start: Pick<Automation, "ownerId" | "state" | "definition" | "origin" | "secondHand">,
): Promise<Automation> {
  const blank = {
    id: shortId(),
    version: 0,
    sharedWith: [],
    nextRunAt: null,
    resumeAt: null,
    skippedThrough: null,
    suspendedFor: null,
    failures: 0,
    createdAt: tx.now,
    deletedAt: null,
  };
  return save(tx, { ...blank, ...start }, undefined, start.ownerId);
}

export type Revision = Partial<
  Pick<Automation, "state" | "definition" | "origin" | "resumeAt" | "skippedThrough" | "suspendedFor" | "deletedAt">
>;

/** `locked` must come from `lockAutomation` in this transaction. A new definition becomes a new version. */
export const updateAutomation = (
  tx: Tx,
  locked: Automation,
  revision: Revision,
  authorId: string,
): Promise<Automation> => save(tx, { ...locked, ...revision }, locked, authorId);
