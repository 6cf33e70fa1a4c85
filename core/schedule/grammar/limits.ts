import { around, sortedUnique } from "../calendar.ts";
import { calendarDate, monthsClause, periodClause, relativeDayClause, timestampClause, year } from "./dates.ts";
import { delayClause, duration, number, ordinalNumber } from "./durations.ts";
import type { Facts } from "./facts.ts";
import { howManyTimes } from "./repeats.ts";
import { dayPartClause, secondPassClause, timesClause } from "./times.ts";
import type { Cursor, Rule } from "./tokens.ts";
import { MONTHS, PERIODS, RANGE_WORDS, WEEKDAYS } from "./vocabulary.ts";
import { comingWeekdayClause } from "./weekdays.ts";

function singleWeekday(cursor: Cursor): Facts | null {
  const day = cursor.takeFrom(WEEKDAYS);
  return day === null ? null : { weekdays: { days: [day], repeats: false } };
}

function singleDate(cursor: Cursor): Facts | null {
  const dates = cursor.attempt(calendarDate);
  if (dates) return { dates };
  const day = cursor.take("the") || cursor.peek()?.kind === "ordinal" ? ordinalNumber(cursor) : null;
  return day === null ? null : { dates: [{ day }] };
}

/** "the end of the month", "end of March" */
function periodEnd(cursor: Cursor): Facts | null {
  if (!cursor.take("the end of", "end of")) return null;
  cursor.take("the");
  const yearEnd = cursor.attempt(() => dayOfStatedYear(cursor, 12, 31));
  if (yearEnd) return yearEnd;
  const unit = cursor.takeFrom(PERIODS);
  const period = unit ? { period: { unit, ahead: 0 } } : (cursor.attempt(periodClause) ?? monthsClause(cursor));
  return period && { ...period, positions: [{ nth: -1, of: "day" }] };
}

/** "Friday", "Monday 1 February", "next week", "March" */
function singleDay(cursor: Cursor): Facts | null {
  const weekday = cursor.firstOf([singleWeekday, comingWeekdayClause]);
  const month: Rule<Facts> = () => (MONTHS.has(cursor.peek()?.text ?? "") ? monthsClause(cursor) : null);
  const others = weekday ? [] : [timestampClause, relativeDayClause, delayClause, periodEnd, month];
  const day = cursor.firstOf([singleDate, periodClause, ...others]);
  return weekday || day ? { ...weekday, ...day } : null;
}

/** A day, a time, or both in either order. */
export function moment(cursor: Cursor): Facts | null {
  const day = cursor.attempt(singleDay);
  const time = day?.times ? null : cursor.firstOf([timesClause, dayPartClause]);
  const dayAfterTime: Rule<Facts> = () => {
    cursor.take("on");
    return singleDay(cursor);
  };
  const laterDay = day || !time ? null : cursor.attempt(dayAfterTime);
  return day || time ? { ...day, ...time, ...laterDay, ...cursor.attempt(secondPassClause) } : null;
}

/** "from 10 April to 1 May", "between Feb 1 and Feb 14", "March 1-15" */
export function dateRangeClause(cursor: Cursor): Facts | null {
  const isBetween = cursor.take("between");
  if (!isBetween) cursor.take("from");
  const start = cursor.attempt(singleDate);
  if (!start || !((isBetween && cursor.take("and")) || cursor.take(...RANGE_WORDS))) return null;
  const [first] = start.dates ?? [];
  const end = cursor.attempt(singleDay);
  const last = end?.dates?.[0] ?? (end ? undefined : { day: Number(cursor.takeKind("number")) });
  if (!first?.month)
    return last?.month && first ? { start: { dates: [{ ...last, day: first.day }] }, end: end ?? {} } : null;
  if (last && !last.month)
    return last.day > first.day ? { start, end: { dates: [{ ...first, day: last.day }] } } : null;
  return end && { start, end };
}

