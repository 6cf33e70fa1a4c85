import { timeFromText, weekdayOf } from "./calendar.ts";
import { cronRule } from "./cron.ts";
import type { Schedule } from "./schedule.ts";
import { calendarTimeline, elapsedTimeline, singleTimeline, type Timeline } from "./timeline.ts";

function timelineOf(schedule: Schedule): Timeline {
  switch (schedule.kind) {
    case "once":
      return singleTimeline(Date.parse(schedule.at));
    case "interval":
      return elapsedTimeline(Date.parse(schedule.anchor), schedule.everyMs);
    case "daily":
    case "weekly":
      return calendarTimeline(schedule.zone, {
        firesOn: (day) => schedule.kind === "daily" || schedule.weekdays.includes(weekdayOf(day)),
        times: schedule.times.map(timeFromText),
        passes: "first",
      });
    case "cron":
      return calendarTimeline(schedule.zone, cronRule(schedule.expression));
  }
}

/** The first firing strictly after `after`. */
export function nextFiring(schedule: Schedule, after: Date): Date | null {
  return nextFirings(schedule, after, 1)[0] ?? null;
}

/** Fewer than `count` when the schedule ends first. */
export function nextFirings(schedule: Schedule, after: Date, count: number): Date[] {
  const timeline = timelineOf(schedule);
  const firings: Date[] = [];
  while (firings.length < count) {
    const next = timeline.firstAfter((firings.at(-1) ?? after).getTime());
    if (next === null) break;
    firings.push(new Date(next));
  }
  return firings;
}

/** The newest firing from `from` to `until`, both included. The cost does not depend on how many lie between. */
export function latestFiring(schedule: Schedule, from: Date, until: Date): Date | null {
  const latest = timelineOf(schedule).lastUpTo(until.getTime());
  return latest !== null && latest >= from.getTime() ? new Date(latest) : null;
}

/** The smallest gap between two firings, leaving clock changes aside; null for a schedule that fires once. */
export function shortestGapMs(schedule: Schedule, after: Date): number | null {
  return timelineOf(schedule).shortestGap(after.getTime());
}
