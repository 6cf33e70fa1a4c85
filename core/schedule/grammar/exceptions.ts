import { regionsNamed } from "../holidays.ts";
import { calendarDate, dateClause, monthsClause } from "./dates.ts";
import type { Facts } from "./facts.ts";
import { dateRangeClause } from "./limits.ts";
import { positionsClause } from "./positions.ts";
import { timesClause, windowClause } from "./times.ts";
import type { Cursor, Rule } from "./tokens.ts";
import { weekdaysClause } from "./weekdays.ts";

const INTRODUCTIONS = [
  "except for",
  "except",
  "excluding",
  "but not",
  "not",
  "skipping",
  "skip",
  "apart from",
  "other than",
  "but",
];
const HOLIDAYS = ["public ", "bank ", "federal ", "national ", "statutory ", ""].map((kind) => `${kind}holidays`);
const LONGEST_PLACE = 6;

function place(cursor: Cursor): string | null {
  cursor.take("the");
  return cursor.takeName(LONGEST_PLACE, (name) => (regionsNamed(name).length > 0 ? name : null));
}

/** "holidays", "UK bank holidays", "public holidays in Bavaria", "holidays in https://example.com/x.ics" */
function holidays(cursor: Cursor): Facts | null {
  if (!cursor.mentions("holidays")) return null;
  cursor.take("on");
  const before = cursor.attempt(place);
  if (!cursor.take(...HOLIDAYS)) return null;
  if (before) return { holidays: { place: before } };
  const source = cursor.attempt(() => {
    if (!cursor.take("in", "from", "for", "of")) return null;
    const url = cursor.takeKind("url");
    const name = url ? null : place(cursor);
    return url ? { url } : name ? { place: name } : null;
  });
  return { holidays: source ?? {} };
}

/** "Mondays", "Fridays in August" */
function weekdaysInMonths(cursor: Cursor): Facts | null {
  const days = weekdaysClause(cursor);
  if (!days || cursor.sees(calendarDate)) return null;
  return { ...days, ...(cursor.peek()?.text === "in" && cursor.attempt(monthsClause)) };
}

const ITEMS: Rule<Facts>[] = [holidays, weekdaysInMonths, dateRangeClause, dateClause, positionsClause, monthsClause];

/** "at noon", as the only exception: after any other, a time belongs to the schedule. */
function timesLeftOut(cursor: Cursor): Facts | null {
  const found = cursor.sees(windowClause) ? null : timesClause(cursor);
  return found && cursor.peek()?.text !== "on" ? { exceptions: [found] } : null;
}

/** "except Fridays and holidays", "but not in August", "excluding Dec 24 to Jan 2" */
export function exceptionClause(cursor: Cursor): Facts | null {
  const isBareBut =
    cursor.peek()?.text === "but" &&
    !["not", "day"].includes(cursor.peek(1)?.text ?? "") &&
    cursor.peek(-1)?.text !== "day";
  if (isBareBut || !cursor.take(...INTRODUCTIONS)) return null;
  const times = ITEMS.some((rule) => cursor.sees(rule)) ? null : cursor.attempt(timesLeftOut);
  if (times) return times;
  const items = cursor.list(() => {
    cursor.take("or");
    if (cursor.peek()?.text === "every") return null;
    return cursor.firstOf(ITEMS);
  });
  const [source, rival] = items?.filter((item) => item.holidays) ?? [];
  return items && !rival ? { exceptions: items.filter((item) => !item.holidays), ...source } : null;
}

/** The "in Germany" of "last working day of the month in Germany" */
export function workingPlaceClause(cursor: Cursor): Facts | null {
  if (!cursor.mentions("working", "business", "workday", "workdays") || !cursor.take("in")) return null;
  const name = place(cursor);
  return name && !cursor.take("time") ? { holidays: { place: name } } : null;
}

/** "weekends included" says only what holds anyway. */
export function nothingLeftOutClause(cursor: Cursor): Facts | null {
  const isIntroduced = cursor.take("including", "incl", "even");
  if (isIntroduced) cursor.take("on", "at");
  if (!cursor.take("weekends and holidays", "weekends", "the weekend", ...HOLIDAYS)) return null;
  return isIntroduced || cursor.take("included") ? { recurs: true } : null;
}
