import { addMonths, DAY, type Day, HOUR, MINUTE } from "../calendar.ts";
import { describeInstant } from "../describe.ts";
import { roughLength } from "../grammar/durations.ts";
import type { Duration, Facts } from "../grammar/facts.ts";
import { refuse } from "../refusal.ts";
import type { ScheduleContext } from "../schedule.ts";
import { instantsOn, type WallClock, wallClockAt } from "../wall-clock.ts";
import { possibleDays } from "./days.ts";
import type { Reading } from "./reading.ts";
import { FIRST_MORNING_HOUR, isBareHour, readingsOfTimes } from "./times-of-day.ts";

const NIGHT_ENDS = 6 * HOUR;

/** "In 90 minutes" counts elapsed time, whatever the clocks do meanwhile. */
export function afterDelay(delay: Duration, { now }: ScheduleContext): number {
  if (roughLength(delay) <= 0) refuse('That is no time from now. Say, for example, "in 1 minute".');
  const today = Math.floor(now.getTime() / DAY);
  return now.getTime() + (addMonths(today, delay.months) - today + delay.days) * DAY + delay.ms;
}

export function onDayAtTime(facts: Facts, { zone, now, choose }: Reading): number {
  const clock = wallClockAt(zone, now.getTime());
  const times = possibleTimes(facts, clock);
  const readings = times.flatMap((time) => {
    const instantOn = (day: Day): number => toInstant(facts, zone, day, time);
    return possibleDays(facts, clock.day, (day) => instantOn(day) <= now.getTime()).map(instantOn);
  });
  const ahead = readings.filter((instant) => instant > now.getTime()).sort((a, b) => a - b);
  const [first] = ahead;
  if (first === undefined) {
    const [past, present] = [Math.max(...readings), now.getTime() - (now.getTime() % MINUTE)];
    refuse(
      `${describeInstant(zone, past)} is in the past: it is now ${describeInstant(zone, present)}. Pick a later time.`,
    );
  }
  return readings.length === 1 ? first : choose(question(facts, times.length > 1, ahead.length), ahead);
}

function question(facts: Facts, isTimeUnclear: boolean, choiceCount: number): string {
  if (choiceCount === 1) return "One reading of that is in the past. Did you mean the later one?";
  if (!isTimeUnclear) return "That could be more than one date. Which do you mean?";
  if (facts.times?.[0]?.isMidnight) return "Midnight could start that day or end it. Which do you mean?";
  return "That time could be am or pm. Which do you mean?";
}

function possibleTimes(facts: Facts, clock: WallClock): number[] {
  const times = readingsOfTimes(facts).flat();
  const [[time = 0], spoken] = [times, facts.times?.[0]];
  const namesDay = Boolean(facts.dates ?? facts.weekdays ?? facts.delay) || facts.daysAhead !== undefined;
  const isToday = facts.daysAhead === 0;
  if (namesDay && !isToday) return spoken?.isMidnight && time < HOUR ? [time, time + DAY] : times;

  // At half past midnight, "tonight at 1" is in the night that is under way.
  if (time >= DAY && clock.time < Math.min(NIGHT_ENDS, time - DAY)) return [time - DAY];
  if (isToday && spoken?.isMidnight && time < HOUR) return [time + DAY];
  if (!spoken || !isBareHour(spoken, facts)) return times;

  const later = time + 12 * HOUR;
  const isLaterTodayPossible = time <= clock.time && clock.time < later;
  if (!isLaterTodayPossible) return times;
  const isEarlierUnlikely = time < FIRST_MORNING_HOUR * HOUR || (isToday && clock.time >= 12 * HOUR);
  return isEarlierUnlikely && clock.time >= FIRST_MORNING_HOUR * HOUR ? [later] : [time, later];
}

export function toInstant({ utcOffsetMinutes, secondPass }: Facts, zone: string, day: Day, time: number): number {
  if (utcOffsetMinutes !== undefined) return day * DAY + time - utcOffsetMinutes * MINUTE;
  const passes = instantsOn(zone, day + Math.floor(time / DAY), [time % DAY], "both");
  return passes[secondPass ? 1 : 0] ?? refuse('The clocks do not go back then. Leave out "after the clocks go back".');
}
