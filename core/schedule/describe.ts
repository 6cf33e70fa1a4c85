import { DAY, formatDay, formatTime, HOUR, MINUTE, SECOND, WORKING_WEEK } from "./calendar.ts";
import { describeCron } from "./cron.ts";
import { describeRrule } from "./rrule/describe.ts";
import type { CalendarRule, DayPattern, Exception, Position, Repeating, Schedule, TimeWindow } from "./schedule.ts";
import { endOfDay, instantAt, instantsOn, wallClockAt } from "./wall-clock.ts";
import { counted, listed, monthName, ordinal, weekdayName } from "./wording.ts";

/** Leaves out the zone. Read in that zone, the words give the same firings, bar an anchor or part of a second. */
export function describeSchedule(schedule: Schedule): string {
  switch (schedule.kind) {
    case "once":
      return `Once on ${describeInstant(schedule.zone, Date.parse(schedule.at))}`;
    case "interval":
      return `Every ${describeStep(schedule.everyMs)}${describeLimits(schedule)}`;
    case "calendar":
      return `Every ${schedule.rules.map(describeRule).join(" and every ")}${describeLimits(schedule)}`;
    case "cron":
      return describeCron(schedule.expression);
    case "rrule":
      return describeRrule(schedule);
  }
}

export function describeInstant(zone: string, instant: number): string {
  const { day, time } = wallClockAt(zone, instant);
  const isSecondPass = instantsOn(zone, day, [time])[0] !== instant;
  return `${formatDay(day)} at ${formatTime(time)}${isSecondPass ? ", after the clocks go back" : ""}`;
}

function describeStep(step: number): string {
  if (step % HOUR === 0) return counted(step / HOUR, "hour");
  return step % MINUTE === 0 ? counted(step / MINUTE, "minute") : counted(step / SECOND, "second");
}

function describeRule({ days, times }: CalendarRule): string {
  const which = describeDays(days);
  if (Array.isArray(times)) return `${which} at ${listed(times)}`;
  return `${describeWindow(times)}${which === "weekday" ? " on weekdays" : `, every ${which}`}`;
}

function describeWindow({ from, to, everyMs, minutes }: TimeWindow): string {
  const past = minutes ? ` at ${listed(minutes.map((minute) => `:${String(minute).padStart(2, "0")}`))}` : "";
  const isAllDay = from === "00:00" && to === "24:00";
  const hours = isAllDay ? (minutes ? "" : " from midnight") : ` from ${from} to ${to}`;
  return describeStep(everyMs) + past + hours;
}

function describeDays({ cycle, weekdays, positions, inWeek, months }: DayPattern): string {
  const names = weekdays && describeWeekdays(weekdays);
  const onNames = names ? ` on ${names === "weekday" ? "weekdays" : names}` : "";
  const inMonths = months ? ` in ${listed(months.map(monthName))}` : "";
  if (!positions) {
    if (!cycle) return (names ?? "day") + inMonths;
    return counted(cycle.count, cycle.unit === "workday" ? "working day" : cycle.unit) + onNames + inMonths;
  }
  const count = cycle?.count ?? 1;
  const onPositions = ` on ${describePositions(positions)}`;
  const onlyOnNames = onNames && `, only${onNames}`;
  if (inWeek) return `${counted(count, "week")}${onPositions} of the week${inMonths}`;
  if (!months || (count > 1 && count % 12 !== 0)) return counted(count, "month") + onPositions + inMonths + onlyOnNames;
  return `${counted(Math.ceil(count / 12), "year")}${onPositions} of ${listed(months.map(monthName))}${onlyOnNames}`;
}

function describeWeekdays(weekdays: number[]): string {
  return weekdays.join() === WORKING_WEEK.join() ? "weekday" : listed(weekdays.map(weekdayName));
}

function describePositions(positions: Position[]): string {
  const isMixed = positions.some(({ of }) => of !== "day");
  const words = positions.map(({ nth, of }, index) => {
    if (of === "day") return nth < 0 || isMixed ? `${ordinal(nth)} day` : ordinal(nth);
    if (of === "workday") return `${ordinal(nth)} working day`;
    return positions[index + 1]?.of === of ? ordinal(nth) : `${ordinal(nth)} ${weekdayName(of)}`;
  });
  return `the ${listed(words)}`;
}

function describeException(exception: Exception): string {
  if ("first" in exception) {
    const { first, last } = exception;
    return first === last ? describeDate(first) : `${describeDate(first)} to ${describeDate(last)}`;
  }
  const { weekdays, positions, months } = exception;
  const monthNames = months && listed(months.map(monthName));
  if (positions) return `${describePositions(positions)} of ${monthNames ?? "the month"}`;
  const days = weekdays ? [`on ${listed(weekdays.map(weekdayName))}`] : [];
  return [...days, ...(monthNames ? [`in ${monthNames}`] : [])].join(" ");
}

function describeDate(text: string): string {
  const [day, month = 0, year = ""] = text.split("-").map(Number).reverse();
  return `${day} ${monthName(month).slice(0, 3)} ${year}`.trim();
}

function describeLimits({ kind, zone, from, until, runs, except = [], holidays }: Repeating): string {
  const limits: string[] = [];
  if (from) {
    const { day } = wallClockAt(zone, Date.parse(from));
    const isWholeDay = kind !== "interval" && instantAt(zone, day, 0) === Date.parse(from);
    limits.push(`starting ${isWholeDay ? formatDay(day) : describeInstant(zone, Date.parse(from))}`);
  }
  if (until) {
    const { day, time } = wallClockAt(zone, Date.parse(until));
    const isWholeDay = time > DAY / 2 && endOfDay(zone, day) === Date.parse(until);
    limits.push(`until ${isWholeDay ? formatDay(day) : describeInstant(zone, Date.parse(until))}`);
  }
  if (runs) limits.push(runs.count === 1 ? "1 time" : `${runs.count} times`);
  limits.push(...except.map((exception) => `except ${describeException(exception)}`));
  if (holidays) {
    limits.push(
      "url" in holidays ? `except holidays in ${holidays.url}` : `except public holidays in ${holidays.region.name}`,
    );
  }
  return limits.map((limit) => `, ${limit}`).join("");
}
