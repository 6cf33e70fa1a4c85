import { DAY, type Day } from "./calendar.ts";
import { instantsOn, type Passes, wallClockAt } from "./wall-clock.ts";

/** A schedule's firings, in epoch milliseconds. */
export interface Timeline {
  firstAfter(instant: number): number | null;
  lastUpTo(instant: number): number | null;
  shortestGap(after: number): number | null;
}

/** Any rule of the form "on these days, at these times". */
export interface CalendarRule {
  firesOn(day: Day): boolean;
  /** Sorted milliseconds after midnight. */
  times: number[];
  passes: Passes;
}

/** The rarest day, a 29 February on a given weekday, can be 40 years from the next. */
const SEARCH_DAYS = 41 * 366;
const DAYS_SAMPLED_FOR_GAP = 60;

export function singleTimeline(at: number): Timeline {
  return {
    firstAfter: (instant) => (at > instant ? at : null),
    lastUpTo: (instant) => (at <= instant ? at : null),
    shortestGap: () => null,
  };
}

/** The anchor itself is not a firing. */
export function elapsedTimeline(anchor: number, step: number): Timeline {
  const stepsUpTo = (instant: number): number => Math.max(0, Math.floor((instant - anchor) / step));
  return {
    firstAfter: (instant) => anchor + (stepsUpTo(instant) + 1) * step,
    lastUpTo: (instant) => (stepsUpTo(instant) > 0 ? anchor + stepsUpTo(instant) * step : null),
    shortestGap: () => step,
  };
}

export function calendarTimeline(zone: string, rule: CalendarRule): Timeline {
  const firingsOn = (day: Day): number[] => (rule.firesOn(day) ? instantsOn(zone, day, rule.times, rule.passes) : []);

  // A clock change can push a firing over midnight, so a search starts a day early and ends a day late.
  function nearest(instant: number, direction: 1 | -1, pick: (firings: number[]) => number | undefined): number | null {
    for (const day of firingDays(rule, wallClockAt(zone, instant).day - direction, direction)) {
      const found = pick(firingsOn(day));
      if (found === undefined) continue;
      const rival = pick(firingsOn(day + direction)) ?? found;
      return direction === 1 ? Math.min(found, rival) : Math.max(found, rival);
    }
    return null;
  }

  return {
    firstAfter: (instant) => nearest(instant, 1, (firings) => firings.find((firing) => firing > instant)),
    lastUpTo: (instant) => nearest(instant, -1, (firings) => firings.findLast((firing) => firing <= instant)),
    shortestGap: (after) => shortestWallClockGap(rule, wallClockAt(zone, after).day),
  };
}

function* firingDays(rule: CalendarRule, from: Day, direction: 1 | -1): Generator<Day> {
  for (let distance = 0; distance < SEARCH_DAYS; distance++) {
    const day = from + distance * direction;
    if (rule.firesOn(day)) yield day;
  }
}

function shortestWallClockGap(rule: CalendarRule, from: Day): number | null {
  const days = firingDays(rule, from, 1).take(DAYS_SAMPLED_FOR_GAP).toArray();
  const firstToLast = Math.max(...rule.times) - Math.min(...rule.times);
  const gap = Math.min(smallestStep(rule.times), smallestStep(days) * DAY - firstToLast);
  return Number.isFinite(gap) ? gap : null;
}

function smallestStep(sorted: number[]): number {
  return Math.min(...sorted.map((value, index) => (sorted[index + 1] ?? Number.POSITIVE_INFINITY) - value));
}
