import { formatDay, formatTime, HOUR, MINUTE, SECOND, WEEKDAY_NAMES } from "./calendar.ts";
import { cronNotes, describeCron } from "./cron.ts";
import type { Schedule } from "./schedule.ts";
import { instantsOn, wallClockAt } from "./wall-clock.ts";

/** Leaves out the zone. Read in that zone, the words give the same firings, bar an anchor or part of a second. */
export function describeSchedule(schedule: Schedule): string {
  switch (schedule.kind) {
    case "once":
      return `Once on ${describeInstant(schedule.zone, Date.parse(schedule.at))}`;
    case "interval":
      return `Every ${describeStep(schedule.everyMs)}`;
    case "daily":
      return `Every day at ${listed(schedule.times)}`;
    case "weekly":
      return `Every ${describeWeekdays(schedule.weekdays)} at ${listed(schedule.times)}`;
    case "cron":
      return describeCron(schedule.expression);
  }
}

/** What the description alone could lead a person to get wrong. */
export function scheduleNotes(schedule: Schedule): string[] {
  if (schedule.kind === "cron") return cronNotes(schedule.expression);
  if (schedule.kind === "weekly" && schedule.times.includes("00:00")) {
    return ["00:00 is the midnight that starts the day, not the one that ends it."];
  }
  if (schedule.kind === "interval" && schedule.everyMs % (24 * HOUR) === 0) {
    return ["This counts elapsed hours, so its time of day moves if the clocks change."];
  }
  return [];
}

export function describeInstant(zone: string, instant: number): string {
  const { day, time } = wallClockAt(zone, instant);
  const isSecondPass = instantsOn(zone, day, [time])[0] !== instant;
  return `${formatDay(day)} at ${formatTime(time)}${isSecondPass ? ", after the clocks go back" : ""}`;
}

function describeStep(step: number): string {
  const [size, unit] =
    step % HOUR === 0 ? [HOUR, "hour"] : step % MINUTE === 0 ? [MINUTE, "minute"] : [SECOND, "second"];
  return step === size ? unit : `${step / size} ${unit}s`;
}

function describeWeekdays(weekdays: number[]): string {
  return weekdays.join() === "1,2,3,4,5" ? "weekday" : listed(weekdays.map((day) => WEEKDAY_NAMES[day - 1] ?? ""));
}

function listed(items: string[]): string {
  return items.length > 1 ? `${items.slice(0, -1).join(", ")} and ${items.at(-1)}` : items.join();
}
