import {
  addMonths,
  type Day,
  dateOf,
  dayOf,
  formatDay,
  MONTH_NAMES,
  mondayOf,
  WEEKDAY_NAMES,
  weekdayOf,
} from "../calendar.ts";
import type { Facts, SpokenDate, SpokenWeekdays } from "../grammar/facts.ts";
import { refuse } from "../refusal.ts";

/** A date with no year that passed this recently is more likely a slip than a plan for next year. */
const RECENT_DAYS = 14;
const LONGEST_WAIT_FOR_LEAP_YEAR = 8;

/** Each day that a one-time phrase could mean. `hasPassed` says whether the phrase's time is over on a given day. */
export function possibleDays(facts: Facts, today: Day, hasPassed: (day: Day) => boolean): Day[] {
  const { weekdays, daysLater, ...others } = facts;
  if (daysLater) return possibleDays({ ...others, weekdays }, today, () => false).map((day) => day + daysLater);
  const stated = statedDays(facts, today);
  if (!weekdays) return stated ?? [hasPassed(today) ? today + 1 : today];
  if (facts.delay && facts.delay.days % 7 === 0 && !facts.delay.months && stated?.[0]) {
    return [mondayOf(stated[0]) + (weekdays.days[0] ?? 1) - 1];
  }
  if (!stated) return comingWeekdays(weekdays, today, hasPassed);

  const agreeing = stated.filter((day) => weekdays.days.includes(weekdayOf(day)));
  if (agreeing.length > 0) return agreeing;
  const name = WEEKDAY_NAMES[(weekdays.days[0] ?? 1) - 1];
  return refuse(`${stated.map(formatDay).join(" or ")} is not a ${name}. Give just the date or just the weekday.`);
}

function statedDays({ dates, daysAhead, delay }: Facts, today: Day): Day[] | null {
  if (dates) return dates.flatMap((date) => daysOfDate(date, today));
  if (delay) return [addMonths(today, delay.months) + delay.days];
  return daysAhead === undefined ? null : [today + daysAhead];
}

function comingWeekdays({ days, which }: SpokenWeekdays, today: Day, hasPassed: (day: Day) => boolean): Day[] {
  const coming = today + (((days[0] ?? 1) - weekdayOf(today) + 7) % 7);
  if (which === "this") return [coming];
  if (which !== "next") return [hasPassed(coming) ? coming + 7 : coming];
  if (coming === today) return [coming + 7];
  // Sunday starts the week for some people and ends it for others.
  const mayBeThisWeek = weekdayOf(coming) > weekdayOf(today) % 7;
  return mayBeThisWeek ? [coming, coming + 7] : [coming];
}

function daysOfDate({ year, month, day }: SpokenDate, today: Day): Day[] {
  const current = dateOf(today);
  if (month === undefined) {
    const soon = [0, 1, 2].map((ahead) => dayOf({ year: current.year, month: current.month + ahead, day }));
    return [
      soon.find((each) => each !== null && each >= today) ?? refuse(`No month has a day ${day}. Check the date.`),
    ];
  }
  const name = MONTH_NAMES[month - 1] ?? refuse(`There is no month ${month}. Write the date like "25 March".`);
  const years = year === undefined ? yearsAround(current.year) : [year];
  const days = years.map((each) => dayOf({ year: each, month, day })).filter((each) => each !== null);
  if (days.length === 0) refuse(`${name}${year === undefined ? "" : ` ${year}`} has no day ${day}. Check the date.`);
  if (year !== undefined) return days;
  const candidates = days.filter((each) => each >= today - RECENT_DAYS);
  return candidates.slice(0, candidates.findIndex((each) => each >= today) + 1);
}

function yearsAround(year: number): number[] {
  return Array.from({ length: LONGEST_WAIT_FOR_LEAP_YEAR + 2 }, (_, index) => year - 1 + index);
}
