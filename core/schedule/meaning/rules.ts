import {
  DAY,
  type Day,
  dateOf,
  daysInMonth,
  formatTime,
  HOUR,
  MINUTE,
  sortedUnique,
  WORKING_WEEK,
  weekdayOf,
} from "../calendar.ts";
import type { Facts, SpokenDate } from "../grammar/facts.ts";
import { refuse } from "../refusal.ts";
import type { CalendarRule, Cycle, DayPattern, Position, TimeWindow } from "../schedule.ts";
import { monthName, ordinal } from "../wording.ts";
import { todayOf } from "./moments.ts";
import { oneOf, type Reading } from "./reading.ts";
import { readingsOfTimes } from "./times-of-day.ts";

export const MAX_TIMES_PER_DAY = 24;
const LEAP_YEAR = 2028;
const AM_OR_PM = "That time could be am or pm. Which do you mean?";
const SUGGESTED_HOURS = [
  [[9]],
  [
    [9, 17],
    [9, 21],
  ],
  [
    [9, 13, 17],
    [8, 14, 20],
  ],
  [
    [9, 12, 15, 18],
    [0, 6, 12, 18],
  ],
];
const SUGGESTED_WEEKDAYS = [
  [[1], [5]],
  [
    [1, 4],
    [2, 5],
  ],
  [[1, 3, 5]],
  [[1, 2, 3, 4]],
  [WORKING_WEEK],
];

const onDay = (nth: number): Position => ({ nth, of: "day" });

/** The rules of one "these days at these times". Cycles are anchored later, at the first firing. */
export function rulesOf(facts: Facts, reading: Reading, startDay?: Day): CalendarRule[] {
  const patterns = patternsOf(facts, reading, startDay);
  if (facts.step !== undefined || facts.minutes)
    return patterns.map((days) => ({ days, times: windowOf(facts, reading) }));
  if (facts.window || (facts.businessHours && !facts.times))
    refuse('How often in those hours? Say, for example, "every hour from 9 to 5".');
  const spoken = timesOfDay(facts, reading);
  if (spoken.some((time) => time % MINUTE !== 0)) refuse("A repeating time has no seconds. Leave them out.");
  const times = sortedUnique(spoken.map((time) => time % DAY)).map(formatTime);
  if (times.length > MAX_TIMES_PER_DAY) refuse(`List at most ${MAX_TIMES_PER_DAY} times a day, or use an interval.`);
  const afterMidnight = spoken.filter((time) => time >= DAY).length;
  return patterns.map((days) => {
    if (afterMidnight === 0 || !(days.weekdays ?? days.positions)) return { days, times };
    if (afterMidnight < spoken.length || days.positions)
      refuse("Those times run past midnight. Name the day they fall on.");
    return { days: { ...days, weekdays: sortedUnique((days.weekdays ?? []).map((day) => (day % 7) + 1)) }, times };
  });
}

function timesOfDay(facts: Facts, reading: Reading): number[] {
  const count = facts.timesPer?.unit.days === 1 ? facts.timesPer.count : undefined;
  if (count === undefined || count === facts.times?.length) return oneOf(reading, AM_OR_PM, readingsOfTimes(facts));
  const question = `Name each of the ${count} times, as in "every day at 9am and 5pm".`;
  return reading.choose(question, facts.times ? [] : (SUGGESTED_HOURS[count - 1] ?? [])).map((hour) => hour * HOUR);
}

