import {
  addMonths,
  DAY,
  type Day,
  dayOf,
  formatTime,
  isoDay,
  isoInstant,
  MINUTE,
  SECOND,
  WORKING_WEEK,
} from "../calendar.ts";
import { timesOf } from "../day-patterns.ts";
import { MAX_RUNS, nextFiring, withRuns } from "../firings.ts";
import { isElapsed, roughLength } from "../grammar/durations.ts";
import type { Facts, SpokenDate } from "../grammar/facts.ts";
import { regionOfZone, regionsNamed } from "../holidays.ts";
import { refuse } from "../refusal.ts";
import type { CalendarRule, Exception, HolidaySource, Limits, Repeating } from "../schedule.ts";
import { instantAt, wallClockAt } from "../wall-clock.ts";
import { edgeInstant, namesDay, todayOf } from "./moments.ts";
import { oneOf, type Reading } from "./reading.ts";
import { checkedPositions, chosenDates, MAX_TIMES_PER_DAY, rulesOf } from "./rules.ts";
import { readingsOfTimes } from "./times-of-day.ts";

/** `groups` are the phrase's "these days at these times"; `shared` holds what limits them all. */
export function repeating(groups: Facts[], shared: Facts, reading: Reading): Repeating {
  const { zone, now } = reading;
  const [first = {}, second] = groups;
  for (const { step } of groups) {
    if (step !== undefined && (step < SECOND || step % SECOND !== 0)) {
      refuse('An interval is a whole number of seconds, at least one. Say, for example, "every 30 minutes".');
    }
  }
  const isInterval =
    !second &&
    first.step !== undefined &&
    Object.keys(first).every((name) => name === "step" || name === "recurs") &&
    !shared.exceptions &&
    !shared.holidays;
  const start =
    isInterval && shared.start && !shared.start.times && !shared.start.delay?.ms && shared.start.daysAhead !== 0
      ? { part: "morning" as const, ...shared.start }
      : shared.start;
  const from =
    start && !(isInterval && start.daysAhead === 0 && !start.times) ? edgeInstant(start, reading, 0) : undefined;
  const startDay = from === undefined ? undefined : wallClockAt(zone, from).day;
  const limits: Limits = from === undefined ? {} : { from: isoInstant(from) };
  const until = untilOf(shared, reading, from, startDay);
  if (until !== undefined) limits.until = isoInstant(until);

  let schedule: Repeating;
  if (isInterval && first.step) {
    const anchor = isoInstant(from === undefined ? now.getTime() : from - first.step);
    schedule = { kind: "interval", zone, everyMs: first.step, anchor, ...limits };
  } else {
    const rules = groups.flatMap((facts) => rulesOf(facts, reading, startDay));
    schedule = anchored({ kind: "calendar", zone, ...limits, ...excepting(rules, shared, reading) }, now);
  }
  if (shared.runs !== undefined) {
    if (!Number.isInteger(shared.runs) || shared.runs < 1 || shared.runs > MAX_RUNS)
      refuse(`A number of runs is from 1 to ${MAX_RUNS}. Use an end date for more.`);
    const hasBegun = from !== undefined && startDay !== undefined && startDay < todayOf(reading);
    schedule = withRuns(schedule, shared.runs, hasBegun ? from - 1 : now.getTime());
  }
  if (nextFiring(schedule, now)) return schedule;
  if (until !== undefined && until <= now.getTime())
    refuse("That never fires: its end is in the past. Pick a later end.");
  return refuse("That never fires: no day is left between its start, its end and its exceptions. Widen them.");
}

function untilOf({ end, span }: Facts, reading: Reading, from?: number, startDay?: Day): number | undefined {
  if (end && span) refuse("That has two ends. Keep one.");
  if (end) return edgeInstant(end, reading, 1, namesDay(end) ? Math.max(startDay ?? 0, todayOf(reading)) : undefined);
  if (!span) return undefined;
  const begin = from ?? reading.now.getTime();
  if (isElapsed(span)) return begin + roughLength(span);
  const { day, time } = wallClockAt(reading.zone, begin);
  const over = instantAt(
    reading.zone,
    addMonths(day, span.months) + span.days,
    from === undefined ? time - (time % MINUTE) : time,
  );
  return from === undefined ? over : over - (time === 0 ? 1 : MINUTE);
}

