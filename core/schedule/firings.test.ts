import { describe, expect, it } from "vitest";
import { latestFiring, nextFiring, nextFirings, parseSchedule, shortestGapMs } from "./index.ts";

const NEW_YORK = "America/New_York";
const utc = (text) => new Date(`${text}Z`);
const made = (words, zone = "UTC", now = "2027-01-13T00:00") => parseSchedule(words, { zone, now: utc(now) }).schedule;

describe("next firings", () => {
  // biome-ignore format: one case a line
  it.each([
    ["uses the owner's zone", "daily at 13:00", "Pacific/Auckland", "2027-01-13T15:20", ["2027-01-14T00:00"]],
    ["shifts a skipped time by the gap", "30 2 * * *", NEW_YORK, "2027-03-14T06:30", ["2027-03-14T07:30", "2027-03-15T06:30"]],
    ["fires once when a shifted time meets another", "daily at 2:30am and 3:30am", NEW_YORK, "2027-03-14T00:00", ["2027-03-14T07:30", "2027-03-15T06:30"]],
    ["keeps a time shifted over midnight", "Saturdays at 23:30", "America/Nuuk", "2027-03-28T01:10", ["2027-03-28T01:30"]],
    ["keeps the day of the change", "0 8 * * 0", "America/Chicago", "2027-03-14T05:45", ["2027-03-14T13:00"]],
    ["skips the second pass", "30 1 * * *", NEW_YORK, "2027-11-07T06:15", ["2027-11-08T06:30"]],
    ["skips a half-hour second pass", "daily at 1:45am", "Australia/Lord_Howe", "2027-04-03T00:00", ["2027-04-03T14:45", "2027-04-04T15:15"]],
    ["fires a wildcard hour in both passes", "30 * * * *", NEW_YORK, "2027-11-07T05:00", ["2027-11-07T05:30", "2027-11-07T06:30", "2027-11-07T07:30"]],
    ["keeps a day that has no midnight", "daily", "America/Santiago", "2027-09-04T16:00", ["2027-09-05T12:00"]],
    ["shifts a missing midnight", "@daily", "America/Santiago", "2027-09-04T16:00", ["2027-09-05T04:00"]],
    ["does not restart an interval at midnight", "every 13 hours", "UTC", "2027-01-13T00:00", ["2027-01-13T13:00", "2027-01-14T02:00"]],
    ["counts elapsed time through a change", "every 24 hours", NEW_YORK, "2027-03-13T14:00", ["2027-03-14T14:00"]],
    ["joins cron's day fields with OR", "30 5 1-7 * 1", "UTC", "2027-01-20T00:00", ["2027-01-25T05:30", "2027-02-01T05:30", "2027-02-02T05:30"]],
    ["finds the last day", "0 9 L * *", "UTC", "2027-02-01T00:00", ["2027-02-28T09:00"]],
    ["finds the last working day", "0 9 LW * *", "UTC", "2027-02-01T00:00", ["2027-02-26T09:00", "2027-03-31T09:00"]],
    ["finds the last Sunday", "0 9 * * 7L", "UTC", "2027-02-01T00:00", ["2027-02-28T09:00"]],
    ["finds a day decades away", "0 9 * 2 1#5", "UTC", "2027-01-13T00:00", ["2044-02-29T09:00"]],
  ])("%s", (_, words, zone, now, expected) => {
    expect(nextFirings(made(words, zone, now), utc(now), expected.length)).toEqual(expected.map(utc));
  });

  it("ends a one-time schedule at its instant", () => {
    expect(nextFirings(made("in 3 minutes"), utc("2027-01-13T00:00"), 5)).toEqual([utc("2027-01-13T00:03")]);
    expect(nextFiring(made("in 3 minutes"), utc("2027-01-13T00:03"))).toBeNull();
  });
});

describe("the latest firing", () => {
  it.each([
    ["every 7 seconds", "2037-01-13T11:59:56"],
    ["* * * * *", "2037-01-13T12:00"],
    ["every weekday at 8:30", "2037-01-13T08:30"],
    ["in 3 minutes", "2027-01-13T00:03"],
  ])("of %s is found after ten years", (words, expected) => {
    expect(latestFiring(made(words), utc("2027-01-13T00:00"), utc("2037-01-13T12:00"))).toEqual(utc(expected));
  });

  it("is null when none lies in the range", () => {
    expect(latestFiring(made("daily"), utc("2027-01-13T09:00:00.001"), utc("2027-01-14T08:59"))).toBeNull();
    expect(latestFiring(made("hourly"), utc("2027-01-12T00:00"), utc("2027-01-13T00:59"))).toBeNull();
  });
});

it.each([
  ["tomorrow", null],
  ["every 90 minutes", 90],
  ["daily", 24 * 60],
  ["daily at 00:10 and 23:50", 20],
  ["Mon and Thu", 3 * 24 * 60],
  ["*/25 * * * *", 10],
  ["@monthly", 28 * 24 * 60],
])("gives the shortest gap of %s as %s minutes", (words, minutes) => {
  expect(shortestGapMs(made(words, NEW_YORK), utc("2027-03-13T00:00"))).toBe(minutes && minutes * 60_000);
});
