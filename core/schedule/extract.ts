import { anyClause, type Clause, type ClauseRun, readClauses } from "./grammar/clauses.ts";
import { calendarDate } from "./grammar/dates.ts";
import type { Facts } from "./grammar/facts.ts";
import { ONE_DAY } from "./grammar/repeats.ts";
import {
  continuesTiming,
  couldEndRange,
  findStrayTiming,
  isPlainDayName,
  isQualified,
  type StrayTiming,
} from "./grammar/stray-timing.ts";
import { unmistakableTime } from "./grammar/times.ts";
import { Cursor, type Token, tokenize } from "./grammar/tokens.ts";
import { DAY_PARTS, WEEKDAYS } from "./grammar/vocabulary.ts";
import { assemble, factsOf, findClash, isElapsed, repeats } from "./meaning/assemble.ts";
import { checkContext, cronSchedule } from "./parse.ts";
import { orRefusal, refuse, type ScheduleRefusal } from "./refusal.ts";
import { MAX_PHRASE_LENGTH, type Schedule, type ScheduleContext } from "./schedule.ts";

interface Extraction {
  ok: true;
  schedule: Schedule;
  when: string;
  /** Exactly as typed, without a leading "to" or "that". Empty when the sentence is only timing. */
  rest: string;
}

interface Sentence {
  source: string;
  tokens: Token[];
}

/** Timing that runs from token `start` to the end of the sentence. */
interface Tail {
  clauses: Clause[];
  start: number;
}

