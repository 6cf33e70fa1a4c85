import { calendarDate, timestampClause } from "./dates.ts";
import { delayClause, duration, number, roughLength, singleUnit } from "./durations.ts";
import type { Duration } from "./facts.ts";
import { timesPerClause } from "./repeats.ts";
import { timeOfDay, unmistakableTime } from "./times.ts";
import { Cursor, type Token } from "./tokens.ts";
import { DAY_PARTS, DAYS_AHEAD, MONTHS, PLURAL_DAY_PARTS, PLURAL_WEEKDAYS, UNITS, WEEKDAYS } from "./vocabulary.ts";

/** Words in a reminder's text that look meant as timing, and what they would have settled. */
export interface StrayTiming {
  about: "day" | "time" | "repeat" | "limit";
  index: number;
}

const setOf = (words: string): ReadonlySet<string> => new Set(words.split(/\s+/));

const FREQUENCIES = setOf(`hourly daily everyday nightly weekly biweekly fortnightly monthly bimonthly quarterly yearly
  annually weekdays weekends workdays weeknights`);
const OCCASIONS =
  setOf(`christmas xmas easter thanksgiving halloween eve holiday holidays birthday payday weekend weekday
  workday quarter tonight eom eow`);
const MOMENTS = setOf(
  "breakfast lunch lunchtime dinner teatime bedtime sunrise sunset dawn dusk noon midday midnight eod cob",
);
const POSITIONS = setOf("first second third fourth fifth last next other alternate alternating following coming");
const LIMITS = setOf(`until till til through thru except excluding unless not skip skipping starting beginning ending
  between during only`);
const JOINERS = setOf(`and or but at on in of for from by before after every each this the with then also around past
  once twice half ish time times am pm later early late`);
const ZONES = setOf(`utc gmt z est edt et cst cdt ct mst mdt mt pst pdt pt cet cest eet eest bst ist jst kst sgt hkt msk
  aest aedt nzst nzdt eastern central mountain pacific local`);
/** After one of these, a day or time is what the reminder is about: "prepare for tomorrow", "the 3pm meeting". */
const TOPIC_MARKERS = setOf("for about of by from before since to than the a an my our your his their that is was");

function isOrdinal(token: Token | undefined): boolean {
  return token?.kind === "ordinal" || POSITIONS.has(token?.text ?? "");
}

/** "Sat", "sun" and "wed" are ordinary words as often as they are days. */
export function isPlainDayName(text: string): boolean {
  return DAYS_AHEAD.has(text) || text === "tonight" || (WEEKDAYS.has(text) && !["sat", "sun", "wed"].includes(text));
}

function isCalendarWord(token: Token | undefined): boolean {
  if (!token) return false;
  const vocabularies = [
    WEEKDAYS,
    PLURAL_WEEKDAYS,
    MONTHS,
    DAYS_AHEAD,
    DAY_PARTS,
    PLURAL_DAY_PARTS,
    FREQUENCIES,
    OCCASIONS,
  ];
  const isUnit = token.text.length > 1 && UNITS.has(token.text);
  return (
    isUnit || ["date", "clock", "ordinal"].includes(token.kind) || vocabularies.some((words) => words.has(token.text))
  );
}

/** Whether the token could be the end of a range, as in "at 5 to 6pm". */
export function couldEndRange(token: Token | undefined): boolean {
  if (!token) return false;
  const isTime = token.kind === "number" || new Cursor([token]).sees(timeOfDay);
  return isTime || token.kind === "date" || isPlainDayName(token.text);
}

/** Whether the words at `index`, straight after a schedule, seem to go on with it: "except Fridays", "Tokyo time". */
export function continuesTiming(tokens: Token[], index: number): boolean {
  const [first, second, third] = tokens.slice(index, index + 3);
  if (!first) return false;
  if (first.kind === "symbol") return "&+/(~@;".includes(first.text);
  if (first.kind !== "word" || isCalendarWord(first) || isOrdinal(first) || couldEndRange(first)) return true;
  const namesZone = ZONES.has(first.text) || second?.text === "/" || second?.text === "time" || third?.text === "time";
  return namesZone || isCity(first, second) || [LIMITS, JOINERS, MOMENTS].some((words) => words.has(first.text));
}

function isCity(first: Token, second: Token | undefined): boolean {
  const endings = [`/${first.text}`, `/${first.text}_${second?.text}`];
  return Intl.supportedValuesOf("timeZone").some((zone) => endings.some((city) => zone.toLowerCase().endsWith(city)));
}

/** Whether the words before `index` change the meaning of the timing that starts there: "last Friday", "by 5pm". */
export function isQualified(tokens: Token[], index: number): boolean {
  const [previous, word] = [tokens[index - 1], tokens[index]?.text ?? ""];
  if (!previous || !standsAlone(tokens, index - 1)) return false;
  const { text } = previous;
  if (text === "-") return couldEndRange(tokens[index - 2]);
  const isOffset = UNITS.has(text) && new Cursor(tokens, index - 2).sees(duration) && tokens[index - 3]?.text !== "for";
  const isTiming = previous.kind === "ordinal" || isPlainDayName(text) || PLURAL_WEEKDAYS.has(text) || ZONES.has(text);
  if (isOffset || isTiming || LIMITS.has(text) || ["or", "and", "every", "each"].includes(text)) return true;
  if (["at", "on", "in", "every", "each"].includes(word)) return false;
  if (WEEKDAYS.has(word) && POSITIONS.has(text)) return true;
  return text === "after" || text === "around" || (TOPIC_MARKERS.has(text) && text !== "that");
}

