import { around, SECOND, sortedUnique } from "../calendar.ts";
import { ordinalNumber } from "./durations.ts";
import type { Facts, SpokenDate } from "./facts.ts";
import { Cursor } from "./tokens.ts";
import { DAY_PARTS, DAYS_AHEAD, MONTHS, PERIODS, RANGE_WORDS, UNITS } from "./vocabulary.ts";

/** "today", "tomorrow", "tonight", "this afternoon", "the day after tomorrow" */
export function relativeDayClause(cursor: Cursor): Facts | null {
  if (cursor.take("the day after tomorrow", "day after tomorrow")) return { daysAhead: 2 };
  if (cursor.take("tonight", "later tonight")) return { daysAhead: 0, part: "night" };
  if (cursor.take("today and tomorrow")) return { recurs: true, end: { daysAhead: 1 } };
  if (cursor.take("later today")) return { daysAhead: 0 };
  if (cursor.take("this", "later this")) {
    const part = cursor.takeFrom(DAY_PARTS);
    return part && { daysAhead: 0, part };
  }
  const daysAhead = cursor.takeFrom(DAYS_AHEAD);
  return daysAhead === null ? null : { daysAhead };
}

/** A number of the given shape, unless "am" or "pm" makes it a time. */
function dateNumber(cursor: Cursor, shape: RegExp): number | null {
  const text = cursor.takeKind("ordinal") ?? cursor.takeKind("number");
  if (
    text === null ||
    !shape.test(text) ||
    cursor.take("am", "pm", "o'clock", "times") ||
    UNITS.has(cursor.peek()?.text ?? "")
  )
    return null;
  return Number.parseInt(text, 10);
}

const dayOfMonth = (cursor: Cursor): number | null => cursor.attempt(ordinalNumber) ?? dateNumber(cursor, /^\d\d?$/);
export const year = (cursor: Cursor): number | null => dateNumber(cursor, /^2[01]\d\d$|^19\d\d$/);

const fullYear = (written: number): number => (written < 100 ? 2000 + written : written);

/** "5 January", "the 5th of January", "15-Jul-27" */
function dayThenMonth(cursor: Cursor): SpokenDate | null {
  cursor.take("the");
  const day = dayOfMonth(cursor);
  cursor.take("of", "-");
  const month = cursor.takeFrom(MONTHS);
  if (day === null || month === null) return null;
  const isDashed = cursor.peek(-2)?.text === "-" && cursor.peek()?.gap === "";
  const stated = isDashed ? cursor.attempt(() => (cursor.take("-") ? dateNumber(cursor, /^(20)?\d\d$/) : null)) : null;
  return { month, day, ...(stated !== null && { year: fullYear(stated) }) };
}

/** "January 5", "January the 5th" */
function monthThenDay(cursor: Cursor): SpokenDate | null {
  const month = cursor.takeFrom(MONTHS);
  cursor.take("the");
  const day = dayOfMonth(cursor);
  return day === null || month === null ? null : { month, day };
}

/** "2027-03-25", "25/03/2027", "03/25" */
function numericDate(cursor: Cursor): SpokenDate[] | null {
  const text = cursor.takeKind("date") ?? dashedMonthAndDay(cursor);
  if (text === null) return null;
  const [first = 0, second = 0, last] = text.split(/\D/).map(Number);
  if (/^\d{4}/.test(text)) return [{ year: first, month: second, day: last ?? 0 }];
  const third = last === undefined ? undefined : fullYear(last);
  const dayFirst = { year: third, month: second, day: first };
  const monthFirst = { year: third, month: first, day: second };
  if (first > 12 || first === second) return [dayFirst];
  return second > 12 ? [monthFirst] : [dayFirst, monthFirst];
}

/** "12-25". In a repeat it would be a range of hours. */
function dashedMonthAndDay(cursor: Cursor): string | null {
  const text = [0, 1, 2].map((ahead) => cursor.peek(ahead)?.text).join("");
  if (!/^(?:0\d|1[0-2])-\d\d$/.test(text) || cursor.mentions("every", "each", "hourly", "daily")) return null;
  cursor.position += 3;
  return cursor.take("am", "pm") ? null : text;
}

const HOLY_DAYS: [names: string[], date: SpokenDate][] = [
  [["christmas eve"], { month: 12, day: 24 }],
  [["christmas day", "christmas", "xmas"], { month: 12, day: 25 }],
  [["boxing day"], { month: 12, day: 26 }],
  [["new year's eve", "new years eve"], { month: 12, day: 31 }],
  [["new year's day", "new years day"], { month: 1, day: 1 }],
  [["valentine's day", "valentines day"], { month: 2, day: 14 }],
  [["halloween"], { month: 10, day: 31 }],
];

