import { around, sortedUnique, WORKING_WEEK } from "../calendar.ts";
import { number } from "./durations.ts";
import type { Facts } from "./facts.ts";
import type { Cursor } from "./tokens.ts";
import { PLURAL_WEEKDAYS, RANGE_WORDS, WEEKDAY_INITIALS, WEEKDAYS, WORKING_DAYS } from "./vocabulary.ts";

const RUN_TOGETHER = new Map([
  ["mwf", [1, 3, 5]],
  ["mw", [1, 3]],
  ["tth", [2, 4]],
  ["tuth", [2, 4]],
  ["mtwtf", WORKING_WEEK],
]);

function weekday(cursor: Cursor): number | null {
  return cursor.takeFrom(WEEKDAYS) ?? cursor.takeFrom(PLURAL_WEEKDAYS) ?? cursor.takeFrom(WEEKDAY_INITIALS);
}

/** "Monday to Friday", and "Fri-Mon", which wraps round the weekend */
function range(cursor: Cursor): number[] | null {
  cursor.take("from");
  const first = weekday(cursor);
  const last = cursor.take(...RANGE_WORDS) ? weekday(cursor) : null;
  if (first === null || last === null || first === last) return null;
  return around(first, last, 7);
}

function listItem(cursor: Cursor): number[] | null {
  if (cursor.take(...WORKING_DAYS, "the work week", "the working week")) return WORKING_WEEK;
  if (cursor.take("t / th")) return [2, 4];
  const together = cursor.takeFrom(RUN_TOGETHER);
  if (together) return together;
  if (cursor.take("weekends", "the weekends", "the weekend", "weekend days", "weekend day", "weekend")) return [6, 7];
  const days = cursor.attempt(range);
  if (days) return days;
  const day = weekday(cursor);
  return day === null ? null : [day];
}

/** An "every" goes on only a list that began with one: in "except Friday, every weekday" it starts afresh. */
function furtherItem(cursor: Cursor, hasEvery: boolean): number[] | null {
  cursor.take("and", "&", "+", "/");
  cursor.take("on", ...(hasEvery ? ["every"] : []));
  return listItem(cursor);
}

/** "on Friday", "Mondays", "every Tue and Thu", "M/W/F", "weekdays". More than one day means every week. */
export function weekdaysClause(cursor: Cursor): Facts | null {
  const isAll = [1, 2].some((ahead) => cursor.peek(ahead)?.text.endsWith("days")) && cursor.take("on all", "all");
  const hasEvery = isAll || cursor.take("every single", "each and every", "every", "each", "on every", "on each");
  if (!hasEvery) cursor.take("on a", "on", "at", "during");
  if (!hasEvery && cursor.take("weeknights")) return { weekdays: { days: WORKING_WEEK, repeats: true }, part: "night" };
  const firstWord = cursor.peek()?.text ?? "";
  const days: number[] = [];
  for (let item = listItem(cursor); item; item = cursor.attempt(() => furtherItem(cursor, hasEvery)))
    days.push(...item);
  if (days.length === 0 || (days.length === 1 && WEEKDAY_INITIALS.has(firstWord))) return null;
  if (firstWord === "the" && days.length === 2 && !cursor.mentions("every", "daily", "except", "weekends", "hourly"))
    return null;
  if (firstWord === "weekend" && !hasEvery && !cursor.peek()?.text.endsWith("s")) return null;
  const repeats = hasEvery || days.length > 1 || PLURAL_WEEKDAYS.has(firstWord);
  return { weekdays: { days: sortedUnique(days), repeats } };
}

/** "this Friday", "next Friday" */
export function comingWeekdayClause(cursor: Cursor): Facts | null {
  cursor.take("on");
  const which = cursor.take("this coming", "this", "coming", "the coming")
    ? "this"
    : cursor.take("next")
      ? "next"
      : null;
  const day = cursor.takeFrom(WEEKDAYS);
  return which === null || day === null ? null : { weekdays: { days: [day], repeats: false, which } };
}

/** "for the next 3 Mondays" */
export function nextWeekdaysClause(cursor: Cursor): Facts | null {
  cursor.take("for", "on");
  const runs = cursor.take("the next", "next") ? number(cursor) : null;
  const day = cursor.takeFrom(PLURAL_WEEKDAYS);
  const days = day === null ? cursor.take(...WORKING_DAYS) && WORKING_WEEK : [day];
  return runs !== null && days ? { weekdays: { days, repeats: true }, dayCount: runs } : null;
}
