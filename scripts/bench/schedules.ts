import { nextFiring, parseSchedule } from "../../core/schedule/index.ts";
import { quantile } from "./stage.ts";

const PHRASES = [
  "every weekday at 8:30",
  "every 13 hours",
  "every other Tuesday at 10am starting 7 February 2017",
  "every 3 days at 6pm",
  "every 15 minutes from 9 to 5 on weekdays",
  "the last Friday of every quarter at 16:00",
  "last working day of the month except public holidays in Germany",
  "every year on 29 February at noon",
  "*/5 9-17 * * MON-FRI",
  "0 9 L * *",
  "RRULE:FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,TH;BYHOUR=9",
  "RRULE:FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1",
];
const SAMPLES = 300;
const MADE = Date.parse("2017-01-13T15:20:00Z");
const TEN_YEARS_ON = Date.parse("2027-01-13T15:20:00Z");
/** Each sample asks at another moment of the year, so that no answer comes from having just been asked. */
const STRIDE_MS = 29 * 3_600_000 + 61_000;

function medianMs(from: number, work: (now: Date) => unknown): number {
  const times = Array.from({ length: SAMPLES }, (_, sample) => {
    const now = new Date(from + sample * STRIDE_MS);
    const began = performance.now();
    work(now);
    return performance.now() - began;
  });
  return quantile(times, 0.5);
}

/** For each phrase: parsing it, its next firing soon after it was made, and its next firing ten years later. */
export function timeSchedules(): [string, number[]][] {
  const zone = "Europe/Berlin";
  return PHRASES.map((phrase) => {
    const read = parseSchedule(phrase, { zone, now: new Date(MADE) });
    if (!read.ok) throw new Error(`${phrase}: ${read.message}`);
    const next = (now: Date): Date | null => nextFiring(read.schedule, now);
    return [
      phrase,
      [
        medianMs(MADE, (now) => parseSchedule(phrase, { zone, now })),
        medianMs(MADE, next),
        medianMs(TEN_YEARS_ON, next),
      ],
    ];
  });
}