const MAX_SENTENCE_LENGTH = 4000;
const CONNECTORS = new Set(["to", "that", ":", "-"]);
/** A repeat or a limit this close to the end of the text is probably meant for the schedule. */
const NEARBY_TOKENS = 8;
const LEADING_CRON =
  /^\s*(?:cron:?\s+)?(`[^`]+`|@[a-z]+|[\d*]\S*(?:\s+\S+){4})(?:\s+(?:to|that)\s|\s+(?=about\s)|\s*$)/i;

/**
 * Splits what follows "remind me" into timing, at either end or both, and text. Text in double quotes is never timing.
 * The choices of a refusal are whole sentences for this function.
 */
export function extractSchedule(sentence: string, context: ScheduleContext): Extraction | ScheduleRefusal {
  return orRefusal(() => {
    checkContext(context);
    if (sentence.length > MAX_SENTENCE_LENGTH)
      refuse(`A reminder is at most ${MAX_SENTENCE_LENGTH} characters. Shorten it.`);
    return extractCron(sentence, context) ?? extractEnglish({ source: sentence, tokens: tokenize(sentence) }, context);
  });
}

function extractCron(source: string, context: ScheduleContext): Extraction | null {
  const [lead = "", when] = LEADING_CRON.exec(source.slice(0, MAX_PHRASE_LENGTH)) ?? [];
  const schedule = when && cronSchedule(when, context);
  return schedule ? { ok: true, schedule, when, rest: source.slice(lead.length).trim() } : null;
}

function extractEnglish(sentence: Sentence, context: ScheduleContext): Extraction | ScheduleRefusal {
  const { source, tokens } = sentence;
  const head = readClauses(
    source,
    tokens.filter((token) => token.end <= MAX_PHRASE_LENGTH),
  );
  const textStart = startOfText(sentence, head);
  const tail = findTail(sentence, head, textStart);
  const clauses = [...head.clauses, ...(tail?.clauses ?? [])];
  const textEnd = tail?.start ?? tokens.length;
  checkText(sentence, clauses, head, textEnd);

  const rest = textBetween(sentence, textStart, textEnd);
  const result = orRefusal((): Extraction => {
    return { ok: true, schedule: assemble(clauses, context), when: clauses.map(({ words }) => words).join(" "), rest };
  });
  if (result.ok || !result.choices) return result;
  const connector = textStart > head.end ? tokens[head.end]?.text : rest.startsWith("about") ? "" : "-";
  return {
    ...result,
    choices: result.choices.map((when) => [when, rest && connector, rest].filter(Boolean).join(" ")),
  };
}

function startOfText(sentence: Sentence, head: ClauseRun): number {
  const { tokens } = sentence;
  const next = tokens[head.end];
  if (!next) return head.end;
  const isConnector = CONNECTORS.has(next.text) && (next.kind === "symbol" || tokens[head.end + 1]?.gap !== "");
  if (head.clauses.length > 0) {
    const opensText =
      next.text === "about" ||
      next.kind === "quotation" ||
      (next.text === "not" && tokens[head.end + 1]?.text === "to");
    const goesOn = isConnector
      ? opensRange(next, tokens[head.end + 1]) || (next.text === "-" && next.gap === "")
      : !opensText && (next.gap === "" || continuesTiming(tokens, head.end));
    if (goesOn) refuseTiming(sentence, head.end, tokens.length);
  }
  return isConnector ? head.end + 1 : head.end;
}

function opensRange(connector: Token, next: Token | undefined): boolean {
  if (connector.text === ":") return next?.gap === "" && next.kind === "number";
  return connector.text !== "that" && couldEndRange(next);
}

/** Timing at the end belongs to the text when the head has no room for it: "in 5 minutes to move lunch to 1pm". */
function findTail(sentence: Sentence, head: ClauseRun, textStart: number): Tail | null {
  const { source, tokens } = sentence;
  for (let start = textStart + 1; start < tokens.length; start++) {
    if (source.trimEnd().length - (tokens[start]?.start ?? 0) > MAX_PHRASE_LENGTH || !opensTail(tokens, start))
      continue;
    const { clauses, end } = readClauses(source, tokens, start);
    if (end < tokens.length) continue;
    const hasHead = head.clauses.length > 0;
    if (!isQualified(tokens, start))
      return hasHead && findClash([...head.clauses, ...clauses]) ? null : { clauses, start };
    return hasHead ? null : refuseTiming(sentence, start - 1, tokens.length);
  }
  return null;
}

/** Leaves "enjoy the sun" and "say good morning" alone. */
function opensTail(tokens: Token[], start: number): boolean {
  const cursor = new Cursor(tokens, start);
  const token = cursor.peek();
  if (!token || !/\s/.test(token.gap) || DAY_PARTS.has(token.text)) return false;
  if (WEEKDAYS.has(token.text)) return isPlainDayName(token.text) || start < tokens.length - 1;
  if (token.kind === "date") return token.text.length > 5 || start < tokens.length - 1;
  if (start === tokens.length - 1 && token.kind === "number") return false;
  return cursor.sees(calendarDate) || cursor.sees(unmistakableTime) || cursor.sees(anyClause);
}

/** Refuses text that holds timing which the schedule would have used, had it stood in the right place. */
function checkText(sentence: Sentence, clauses: Clause[], head: ClauseRun, textEnd: number): void {
  const facts = factsOf(clauses);
  const step = repeats(facts) ? (facts.every ?? ONE_DAY) : undefined;
  const leadsWithTiming = head.clauses.length > 0;
  const stray = findStrayTiming(sentence.tokens, head.end, textEnd, step).find(({ about, index }) => {
    const isNearby = textEnd - index <= NEARBY_TOKENS || index - head.end <= 2;
    return isUnsettled(about, facts, isNearby || !leadsWithTiming);
  });
  if (stray) refuseTiming(sentence, stray.index, textEnd);
}

function isUnsettled(about: StrayTiming["about"], facts: Facts, isNearby: boolean): boolean {
  const counted = facts.every ?? facts.delay;
  const isCounted = counted !== undefined && isElapsed(counted);
  const hasDay = Boolean(counted ?? facts.dates ?? facts.weekdays) || facts.daysAhead !== undefined;
  switch (about) {
    case "day":
      return !hasDay;
    case "time":
      return !facts.times && !(isCounted && facts.delay);
    case "repeat":
      return isNearby || !hasDay;
    case "limit":
      return isNearby && repeats(facts);
  }
}

function refuseTiming({ source, tokens }: Sentence, from: number, until: number): never {
  const following = tokens.slice(from, Math.min(until, from + NEARBY_TOKENS));
  const connector = following.findIndex((token, index) => index > 1 && token.text === "to");
  const quoted = connector < 0 ? following : following.slice(0, connector);
  const words = source.slice(quoted[0]?.start, quoted.at(-1)?.end).slice(0, 80);
  return refuse(
    `I can't work "${words}" into the timing. Start with when, as in "tomorrow at 9am to call Bob"; if those words are part of the message, put the message in double quotes.`,
  );
}

function textBetween({ source, tokens }: Sentence, start: number, end: number): string {
  if (start >= end) return "";
  const text = source
    .slice(tokens[start - 1]?.end ?? 0, tokens[end]?.start)
    .replace(/^[,.!?]*\s+|^,/, "")
    .trim();
  return end < tokens.length && /[,–—-]$/.test(text) ? text.slice(0, -1).trimEnd() : text;
}
