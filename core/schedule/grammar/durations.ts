import { DAY, HOUR, MINUTE } from "../calendar.ts";
import type { Duration, Facts } from "./facts.ts";
import type { Cursor } from "./tokens.ts";
import { ORDINALS, SMALL_NUMBERS, TENS, UNITS, WEEKDAYS } from "./vocabulary.ts";

/** "90", "1.5", "ten", "forty-five" */
export function number(cursor: Cursor): number | null {
  const digits = cursor.takeKind("number");
  if (digits !== null) return Number(digits);
  const small = cursor.takeFrom(SMALL_NUMBERS);
  if (small !== null) return small;
  const tens = cursor.takeFrom(TENS);
  return tens === null ? null : tens + (cursor.attempt(onesAfterTens) ?? 0);
}

/** "21st", "third", "twenty-first" */
export function ordinalNumber(cursor: Cursor): number | null {
  const digits = cursor.takeKind("ordinal");
  if (digits !== null) return Number.parseInt(digits, 10);
  const tens = cursor.takeFrom(TENS) ?? 0;
  if (tens) cursor.take("-");
  const ones = cursor.takeFrom(ORDINALS);
  return ones === null ? null : tens + ones;
}

export function isElapsed({ months, days, ms }: Duration): boolean {
  return ms > 0 || months + days === 0;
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
  if (cursor.take("three quarters of an")) return 0.75;
  if (cursor.take("a couple of", "a couple", "couple of", "couple")) return 2;
  const whole = cursor.take("a", "an") ? 1 : number(cursor);
  return whole === null ? null : whole + fraction(cursor);
}

function fraction(cursor: Cursor): number {
  if (cursor.peek(3)?.text === "of") return 0;
  return cursor.take("and a half")
    ? 0.5
    : cursor.take("and a quarter")
      ? 0.25
      : cursor.take("and three quarters")
        ? 0.75
        : 0;
}

export function scaled(unit: Partial<Duration>, count: number): Duration | null {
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
  return unit && scaled(unit, count + fraction(cursor));
}

/** The "hour" of "every hour" */
export function singleUnit(cursor: Cursor): Duration | null {
  const unit = cursor.peek()?.text.endsWith("s") ? null : cursor.takeFrom(UNITS);
  return unit && scaled(unit, 1 + fraction(cursor));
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
  const minutes = rest || first.ms % HOUR !== 0 || first.ms === 0 ? null : cursor.attempt(attachedMinutes);
  if (minutes) return { ...first, ms: first.ms + minutes * MINUTE };
  return rest ? { months: first.months + rest.months, days: first.days + rest.days, ms: first.ms + rest.ms } : first;
}

/** The "30" of "1h30" */
function attachedMinutes(cursor: Cursor): number | null {
  return cursor.peek()?.gap === "" && /^[0-5]\d$/.test(cursor.peek()?.text ?? "") ? number(cursor) : null;
}

/** "in 90 minutes", "in 2 days' time", "an hour from now" */
export function delayClause(cursor: Cursor): Facts | null {
  const isIntroduced = cursor.take("in", "after");
  if (isIntroduced) cursor.take("about", "exactly");
  const delay = duration(cursor);
  if (!delay) return null;
  if (isIntroduced) cursor.take("' time", "’ time", "time");
  const next = cursor.peek(1)?.text ?? "";
  const isFromDay = !isIntroduced && !delay.months && !isElapsed(delay) && (WEEKDAYS.has(next) || next === "tomorrow");
  if (isFromDay && cursor.take("from", "on")) return { daysLater: delay.days };
  return cursor.take("from now", "from today", "later") || isIntroduced ? { delay } : null;
}

/** "30m", which is read only in order to ask what it means */
export function bareDurationClause(cursor: Cursor): Facts | null {
  const bareDuration = cursor.position === 0 ? duration(cursor) : null;
  return bareDuration && !cursor.peek() ? { bareDuration } : null;
}