/** "from October 2027 to March 2028". With no year it is months of every year, which `monthsClause` reads. */
export function monthRangeClause(cursor: Cursor): Facts | null {
  const isBetween = cursor.take("between");
  if (!isBetween) cursor.take("from");
  const [first, firstYear] = [cursor.takeFrom(MONTHS), cursor.attempt(year)];
  if (first === null || !((isBetween && cursor.take("and")) || cursor.take(...RANGE_WORDS))) return null;
  const [last, lastYear] = [cursor.takeFrom(MONTHS), cursor.attempt(year)];
  if (last === null) return null;
  if (lastYear === null)
    return isBetween && firstYear === null ? { months: sortedUnique(around(first, last, 12)) } : null;
  return {
    start: { months: [first], year: firstYear ?? lastYear - Number(first > last) },
    end: { months: [last], year: lastYear },
  };
}

function dayOfStatedYear(cursor: Cursor, month: number, day: number): Facts | null {
  const stated = year(cursor);
  return stated === null ? null : { dates: [{ year: stated, month, day }] };
}

/** "first one on 24 February", "the last run on Friday" */
export function firstOrLastRunClause(cursor: Cursor): Facts | null {
  cursor.take("with");
  cursor.take("the");
  const edge = cursor.take("first") ? "start" : cursor.take("last", "final") ? "end" : null;
  if (!edge || !cursor.take("one", "run", "time", "occurrence")) return null;
  cursor.take("is", "being");
  cursor.take("on");
  const when = moment(cursor);
  return when && { [edge]: when };
}

/** "starting Monday", "from 1 February at 10:00" */
export function startClause(cursor: Cursor): Facts | null {
  if (
    !cursor.take(
      "starting",
      "starts",
      "start",
      "beginning",
      "commencing",
      "from",
      "as of",
      "as from",
      "effective",
      "with effect from",
    )
  )
    return null;
  if (cursor.take("now", "from now")) return {};
  cursor.take("on", "from");
  const start =
    cursor.attempt(moment) ??
    cursor.attempt(() => {
      cursor.take("in");
      return cursor.attempt(monthsClause) ?? dayOfStatedYear(cursor, 1, 1);
    });
  cursor.take("onwards", "onward");
  return start && { start };
}

/** "until March 31", "through Friday" */
export function endClause(cursor: Cursor): Facts | null {
  if (cursor.take("forever", "indefinitely", "until further notice", "from now on")) return {};
  if (
    !cursor.take(
      "until",
      "till",
      "til",
      "through",
      "thru",
      "ending",
      "ends",
      "stopping",
      "stop",
      "finishing",
      "up to",
      "up until",
      "up till",
    )
  )
    return null;
  const coversYear = ["through", "thru"].includes(cursor.peek(-1)?.text ?? "");
  cursor.take("on", "and including");
  const end = cursor.attempt(moment) ?? (coversYear ? dayOfStatedYear(cursor, 12, 31) : null);
  return end && { end };
}

/** "after March 1" and "before March 1" leave that day out. */
export function openEdgeClause(cursor: Cursor): Facts | null {
  const daysLater = cursor.take("after", "starting after") ? 1 : cursor.take("before", "ending before") ? -1 : 0;
  const dates = daysLater ? calendarDate(cursor) : null;
  return dates && { [daysLater > 0 ? "start" : "end"]: { dates, daysLater } };
}

/** "for 3 weeks", "for the next 10 days" */
export function spanClause(cursor: Cursor): Facts | null {
  if (!cursor.take("for", "over", "stop after", "ending after")) return null;
  cursor.take("the next", "next");
  const span = duration(cursor);
  return span && { span };
}

/** "10 times", "for 3 runs", "stop after 5 times" */
export function runsClause(cursor: Cursor): Facts | null {
  const isEnding = cursor.take("stop after", "stopping after", "end after", "ends after", "ending after");
  if (!isEnding) cursor.take("for a total of", "for", "a total of", "up to", "at most");
  const runs = cursor.attempt(howManyTimes) ?? (isEnding && !cursor.peek(1) ? number(cursor) : null);
  cursor.take("in total", "total");
  // "Twice every Monday" is not two Mondays.
  if (["every", "each", "on"].includes(cursor.peek()?.text ?? "") && cursor.peek()?.gap.trim() === "") return null;
  return runs === null ? null : { runs };
}
