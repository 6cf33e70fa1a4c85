import { DAY, HOUR, MINUTE } from "../calendar.ts";
import type { DayPart, Facts, SpokenTime } from "../grammar/facts.ts";
import { refuse } from "../refusal.ts";

/** Hours run past 24 so that a night's small hours stay with the day on which it began. */
const DAY_PART_HOURS: Record<DayPart, { from: number; until: number; usual: number }> = {
  morning: { from: 0, until: 13, usual: 9 },
  lunchtime: { from: 11, until: 15, usual: 12 },
  afternoon: { from: 12, until: 20, usual: 15 },
  evening: { from: 15, until: 25, usual: 18 },
  night: { from: 18, until: 30, usual: 20 },
};

/** With no am or pm, hours from this one to 11 are in the morning; earlier ones could be either. */
export const FIRST_MORNING_HOUR = 7;

export function isBareHour(time: SpokenTime, facts: Facts): boolean {
  return !time.clock && !time.part && !facts.part && time.hour !== 12;
}

/**
 * Each way to read the phrase's times, as milliseconds after the named day's midnight: one list when they are clear,
 * two (early, then late) when they are not. "Friday night at 1" is 25 hours after Friday's midnight.
 */
export function readingsOfTimes(facts: Facts): number[][] {
  const { times } = facts;
  if (!times) return [[DAY_PART_HOURS[facts.part ?? "morning"].usual * HOUR]];
  const readings = times.map((time, index) =>
    possibleHours(time, facts, times.slice(index + 1), times.slice(0, index)).map((hour) => timeAt(hour, time)),
  );
  const [early, late] = [readings.map((each) => Math.min(...each)), readings.map((each) => Math.max(...each))];
  return readings.some((each) => each.length > 1) ? [early, late] : [early];
}

function timeAt(hour: number, { minute, minutesPast = 0, ms }: SpokenTime): number {
  const time = hour * HOUR + (minute + minutesPast) * MINUTE + ms;
  return time < 0 ? time + DAY : time;
}

function possibleHours(time: SpokenTime, facts: Facts, later: SpokenTime[], earlier: SpokenTime[]): number[] {
  const stated = statedHour(time);
  const parts = [time.part, facts.part].filter((part) => part !== undefined);
  if (parts.length > 0) return parts.reduce(hoursWithin, time.clock ? [stated] : [stated % 12, (stated % 12) + 12]);
  if (!isBareHour(time, facts)) return [stated];
  const usesFullClock = [...earlier, ...later].some((other) => other.hour > 12);
  const mayShareLaterPm = later.some(
    (other) => (other.clock === "pm" || (other.part && other.part !== "morning")) && other.hour % 12 >= stated,
  );
  const followsLaterHour = earlier.some((other) => statedHour(other) >= stated + (other.minute < time.minute ? 1 : 0));
  const previous = earlier.at(-1);
  // A list runs through the day: in "9 and 5", the 5 comes after the 9.
  const isAfternoon =
    previous &&
    !usesFullClock &&
    followsLaterHour &&
    stated < FIRST_MORNING_HOUR &&
    statedHour(earlier[0] ?? previous) >= FIRST_MORNING_HOUR;
  if (isAfternoon) return [stated + 12];
  const isMorning = (usesFullClock || (stated >= FIRST_MORNING_HOUR && !followsLaterHour)) && !mayShareLaterPm;
  return isMorning ? [stated] : [stated, stated + 12];
}

function statedHour({ hour, minute, ms, clock }: SpokenTime): number {
  const contradictsClock = (clock === "am" && hour > 12) || (clock === "pm" && hour === 0);
  if (hour > 23 || minute > 59 || ms >= MINUTE || contradictsClock) {
    const written = `${hour}:${String(minute).padStart(2, "0")}${ms >= MINUTE ? `:${Math.floor(ms / 1000)}` : ""}`;
    refuse(
      `There is no such time as ${written}${clock === "24h" ? "" : (clock ?? "")}. Write one like 9:30am or 21:30.`,
    );
  }
  if (clock === "am") return hour % 12;
  return clock === "pm" ? (hour % 12) + 12 : hour;
}

function hoursWithin(hours: number[], part: DayPart): number[] {
  const { from, until } = DAY_PART_HOURS[part];
  const fitting = hours.flatMap((hour) => [hour, hour + 24]).filter((hour) => hour >= from && hour < until);
  if (fitting.length === 0) refuse(`That time is not in the ${part}. Give just the time, with am or pm.`);
  return fitting;
}
