import { HOUR } from "../calendar.ts";
import { duration, number, singleUnit } from "./durations.ts";
import type { Duration, Facts } from "./facts.ts";
import type { Cursor } from "./tokens.ts";
import { DAY_PARTS } from "./vocabulary.ts";

export const ONE_DAY: Duration = { months: 0, days: 1, ms: 0 };
export const ONE_WEEK: Duration = { months: 0, days: 7, ms: 0 };

/** "every 90 minutes", "every day", "every evening", "once a week" */
export function everyClause(cursor: Cursor): Facts | null {
  if (!cursor.take("every", "each", "once every", "once a", "once an", "once per")) return null;
  const part = cursor.takeFrom(DAY_PARTS);
  if (part) return { every: ONE_DAY, part };
  const every = cursor.attempt(duration) ?? singleUnit(cursor);
  return every && { every };
}

export function frequencyClause(cursor: Cursor): Facts | null {
  if (cursor.take("daily", "everyday", "once daily")) return { every: ONE_DAY };
  if (cursor.take("weekly")) return { every: ONE_WEEK };
  if (cursor.take("hourly")) return { every: { months: 0, days: 0, ms: HOUR } };
  return cursor.take("half hourly", "half - hourly") ? { every: { months: 0, days: 0, ms: HOUR / 2 } } : null;
}

/** "twice a day", "3 times daily" */
export function timesPerDayClause(cursor: Cursor): Facts | null {
  const isTwice = cursor.take("twice");
  const timesPerDay = isTwice ? 2 : number(cursor);
  if (timesPerDay === null || !(isTwice || cursor.take("times"))) return null;
  return cursor.take("a day", "per day", "daily") ? { every: ONE_DAY, timesPerDay } : null;
}

export function onceClause(cursor: Cursor): Facts | null {
  return cursor.take("once", "just once", "only once") ? { once: true } : null;
}
