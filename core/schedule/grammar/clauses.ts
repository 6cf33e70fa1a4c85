import { dateClause, monthsClause, periodClause, relativeDayClause, timestampClause, yearClause } from "./dates.ts";
import { bareDurationClause, delayClause } from "./durations.ts";
import { exceptionClause, nothingLeftOutClause, workingPlaceClause } from "./exceptions.ts";
import type { Facts } from "./facts.ts";
import {
  dateRangeClause,
  endClause,
  firstOrLastRunClause,
  monthRangeClause,
  openEdgeClause,
  runsClause,
  spanClause,
  startClause,
} from "./limits.ts";
import { positionsClause } from "./positions.ts";
import {
  everyClause,
  everyOtherClause,
  frequencyClause,
  intervalsClause,
  onceClause,
  timesPerClause,
} from "./repeats.ts";
import { dayPartClause, minutesClause, secondPassClause, timesClause, windowClause } from "./times.ts";
import { Cursor, type Rule, type Token } from "./tokens.ts";
import { comingWeekdayClause, nextWeekdaysClause, weekdaysClause } from "./weekdays.ts";
import { zoneClause } from "./zones.ts";

/** A phrase is these clauses in any order. Where two rules could start at the same word, the earlier wins. */
const CLAUSE_RULES: Rule<Facts>[] = [
  timestampClause,
  exceptionClause,
  nothingLeftOutClause,
  weekdaysClause,
  nextWeekdaysClause,
  comingWeekdayClause,
  firstOrLastRunClause,
  dateRangeClause,
  monthRangeClause,
  everyOtherClause,
  dateClause,
  windowClause,
  minutesClause,
  timesPerClause,
  positionsClause,
  everyClause,
  intervalsClause,
  frequencyClause,
  runsClause,
  onceClause,
  relativeDayClause,
  secondPassClause,
  delayClause,
  monthsClause,
  yearClause,
  periodClause,
  openEdgeClause,
  startClause,
  endClause,
  spanClause,
  bareDurationClause,
  timesClause,
  dayPartClause,
  workingPlaceClause,
  zoneClause,
];

const JOINS = ["and also", "and then", "and", "&", "plus", ";", "then"];
/** These could be the start of a reminder's text, so they are skipped only in a phrase that is all schedule. */
const FILLERS =
  `can you, could you, would you, i want, i need, i'd like, i would like, let's, kindly, just, hey, hi, ok,
  okay, so, um, thanks, thank you, cheers, to run, run this, run, runs, do this, do, send me, send this, send, ping me,
  remind me, post, fire, set it for, set for, set, make, it, repeat, repeats, repeating, recurring, schedule it for,
  schedule for, schedule, scheduled for, but only, only, sharp, exactly, on the dot, inclusive, local time, my time, of, (, ), -, :`.split(
    /,\s+/,
  );

export interface Clause {
  facts: Facts;
  /** As the person typed it. */
  words: string;
  /** It follows "and" or the like. */
  isJoined: boolean;
}

export interface ClauseRun {
  clauses: Clause[];
  /** The index of the first token that no rule could read. */
  end: number;
}

export function anyClause(cursor: Cursor): Facts | null {
  return cursor.firstOf(CLAUSE_RULES);
}

export function readClauses(source: string, tokens: Token[], from = 0, isAllSchedule = false): ClauseRun {
  const cursor = new Cursor(tokens, from);
  const clauses: Clause[] = [];
  for (let first = cursor.peek(); first; first = cursor.peek()) {
    if (cursor.take("please")) continue;
    const isJoined = clauses.length > 0 && JOINS.includes(first.text);
    const facts =
      anyClause(cursor) ?? cursor.attempt(() => (isJoined && cursor.take(...JOINS) ? anyClause(cursor) : null));
    if (!facts && isAllSchedule && cursor.take(...FILLERS)) continue;
    if (!facts) break;
    clauses.push({ facts, isJoined, words: source.slice(first.start, cursor.peek(-1)?.end) });
  }
  return { clauses, end: cursor.position };
}
