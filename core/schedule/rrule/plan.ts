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
  const step = STEPS[parts.freq];
  return { passes: "first", timesOn: step ? withinDays(parts, start, times, step) : acrossDays(parts, start, times) };
}

function withinDays(parts: RuleParts, start: WallClock, times: number[], step: number): DayPlan["timesOn"] {
  const startStep = Math.floor((start.day * DAY + start.time) / step);
  const timesByPhase = Map.groupBy(times, (time) => Math.floor(time / step) % parts.interval);
  return (day) => {
    const phase = (((startStep - (day * DAY) / step) % parts.interval) + parts.interval) % parts.interval;
    return (passesFilters(parts, day) && timesByPhase.get(phase)) || [];
  };
}

function acrossDays(parts: RuleParts, start: WallClock, times: number[]): DayPlan["timesOn"] {
  const firstPeriod = periodOf(parts, start.day);
  let chosen = { period: Number.NaN, moments: [] as number[] };
  return (day) => {
    const period = periodOf(parts, day);
    if ((period - firstPeriod) % parts.interval !== 0 || !passesFilters(parts, day)) return [];
    if (!parts.BYSETPOS) return times;
    if (chosen.period !== period) chosen = { period, moments: momentsAtPositions(parts, day, times) };
    return chosen.moments.map((moment) => moment - day * DAY).filter((time) => time >= 0 && time < DAY);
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

function periodOf({ freq, weekStart }: RuleParts, day: Day): number {
  if (freq === "DAILY") return day;
  if (freq === "WEEKLY") return Math.floor(startOfWeek(day, weekStart) / 7);
  const { year, month } = dateOf(day);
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
  const placeInMonth = [date.day, date.day - daysInMonth(date.year, date.month) - 1];
  if (BYMONTHDAY && !placeInMonth.some((place) => BYMONTHDAY.includes(place))) return false;
  if (BYYEARDAY && !placeInYear(day).some((place) => BYYEARDAY.includes(place))) return false;
  // A week belongs to the year that holds its fourth day.
  const weekNumbers = BYWEEKNO && inWeeks(placeInYear(startOfWeek(day, parts.weekStart) + 3));
  if (weekNumbers && !weekNumbers.some((week) => BYWEEKNO?.includes(week))) return false;
  if (!BYDAY) return true;
  const nths = [0, ...inWeeks(parts.freq === "YEARLY" && !BYMONTH ? placeInYear(day) : placeInMonth)];
  return BYDAY.some((each) => each.weekday === weekday && nths.includes(each.nth));
}
