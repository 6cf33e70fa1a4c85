import { DAY, formatTime, MINUTE, SECOND, sortedUnique } from "../calendar.ts";
import { describeSchedule } from "../describe.ts";
import { roughLength } from "../grammar/durations.ts";
import type { Duration, Facts } from "../grammar/facts.ts";
import { refuse } from "../refusal.ts";
import type { Schedule, ScheduleContext } from "../schedule.ts";
import { readingsOfTimes } from "./times-of-day.ts";

const EVERY_DAY = [1, 2, 3, 4, 5, 6, 7];
const MAX_TIMES_PER_DAY = 24;

export function elapsedInterval(every: Duration, { zone, now }: ScheduleContext): Schedule {
  const everyMs = roughLength(every);
  if (everyMs < SECOND || everyMs % SECOND !== 0) {
    refuse('An interval is a whole number of seconds, at least one. Say, for example, "every 30 minutes".');
  }
  return { kind: "interval", zone, everyMs, anchor: now.toISOString() };
}

/** Each daily or weekly schedule that the facts could mean. */
export function dailyReadings(facts: Facts, zone: string, weekdays = facts.weekdays?.days ?? EVERY_DAY): Schedule[] {
  return readingsOfTimes(facts).map((times) => onWeekdays(weekdays, times, zone));
}

export function dailyOrWeekly(facts: Facts, { zone }: ScheduleContext): Schedule {
  if (facts.every?.days === 7 && !facts.weekdays) {
    const choices = [1, 5].flatMap((weekday) => dailyReadings(facts, zone, [weekday])).map(describeSchedule);
    refuse('On which day of the week? Say, for example, "every Monday".', choices);
  }
  if (facts.timesPerDay !== undefined && facts.timesPerDay !== facts.times?.length) {
    refuse(`Name each of the ${facts.timesPerDay} times, as in "every day at 9am and 5pm".`);
  }
  const readings = dailyReadings(facts, zone);
  const [only] = readings;
  if (only && readings.length === 1) return only;
  return refuse("That time could be am or pm. Which do you mean?", readings.map(describeSchedule));
}

function onWeekdays(weekdays: number[], spokenTimes: number[], zone: string): Schedule {
  if (spokenTimes.some((time) => time % MINUTE !== 0)) refuse("A repeating time has no seconds. Leave them out.");
  const times = sortedUnique(spokenTimes.map((time) => time % DAY)).map(formatTime);
  if (times.length > MAX_TIMES_PER_DAY) refuse(`List at most ${MAX_TIMES_PER_DAY} times a day, or use an interval.`);
  if (weekdays.length === EVERY_DAY.length) return { kind: "daily", zone, times };

  const afterMidnight = spokenTimes.filter((time) => time >= DAY).length;
  if (afterMidnight === 0) return { kind: "weekly", zone, weekdays, times };
  if (afterMidnight < spokenTimes.length) refuse("Those times fall on both sides of midnight. Make two schedules.");
  return { kind: "weekly", zone, weekdays: sortedUnique(weekdays.map((day) => (day % 7) + 1)), times };
}