/** A cycle counts from the first day on which its rule would fire anyway, and the schedule starts there. */
function anchored(schedule: Repeating & { kind: "calendar" }, now: Date): Repeating {
  const { zone, from } = schedule;
  const anchors: Day[] = [];
  const rules = schedule.rules.map((rule) => {
    const { cycle, ...days } = rule.days;
    if (!cycle) return rule;
    const unspaced = cycle.unit === "workday" ? { weekdays: WORKING_WEEK, ...days } : days;
    const first = nextFiring(
      { kind: "calendar", zone, rules: [{ ...rule, days: unspaced }] },
      from ? new Date(Date.parse(from) - 1) : now,
    );
    const anchor = wallClockAt(zone, (first ?? now).getTime()).day;
    anchors.push(anchor);
    return { ...rule, days: { ...days, cycle: { ...cycle, anchor } } };
  });
  if (from || anchors.length === 0) return { ...schedule, rules };
  const firstDay = anchors.length < rules.length ? wallClockAt(zone, now.getTime()).day : Math.min(...anchors);
  return { ...schedule, rules, from: isoInstant(instantAt(zone, firstDay, 0)) };
}

/** Lists the rule's times of day without those that are left out, each of which has to be one of them. */
function withoutTimes(rule: CalendarRule, leftOut: Facts[]): CalendarRule {
  if (leftOut.length === 0) return rule;
  const times = timesOf(rule);
  const dropped = leftOut.flatMap(({ times: spoken = [] }) =>
    spoken.map((time) =>
      readingsOfTimes({ times: [time] })
        .flat()
        .filter((each) => times.includes(each)),
    ),
  );
  if (dropped.some((matches) => matches.length !== 1))
    refuse("The time to leave out has to be one of the schedule's own, with am or pm.");
  const kept = times.filter((time) => !dropped.flat().includes(time));
  if (kept.length > MAX_TIMES_PER_DAY || kept.some((time) => time >= DAY || time % MINUTE !== 0))
    refuse('Give the hours on each side instead, as in "every 15 minutes from 9 to 12 and from 1pm to 5pm".');
  return { ...rule, times: kept.map(formatTime) };
}

function excepting(
  whole: CalendarRule[],
  { exceptions = [], holidays }: Facts,
  reading: Reading,
): Limits & { rules: CalendarRule[] } {
  const rules = whole.map((rule) =>
    withoutTimes(
      rule,
      exceptions.filter(({ times }) => times),
    ),
  );
  const all = exceptions.filter(({ times }) => !times).flatMap((facts) => exceptionsOf(facts, reading));
  const daysOff = all.flatMap((each) => ("first" in each || each.months ? [] : (each.weekdays ?? [])));
  const isWeekly = daysOff.length > 0 && rules.every(({ days }) => !days.positions && !days.cycle);
  const except = isWeekly ? all.filter((each) => "first" in each || each.months || !each.weekdays) : all;
  const narrowed = rules.map((rule) => {
    const weekdays = (rule.days.weekdays ?? [1, 2, 3, 4, 5, 6, 7]).filter((day) => !daysOff.includes(day));
    return { ...rule, days: { ...rule.days, weekdays } };
  });
  return {
    rules: isWeekly ? narrowed.filter(({ days }) => days.weekdays.length > 0) : rules,
    ...(except.length > 0 && { except }),
    ...(holidays && { holidays: holidaySource(holidays, reading) }),
  };
}

function dateText({ year, month = 0, day }: SpokenDate): string {
  const text = isoDay(
    dayOf({ year: year ?? 2028, month, day }) ?? refuse("There is no such date. Check the exception."),
  );
  return year === undefined ? text.slice(5) : text;
}

function exceptionsOf(facts: Facts, reading: Reading): Exception[] {
  const { weekdays, months, positions, start, end } = facts;
  if (facts.year || facts.part || (facts.within ?? "month") !== "month")
    refuse('Give that exception as dates, as in "except 1 Aug 2027 to 31 Aug 2027".');
  if (start && end) {
    const [[first], [last]] = [chosenDates(start, reading), chosenDates(end, reading)];
    if (!first?.month || !last?.month)
      refuse('Give both ends of the exception as dates, as in "except Dec 24 to Jan 2".');
    const wraps = Number(first.month > last.month);
    const year = first.year ?? (last.year && last.year - wraps);
    return [
      { first: dateText({ ...first, year }), last: dateText({ ...last, year: last.year ?? (year && year + wraps) }) },
    ];
  }
  if (!facts.dates)
    return [
      {
        ...(weekdays && { weekdays: weekdays.days }),
        ...(months && { months }),
        ...(positions && { positions: checkedPositions(positions) }),
      },
    ];
  return chosenDates(facts, reading).map((date) =>
    date.month ? { first: dateText(date), last: dateText(date) } : { positions: [{ nth: date.day, of: "day" }] },
  );
}

function holidaySource({ place, url }: NonNullable<Facts["holidays"]>, reading: Reading): HolidaySource {
  if (url) return { url, dates: [] };
  if (place)
    return { region: oneOf(reading, "More than one place has that name. Which do you mean?", regionsNamed(place)) };
  const region = regionOfZone(reading.zone);
  if (region) return { region, isFromZone: true };
  return {
    region: reading.choose(
      'Whose holidays? Name the place, as in "except public holidays in Spain".',
      ["us", "england", "germany"].flatMap(regionsNamed),
    ),
  };
}
