import { SECOND } from "../calendar.ts";
import { calendarDate } from "./dates.ts";
import { number } from "./durations.ts";
import type { DayPart, Facts, SpokenTime } from "./facts.ts";
import { ONE_DAY } from "./repeats.ts";
import type { Cursor } from "./tokens.ts";
import { DAY_PARTS, PLURAL_DAY_PARTS, SMALL_NUMBERS, UNITS } from "./vocabulary.ts";

/** "9", "9:30", "9:30:15", "9.30", "0930" */
const DIGITS = /^(\d\d?)(?:[:.]?(\d\d)(?::(\d\d))?)?$/;

function digits(cursor: Cursor): SpokenTime | null {
  const spelled = cursor.takeFrom(SMALL_NUMBERS);
  if (spelled !== null) return { hour: spelled, minute: 0, ms: 0 };
  const [, hour, minute = 0, second = 0] =
    DIGITS.exec(cursor.takeKind("clock") ?? cursor.takeKind("number") ?? "") ?? [];
  if (hour === undefined) return null;
  const time = { hour: Number(hour), minute: Number(minute), ms: Number(second) * SECOND };
  return hour.startsWith("0") || time.hour > 12 ? { ...time, clock: "24h" } : time;
}

function meridiem(cursor: Cursor): "am" | "pm" | null {
  const isAttached = cursor.peek()?.gap === "";
  if (cursor.take("am") || (isAttached && cursor.take("a"))) return "am";
  return cursor.take("pm") || (isAttached && cursor.take("p")) ? "pm" : null;
}

/** "half past", "quarter to", "20 minutes past". Not "5 to 6", which may be a range. */
function minutesPast(cursor: Cursor): number | null {
  if (cursor.take("half past")) return 30;
  if (cursor.take("a quarter", "quarter")) return cursor.take("past", "after") ? 15 : cursor.take("to") ? -15 : null;
  const minutes = number(cursor);
  cursor.take("minutes", "mins");
  return minutes !== null && Number.isInteger(minutes) && minutes < 60 && cursor.take("past") ? minutes : null;
}

function hourAndMinute(cursor: Cursor): SpokenTime | null {
  if (cursor.take("noon", "midday", "12 noon", "12:00 noon")) return { hour: 12, minute: 0, ms: 0, clock: "24h" };
  if (cursor.take("midnight", "12 midnight")) return { hour: 0, minute: 0, ms: 0, clock: "24h", isMidnight: true };
  const time = digits(cursor);
  if (!time) return null;
  cursor.take("o'clock", "oclock", "o clock");
  const clock = meridiem(cursor);
  return clock ? { ...time, clock } : time;
}

/** "in the morning", "at night" */
function partOfDay(cursor: Cursor): DayPart | null {
  if (cursor.take("at night")) return "night";
  return cursor.take("in the") ? cursor.takeFrom(DAY_PARTS) : null;
}

export function timeOfDay(cursor: Cursor): SpokenTime | null {
  const past = cursor.attempt(minutesPast);
  const time = hourAndMinute(cursor);
  if (!time || UNITS.has(cursor.peek()?.text ?? "")) return null;
  return { ...time, minutesPast: past ?? undefined, part: cursor.attempt(partOfDay) ?? undefined };
}

/** A time that could be nothing else: "9am", "9:30" or "noon", but not "9". */
export function unmistakableTime(cursor: Cursor): SpokenTime | null {
  const [first, start] = [cursor.peek(), cursor.position];
  const time = timeOfDay(cursor);
  const isLoneNumber =
    cursor.position === start + 1 && (first?.kind === "number" || SMALL_NUMBERS.has(first?.text ?? ""));
  return isLoneNumber ? null : time;
}

function furtherTime(cursor: Cursor): SpokenTime | null {
  const isJoined = cursor.take("and", "&", "+");
  if (cursor.take("at", "again at", "@")) return timeOfDay(cursor);
  if (cursor.sees(calendarDate)) return null;
  const [previous, next] = [cursor.peek(-1), cursor.peek()];
  // "9 15" and "9,15" may be a quarter past nine.
  const mayBeMinutes = previous?.kind === "number" && /^\d\d$/.test(next?.text ?? "");
  const isListed = next?.gap.includes(",") && (next.gap !== "," || Number(next.text) % 5 !== 0);
  if (isJoined || isListed) return timeOfDay(cursor);
  return mayBeMinutes ? null : unmistakableTime(cursor);
}

/** "at 9", "8.30am", "at 10, 12 and 17", and the last word of "tomorrow 9" */
export function timesClause(cursor: Cursor): Facts | null {
  const isIntroduced = cursor.take("at", "@");
  const endsPhrase = cursor.position > 0 && !cursor.peek(1) && /^\d\d?$|^0\d{3}$/.test(cursor.peek()?.text ?? "");
  const times: SpokenTime[] = [];
  let time = isIntroduced || endsPhrase ? timeOfDay(cursor) : unmistakableTime(cursor);
  for (; time; time = cursor.attempt(furtherTime)) times.push(time);
  return times.length > 0 ? { times } : null;
}

/** "morning", "in the evening", "nights" */
export function dayPartClause(cursor: Cursor): Facts | null {
  const part = cursor.attempt(partOfDay) ?? cursor.takeFrom(DAY_PARTS);
  if (part) return { part };
  cursor.take("in the");
  const repeated = cursor.takeFrom(PLURAL_DAY_PARTS);
  return repeated && { part: repeated, every: ONE_DAY };
}

export function secondPassClause(cursor: Cursor): Facts | null {
  return cursor.take("after the clocks go back") ? { secondPass: true } : null;
}