function namedDay(cursor: Cursor): SpokenDate | null {
  return HOLY_DAYS.find(([names]) => cursor.take(...names))?.[1] ?? null;
}

export function calendarDate(cursor: Cursor): SpokenDate[] | null {
  const named = cursor.attempt(dayThenMonth) ?? cursor.attempt(monthThenDay) ?? namedDay(cursor);
  return named ? [{ ...named, year: named.year ?? cursor.attempt(year) ?? undefined }] : numericDate(cursor);
}

/** "on 5 January 2028", "every June 1", "Jan 1 and Jul 1", "March 1st and 15th" */
export function dateClause(cursor: Cursor): Facts | null {
  const recurs = cursor.take("every", "each");
  if (!recurs) cursor.take("on");
  let previous: SpokenDate | undefined;
  const [dates, ...moreDates] =
    cursor.list(() => {
      const full = cursor.attempt(calendarDate);
      const day = !full && previous && cursor.peek(-1)?.text === "and" ? dayOfMonth(cursor) : null;
      const readings = full ?? (day === null ? null : [{ ...previous, day }]);
      previous = readings?.length === 1 ? readings[0] : undefined;
      return readings;
    }) ?? [];
  // "The 1st of January and July" is a position in several months.
  const further = new Cursor(cursor.tokens, cursor.position);
  further.take("and", "&", "/");
  if (further.takeFrom(MONTHS) !== null) return null;
  return dates ? { dates, ...(moreDates.length > 0 && { moreDates }), ...(recurs && { recurs }) } : null;
}

function monthOrRange(cursor: Cursor): number[] | null {
  const first = cursor.sees(monthThenDay) ? null : cursor.takeFrom(MONTHS);
  if (first === null) return null;
  const last = cursor.attempt(() =>
    cursor.take(...RANGE_WORDS) && !cursor.sees(calendarDate) ? cursor.takeFrom(MONTHS) : null,
  );
  return around(first, last ?? first, 12);
}

/** "in January and July", "from May to September", "of March 2028" */
export function monthsClause(cursor: Cursor): Facts | null {
  const isRange = cursor.take("from");
  if (!isRange) cursor.take("in", "during", "of", "throughout");
  const recurs = cursor.take("every", "each");
  const months = cursor.list(monthOrRange)?.flat();
  if (!months || (isRange && months.length === 1)) return null;
  const stated = cursor.attempt(year);
  return { months: sortedUnique(months), ...(stated !== null && { year: stated }), ...(recurs && { recurs }) };
}

/** "in 2028" */
export function yearClause(cursor: Cursor): Facts | null {
  const stated = cursor.take("in", "during", "throughout") ? year(cursor) : null;
  return stated === null ? null : { year: stated };
}

/** "next week", "of this month" */
export function periodClause(cursor: Cursor): Facts | null {
  cursor.take("of", "for the rest of", "for");
  const ahead = cursor.take("next")
    ? 1
    : cursor.take("this") || (cursor.peek(-2)?.text === "rest" && cursor.take("the"))
      ? 0
      : null;
  const unit = cursor.takeFrom(PERIODS);
  return ahead === null || unit === null ? null : { period: { unit, ahead } };
}

/** "2027-01-13T15:20:00.250Z", "2027-01-13T16:20+01:00", "2027-01-13T16:20" */
export function timestampClause(cursor: Cursor): Facts | null {
  cursor.take("at", "on");
  const text = cursor.takeKind("timestamp");
  if (text === null) return null;
  const [year, month, day = 0, hour = 0, minute = 0] = text.slice(0, 16).split(/\D/).map(Number);
  const [, second = 0, fraction = "", offset] = /^(?::(\d\d))?(?:[.,](\d+))?(.+)?$/.exec(text.slice(16)) ?? [];
  const ms = Number(second) * SECOND + Number(fraction.padEnd(3, "0").slice(0, 3));
  const local: Facts = { dates: [{ year, month, day }], times: [{ hour, minute, ms, clock: "24h" }] };
  if (offset === undefined) return local;
  const [hours, minutes] = [Number(offset.slice(1, 3)), Number(offset.slice(3).replace(":", ""))];
  if (hours > 14 || minutes > 59) return null;
  return { ...local, utcOffsetMinutes: (offset.startsWith("-") ? -1 : 1) * (hours * 60 + minutes) };
}
