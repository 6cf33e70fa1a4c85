// rrule-temporal is not used here: it drops a time in a spring gap, which has to fire shifted,
// and takes about 100 ms to give up on a yearly rule that never fires.
import { DAY, type Day, dateOf, daysInMonth, HOUR, MINUTE, SECOND, sortedUnique, weekdayOf } from "../calendar.ts";
import type { DayPlan } from "../timeline.ts";
import type { WallClock } from "../wall-clock.ts";
import { type RuleParts, readParts, STEPS } from "./parts.ts";

/** Fills in what the rule leaves to its start, as RFC 5545 does. */
export function completeParts(rule: string, start: WallClock): RuleParts {
  const parts = readParts(rule);
  const { freq } = parts;
  const date = dateOf(start.day);
  if (!(parts.BYDAY ?? parts.BYMONTHDAY ?? parts.BYYEARDAY)) {
    if (freq === "WEEKLY" || parts.BYWEEKNO) parts.BYDAY = [{ weekday: weekdayOf(start.day), nth: 0 }];
    else if (freq === "MONTHLY" || freq === "YEARLY") parts.BYMONTHDAY = [date.day];
    if (freq === "YEARLY" && !parts.BYWEEKNO) parts.BYMONTH ??= [date.month];
  }
  const step = STEPS[freq] ?? DAY;
  if (step > HOUR) parts.BYHOUR ??= [Math.floor(start.time / HOUR)];
  if (step > MINUTE) parts.BYMINUTE ??= [Math.floor(start.time / MINUTE) % 60];
  parts.BYSECOND ??= [Math.floor(start.time / SECOND) % 60];
  return parts;
}

export function candidateTimes({ BYHOUR, BYMINUTE, BYSECOND = [0] }: RuleParts): number[] {
  const upTo = (length: number): number[] => Array.from({ length }, (_, index) => index);
  const [minutes, times]: [number[], number[]] = [BYMINUTE ?? upTo(60), []];
  for (const hour of BYHOUR ?? upTo(24)) {
    for (const minute of minutes)
      for (const second of BYSECOND) times.push(hour * HOUR + minute * MINUTE + second * SECOND);
  }
  return times;
}

/** Works each day out from the start by arithmetic, so the cost does not grow with the rule's age. */
export function rrulePlan(rule: string, start: WallClock): DayPlan {
  const parts = completeParts(rule, start);
  const times = candidateTimes(parts);
  const step = parts.freq === "DAILY" ? DAY : STEPS[parts.freq];
  return { passes: "first", timesOn: step ? withinDays(parts, start, times, step) : acrossDays(parts, start, times) };
}

/** Steps are counted on the wall clock, so a clock change does not move the later ones. */
function withinDays(parts: RuleParts, start: WallClock, candidates: number[], step: number): DayPlan["timesOn"] {
  const times = parts.BYSETPOS ? timesAtPositions(candidates, parts.BYSETPOS, step) : candidates;
  const startStep = Math.floor((start.day * DAY + start.time) / step);
  const timesByPhase = Map.groupBy(times, (time) => Math.floor(time / step) % parts.interval);
  return (day) => {
    const phase = (((startStep - (day * DAY) / step) % parts.interval) + parts.interval) % parts.interval;
    const timesOfDay = timesByPhase.get(phase);
    return timesOfDay && passesFilters(parts, day) ? timesOfDay : [];
  };
}

function timesAtPositions(times: number[], positions: number[], step: number): number[] {
  const periods = [...Map.groupBy(times, (time) => Math.floor(time / step)).values()];
  return periods.flatMap((period) =>
    period.filter((_, index) => positions.includes(index + 1) || positions.includes(index - period.length)),
  );
}

