import { DateTime } from "luxon";
import { type Automation, selectAutomations } from "../automations/automations.ts";
import { type Definition, modelRunsADay, usesModel } from "../automations/definition.ts";
import { formatSpan } from "../automations/times.ts";
import { nextFiring, parseSchedule, type Schedule, shortestGapMs, slowedTo } from "../schedule/index.ts";
import { readCaps } from "../spend/caps.ts";
import { after, MINUTE, SECOND } from "../store/clock.ts";
import type { Tx } from "../store/store.ts";
import type { Db } from "../store/tables.ts";
import type { Actor } from "./actor.ts";
import { scheduleRefusal } from "./schedules.ts";

const SHORTEST_SETTING = { agent: "ERRAND_MIN_MODEL_INTERVAL_SECONDS", message: "ERRAND_MIN_INTERVAL_SECONDS" };
const SANER_GAPS_MS = [1, 5, 15, 30, 60, 120, 180, 240, 360, 720, 1440].map((minutes) => minutes * MINUTE);
const DAYS_EXAMINED = 40;

interface Subject {
  ownerId: string;
  /** Absent while it is being made. */
  id?: string;
  definition: Definition;
}

function firingsOn(day: DateTime, schedule: Schedule, most: number): number {
  const end = day.endOf("day").toJSDate();
  let count = 0;
  for (
    let at = nextFiring(schedule, after(day.toJSDate(), -1));
    at && at <= end && count <= most;
    at = nextFiring(schedule, at)
  )
    count++;
  return count;
}

/** The most runs that fall on one of this schedule's days: its first ones, and those on which another next fires. */
function busiestDay(schedule: Schedule, others: Schedule[], now: Date, ceiling: number): number {
  const dayOf = (instant: Date): DateTime => DateTime.fromJSDate(instant, { zone: schedule.zone }).startOf("day");
  const starts: Date[] = [];
  for (
    let at = nextFiring(schedule, now);
    at && starts.length < DAYS_EXAMINED;
    at = nextFiring(schedule, dayOf(at).endOf("day").toJSDate())
  )
    starts.push(at);
  const days = [...starts, ...others.flatMap((other) => nextFiring(other, now) ?? [])].map(dayOf);
  const shared = [...new Map(days.map((day) => [day.toMillis(), day])).values()].filter(
    (day) => firingsOn(day, schedule, 0) > 0,
  );
  const total = (day: DateTime): number =>
    [schedule, ...others].reduce((sum, each) => sum + firingsOn(day, each, ceiling), 0);
  return Math.max(0, ...shared.slice(0, 2 * DAYS_EXAMINED).map(total));
}

/** Says whether a schedule fits beside the owner's other model runs. */
async function roomFor(
  db: Db,
  dailyRuns: number,
  { ownerId, id = "", definition }: Subject,
  now: Date,
): Promise<(schedule: Schedule) => boolean> {
  const own = modelRunsADay(definition, now);
  if (own === 0) return () => true;
  const counted = selectAutomations(db)
    .where("a.owner_id", "=", ownerId)
    .where("a.model_runs_a_day", ">", 0)
    .where("a.id", "!=", id);
  const { atMost } = await counted
    .clearSelect()
    .select((query) => query.fn.sum("a.model_runs_a_day").as("atMost"))
    .$castTo<{ atMost: string | null }>()
    .executeTakeFirstOrThrow();
  // Only when everyone's busiest days together would not fit does it matter which days those are.
  if (Number(atMost) + own <= dailyRuns) return () => true;
  const others = (await counted.execute()).flatMap((other) => other.definition.schedule ?? []);
  return (schedule) => busiestDay(schedule, others, now, dailyRuns) <= dailyRuns;
}

/** Refuses a schedule that fires too often, or takes its owner past the day's ceiling, and offers the nearest that does not. */
export async function checkCadence(db: Db, { core }: Actor, subject: Subject): Promise<void> {
  const { schedule, task } = subject.definition;
  if (!schedule) return;
  const now = core.store.clock.now();
  const kind = usesModel(task) ? "agent" : "message";
  const shortestMs = core.shortestSeconds[kind] * SECOND;
  const isSpaced = (candidate: Schedule): boolean => (shortestGapMs(candidate, now) ?? Infinity) >= shortestMs;
  const tally = { kind: "person_runs", subject: subject.ownerId, period: "", ceiling: core.caps.person_runs } as const;
  const dailyRuns = (kind === "agent" && (await readCaps(db, [tally]))[0]?.ceiling) || tally.ceiling;
  const fits = await roomFor(db, dailyRuns, subject, now);
  if (isSpaced(schedule) && fits(schedule)) return;

  const saner = [shortestMs, ...SANER_GAPS_MS.filter((gap) => gap > shortestMs)].values().flatMap((gap) => {
    const phrase = slowedTo(schedule, gap, now);
    if (!phrase) return [];
    const read = parseSchedule(phrase, { zone: schedule.zone, now });
    return read.ok && isSpaced(read.schedule) && fits(read.schedule) ? [phrase] : [];
  });
  const choices = [...new Set(saner.take(2))];
  const what = usesModel(task) ? "A task that uses the model" : `A ${task.kind}`;
  const message = isSpaced(schedule)
    ? `That would make more than ${dailyRuns} model runs in a day for one person (ERRAND_DAILY_RUNS). Run it less often, pause another automation, or ask an admin to raise “daily runs”.`
    : `${what} can run at most every ${formatSpan(shortestMs)} (${SHORTEST_SETTING[kind]}). Run it less often.`;
  throw scheduleRefusal({ ok: false, message, choices: choices.length > 0 ? choices : undefined });
}

/** The same check as an automation comes on, taken in turn with its owner's other requests so that two cannot both fit. */
export async function recheckCadence(tx: Tx, actor: Actor, saved: Automation): Promise<void> {
  if (!usesModel(saved.definition.task) || !(saved.nextRunAt ?? saved.resumeAt)) return;
  await tx.db.selectFrom("people").select("id").where("id", "=", saved.ownerId).forNoKeyUpdate().execute();
  await checkCadence(tx.db, actor, saved);
}
