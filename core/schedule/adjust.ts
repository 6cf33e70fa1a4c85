import { DAY, MINUTE } from "./calendar.ts";
import { nextFirings } from "./firings.ts";
import { parseSchedule } from "./parse.ts";
import type { ScheduleRefusal } from "./refusal.ts";
import type { Schedule, ScheduleContext } from "./schedule.ts";
import { instantsOn, wallClockAt } from "./wall-clock.ts";

export function parseResumeTime(words: string, context: ScheduleContext): { ok: true; at: Date } | ScheduleRefusal {
  const parsed = parseSchedule(words.replace(/^(?:until|till) /i, "").replace(/^for /i, "in "), context);
  if (!parsed.ok) return parsed;
  if (parsed.schedule.kind !== "once") return { ok: false, message: 'Say when, for example "until Monday".' };
  const at = new Date(parsed.schedule.at);
  if (/\d:\d|\d ?[ap]m|noon|^for /i.test(words)) return { ok: true, at };
  const [start = 0] = instantsOn(context.zone, wallClockAt(context.zone, at.getTime()).day, [0]);
  return { ok: true, at: new Date(start) };
}

export function withZone(schedule: Schedule, zone: string): Schedule {
  if (schedule.kind !== "once") return { ...schedule, zone };
  const { day, time } = wallClockAt(schedule.zone, Date.parse(schedule.at));
  return { ...schedule, zone, at: new Date(instantsOn(zone, day, [time])[0] ?? 0).toISOString() };
}

export function followsWallClock(schedule: Schedule): boolean {
  return schedule.kind !== "once" && schedule.kind !== "interval";
}

export function calendarUrlOf(_schedule: Schedule): string | null {
  return null;
}

export function withCalendarDates(schedule: Schedule, _dates: string[]): Schedule {
  return schedule;
}

export function mostFiringsInADay(schedule: Schedule, after: Date): number {
  if (schedule.kind === "interval") return Math.ceil(DAY / schedule.everyMs);
  const firings = nextFirings(schedule, after, 1440).map((firing) => firing.getTime());
  return firings.filter((firing) => firing < (firings[0] ?? 0) + DAY - 60 * MINUTE).length;
}

export function slowedTo(schedule: Schedule, gapMs: number, _now: Date): string | null {
  return schedule.kind === "interval" ? `Every ${Math.ceil(gapMs / MINUTE)} minutes` : null;
}
