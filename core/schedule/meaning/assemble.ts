import { DAY, SECOND } from "../calendar.ts";
import { describeSchedule } from "../describe.ts";
import type { Clause } from "../grammar/clauses.ts";
import { roughLength } from "../grammar/durations.ts";
import type { Duration, Facts } from "../grammar/facts.ts";
import { refuse, refuseAsUnread } from "../refusal.ts";
import type { Schedule, ScheduleContext } from "../schedule.ts";
import { afterDelay, onDayAtTime } from "./once.ts";
import { dailyOrWeekly, dailyReadings, elapsedInterval } from "./repeating.ts";

type FactName = keyof Facts;

/** One sort of schedule. A fact that it does not list refuses the phrase, so none is ever dropped. */
interface Form {
  uses: FactName[];
  build(context: ScheduleContext): Schedule;
}

const LONGEST_DURATION = 100 * 366 * DAY;
const DAY_AND_TIME: FactName[] = ["once", "weekdays", "times", "part", "utcOffsetMinutes", "secondPass"];

export function assemble(clauses: Clause[], context: ScheduleContext): Schedule {
  if (clauses.length === 0) refuseAsUnread('Say when, for example "tomorrow at 9am" or "every weekday at 8:30".');
  const clash = findClash(clauses);
  if (clash)
    refuseAsUnread(
      `I can't combine "${clash[0].words}" with "${clash[1].words}" yet. Keep one, or make two schedules.`,
    );
  const facts = factsOf(clauses);
  for (const { facts, words } of clauses) checkDuration(facts, words);
  return formOf(facts).build(context);
}

export function factsOf(clauses: Clause[]): Facts {
  return Object.assign({}, ...clauses.map((clause) => clause.facts));
}

export function repeats(facts: Facts): boolean {
  return Boolean(facts.every ?? facts.weekdays?.repeats);
}

/** Whether it is counted in elapsed time, and so has no use for a time of day. */
export function isElapsed({ months, days, ms }: Duration): boolean {
  return ms > 0 || months + days === 0;
}

/** Two clauses that contradict each other, or that no form takes together. */
export function findClash(clauses: Clause[]): [Clause, Clause] | null {
  for (const [index, second] of clauses.entries()) {
    const first = clauses.slice(0, index).find((earlier) => !goTogether(earlier.facts, second.facts));
    if (first) return [first, second];
  }
  return null;
}

function goTogether(first: Facts, second: Facts): boolean {
  const merged = { ...first, ...second };
  const { uses } = formOf(merged);
  return (Object.keys(merged) as FactName[]).every((name) => {
    const isRestated = name in first && name in second;
    return uses.includes(name) && !(isRestated && JSON.stringify(first[name]) !== JSON.stringify(second[name]));
  });
}

function checkDuration(facts: Facts, words: string): void {
  const duration = facts.every ?? facts.delay ?? facts.bareDuration;
  if (duration && !(roughLength(duration) <= LONGEST_DURATION)) {
    refuse(`"${words}" is more than 100 years. Pick something shorter.`);
  }
  if (facts.every && !isElapsed(facts.every) && !isDayOrWeek(facts.every)) {
    refuseAsUnread(
      `I can't schedule "${words}" yet. Repeat by seconds, minutes or hours, daily or weekly, or write it as cron.`,
    );
  }
  if (facts.every && facts.every.months > 0)
    refuseAsUnread(`I can't schedule "${words}". Months differ in length: use hours.`);
}

function isDayOrWeek({ months, days, ms }: Duration): boolean {
  return months === 0 && ms === 0 && (days === 1 || days === 7);
}

function formOf(facts: Facts): Form {
  const { every, delay, bareDuration } = facts;
  if (bareDuration) return { uses: ["bareDuration"], build: (context) => askOnceOrEvery(bareDuration, context) };
  if (every && isElapsed(every)) return { uses: ["every"], build: (context) => elapsedInterval(every, context) };
  if (repeats(facts)) {
    return {
      uses: ["every", "weekdays", "times", "part", "timesPerDay"],
      build: (context) => (facts.weekdays?.which ? refuseStart() : dailyOrWeekly(facts, context)),
    };
  }
  if (delay && isElapsed(delay)) return { uses: ["once", "delay"], build: (context) => afterDelay(delay, context) };
  const dayFact = facts.dates ? "dates" : delay ? "delay" : "daysAhead";
  return { uses: [dayFact, ...DAY_AND_TIME], build: (context) => singleFiring(facts, context) };
}

function refuseStart(): never {
  return refuse('A repeating schedule can\'t have a start day yet. Leave out "this" or "next".');
}

function singleFiring(facts: Facts, context: ScheduleContext): Schedule {
  if (Object.keys(facts).join() === "once") refuseAsUnread('Once, but when? Say, for example, "tomorrow at 9am".');
  if (facts.times && facts.times.length > 1) {
    refuse(
      "A one-time schedule has one time of day. Pick one, or repeat it.",
      dailyReadings(facts, context.zone).map(describeSchedule),
    );
  }
  return onDayAtTime(facts, context);
}

function askOnceOrEvery(duration: Duration, context: ScheduleContext): never {
  const question = 'Once or repeatedly? Start with "in" or "every".';
  const length = roughLength(duration);
  if (!isElapsed(duration) || duration.months > 0 || length === 0 || length % SECOND !== 0) refuse(question);
  const every = describeSchedule(elapsedInterval(duration, context));
  return refuse(question, [every.replace(/^Every (?=(\d)?)/, (_, digit) => (digit ? "In " : "In 1 ")), every]);
}
