import { DAY, dayOf, HOUR, isoInstant, LONGEST_SPAN, MINUTE, SECOND } from "../calendar.ts";
import { MAX_RUNS, nextFiring, withRuns } from "../firings.ts";
import { refuse } from "../refusal.ts";
import { MAX_PHRASE_LENGTH, type Repeating, type ScheduleContext } from "../schedule.ts";
import { instantAt, type WallClock, wallClockAt } from "../wall-clock.ts";
import { resolveZone } from "../zones.ts";
import { describeRrule } from "./describe.ts";
import { checkCombination, RRULE_EXAMPLE, readParts, refusePart, STEPS } from "./parts.ts";
import { candidateTimes, completeParts, rrulePlan } from "./plan.ts";

const START = /DTSTART(?:;VALUE=DATE(?:-TIME)?)?(?:;TZID=([^:;\s]+))?[:=]([\dTZ]+);?/;
const USUAL_TIME = 9 * HOUR;
const MOST_TIMES_A_DAY = DAY / MINUTE;
const NEVER_FIRES =
  "That RRULE never fires: no day in 40 years meets all its parts. Check the days, months and positions.";

/** Null when the words are not meant as an RRULE. */
export function rruleSchedule(words: string, context: ScheduleContext): Repeating | null {
  if (!/\bFREQ ?=|\bRRULE:|\bDTSTART\b/i.test(words)) return null;
  const described = /^Every .* \((DTSTART:[^()]+)\)$/.exec(words)?.[1];
  const text = (described ?? words).replace(/\\n/g, " ").replaceAll("`", "").toUpperCase();
  const schedule = readRule(text, context);
  if (described && (schedule.kind !== "rrule" || describeRrule(schedule) !== words)) {
    refuse("The words do not match the RRULE beside them. Send only the rule, or only words.");
  }
  return schedule;
}

function readStamp(stamp: string, timeIfNone: number): WallClock {
  const match = /^(\d{4})(\d\d)(\d\d)(?:T([01]\d|2[0-3])([0-5]\d)([0-5]\d)Z?)?$/.exec(stamp) ?? refusePart(stamp);
  const [year = 0, month = 0, date = 0, hour = 0, minute = 0, second = 0] = match.slice(1).map(Number);
  const day = month >= 1 && month <= 12 && year >= 1900 ? dayOf({ year, month, day: date }) : null;
  if (day === null) refuse(`${stamp} is not a date since 1900. Check it.`);
  return { day, time: match[4] ? hour * HOUR + minute * MINUTE + second * SECOND : timeIfNone };
}

