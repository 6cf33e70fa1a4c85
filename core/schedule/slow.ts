import { DAY, formatTime, HOUR, MINUTE, sortedUnique } from "./calendar.ts";
import { fieldsOf } from "./cron.ts";
import { timesOf } from "./day-patterns.ts";
import { describeSchedule } from "./describe.ts";
import { shortestGapMs } from "./firings.ts";
import { parseSchedule } from "./parse.ts";
import { candidateTimes, completeParts } from "./rrule/plan.ts";
import type { CalendarRule, Repeating, Schedule } from "./schedule.ts";

/** A phrase, to be read in the schedule's zone, for the same days, window and end with at least this gap. */
export function slowedTo(schedule: Schedule, gapMs: number, now: Date): string | null {
  if (schedule.kind === "once") return null;
  const phrase = describeSchedule(slowed(schedule, gapMs));
  const parsed = parseSchedule(phrase, { zone: schedule.zone, now });
  return parsed.ok && (shortestGapMs(parsed.schedule, now) ?? gapMs) >= gapMs ? phrase : null;
}

function slowed(schedule: Repeating, gap: number): Repeating {
  switch (schedule.kind) {
    case "interval":
      return { ...schedule, everyMs: Math.max(schedule.everyMs, Math.ceil(gap / MINUTE) * MINUTE) };
    case "calendar":
      return { ...schedule, rules: schedule.rules.map((rule) => slowedRule(rule, gap)) };
    case "cron": {
      const { hour, minute } = fieldsOf(schedule.expression);
      const { hours, minutes } = thinnedFields(hour.values, minute.values, gap);
      const dayFields = schedule.expression.split(" ").slice(2);
      return { ...schedule, expression: [minutes, hours.length === 24 ? "*" : hours, ...dayFields].join(" ") };
    }
    case "rrule": {
      const times = candidateTimes(completeParts(schedule.rule, schedule.start));
      const inUnit = (unit: number): number[] => times.map((time) => Math.floor(time / unit) % 60);
      const { hours, minutes } = thinnedFields(inUnit(HOUR), inUnit(MINUTE), gap);
      const days = schedule.rule.replace(/HOURLY|MINUTELY/, "DAILY");
      const dropped =
        days === schedule.rule ? /^BY(?:HOUR|MINUTE|SECOND)=/ : /^(?:BY(?:HOUR|MINUTE|SECOND|SETPOS)|INTERVAL)=/;
      const kept = days.split(";").filter((part) => !dropped.test(part));
      return { ...schedule, rule: [...kept, `BYHOUR=${hours}`, `BYMINUTE=${minutes}`].join(";") };
    }
  }
}

/** Keeps each value that is at least `gap` from the one kept before it and from the first of the next cycle. */
function thinned(sorted: number[], gap: number, cycle: number): number[] {
  const kept = sorted.slice(0, 1);
  for (const value of sorted) {
    if (value - (kept.at(-1) ?? 0) >= gap && (kept[0] ?? 0) + cycle - value >= gap) kept.push(value);
  }
  return kept;
}

function thinnedFields(hours: number[], minutes: number[], gap: number): { hours: number[]; minutes: number[] } {
  return {
    hours: thinned(sortedUnique(hours), gap / HOUR, 24),
    minutes: thinned(sortedUnique(minutes), gap / MINUTE, 60),
  };
}

function slowedRule(rule: CalendarRule, gap: number): CalendarRule {
  const { days, times } = rule;
  if (!Array.isArray(times)) {
    const everyMs = Math.max(times.everyMs, Math.ceil(gap / MINUTE) * MINUTE);
    const minutes = everyMs % HOUR === 0 ? times.minutes?.slice(0, 1) : undefined;
    const wider = { days, times: { ...times, everyMs, minutes } };
    const spaced = timesOf(wider);
    if (spaced.length > 1 && thinned(spaced, gap, DAY).length === spaced.length) return wider;
  }
  const kept = thinned(timesOf(rule), gap, DAY).map((time) => time % DAY);
  return { days, times: sortedUnique(kept).map(formatTime) };
}
