import { DAY } from "../calendar.ts";
import type { Duration, Facts } from "./facts.ts";
import type { Cursor } from "./tokens.ts";
import { SMALL_NUMBERS, TENS, UNITS } from "./vocabulary.ts";

/** "90", "1.5", "ten", "forty-five" */
export function number(cursor: Cursor): number | null {
  const digits = cursor.takeKind("number");
  if (digits !== null) return Number(digits);
  const small = cursor.takeFrom(SMALL_NUMBERS);
  if (small !== null) return small;
  const tens = cursor.takeFrom(TENS);
  return tens === null ? null : tens + (cursor.attempt(onesAfterTens) ?? 0);
}

function onesAfterTens(cursor: Cursor): number | null {
  cursor.take("-");
  const ones = cursor.takeFrom(SMALL_NUMBERS);
  return ones !== null && ones < 10 ? ones : null;
}

/** "an", "half an", "a quarter of an", "two and a half" */
function amount(cursor: Cursor): number | null {
  if (cursor.take("half an", "half a", "a half", "half")) return 0.5;
  if (cursor.take("a quarter of an", "quarter of an", "a quarter", "quarter")) return 0.25;
  const whole = cursor.take("a", "an") ? 1 : number(cursor);
  return whole !== null && cursor.take("and a half") ? whole + 0.5 : whole;
}

function scaled(unit: Partial<Duration>, count: number): Duration | null {
  const [months, days, ms] = [(unit.months ?? 0) * count, (unit.days ?? 0) * count, (unit.ms ?? 0) * count];
  if (months % 1 > 0) return null;
  return { months, days: Math.floor(days), ms: Math.round(ms + (days % 1 || 0) * DAY) };
}

/** "90 minutes", "2h", "an hour and a half" */
function measure(cursor: Cursor): Duration | null {
  const count = amount(cursor);
  if (count === null) return null;
  cursor.take("-");
  const unit = cursor.takeFrom(UNITS);
  return unit && scaled(unit, cursor.take("and a half") ? count + 0.5 : count);
}

/** The "hour" of "every hour" */
export function singleUnit(cursor: Cursor): Duration | null {
  const unit = cursor.peek()?.text.endsWith("s") ? null : cursor.takeFrom(UNITS);
  return unit && scaled(unit, cursor.take("and a half") ? 1.5 : 1);
}

export function roughLength({ months, days, ms }: Duration): number {
  return (months * 30 + days) * DAY + ms;
}

/** "1h30m", "2 hours and 15 minutes". Each part is shorter than the last: "1 hour and 2 hours" is a list. */
export function duration(cursor: Cursor, shorterThan?: Duration): Duration | null {
  const first = measure(cursor);
  if (!first || (shorterThan && roughLength(first) >= roughLength(shorterThan))) return null;
  const rest = cursor.attempt(() => {
    cursor.take("and");
    return duration(cursor, first);
  });
  return rest ? { months: first.months + rest.months, days: first.days + rest.days, ms: first.ms + rest.ms } : first;
}

/** "in 90 minutes", "in 2 days' time", "an hour from now" */
export function delayClause(cursor: Cursor): Facts | null {
  const isIntroduced = cursor.take("in", "after");
  const delay = duration(cursor);
  if (!delay) return null;
  if (isIntroduced) cursor.take("' time", "’ time", "time");
  return cursor.take("from now") || isIntroduced ? { delay } : null;
}

/** "30m", which is read only in order to ask what it means */
export function bareDurationClause(cursor: Cursor): Facts | null {
  const bareDuration = cursor.position === 0 ? duration(cursor) : null;
  return bareDuration && { bareDuration };
}
