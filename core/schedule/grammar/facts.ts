import type { Position } from "../schedule.ts";

export type Period = "week" | "month" | "quarter" | "year";
export type DayPart = "morning" | "lunchtime" | "afternoon" | "evening" | "night";

/** Months and whole days are steps on the calendar; `ms` is elapsed time. */
export interface Duration {
  months: number;
  days: number;
  ms: number;
}

export interface SpokenTime {
  hour: number;
  minute: number;
  /** Milliseconds into the minute. */
  ms: number;
  /** Absent when the hour could be in either half of the day. */
  clock?: "am" | "pm" | "24h";
  /** "Quarter to" is -15. */
  minutesPast?: number;
  part?: DayPart;
  isMidnight?: boolean;
}

export interface SpokenDate {
  year?: number;
  month?: number;
  day: number;
}

export interface SpokenWeekdays {
  days: number[];
  repeats: boolean;
  which?: "this" | "next";
}

/** What a phrase says, before it is checked against the calendar, the clock or itself. Each clause gives a few of these. */
export interface Facts {
  once?: true;
  /** It repeats, and other facts say how often. */
  recurs?: true;
  /** A repeat in days or months. */
  every?: Duration;
  /** The three months are those of calendar quarters. */
  quarterly?: true;
  /** The days of `every` are Mondays to Fridays. */
  countsWorkdays?: true;
  /** A repeat in elapsed milliseconds. */
  step?: number;
  timesPer?: { count: number; unit: Duration };
  /** Words with two meanings, such as "biweekly". */
  either?: { question: string; readings: Facts[] };
  positions?: Position[];
  /** What the positions count through. */
  within?: Period;
  /** "Next month" is one month ahead. */
  period?: { unit: Period; ahead: number };
  months?: number[];
  year?: number;
  /** The rest of a list of dates. */
  moreDates?: SpokenDate[][];
  window?: [from: SpokenTime, to: SpokenTime];
  businessHours?: true;
  minutes?: number[];
  start?: Facts;
  end?: Facts;
  span?: Duration;
  runs?: number;
  /** It fires on only this many of its days. */
  dayCount?: number;
  exceptions?: Facts[];
  holidays?: { place?: string; url?: string };
  /** An IANA name, or the name of a clock such as "pst". */
  zone?: string;
  delay?: Duration;
  /** A duration with neither "in" nor "every". */
  bareDuration?: Duration;
  daysAhead?: number;
  /** "A week from Friday" is 7 days later than Friday. */
  daysLater?: number;
  weekdays?: SpokenWeekdays;
  /** Each way to read the date: "03/04" has two. */
  dates?: SpokenDate[];
  times?: SpokenTime[];
  part?: DayPart;
  utcOffsetMinutes?: number;
  secondPass?: true;
}
