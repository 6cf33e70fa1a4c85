import { DAY } from "../calendar.ts";
import type { Facts } from "../grammar/facts.ts";
import { ONE_DAY } from "../grammar/repeats.ts";
import { refuse } from "../refusal.ts";
import { namesDay } from "./moments.ts";

// People put a fact wherever it comes to mind. Each step here moves some to where they have their effect, in place.

const SAY_STARTING = 'Say "starting" before the day on which the repeat begins.';

const isHourly = ({ step, minutes }: Facts): boolean => (step ?? minutes) !== undefined;
const hasTime = (facts: Facts): boolean => (facts.times ?? facts.part) !== undefined || isHourly(facts);
const hasDay = ({ weekdays, positions, dates }: Facts): boolean => (weekdays ?? positions ?? dates) !== undefined;

/** `spoken` are the phrase's groups of "these days at these times", and `limits` what holds for them all. */
export function arranged(spoken: Facts[], limits: Facts): [Facts[], Facts] {
  const shared = { ...limits };
  const groups = spoken.map((facts) => withoutLimits(facts, shared, spoken.length === 1));
  const [first = {}, last = {}] = [groups[0], groups.at(-1)];
  if (first.step !== undefined && first.times?.length === 1 && !first.window && !shared.start?.times) {
    shared.start = { ...shared.start, times: first.times };
    delete first.times;
  }
  for (const edge of ["start", "end"] as const) takeTimeFromEdge(shared, edge, first, last);
  for (const group of groups.filter(({ window }) => window)) {
    // "Every hour from 9 to 12 and from 1 to 5 on weekdays" is one step, and one set of days.
    if (!isHourly(group) && isHourly(first)) Object.assign(group, { step: first.step, minutes: first.minutes });
    if (!hasDay(group) && !group.every && last.window) Object.assign(group, daysOf(last));
  }
  // In "mornings at 8 and evenings at 6 on weekdays", the weekdays may be for both or for the last alone.
  const endsWithDays = ["weekdays", "positions"].includes(Object.keys(spoken.at(-1) ?? {}).at(-1) ?? "");
  if (endsWithDays && hasTime(last) && hasTime(first) && !hasDay(first) && !first.every && !isHourly(first))
    refuse('Say the days first, as in "weekdays at 8am and 6pm", or name the days of each time.');
  for (const [index, group] of groups.entries()) {
    borrowTimes(group, groups.slice(0, index), first, last);
    if (index > 0) borrowDays(group, first);
  }
  return [groups, shared];
}

/** "Next week", "in 2028", "the next 3 Mondays": words among a repeat's days that really say how long it lasts. */
function withoutLimits({ daysAhead, period, year, dayCount, ...group }: Facts, shared: Facts, isAlone: boolean): Facts {
  if (group.weekdays?.which || (daysAhead !== undefined && !isHourly(group))) refuse(SAY_STARTING);
  if (dayCount !== undefined) {
    if (!isAlone || shared.runs || isHourly(group) || (group.times?.length ?? 1) > 1)
      refuse('Give the last day instead of a number of days, as in "every Monday until 1 March".');
    shared.runs = dayCount;
  }
  const namesDates = group.dates?.[0]?.month && !(group.recurs ?? group.every ?? group.timesPer);
  if (namesDates && group.moreDates && !shared.end) shared.span ??= { months: 0, days: 364, ms: 0 };

  let stretch: Facts | undefined;
  if (daysAhead !== undefined) stretch = { daysAhead };
  else if (period) stretch = { period };
  else if (year) stretch = { year, months: group.months ?? [1, 12] };
  else if (namesDates && !group.moreDates && isHourly(group)) {
    stretch = { dates: group.dates };
    Object.assign(group, { dates: undefined, every: ONE_DAY });
  }
  if (stretch) {
    if (!isAlone || (shared.start ?? shared.end)) refuse("That says twice when it starts or ends. Keep one.");
    shared.end = stretch;
    if (daysAhead !== 0 && period?.ahead !== 0) shared.start = stretch;
  }
  // In "every 12 hours at 8 and 20", the times say it all.
  if (group.step && group.times && group.times.length > 1 && group.step * group.times.length === DAY) delete group.step;
  return group;
}

/** In "daily starting Monday at 9", the 9 is the time of every day. */
function takeTimeFromEdge(shared: Facts, edge: "start" | "end", first: Facts, last: Facts): void {
  const { times, part, ...day } = shared[edge] ?? {};
  if (!(times ?? part) || day.utcOffsetMinutes !== undefined) return;
  if (isHourly(first) && !namesDay(day) && (Object.keys(first).length > 1 || shared.exceptions))
    refuse('Give both ends of the hours, as in "every hour from 9 to 5".');
  if (isHourly(first) || last.times || last.part) return;
  Object.assign(last, times && { times }, part && { part });
  shared[edge] = namesDay(day) ? day : undefined;
}

function borrowTimes(group: Facts, earlier: Facts[], first: Facts, last: Facts): void {
  if (!hasTime(group) && earlier.some(hasTime)) refuse("Give a time for each of those days.");
  if (!hasTime(group)) Object.assign(group, { times: last.times, part: last.part });
  const [time, otherTime] = group.times ?? [];
  // Beside "Mon at 9", the 4 of "Fri at 4" is in the same working day.
  const isAfternoon = time && !otherTime && !time.clock && !time.part && !group.part && time.hour <= 5;
  if (isAfternoon && (first.times?.[0]?.hour ?? 0) >= 8) group.times = [{ ...time, clock: "pm" }];
}

const daysOf = ({ weekdays, positions, dates, within, months, every }: Facts): Facts => ({
  weekdays,
  positions,
  dates,
  within,
  months,
  every,
});

function borrowDays(group: Facts, first: Facts): void {
  if (group.every) return;
  if (!hasDay(group)) Object.assign(group, daysOf(first));
  else if (first.every && (first.every.days > 7 ? group.weekdays : first.every.months > 1))
    refuse("Say how often for each of those days.");
}
