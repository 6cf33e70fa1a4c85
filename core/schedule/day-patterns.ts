import {
  DAY,
  type Day,
  dateOf,
  daysInMonth,
  HOUR,
  isoDay,
  MINUTE,
  mondayOf,
  monthsBetween,
  sortedUnique,
  timeFromText,
  weekdayOf,
} from "./calendar.ts";
import { holidayTest } from "./holidays.ts";
import type { CalendarRule, Cycle, DayPattern, Exception, Limits, Position } from "./schedule.ts";
import type { DayPlan } from "./timeline.ts";

type DayTest = (day: Day) => boolean;

export function matchesDay(pattern: DayPattern, day: Day, isHoliday: DayTest = () => false): boolean {
  const { cycle, weekdays, positions, months, inWeek } = pattern;
  if (weekdays && !weekdays.includes(weekdayOf(day))) return false;
  if (months && !months.includes(dateOf(day).month)) return false;
  if (cycle && !isInCycle(cycle, day)) return false;
  if (!positions) return true;
  const date = dateOf(day);
  const first = inWeek ? mondayOf(day) : day - date.day + 1;
  const last = first + (inWeek ? 7 : daysInMonth(date.year, date.month)) - 1;
  return positions.some((position) => isAtPosition(position, day, first, last, isHoliday));
}

function isInCycle({ unit, count, anchor }: Cycle, day: Day): boolean {
  if (unit === "day") return (day - anchor) % count === 0;
  if (unit === "month") return monthsBetween(anchor, day) % count === 0;
  const weeks = (mondayOf(day) - mondayOf(anchor)) / 7;
  if (unit === "week") return weeks % count === 0;
  return weekdayOf(day) <= 5 && (weeks * 5 + weekdayOf(day) - weekdayOf(anchor)) % count === 0;
}

function isAtPosition({ nth, of }: Position, day: Day, first: Day, last: Day, isHoliday: DayTest): boolean {
  if (of === "day") return day === (nth > 0 ? Math.min(first + nth - 1, last) : last + nth + 1);
  const [from, to] = nth > 0 ? [first, day] : [day, last];
  if (of !== "workday") return weekdayOf(day) === of && Math.floor((to - from) / 7) + 1 === Math.abs(nth);
  const isWorkday = (each: Day): boolean => weekdayOf(each) <= 5 && !isHoliday(each);
  if (!isWorkday(day)) return false;
  let count = 0;
  for (let each = from; each <= to && count <= Math.abs(nth); each++) if (isWorkday(each)) count++;
  return count === Math.abs(nth);
}

function isExcepted(exception: Exception, day: Day, isHoliday: DayTest): boolean {
  if (!("first" in exception)) return matchesDay(exception, day, isHoliday);
  const { first, last } = exception;
  const date = isoDay(day).slice(-first.length);
  return first <= last ? date >= first && date <= last : date >= first || date <= last;
}

/** Sorted milliseconds after midnight, which run past 24 hours in a window that does. */
export function timesOf({ times }: CalendarRule): number[] {
  if (Array.isArray(times)) return times.map(timeFromText);
  const [from, end] = [timeFromText(times.from), timeFromText(times.to)];
  const to = Math.min(end < from ? end + DAY : end, from + DAY - 1);
  const offsets = times.minutes?.map((minute) => minute * MINUTE) ?? [0];
  const found: number[] = [];
  for (let step = times.minutes ? from - (from % HOUR) : from; step <= to; step += times.everyMs) {
    for (const offset of offsets) if (step + offset >= from && step + offset <= to) found.push(step + offset);
  }
  return found;
}

export function calendarPlan(rules: CalendarRule[], { except = [], holidays }: Limits): DayPlan {
  const isHoliday = holidayTest(holidays);
  const parts = rules.flatMap((rule) => {
    const times = timesOf(rule);
    const nextDay = times.filter((time) => time >= DAY).map((time) => time - DAY);
    const sameDay = { days: rule.days, daysLater: 0, times: times.slice(0, times.length - nextDay.length) };
    return nextDay.length > 0 ? [sameDay, { days: rule.days, daysLater: 1, times: nextDay }] : [sameDay];
  });
  const firesOn = (days: DayPattern, day: Day): boolean =>
    matchesDay(days, day, isHoliday) && !except.some((each) => isExcepted(each, day, isHoliday)) && !isHoliday(day);
  return {
    passes: "first",
    timesOn(day) {
      let times: number[] = [];
      for (const part of parts) {
        if (!firesOn(part.days, day - part.daysLater)) continue;
        times = times.length === 0 ? part.times : sortedUnique(times.concat(part.times));
      }
      return times;
    },
  };
}
