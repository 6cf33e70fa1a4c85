import { HOUR, MINUTE, MONTH_NAMES, SECOND, WEEKDAY_NAMES } from "../calendar.ts";
import type { DayPart, Duration, Period } from "./facts.ts";

function spellings<T>(...entries: [words: string, meaning: T][]): ReadonlyMap<string, T> {
  return new Map(entries.flatMap(([words, meaning]) => words.split(" ").map((word) => [word, meaning] as const)));
}

function numbered(entries: string[], step = 1): [string, number][] {
  return entries.map((words, index) => [words.toLowerCase(), (index + 1) * step]);
}

export const WEEKDAYS = spellings(
  ...numbered(WEEKDAY_NAMES),
  ...numbered(["mon", "tue tues", "wed weds", "thu thur thurs", "fri", "sat", "sun"]),
);
export const PLURAL_WEEKDAYS = spellings(
  ...numbered(WEEKDAY_NAMES.map((name) => `${name}s ${name}'s ${name.slice(0, 3)}'s`)),
  ["mons", 1],
  ["fris", 5],
  ["sats", 6],
  ["suns", 7],
);
export const WEEKDAY_INITIALS = spellings(...numbered(["m mo", "tu", "w", "th", "f fr", "sa", "su"]));

export const MONTHS = spellings(...numbered(MONTH_NAMES.map((name) => `${name} ${name.slice(0, 3)}`)), ["sept", 9]);

export const SMALL_NUMBERS = spellings(
  ...numbered(
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split(
      " ",
    ),
  ),
);
export const TENS = spellings(...numbered("ten twenty thirty forty fifty sixty seventy eighty ninety".split(" "), 10));

export const UNITS = spellings<Partial<Duration>>(
  ["s sec secs second seconds", { ms: SECOND }],
  ["m min mins minute minutes", { ms: MINUTE }],
  ["h hr hrs hour hours", { ms: HOUR }],
  ["d day days", { days: 1 }],
  ["w wk wks week weeks", { days: 7 }],
  ["fortnight fortnights", { days: 14 }],
  ["mo mos mth mths month months", { months: 1 }],
  ["quarter quarters qtr", { months: 3 }],
  ["yr yrs year years", { months: 12 }],
);

export const DAYS_AHEAD = spellings(["today", 0], ["tomorrow", 1], ["yesterday", -1]);

export const DAY_PARTS = spellings<DayPart>(
  ["morning", "morning"],
  ["afternoon", "afternoon"],
  ["evening", "evening"],
  ["night", "night"],
);
export const PLURAL_DAY_PARTS = spellings<DayPart>(
  ["mornings", "morning"],
  ["afternoons", "afternoon"],
  ["evenings", "evening"],
  ["nights nightly", "night"],
);

export const ORDINALS = spellings(
  ...numbered(
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth".split(
      " ",
    ),
  ),
  ["thirtieth", 30],
);

export const PERIODS = spellings<Period>(
  ["week", "week"],
  ["month", "month"],
  ["quarter qtr", "quarter"],
  ["year", "year"],
);

export const WORKING_DAYS = ["weekday", "week day", "workday", "work day", "working day", "business day"].flatMap(
  (words) => [words, `${words}s`],
);

export const RANGE_WORDS = ["-", "to", "through", "thru", "until", "till", "til"];
