import { addMonths, DAY, type Day, dateOf, HOUR, mondayOf } from "../calendar.ts";
import { matchesDay } from "../day-patterns.ts";
import { isElapsed, roughLength } from "../grammar/durations.ts";
import type { Facts } from "../grammar/facts.ts";
import { refuse } from "../refusal.ts";
import { endOfDay, instantAt, wallClockAt } from "../wall-clock.ts";
import { possibleDays } from "./days.ts";
import { onDayAtTime, toInstant } from "./once.ts";
import { oneOf, type Reading } from "./reading.ts";
import { readingsOfTimes } from "./times-of-day.ts";

const MONTHS_IN = { month: 1, quarter: 3, year: 12 };
const WHICH_DATE = "That could be more than one date. Which do you mean?";

export function todayOf({ zone, now }: Reading): Day {
  return wallClockAt(zone, now.getTime()).day;
}

/** The first and last day of "next week" or "March". */
function stretchOf({ period, months, year }: Facts, today: Day): [Day, Day] | null {
  const date = dateOf(today);
  if (period?.unit === "week") return [mondayOf(today) + 7 * period.ahead, mondayOf(today) + 7 * period.ahead + 6];
  const newYear = Date.UTC(year ?? date.year, 0, 1) / DAY;
  if (period) {
    const size = MONTHS_IN[period.unit];
    const index = (Math.floor((date.month - 1) / size) + period.ahead) * size;
    return [addMonths(newYear, index), addMonths(newYear, index + size) - 1];
  }
  const [first, last] = [months?.[0], months?.at(-1)];
  if (!first || !last) return null;
  const later = year === undefined && last < date.month ? 12 : 0;
  return [addMonths(newYear, first - 1 + later), addMonths(newYear, last + later) - 1];
}

/** Turns "Friday next week" and "the last day of March" into a date. `edge` settles a stretch that names no day. */
export function withPlainDate(facts: Facts, reading: Reading, edge?: 0 | 1, today = todayOf(reading)): Facts {
  const stretch = stretchOf(facts, today);
  if (!stretch) return facts;
  const { period, months, year, positions, weekdays, dates, ...rest } = facts;
  if (dates?.[0]?.month || facts.delay || facts.daysAhead !== undefined) refuse("That names the day twice. Keep one.");
  const named = positions ?? dates?.map(({ day }) => ({ nth: day, of: "day" as const }));
  const pattern = {
    positions: named,
    weekdays: weekdays?.days,
    ...(period?.unit === "week" && { inWeek: true as const }),
  };
  const all = Array.from({ length: stretch[1] - stretch[0] + 1 }, (_, index) => stretch[0] + index);
  const days = all.filter((day) => matchesDay(pattern, day));
  const isExact = named || (weekdays && days.length === 1);
  const day = isExact
    ? days.at((named?.[0]?.nth ?? 1) < 0 ? -1 : 0)
    : edge === undefined || weekdays
      ? reading.choose("On which day?", days.filter((each) => each > today).slice(0, 4))
      : stretch[edge];
  const date = dateOf(day ?? refuse("There is no such day then. Check the date."));
  if (named?.[0]?.of === "day" && named[0].nth > date.day)
    refuse(`That month has no day ${named[0].nth}. Check the date.`);
  return { ...rest, dates: [date] };
}

export function namesDay({ dates, weekdays, delay, daysAhead, period, months }: Facts): boolean {
  return (dates ?? weekdays ?? delay ?? daysAhead ?? period ?? months) !== undefined;
}

/** The instant of a start (edge 0) or an end (edge 1), which may be in the past. Open dates count from `base`. */
export function edgeInstant(spoken: Facts, reading: Reading, edge: 0 | 1, base = todayOf(reading)): number {
  const { zone, now } = reading;
  if (spoken.delay && isElapsed(spoken.delay)) return now.getTime() + roughLength(spoken.delay);
  if (spoken.times && spoken.times.length > 1) refuse("A start or an end has one time of day. Pick one.");
  if (!namesDay(spoken)) return onDayAtTime(spoken, reading);
  const isRelative = spoken.period ?? spoken.delay ?? spoken.daysAhead ?? spoken.weekdays?.which;
  const from = isRelative === undefined ? base : todayOf(reading);
  const facts = withPlainDate(spoken, reading, edge, from);
  const day = oneOf(
    reading,
    WHICH_DATE,
    possibleDays(facts, from, () => false),
  );
  if (!facts.times && !facts.part) return edge === 0 ? instantAt(zone, day, 0) : endOfDay(zone, day);
  const time = oneOf(reading, "That time could be am or pm. Which do you mean?", readingsOfTimes(facts).flat());
  return toInstant(facts, zone, day, edge === 1 && facts.times?.[0]?.isMidnight ? time + 24 * HOUR : time);
}
