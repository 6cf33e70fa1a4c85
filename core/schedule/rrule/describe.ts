import { DAY, formatDay, formatTime, isoInstant } from "../calendar.ts";
import { MAX_PHRASE_LENGTH, type Repeating } from "../schedule.ts";
import { instantAt, type WallClock, wallClockAt } from "../wall-clock.ts";
import { counted, listed, monthName, ordinal, weekdayName } from "../wording.ts";
import { type RuleParts, STEPS } from "./parts.ts";
import { candidateTimes, completeParts } from "./plan.ts";

const UNITS: Record<RuleParts["freq"], string> = {
  YEARLY: "year",
  MONTHLY: "month",
  WEEKLY: "week",
  DAILY: "day",
  HOURLY: "hour",
  MINUTELY: "minute",
  SECONDLY: "second",
};

function stamp({ day, time }: WallClock): string {
  return isoInstant(day * DAY + time).replace(/[-:]|\..*/g, "");
}

/** A local time would name the first pass of a repeated hour, so the second is written in UTC. */
function endStamp(zone: string, instant: number): string {
  const clock = wallClockAt(zone, instant);
  return instantAt(zone, clock.day, clock.time) === instant ? stamp(clock) : `${stamp(wallClockAt("UTC", instant))}Z`;
}

function dayAndTime({ day, time }: WallClock): string {
  return `${formatDay(day)} at ${formatTime(time)}`;
}

function weekStartMatters({ freq, interval, BYSETPOS, BYWEEKNO }: RuleParts): boolean {
  return BYWEEKNO !== undefined || (freq === "WEEKLY" && (interval > 1 || BYSETPOS !== undefined));
}

/** Keeps the rule in the text, since the words alone cannot be read back. */
export function describeRrule({ rule, start, zone, runs, until }: Extract<Repeating, { kind: "rrule" }>): string {
  const parts = completeParts(rule, start);
  const phrase = <T>(lead: string, values: T[] | undefined, name: (value: T) => string, tail = ""): string =>
    values ? ` ${lead} ${listed(values.map(name))}${tail}` : "";
  const seconds = parts.BYSECOND?.some((second) => second > 0) ? parts.BYSECOND : undefined;
  const words = [
    `Every ${counted(parts.interval, UNITS[parts.freq])}`,
    phrase("on", parts.BYDAY, ({ nth, weekday }) => (nth ? `the ${ordinal(nth)} ` : "") + weekdayName(weekday)),
    phrase("on the", parts.BYMONTHDAY, ordinal, " day of the month"),
    phrase("on the", parts.BYYEARDAY, ordinal, " day of the year"),
    phrase("in the", parts.BYWEEKNO, ordinal, " week"),
    phrase("in", parts.BYMONTH, monthName),
    STEPS[parts.freq]
      ? phrase("in hour", parts.BYHOUR, String) +
        phrase("at minute", parts.BYMINUTE, String) +
        phrase("at second", seconds, String)
      : phrase("at", candidateTimes(parts), formatTime),
    phrase("but only the", parts.BYSETPOS, ordinal, ` of these each ${UNITS[parts.freq]}`),
    weekStartMatters(parts) && parts.weekStart !== 1 ? `, in weeks that begin on ${weekdayName(parts.weekStart)}` : "",
    `, starting ${STEPS[parts.freq] || candidateTimes(parts)[0] !== start.time ? dayAndTime(start) : formatDay(start.day)}`,
    until ? `, until ${dayAndTime(wallClockAt(zone, Date.parse(until)))}` : "",
    runs ? `, ${runs.count === 1 ? "once" : `${runs.count} times`}` : "",
  ].join("");
  const count = runs ? `;COUNT=${runs.count}` : "";
  const end = until ? `;UNTIL=${endStamp(zone, Date.parse(until))}` : "";
  const source = `DTSTART:${stamp(start)} RRULE:${rule}${count}${end}`;
  const description = `${words} (${source})`;
  return description.length <= MAX_PHRASE_LENGTH ? description : source;
}
