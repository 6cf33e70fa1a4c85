export type DayPart = "morning" | "afternoon" | "evening" | "night";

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

/** What a phrase says, not yet checked against the calendar, the clock or itself. Each clause gives a few of these. */
export interface Facts {
  once?: true;
  every?: Duration;
  timesPerDay?: number;
  delay?: Duration;
  /** A duration with neither "in" nor "every". */
  bareDuration?: Duration;
  daysAhead?: number;
  weekdays?: SpokenWeekdays;
  /** Each way to read the date: "03/04" has two. */
  dates?: SpokenDate[];
  times?: SpokenTime[];
  part?: DayPart;
  utcOffsetMinutes?: number;
  secondPass?: true;
}