function readRule(text: string, { zone: ownZone, now }: ScheduleContext): Repeating {
  const [, zoneName, startStamp] = START.exec(text) ?? [];
  const body = text
    .replace(START, "")
    .replace(/RRULE:/, "")
    .replace(/\s*([;,=])\s*/g, "$1")
    .trim();
  const extra = /\b(?:EXDATE|RDATE|EXRULE|RRULE)\b/.exec(body)?.[0];
  if (extra) refuse(`I take one RRULE and its DTSTART, with no further ${extra}. Say it in words, with "except".`);
  const items = body.split(";").filter(Boolean);
  const limit = (name: string): string | undefined => {
    const index = items.findIndex((item) => item.startsWith(name));
    return index < 0 ? undefined : items.splice(index, 1)[0]?.slice(name.length);
  };
  const [count, end] = [limit("COUNT="), limit("UNTIL=")];
  if (count !== undefined && end !== undefined) refuse("An RRULE cannot have both COUNT and UNTIL. Keep one.");
  const rule = items.join(";");
  const parts = readParts(rule);
  checkCombination(parts);
  const step = STEPS[parts.freq];

  const named =
    zoneName &&
    (resolveZone(zoneName) ?? refuse(`I don't know the time zone "${zoneName}". Use a name like Europe/Berlin.`));
  if (named && named !== "UTC" && startStamp?.endsWith("Z")) {
    refuse(`The DTSTART is in ${named} by its TZID and in UTC by its Z. Keep one.`);
  }
  const zone = startStamp?.endsWith("Z") ? "UTC" : named || ownZone;
  const clock = wallClockAt(zone, now.getTime());
  const openStart = { day: clock.day, time: step ? clock.time - (clock.time % MINUTE) : USUAL_TIME };
  const start = startStamp ? readStamp(startStamp, USUAL_TIME) : openStart;
  const from = startStamp ? instantAt(zone, start.day, start.time) : now.getTime() + 1;

  let schedule: Repeating = { kind: "rrule", zone, rule, start, from: isoInstant(from) };
  if (step && !rule.includes("BY")) {
    const everyMs = step * parts.interval;
    const beginning = startStamp ? { from: isoInstant(from) } : {};
    const anchor = isoInstant(startStamp ? from - everyMs : now.getTime());
    schedule = { kind: "interval", zone, everyMs, anchor, ...beginning };
  } else {
    checkBounded(rule, start);
    const first = nextFiring(schedule, new Date(Math.max(from - 1, now.getTime()))) ?? refuse(NEVER_FIRES);
    if (!startStamp) {
      schedule = { ...schedule, start: timeInRule(rule, start, zone, first.getTime()), from: first.toISOString() };
    }
  }
  if (end !== undefined) {
    const { day, time } = readStamp(end, DAY - SECOND);
    const until = instantAt(end.endsWith("Z") ? "UTC" : zone, day, time);
    if (until < from && startStamp) refuse("That RRULE ends before it starts. Move its UNTIL or DTSTART.");
    // Calendars write "for ever" as a year such as 9999.
    if (until - now.getTime() <= LONGEST_SPAN) schedule.until = isoInstant(until);
  }
  if (count !== undefined) schedule = withCount(schedule, count, from - 1);
  const next =
    nextFiring(schedule, now) ??
    refuse("That RRULE has no firing left: it ends in the past, or before its next firing. Move its UNTIL or COUNT.");
  if (next.getTime() - now.getTime() > LONGEST_SPAN) refuse("That is more than 100 years away. Pick something sooner.");
  if (schedule.kind === "rrule" && describeRrule(schedule).length > MAX_PHRASE_LENGTH) {
    refuse(`With its DTSTART, that RRULE is over ${MAX_PHRASE_LENGTH} characters. Shorten it.`);
  }
  return schedule;
}

/** The time that the rule gives for a firing, which the clock does not show if a gap has shifted it. */
function timeInRule(rule: string, start: WallClock, zone: string, firing: number): WallClock {
  const shown = wallClockAt(zone, firing);
  if (rrulePlan(rule, start).timesOn(shown.day).includes(shown.time)) return shown;
  const dayBefore = wallClockAt(zone, firing - DAY);
  return { day: dayBefore.day + 1, time: dayBefore.time };
}

function withCount(schedule: Repeating, count: string, after: number): Repeating {
  if (!/^[1-9]\d*$/.test(count) || Number(count) > MAX_RUNS) {
    refuse(`COUNT runs from 1 to ${MAX_RUNS}. Use UNTIL for more.`);
  }
  const counted = withRuns(schedule, Number(count), after);
  if (counted.runs?.last === isoInstant(after + LONGEST_SPAN)) {
    refuse(`COUNT=${count} is not reached within 100 years of the start. Lower it, or leave it out.`);
  }
  return counted;
}

function checkBounded(rule: string, start: WallClock): void {
  const parts = completeParts(rule, start);
  if (parts.freq === "SECONDLY") refuse("FREQ=SECONDLY takes no BY parts here. Use FREQ=MINUTELY with BYSECOND.");
  if (candidateTimes(parts).length > MOST_TIMES_A_DAY) {
    refuse(`An RRULE with BY parts can pick from at most ${MOST_TIMES_A_DAY} times a day. ${RRULE_EXAMPLE}`);
  }
}
