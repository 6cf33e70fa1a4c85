export {
  calendarUrlOf,
  followsWallClock,
  mostFiringsInADay,
  parseResumeTime,
  slowedTo,
  withCalendarDates,
  withZone,
} from "./adjust.ts";
export { describeSchedule, scheduleNotes } from "./describe.ts";
export { extractSchedule } from "./extract.ts";
export { latestFiring, nextFiring, nextFirings, shortestGapMs } from "./firings.ts";
export { parseSchedule } from "./parse.ts";
export type { ScheduleRefusal } from "./refusal.ts";
export type { Schedule, ScheduleContext } from "./schedule.ts";
export { resolveZone } from "./zones.ts";