function windowOf(facts: Facts, reading: Reading): TimeWindow {
  const { step: everyMs = HOUR, minutes = [] } = facts;
  if (everyMs >= DAY) refuse("An interval of a day or more can't be held to days or hours. Say it in days.");
  if (facts.times || (facts.part && !facts.window))
    refuse('Between which hours? Say, for example, "every hour from 9 to 12".');
  const [from, to] = hoursOf(facts, reading);
  const window = {
    from: formatTime(from % DAY),
    to: to === DAY && from === 0 ? "24:00" : formatTime(to % DAY),
    everyMs,
  };
  if (from % MINUTE !== 0 || to % MINUTE !== 0 || window.from === window.to)
    refuse("Give two different times, with no seconds.");
  if (minutes.length > 0 && everyMs % HOUR === 0) return { ...window, minutes: sortedUnique(minutes) };
  if (minutes.some((minute) => (minute * MINUTE - from) % everyMs !== 0))
    refuse('List the minutes, as in "every hour at :15 and :45".');
  return window;
}

function hoursOf({ window, businessHours, part }: Facts, reading: Reading): [number, number] {
  if (!window) return businessHours ? [9 * HOUR, 17 * HOUR] : [0, DAY];
  const [start, end] = window;
  const halves = (time: typeof start): number[] => {
    const [stated = 0] = readingsOfTimes({ times: [time] }).flat();
    return time.clock || time.part ? [stated % DAY] : [stated % (DAY / 2), (stated % (DAY / 2)) + DAY / 2];
  };
  const spans = halves(start).map((from): [number, number] => {
    const lengths = halves(end).map((to) => (to - from + DAY) % DAY || DAY);
    return [from, from + Math.min(...lengths)];
  });
  const isLate = part === "evening" || part === "night";
  // In "2 to 4pm" and "9 to 5pm", the start is the nearest such hour before the end.
  const shortest = Math.min(...spans.map(([from, to]) => to - from));
  const likely = spans.filter(([from, to]) =>
    isLate ? from >= DAY / 2 : end.clock ? to - from === shortest : from >= 6 * HOUR && from < 18 * HOUR,
  );
  return oneOf(reading, AM_OR_PM, likely.length > 0 ? likely : spans);
}

export function checkedPositions(positions: Position[], months?: number[]): Position[] {
  for (const { nth, of } of positions) {
    const [most, noun] = of === "day" ? [31, "day"] : of === "workday" ? [23, "working day"] : [5, "such weekday"];
    if (nth === 0 || Math.abs(nth) > most) refuse(`No month has a ${ordinal(nth)} ${noun}. Check the day.`);
    const [month = 0, other] = months ?? [];
    if (month && !other && nth > daysInMonth(LEAP_YEAR, month))
      refuse(`${monthName(month)} has no day ${nth}. Check the date.`);
  }
  return positions;
}

export function chosenDates({ dates, moreDates = [] }: Facts, reading: Reading): SpokenDate[] {
  return (dates ? [dates, ...moreDates] : []).map((readings) => {
    const date = oneOf(reading, "That could be more than one date. Which do you mean?", readings);
    if (date.month !== undefined && !monthName(date.month)) refuse(`There is no month ${date.month}. Check the date.`);
    checkedPositions([onDay(date.day)], date.month ? [date.month] : undefined);
    return date;
  });
}

