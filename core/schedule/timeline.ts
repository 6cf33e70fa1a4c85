import { DAY, type Day } from "./calendar.ts";
import { instantsOn, type Passes, wallClockAt } from "./wall-clock.ts";

/** A schedule's firings, in epoch milliseconds. */
export interface Timeline {
  /** In order, and strictly after the instant. */
  after(instant: number): IteratorObject<number>;
  lastUpTo(instant: number): number | null;
  /** Leaves clock changes aside. */
  pace(after: number): { shortestGap: number | null; mostInADay: number };
}

/** Any rule of the form "on these days, at these times". */
export interface DayPlan {
  /** Sorted milliseconds after midnight; none on a day off. */
  timesOn(day: Day): number[];
  passes: Passes;
}

/** The earliest and latest instants at which a firing counts. Either may be infinite. */
export interface Bounds {
  from: number;
  until: number;
}

/** No repeat may be longer than a century. */
const SEARCH_DAYS = 101 * 366;
/** Enough firing days to meet every day of a month, and rare rules in every month. */
const DAYS_SAMPLED = 60;
const YEARS_SAMPLED = 3;

export function singleTimeline(at: number): Timeline {
  return {
    after: (instant) => (at > instant ? [at] : []).values(),
    lastUpTo: (instant) => (at <= instant ? at : null),
    pace: (after) => ({ shortestGap: null, mostInADay: at > after ? 1 : 0 }),
  };
}

/** The anchor itself is not a firing. */
export function elapsedTimeline(anchor: number, step: number, { until }: Bounds): Timeline {
  const stepsUpTo = (instant: number): number => Math.max(0, Math.floor((Math.min(instant, until) - anchor) / step));
  return {
    *after(instant) {
      for (let next = anchor + (stepsUpTo(instant) + 1) * step; next <= until; next += step) yield next;
    },
    lastUpTo: (instant) => (stepsUpTo(instant) > 0 ? anchor + stepsUpTo(instant) * step : null),
    pace: (after) => ({
      shortestGap: step,
      mostInADay: Math.min(Math.ceil(DAY / step), stepsUpTo(until) - stepsUpTo(after)),
    }),
  };
}

export function calendarTimeline(zone: string, plan: DayPlan, { from, until }: Bounds): Timeline {
  const dayAt = (instant: number): Day => (Number.isFinite(instant) ? wallClockAt(zone, instant).day : instant);
  const firingsOn = (day: Day, times = plan.timesOn(day)): number[] =>
    times.length > 0 ? instantsOn(zone, day, times, plan.passes) : [];

  function* firingDays(start: Day, end: Day, direction: 1 | -1): Generator<[Day, number[]]> {
    for (let day = start, idle = 0; idle < SEARCH_DAYS && (end - day) * direction >= 0; day += direction, idle++) {
      const times = plan.timesOn(day);
      if (times.length === 0) continue;
      idle = 0;
      yield [day, times];
    }
  }

  // A clock change can push a firing over midnight, so a search starts a day early and looks at the day beyond.
  return {
    *after(instant) {
      let previous = Math.max(instant, from - 1);
      for (const [day, times] of firingDays(dayAt(previous) - 1, dayAt(until), 1)) {
        const own = firingsOn(day, times);
        const last = own.at(-1) ?? previous;
        if (last <= previous) continue;
        const overtaken = firingsOn(day + 1).filter((firing) => firing < last);
        for (const firing of overtaken.length > 0 ? own.concat(overtaken).sort((a, b) => a - b) : own) {
          if (firing > until) return;
          if (firing <= previous) continue;
          previous = firing;
          yield firing;
        }
      }
    },
    lastUpTo(instant) {
      const latest = Math.min(instant, until);
      const isEarlier = (firing: number): boolean => firing <= latest;
      for (const [day, times] of firingDays(dayAt(latest) + 1, dayAt(from) - 1, -1)) {
        const found = firingsOn(day, times).findLast(isEarlier);
        if (found === undefined) continue;
        const newest = Math.max(found, firingsOn(day - 1).findLast(isEarlier) ?? found);
        return newest >= from ? newest : null;
      }
      return null;
    },
    pace(after) {
      const start = dayAt(Math.max(after, from));
      let [gap, mostInADay, previous, sampled] = [Infinity, 0, -Infinity, 0];
      for (const [day, times] of firingDays(start, dayAt(until), 1)) {
        for (const time of times) {
          gap = Math.min(gap, day * DAY + time - previous);
          previous = day * DAY + time;
        }
        mostInADay = Math.max(mostInADay, times.length);
        if (++sampled >= DAYS_SAMPLED || (sampled > 1 && day - start > YEARS_SAMPLED * 366)) break;
      }
      return { shortestGap: Number.isFinite(gap) ? gap : null, mostInADay };
    },
  };
}