function acrossDays(parts: RuleParts, start: WallClock, times: number[]): DayPlan["timesOn"] {
  // A start on 1 January can lie in the old year's last week, which counts only if the rule picks that day.
  const isOutsideWeeks = parts.BYWEEKNO && !passesFilters(parts, start.day);
  const firstPeriod = isOutsideWeeks ? dateOf(start.day).year : periodOf(parts, start.day);
  let chosen = { period: Number.NaN, times: new Map<Day, number[]>() };
  return (day) => {
    const period = periodOf(parts, day);
    if ((period - firstPeriod) % parts.interval !== 0) return [];
    if (!parts.BYSETPOS) return passesFilters(parts, day) ? times : [];
    if (chosen.period !== period) {
      const moments = momentsAtPositions(parts, day, times);
      chosen = { period, times: Map.groupBy(moments, (moment) => Math.floor(moment / DAY)) };
    }
    return chosen.times.get(day)?.map((moment) => moment - day * DAY) ?? [];
  };
}

function momentsAtPositions(parts: RuleParts, someDay: Day, times: number[]): number[] {
  const period = periodOf(parts, someDay);
  let day = someDay;
  while (periodOf(parts, day - 1) === period) day--;
  const days: Day[] = [];
  for (; periodOf(parts, day) === period; day++) if (passesFilters(parts, day)) days.push(day);
  const moments = (parts.BYSETPOS ?? []).flatMap((position) => {
    const index = position > 0 ? position - 1 : days.length * times.length + position;
    const [chosenDay, time] = [days[Math.floor(index / times.length)], times[index % times.length]];
    return chosenDay === undefined || time === undefined ? [] : [chosenDay * DAY + time];
  });
  return sortedUnique(moments);
}

function startOfWeek(day: Day, weekStart: number): Day {
  return day - ((weekdayOf(day) - weekStart + 7) % 7);
}

/** A week belongs to the year that holds its fourth day. */
function middleOfWeek(day: Day, weekStart: number): Day {
  return startOfWeek(day, weekStart) + 3;
}

function periodOf({ freq, weekStart, BYWEEKNO }: RuleParts, day: Day): number {
  if (freq === "WEEKLY") return Math.floor(startOfWeek(day, weekStart) / 7);
  const { year, month } = dateOf(BYWEEKNO ? middleOfWeek(day, weekStart) : day);
  return freq === "YEARLY" ? year : year * 12 + month;
}

/** How many days into its year a day is, and how many from the end: 1 January is [1, -365]. */
function placeInYear(day: Day): [number, number] {
  const { year } = dateOf(day);
  return [day - Date.UTC(year, 0, 0) / DAY, day - Date.UTC(year + 1, 0, 1) / DAY];
}

function inWeeks(place: number[]): number[] {
  return place.map((days) => Math.sign(days) * Math.ceil(Math.abs(days) / 7));
}

function passesFilters(parts: RuleParts, day: Day): boolean {
  const { BYDAY, BYMONTH, BYMONTHDAY, BYYEARDAY, BYWEEKNO } = parts;
  const weekday = weekdayOf(day);
  if (BYDAY && !BYDAY.some((each) => each.weekday === weekday)) return false;
  const date = dateOf(day);
  if (BYMONTH && !BYMONTH.includes(date.month)) return false;
  if (!(BYMONTHDAY ?? BYYEARDAY ?? BYWEEKNO) && !BYDAY?.some(({ nth }) => nth !== 0)) return true;
  const placeInMonth = [date.day, date.day - daysInMonth(date.year, date.month) - 1];
  if (BYMONTHDAY && !placeInMonth.some((place) => BYMONTHDAY.includes(place))) return false;
  if (BYYEARDAY && !placeInYear(day).some((place) => BYYEARDAY.includes(place))) return false;
  const weekNumbers = BYWEEKNO && inWeeks(placeInYear(middleOfWeek(day, parts.weekStart)));
  if (weekNumbers && !weekNumbers.some((week) => BYWEEKNO?.includes(week))) return false;
  if (!BYDAY) return true;
  const nths = [0, ...inWeeks(parts.freq === "YEARLY" && !BYMONTH ? placeInYear(day) : placeInMonth)];
  return BYDAY.some((each) => each.weekday === weekday && nths.includes(each.nth));
}
