import { dateClause, relativeDayClause, timestampClause } from "./dates.ts";
import { bareDurationClause, delayClause } from "./durations.ts";
import type { Facts } from "./facts.ts";
import { everyClause, frequencyClause, onceClause, timesPerDayClause } from "./repeats.ts";
import { dayPartClause, secondPassClause, timesClause } from "./times.ts";
import { Cursor, type Rule, type Token } from "./tokens.ts";
import { comingWeekdayClause, weekdaysClause } from "./weekdays.ts";

/** A phrase is these clauses in any order. Where two rules could start at the same word, the earlier wins. */
const CLAUSE_RULES: Rule<Facts>[] = [
  timestampClause,
  weekdaysClause,
  comingWeekdayClause,
  everyClause,
  frequencyClause,
  timesPerDayClause,
  onceClause,
  relativeDayClause,
  dateClause,
  delayClause,
  timesClause,
  dayPartClause,
  secondPassClause,
  bareDurationClause,
];

export interface Clause {
  facts: Facts;
  /** As the person typed it. */
  words: string;
}

export interface ClauseRun {
  clauses: Clause[];
  /** The index of the first token that no rule could read. */
  end: number;
}

export function anyClause(cursor: Cursor): Facts | null {
  for (const rule of CLAUSE_RULES) {
    const facts = cursor.attempt(rule);
    if (facts) return facts;
  }
  return null;
}

export function readClauses(source: string, tokens: Token[], from = 0): ClauseRun {
  const cursor = new Cursor(tokens, from);
  const clauses: Clause[] = [];
  for (let first = cursor.peek(); first; first = cursor.peek()) {
    if (cursor.take("please")) continue;
    const facts = anyClause(cursor);
    if (!facts) break;
    clauses.push({ facts, words: source.slice(first.start, cursor.peek(-1)?.end) });
  }
  return { clauses, end: cursor.position };
}