/** False inside a link or a file name, such as "example.com/today". */
function standsAlone(tokens: Token[], index: number): boolean {
  const previous = tokens[index - 1];
  return !previous || /\s/.test(tokens[index]?.gap ?? "") || previous.text === "(" || previous.kind === "number";
}

/** Looks through tokens `from` to `until`. `step` is how often the schedule repeats, if it does. */
export function findStrayTiming(tokens: Token[], from: number, until: number, step?: Duration): StrayTiming[] {
  const text = tokens.slice(0, until);
  const found: StrayTiming[] = [];
  for (let index = from; index < until; index++) {
    if (!standsAlone(text, index)) continue;
    const about = strayTimingAt(new Cursor(text, index), step);
    if (about) found.push({ about, index });
  }
  return found;
}

function strayTimingAt(cursor: Cursor, step: Duration | undefined): StrayTiming["about"] | null {
  if (suggestsLimit(cursor, step)) return "limit";
  if (TOPIC_MARKERS.has(wordAt(cursor, -1)) && !["every", "each"].includes(wordAt(cursor, 0))) return null;
  if (suggestsRepeat(cursor)) return "repeat";
  if (suggestsTime(cursor)) return "time";
  return suggestsDay(cursor) ? "day" : null;
}

function wordAt(cursor: Cursor, ahead: number): string {
  return cursor.peek(ahead)?.text ?? "";
}

function calendarWordWithin(cursor: Cursor, reach: number): boolean {
  return cursor.tokens.slice(cursor.position + 1, cursor.position + 1 + reach).some(isCalendarWord);
}

function following(cursor: Cursor, skip = 1): Cursor {
  return new Cursor(cursor.tokens, cursor.position + skip);
}

function suggestsLimit(cursor: Cursor, step: Duration | undefined): boolean {
  const word = wordAt(cursor, 0);
  if (LIMITS.has(word) || word === "from") return calendarWordWithin(cursor, 3) || following(cursor).sees(timeOfDay);
  if (wordAt(cursor, 1) === "times") return cursor.sees(number);
  if (!step) return false;
  if (word === "this" || word === "next" || word === "all") {
    const period = cursor.peek(2) || TOPIC_MARKERS.has(wordAt(cursor, -1)) ? null : singleUnit(following(cursor));
    return period !== null && roughLength(period) > roughLength(step);
  }
  if (word === "in") return MONTHS.has(wordAt(cursor, 1));
  if (word !== "for") return false;
  const span = duration(following(cursor, wordAt(cursor, 2) === "next" ? 3 : 1));
  return span ? roughLength(span) > roughLength(step) : wordAt(cursor, 2) === "rest" || wordAt(cursor, 2) === "next";
}

function suggestsRepeat(cursor: Cursor): boolean {
  const word = wordAt(cursor, 0);
  if (word === "every" || word === "each") return calendarWordWithin(cursor, 3) || following(cursor).sees(duration);
  if (["once", "twice", "times"].includes(word)) return following(cursor).sees(duration) || cursor.sees(timesPerClause);
  const isAdjective = word.endsWith("ly") && cursor.peek(1)?.kind === "word" && !JOINERS.has(wordAt(cursor, 1));
  return (FREQUENCIES.has(word) && !isAdjective) || PLURAL_WEEKDAYS.has(word);
}

function suggestsTime(cursor: Cursor): boolean {
  const word = wordAt(cursor, 0);
  if (["at", "@", "around", "after", "before"].includes(word)) {
    const isApproximate = ["half", "about", "around", "roughly"].includes(wordAt(cursor, 1));
    return following(cursor, isApproximate ? 2 : 1).sees(timeOfDay) || MOMENTS.has(wordAt(cursor, 1));
  }
  if (word === "in" && wordAt(cursor, 1) === "the") return DAY_PARTS.has(wordAt(cursor, 2));
  return (word === "first" && wordAt(cursor, 1) === "thing") || cursor.sees(unmistakableTime);
}

function suggestsDay(cursor: Cursor): boolean {
  const [word, next] = [wordAt(cursor, 0), cursor.peek(1)];
  if (isPlainDayName(word) || [calendarDate, timestampClause, delayClause].some((rule) => cursor.sees(rule)))
    return true;
  if (word === "this" || POSITIONS.has(word)) return isCalendarWord(next);
  if (word === "end" || word === "start") return next?.text === "of" && calendarWordWithin(cursor, 3);
  if (!["on", "at", "in", "over", "after"].includes(word)) return false;
  return isCalendarWord(next) || isCalendarWord(cursor.peek(2)) || (word === "on" && isOrdinal(cursor.peek(2)));
}