function patternsOf(facts: Facts, reading: Reading, startDay?: Day): DayPattern[] {
  const stated = facts.timesPer && !(facts.timesPer.unit.days === 1 && facts.every) ? facts.timesPer.unit : facts.every;
  // "Every March" is once a year, on a day that is still to be named.
  const namesOnlyMonths =
    facts.months && !(facts.weekdays ?? facts.positions ?? facts.dates ?? facts.step ?? facts.minutes ?? facts.part);
  const every = stated ?? (namesOnlyMonths ? { months: 12, days: 0, ms: 0 } : undefined);
  const perCycle = facts.timesPer?.unit.days === 1 ? undefined : facts.timesPer?.count;
  const cycle = (unit: Cycle["unit"], count: number): DayPattern =>
    count > 1 ? { cycle: { unit, count, anchor: 0 } } : {};
  let weekdays = facts.weekdays?.days ?? (facts.businessHours && !every ? WORKING_WEEK : undefined);
  const filters = (): DayPattern => ({
    ...(weekdays && weekdays.length < 7 && { weekdays }),
    ...(facts.months && { months: facts.months }),
  });
  const dates = chosenDates(facts, reading);
  const isMonthly = every?.months || dates.length > 0 || facts.positions;

  if (!isMonthly) {
    const days = every?.days ?? 1;
    if (facts.countsWorkdays) return [{ ...cycle("workday", days), ...filters() }];
    if (days % 7 !== 0) return [{ ...cycle("day", days), ...filters() }];
    if (!weekdays && startDay !== undefined && !perCycle) weekdays = [weekdayOf(startDay)];
    weekdays ??= reading.choose(
      'On which day of the week? Say, for example, "every Monday".',
      SUGGESTED_WEEKDAYS[(perCycle ?? 1) - 1] ?? [],
    );
    if (perCycle && perCycle !== weekdays.length)
      refuse(`Name each of the ${perCycle} days, as in "every Mon and Thu".`);
    return [{ ...cycle("week", days / 7), ...filters() }];
  }
  if (facts.within === "week" && facts.positions)
    return [{ ...cycle("week", (every?.days ?? 7) / 7), ...filters(), positions: facts.positions, inWeek: true }];
  if (every?.days || dates.some((date) => date.year))
    refuse('That names both a repeat and a date. Say "starting" before the date.');
  const count = every?.months ?? (facts.within === "year" ? 12 : facts.within === "quarter" ? 3 : 1);
  if (dates.some((date) => date.month)) {
    if ((count % 12 !== 0 && every) || weekdays)
      refuse('That names both a repeat and a date. Say "starting" before the date.');
    return dates.map(({ month = 0, day }) => ({
      ...(count > 12 && cycle("month", count)),
      ...filters(),
      positions: [onDay(day)],
      months: [month],
    }));
  }

  const isQuarterly = facts.within === "quarter" || (count === 3 && startDay === undefined && facts.quarterly);
  const reference = dateOf(startDay ?? todayOf(reading));
  let positions = facts.positions ?? (dates.length > 0 ? dates.map(({ day }) => onDay(day)) : undefined);
  if (!positions && weekdays) {
    const named = weekdays;
    const nth = reading.choose("Which one in the month?", [1, -1]);
    positions = named.map((of) => ({ nth, of }));
    weekdays = undefined;
  }
  if (!positions && !perCycle && (startDay !== undefined || isQuarterly))
    positions = [onDay(isQuarterly ? 1 : reference.day)];
  const suggested =
    perCycle === 2 && count === 1
      ? [
          [1, 15],
          [15, -1],
        ]
      : perCycle
        ? []
        : [...new Set([1, reference.day, -1])].map((day) => [day]);
  positions ??= reading.choose('On which day? Say, for example, "monthly on the 1st".', suggested).map(onDay);
  if (perCycle && perCycle !== positions.length * (facts.months?.length ?? 1))
    refuse(`Name each of the ${perCycle} days.`);
  checkedPositions(positions, facts.months);
  if (facts.months || !(isQuarterly || count % 12 === 0)) {
    return [
      {
        ...(!(facts.months && count <= 12 && count * facts.months.length >= 12) && cycle("month", count)),
        ...filters(),
        positions,
      },
    ];
  }
  const [opening, closing] = isQuarterly
    ? [
        [1, 4, 7, 10],
        [3, 6, 9, 12],
      ]
    : facts.within === "year"
      ? [[1], [12]]
      : [[reference.month], [reference.month]];
  if (!isQuarterly && facts.within !== "year" && startDay === undefined)
    reading.choose('In which month? Say, for example, "every year on 1 June".', [true]);
  return [...Map.groupBy(positions, ({ nth }) => (nth > 0 ? opening : closing))].map(([months, group]) => ({
    ...(count > 12 && cycle("month", count)),
    ...filters(),
    positions: group,
    months,
  }));
}
