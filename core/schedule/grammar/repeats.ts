import { HOUR } from "../calendar.ts";
import { duration, isElapsed, number, ordinalNumber, roughLength, scaled, singleUnit } from "./durations.ts";
import type { Duration, Facts } from "./facts.ts";
import type { Cursor } from "./tokens.ts";
import { DAY_PARTS, MONTHS, WEEKDAYS, WORKING_DAYS } from "./vocabulary.ts";
import { weekdaysClause } from "./weekdays.ts";

const days = (count: number): Duration => ({ months: 0, days: count, ms: 0 });
const months = (count: number): Duration => ({ months: count, days: 0, ms: 0 });

export const ONE_DAY = days(1);
export const ONE_WEEK = days(7);

const QUARTERLY: Facts = { every: months(3), quarterly: true };
const FREQUENCIES: [words: string[], unit: Duration][] = [
  [["daily", "everyday", "all days", "on all days", "7 days a week", "seven days a week"], ONE_DAY],
  [["weekly"], ONE_WEEK],
  [["fortnightly"], days(14)],
  [["monthly"], months(1)],
  [["semiannually", "semi - annually", "half - yearly", "half yearly"], months(6)],
  [["yearly", "annually"], months(12)],
  [["hourly"], { months: 0, days: 0, ms: HOUR }],
  [["half hourly", "half - hourly"], { months: 0, days: 0, ms: HOUR / 2 }],
];
const TWOFOLD: [word: string, unit: Duration, question: string][] = [
  ["weekly", ONE_WEEK, '"Biweekly" can mean twice a week or every two weeks. Which do you mean?'],
  ["monthly", months(1), '"Bimonthly" can mean twice a month or every two months. Which do you mean?'],
];

function repeatOf(length: Duration | null): Facts | null {
  if (!length || (length.months > 0 && length.days + length.ms > 0)) return null;
  return isElapsed(length) ? { step: roughLength(length) } : { every: length };
}

/** "every 90 minutes", "every day", "every evening", "once a week" */
export function everyClause(cursor: Cursor): Facts | null {
  if (
    !cursor.take(
      "every single",
      "each and every",
      "every",
      "each",
      "per",
      "once every",
      "once each",
      "once a",
      "once an",
      "once per",
      "once in every",
    )
  )
    return null;
  if (cursor.peek(1)?.text !== "hour" && cursor.peek(1)?.text !== "of" && cursor.take("quarter")) return QUARTERLY;
  const part = cursor.takeFrom(DAY_PARTS);
  if (part) return { recurs: true, part };
  const workdays = cursor.attempt(() => {
    const count = number(cursor);
    return count && Number.isInteger(count) && count > 1 && cursor.take(...WORKING_DAYS) ? count : null;
  });
  if (workdays) return { every: days(workdays), countsWorkdays: true };
  return repeatOf(cursor.attempt(duration) ?? singleUnit(cursor));
}

/** "at 40 minute intervals", "at intervals of 2 hours" */
export function intervalsClause(cursor: Cursor): Facts | null {
  cursor.take("at", "in");
  const isIntroduced = cursor.take("intervals of", "an interval of");
  const length = duration(cursor);
  return isIntroduced || cursor.take("intervals") ? repeatOf(length) : null;
}

/** "every other Friday", "alternate days", "every third week" */
export function everyOtherClause(cursor: Cursor): Facts | null {
  const isOther = cursor.take("every other", "every alternate", "on alternate", "alternate", "alternating");
  const count = isOther ? 2 : cursor.take("every", "each") ? ordinalNumber(cursor) : null;
  if (count === null) return null;
  if (isOther && cursor.take(...WORKING_DAYS)) return { every: days(count), countsWorkdays: true };
  const single = cursor.attempt(singleUnit) ?? (cursor.take("days") ? ONE_DAY : cursor.take("weeks") ? ONE_WEEK : null);
  const part = single ? null : cursor.takeFrom(DAY_PARTS);
  const named = single || part ? null : weekdaysClause(cursor)?.weekdays;
  const isPosition =
    cursor.take("of", "and") ||
    cursor.mentions("monthly") ||
    (named && cursor.mentions("month", "months", ...MONTHS.keys()) && cursor.take("in", "every", "each"));
  if (isPosition && !isOther) return null;
  if (isPosition) cursor.position -= cursor.peek(-1)?.text === "and" ? 1 : 0;
  if (part) return { every: days(count), part };
  if (single) return count === 1 ? null : repeatOf(scaled(single, count));
  if (!named || count === 1 || (named.days.length === 5 && !WEEKDAYS.has(cursor.peek(-1)?.text ?? ""))) return null;
  const spaced = { every: days(7 * count), weekdays: named };
  if (isOther || count > 5) return isOther ? spaced : null;
  const monthly = { every: months(1), positions: named.days.map((of) => ({ nth: count, of })) };
  return { either: { question: "Does that count weeks, or the weekdays of each month?", readings: [spaced, monthly] } };
}

function frequency(cursor: Cursor): Duration | null {
  return FREQUENCIES.find(([words]) => cursor.take(...words))?.[1] ?? null;
}

export function frequencyClause(cursor: Cursor): Facts | null {
  if (cursor.take("semimonthly", "semi - monthly")) return { timesPer: { count: 2, unit: months(1) } };
  for (const [word, unit, question] of TWOFOLD) {
    if (!cursor.take(`bi${word}`, `bi - ${word}`, `bi ${word}`)) continue;
    return { either: { question, readings: [{ timesPer: { count: 2, unit } }, { every: scaled(unit, 2) ?? unit }] } };
  }
  const needsBasis = cursor.take("on a", "on an");
  cursor.take("once");
  const repeat = cursor.take("quarterly") ? QUARTERLY : repeatOf(frequency(cursor));
  return !needsBasis || cursor.take("basis") ? repeat : null;
}

/** "twice", "3 times", "3x" */
export function howManyTimes(cursor: Cursor): number | null {
  if (cursor.take("twice")) return 2;
  if (cursor.take("thrice")) return 3;
  const count = number(cursor);
  return cursor.take("times", "time", "x", "runs", "occurrences", "more times", "repetitions") ? count : null;
}

/** "twice a day", "3 times weekly", "daily twice" */
export function timesPerClause(cursor: Cursor): Facts | null {
  const leading = cursor.attempt(frequency);
  if (leading && !["twice", "thrice"].includes(cursor.peek()?.text ?? "")) return null;
  const count = howManyTimes(cursor);
  const unit =
    leading ?? (cursor.take("a", "an", "per", "each", "every", "/") ? singleUnit(cursor) : frequency(cursor));
  if (!count || !unit) return null;
  return isElapsed(unit) ? { step: unit.ms / count } : { timesPer: { count, unit } };
}

export function onceClause(cursor: Cursor): Facts | null {
  return cursor.take("once", "just once", "only once") ? { once: true } : null;
}
