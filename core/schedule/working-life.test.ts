import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import {
  calendarUrlOf,
  describeSchedule,
  followsWallClock,
  mostFiringsInADay,
  nextFirings,
  parseResumeTime,
  parseSchedule,
  scheduleNotes,
  slowedTo,
  withCalendarDates,
  withZone,
} from "./index.ts";

const now = new Date("2027-01-13T15:20:00Z");
const berlin = { zone: "Europe/Berlin", now };
const made = (words) => parseSchedule(words, berlin).schedule;
const firings = (schedule, count, after = now) =>
  nextFirings(schedule, after, count).map((at) => at.toISOString().slice(0, 16));

it("takes every example in the docs", () => {
  const page = readFileSync(new URL("../../docs/schedules.md", import.meta.url), "utf8").split(
    "## Skipping and pausing",
  )[0];
  for (const [, example] of page.matchAll(/`([^`]+)`/g))
    expect(parseSchedule(example, berlin), example).toMatchObject({ ok: true });
});

describe("calendar meaning", () => {
  it("fires on the first Monday once a month", () => {
    expect(firings(made("first Monday at 05:30"), 2)).toEqual(["2027-02-01T04:30", "2027-03-01T04:30"]);
  });
  it("falls back from the 31st without drifting, and says so", () => {
    expect(firings(made("monthly on the 31st"), 3)).toEqual([
      "2027-01-31T08:00",
      "2027-02-28T08:00",
      "2027-03-31T07:00",
    ]);
    expect(scheduleNotes(made("monthly on the 31st"))).toEqual([expect.stringContaining("last day")]);
  });
  it("gives true instants for an RRULE that began ten years ago", () => {
    const schedule = made("DTSTART;TZID=Europe/Berlin:20170101T000000\nRRULE:FREQ=DAILY");
    expect(firings(schedule, 1, new Date("2027-07-14T12:00Z"))).toEqual(["2027-07-14T22:00"]);
  });
  it("refuses an RRULE with a zero interval", () => {
    expect(parseSchedule("FREQ=DAILY;INTERVAL=0", berlin).message).toContain("INTERVAL=0");
  });
  it("takes a zone abbreviation as a wall clock", () => {
    expect(firings(made("July 14 at 1pm PT"), 1)).toEqual(["2027-07-14T20:00"]);
  });
});

describe("holidays", () => {
  it("moves the last working day", () => {
    const schedule = made("last working day of the month except UK bank holidays");
    expect(firings(schedule, 1, new Date("2027-05-01"))).toEqual(["2027-05-28T07:00"]);
  });
  it("takes the country from the zone, and says so", () => {
    expect(describeSchedule(made("weekdays except holidays"))).toContain("Germany");
    expect(scheduleNotes(made("weekdays except holidays"))).toEqual([expect.stringContaining("Germany")]);
  });
  it("counts runs afresh with a calendar's dates", () => {
    const schedule = made("daily, 2 times, except holidays in https://example.com/Off.ics");
    expect(calendarUrlOf(schedule)).toBe("https://example.com/Off.ics");
    expect(firings(withCalendarDates(schedule, ["2027-01-14"]), 3)).toEqual(["2027-01-15T08:00", "2027-01-16T08:00"]);
  });
});

it.each([
  ["until Monday", "2027-01-17T23:00"],
  ["until Wednesday", "2027-01-19T23:00"],
  ["until next week", "2027-01-17T23:00"],
  ["through Friday", "2027-01-15T23:00"],
  ["tomorrow 3pm", "2027-01-14T14:00"],
  ["for 2 weeks", "2027-01-27T15:20"],
  ["2027-02-01T05:00:00Z", "2027-02-01T05:00"],
])("resumes %s", (words, at) => {
  expect(parseResumeTime(words, berlin)).toEqual({ ok: true, at: new Date(`${at}Z`) });
});

it("keeps wall-clock times and ends in another zone", () => {
  const schedule = made("every other Friday until March 31");
  expect(describeSchedule(withZone(schedule, "Asia/Tokyo"))).toBe(describeSchedule(schedule));
  expect([schedule, made("hourly")].map(followsWallClock)).toEqual([true, false]);
});

it.each([
  ["every second", 86_400, "Every 2 hours"],
  ["every 5 minutes from 9 to 5 on weekdays", 97, "Every 2 hours from 09:00 to 17:00 on weekdays"],
  ["*/5 9-12 * * *", 48, "At 09:00 and 11:00 (cron 0 9,11 * * *)"],
])("counts and slows %s", (words, most, slower) => {
  expect(mostFiringsInADay(made(words), now)).toBe(most);
  expect(slowedTo(made(words), 7_200_000, now)).toBe(slower);
});
