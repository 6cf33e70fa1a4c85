import { SECOND } from "../calendar.ts";
import type { Facts, SpokenDate } from "./facts.ts";
import type { Cursor } from "./tokens.ts";
import { DAY_PARTS, DAYS_AHEAD, MONTHS } from "./vocabulary.ts";

/** "today", "tomorrow", "tonight", "this afternoon", "the day after tomorrow" */
export function relativeDayClause(cursor: Cursor): Facts | null {
  if (cursor.take("the day after tomorrow", "day after tomorrow")) return { daysAhead: 2 };
  if (cursor.take("tonight", "tonite")) return { daysAhead: 0, part: "night" };
  if (cursor.take("this")) {
    const part = cursor.takeFrom(DAY_PARTS);
    return part && { daysAhead: 0, part };
  }
  const daysAhead = cursor.takeFrom(DAYS_AHEAD);
  return daysAhead === null ? null : { daysAhead };
}

/** A number of the given shape, unless "am" or "pm" makes it a time. */
function dateNumber(cursor: Cursor, shape: RegExp): number | null {
  const text = cursor.takeKind("ordinal") ?? cursor.takeKind("number");
  if (text === null || !shape.test(text) || cursor.take("am", "pm", "o'clock")) return null;
  return Number.parseInt(text, 10);
}

const dayOfMonth = (cursor: Cursor): number | null => dateNumber(cursor, /^\d\d?[a-z]*$/);
const year = (cursor: Cursor): number | null => dateNumber(cursor, /^[1-9]\d{3}$/);

/** "5 January", "the 5th of January" */
function dayThenMonth(cursor: Cursor): SpokenDate | null {
  cursor.take("the");
  const day = dayOfMonth(cursor);
  cursor.take("of");
  const month = cursor.takeFrom(MONTHS);
  return day === null || month === null ? null : { month, day };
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
  const text = cursor.takeKind("date");
  if (text === null) return null;
  const [first = 0, second = 0, third] = text.split(/\D/).map(Number);
  if (/^\d{4}/.test(text)) return [{ year: first, month: second, day: third ?? 0 }];
  const dayFirst = { year: third, month: second, day: first };
  const monthFirst = { year: third, month: first, day: second };
  if (first > 12 || first === second) return [dayFirst];
  return second > 12 ? [monthFirst] : [dayFirst, monthFirst];
}

export function calendarDate(cursor: Cursor): SpokenDate[] | null {
  const named = cursor.attempt(dayThenMonth) ?? cursor.attempt(monthThenDay);
  return named ? [{ ...named, year: cursor.attempt(year) ?? undefined }] : numericDate(cursor);
}

/** "on 5 January 2028", "on the 15th" */
export function dateClause(cursor: Cursor): Facts | null {
  cursor.take("on");
  const dates = cursor.attempt(calendarDate);
  if (dates) return { dates };
  const day = cursor.take("the") && cursor.peek()?.kind === "ordinal" ? dayOfMonth(cursor) : null;
  return day === null ? null : { dates: [{ day }] };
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
