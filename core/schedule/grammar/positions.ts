import type { Position } from "../schedule.ts";
import { monthsClause, periodClause } from "./dates.ts";
import { number, ordinalNumber } from "./durations.ts";
import type { Facts, Period } from "./facts.ts";
import type { Cursor } from "./tokens.ts";
import { PERIODS, PLURAL_WEEKDAYS, WEEKDAYS, WORKING_DAYS } from "./vocabulary.ts";

interface Item {
  nths: number[];
  of: Position["of"] | null;
}

const EDGES: [words: string[], nth: number, within: Period][] = [
  [["month end", "month - end", "eom"], -1, "month"],
  [["quarter end", "quarter - end"], -1, "quarter"],
  [["year end", "year - end"], -1, "year"],
];

/** "3rd", "last", "second to last", "1st-5th", "first three" */
function nths(cursor: Cursor): number[] | null {
  const run = cursor.attempt(() => {
    const direction = cursor.take("first") ? 1 : cursor.take("last", "final") ? -1 : 0;
    const count = direction ? number(cursor) : null;
    const isCounted =
      count !== null &&
      Number.isInteger(count) &&
      count <= 31 &&
      [0, 1].some((ahead) => cursor.peek(ahead)?.text.endsWith("days"));
    return isCounted ? Array.from({ length: count }, (_, index) => (direction > 0 ? index + 1 : index - count)) : null;
  });
  if (run) return run;
  if (cursor.take("last", "final")) return [-1];
  if (cursor.take("penultimate", "next to last", "next - to - last")) return [-2];
  const nth = ordinalNumber(cursor);
  if (nth === null) return null;
  if (cursor.take("to last", "- to - last", "last", "- last", "from last", "to the last")) return [-nth];
  const last = cursor.attempt(() =>
    cursor.take("-", "to the", "to", "through the", "through") ? ordinalNumber(cursor) : null,
  );
  if (last === null) return [nth];
  return last > nth && last <= 31 ? Array.from({ length: last - nth + 1 }, (_, index) => nth + index) : null;
}

function item(cursor: Cursor): Item | null {
  cursor.take("on");
  cursor.take("the");
  if (cursor.take("end", "start", "beginning")) {
    const nth = cursor.peek(-1)?.text === "end" ? -1 : 1;
    const isDayEnd = [1, 2].some((ahead) => ["day", "business"].includes(cursor.peek(ahead)?.text ?? ""));
    return cursor.peek()?.text === "of" && !isDayEnd ? { nths: [nth], of: "day" } : null;
  }
  // In "every day 9", the number is an hour.
  if (
    !["every", "each"].includes(cursor.peek(-1)?.text ?? "") &&
    cursor.peek(1)?.text !== "before" &&
    cursor.take("day")
  ) {
    const day = number(cursor);
    return day !== null && Number.isInteger(day) ? { nths: [day], of: "day" } : null;
  }
  const daysBefore = cursor.attempt(() => {
    const count = cursor.peek()?.text === "day" ? 1 : number(cursor);
    return cursor.take("days before", "day before") && cursor.take("the end", "end", "the last day", "last day")
      ? count
      : null;
  });
  if (daysBefore !== null) return Number.isInteger(daysBefore) ? { nths: [-daysBefore - 1], of: "day" } : null;
  const found = nths(cursor);
  if (!found) return null;
  if (cursor.take(...WORKING_DAYS)) return { nths: found, of: "workday" };
  if (cursor.take("day", "days", "calendar day")) return { nths: found, of: "day" };
  return { nths: found, of: cursor.takeFrom(WEEKDAYS) ?? cursor.takeFrom(PLURAL_WEEKDAYS) };
}

/** In "1st and 3rd Monday" the 1st is a Monday; in "15th and last Friday" the 15th is a date. */
function positionsOf(items: Item[]): Position[] {
  return items.flatMap(({ nths, of }, index) => {
    const shared = items.slice(index).find((later) => later.of !== null)?.of ?? "day";
    return nths.map((nth) => ({ nth, of: of ?? (nth > 5 ? "day" : shared) }));
  });
}

/** "of the month", "in each quarter" */
function periodCounted(cursor: Cursor): Period | null {
  if (!cursor.take("of", "in")) return null;
  cursor.take("the", "every", "each", "ea", "a");
  return cursor.takeFrom(PERIODS);
}

/** "on the 15th", "1st and 3rd Monday", "last working day of the quarter", "end of month" */
export function positionsClause(cursor: Cursor): Facts | null {
  cursor.take("on", "at");
  const hasEvery = cursor.take("every", "each");
  const edge = EDGES.find(([words]) => cursor.take(...words));
  if (edge) return { positions: [{ nth: edge[1], of: "day" }], within: edge[2], recurs: true };
  const start = cursor.peek();
  const items = cursor.list(item);
  if (!items) return null;
  const positions = positionsOf(items);
  const within = cursor.attempt(periodCounted);
  if (within) return { positions, within, recurs: true };
  const [first] = positions;
  const isPlaced = cursor.sees(monthsClause) || cursor.sees(periodClause) || cursor.peek()?.text === "of";
  if (positions.length > 1 || isPlaced) return { positions, ...(hasEvery && { recurs: true }) };
  const isRepeat = hasEvery || cursor.mentions("every", "each", "monthly", "quarterly", "month");
  // Alone, "last Friday" is in the past, and "second" and "first" are other words.
  if (!first || (start?.kind === "word" && cursor.peek(-1) === start)) return null;
  if (first.nth < 0 && !isRepeat && first.of !== "workday" && start?.text !== "the") return null;
  if (first.of === "day" && first.nth > 0 && !hasEvery) return { dates: [{ day: first.nth }] };
  return { positions, recurs: true };
}
