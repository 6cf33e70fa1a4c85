import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import { nextFirings, parseSchedule, scheduleNotes } from "./index.ts";

const NEW_YORK = "America/New_York";
const JANUARY = "2027-01-13T15:20:00Z";
const JULY = "2027-07-14T12:00:00Z";

const parse = (words, zone, from) => parseSchedule(words, { zone, now: new Date(from) });

function firings(words, zone, from, count = 1) {
  const parsed = parse(words, zone, from);
  expect(parsed, words).toMatchObject({ ok: true });
  return nextFirings(parsed.schedule, new Date(from), count).map((at) => at.toISOString().replace(".000", ""));
}

describe.each(["UTC", "Europe/Berlin", "America/Santiago"])("on a host in %s", (hostZone) => {
  beforeAll(() => void vi.stubEnv("TZ", hostZone));
  afterAll(() => void vi.unstubAllEnvs());

  describe("zones and clock changes", () => {
    it("keeps the person's zone with the schedule", () => {
      expect(parse("daily at 13:00", "Pacific/Auckland", JANUARY).schedule.zone).toBe("Pacific/Auckland");
      expect(firings("daily at 13:00", "Pacific/Auckland", JANUARY)).toEqual(["2027-01-14T00:00:00Z"]);
    });

    it.each(["", undefined])("makes no schedule when the zone is %j", (zone) => {
      expect(parse("daily at 13:00", zone, JANUARY)).toMatchObject({
        ok: false,
        message: expect.stringContaining("time zone"),
      });
    });

    it.each(["30 2 * * *", "daily at 2:30am", "FREQ=DAILY;BYHOUR=2;BYMINUTE=30"])(
      "shifts a time in the spring gap, and is back to it the next day: %s",
      (words) => {
        expect(firings(words, NEW_YORK, "2027-03-14T06:30:00Z", 2)).toEqual([
          "2027-03-14T07:30:00Z",
          "2027-03-15T06:30:00Z",
        ]);
      },
    );

    it("fires on the day of a clock change at a time far from the gap", () => {
      expect(firings("0 8 * * 0", "America/Chicago", "2027-03-14T05:45:00Z")).toEqual(["2027-03-14T13:00:00Z"]);
    });

    it("is not due again during the repeated hour", () => {
      expect(firings("30 1 * * *", NEW_YORK, "2027-11-07T06:15:00Z")).toEqual(["2027-11-08T06:30:00Z"]);
    });

    it.each(["45 1 * * *", "daily at 1:45am", "FREQ=DAILY;BYHOUR=1;BYMINUTE=45"])(
      "fires once when the clocks go back half an hour: %s",
      (words) => {
        const [firstPass, nextDay] = ["2027-04-03T14:45:00Z", "2027-04-04T15:15:00Z"];
        expect(firings(words, "Australia/Lord_Howe", "2027-04-03T12:00:00Z", 2)).toEqual([firstPass, nextDay]);
        expect(firings(words, "Australia/Lord_Howe", "2027-04-03T15:05:00Z")).toEqual([nextDay]);
      },
    );

    it.each([
      ["daily at 09:00", "2027-09-05T12:00:00Z"],
      ["0 9 * * *", "2027-09-05T12:00:00Z"],
      ["daily at midnight", "2027-09-05T04:00:00Z"],
      ["0 0 * * *", "2027-09-05T04:00:00Z"],
    ])("fires on a day that has no midnight: %s", (words, at) => {
      expect(firings(words, "America/Santiago", "2027-09-04T18:00:00Z")).toEqual([at]);
    });

    it("gives true instants for an RRULE with a TZID", () => {
      const rule = "DTSTART;TZID=Europe/Berlin:20270101T000000\nRRULE:FREQ=DAILY";
      for (const zone of ["Europe/Berlin", NEW_YORK])
        expect(firings(rule, zone, JULY)).toEqual(["2027-07-14T22:00:00Z"]);
    });
  });

  describe("cron and the calendar", () => {
    it("fires once a month on the first Monday", () => {
      expect(firings("first Monday of the month at 05:30", "Europe/Berlin", JANUARY, 2)).toEqual([
        "2027-02-01T04:30:00Z",
        "2027-03-01T04:30:00Z",
      ]);
    });

    it("joins cron's two day fields with OR, and warns of it", () => {
      expect(firings("30 5 1-7 * 1", "Europe/Berlin", JANUARY, 4)).toEqual(
        ["01-18", "01-25", "02-01", "02-02"].map((date) => `2027-${date}T04:30:00Z`),
      );
      expect(scheduleNotes(parse("30 5 1-7 * 1", "Europe/Berlin", JANUARY).schedule).join()).toMatch(/either|\bor\b/i);
    });

    it.each([0, 1, 2, 3, 4, 5, 6, 7])("counts cron's weekday %i from Sunday", (weekday) => {
      const [at] = firings(`0 9 * * ${weekday}`, "UTC", JANUARY);
      expect(new Date(at).getUTCDay()).toBe(weekday % 7);
    });

    it("carries an interval over midnight", () => {
      expect(firings("every 13 hours", "UTC", "2027-01-13T00:00:00Z", 2)).toEqual([
        "2027-01-13T13:00:00Z",
        "2027-01-14T02:00:00Z",
      ]);
    });

    it("falls back to the last day of a short month, and returns to the 31st", () => {
      expect(firings("monthly on the 31st", NEW_YORK, JANUARY, 3)).toEqual([
        "2027-01-31T14:00:00Z",
        "2027-02-28T14:00:00Z",
        "2027-03-31T13:00:00Z",
      ]);
    });

    it.each(["FREQ=MONTHLY;INTERVAL=0", "every 0 minutes", "every 0 days", "every 0 months", "*/0 * * * *"])(
      "refuses an interval of zero: %s",
      (words) => expect(parse(words, NEW_YORK, JANUARY).ok).toBe(false),
    );
  });

  describe("plain language", () => {
    it("counts a delay from the present", () => {
      expect(firings("in 3 minutes", NEW_YORK, JANUARY, 2)).toEqual(["2027-01-13T15:23:00Z"]);
    });

    it('fires once for "in 30m" and repeats for "every 30m"', () => {
      expect(firings("in 30m", NEW_YORK, JANUARY, 2)).toEqual(["2027-01-13T15:50:00Z"]);
      expect(firings("every 30m", NEW_YORK, JANUARY, 2)).toEqual(["2027-01-13T15:50:00Z", "2027-01-13T16:20:00Z"]);
    });

    it("asks whether a bare duration is once or repeating", () => {
      const { choices } = parse("30m", NEW_YORK, JANUARY);
      expect(choices.map((choice) => parse(choice, NEW_YORK, JANUARY).schedule.kind).sort()).toEqual([
        "interval",
        "once",
      ]);
    });

    it.each(["1pm PT", "1pm PST"])("reads a zone abbreviation as that place's clock in summer: %s", (words) => {
      expect(firings(words, NEW_YORK, JULY)).toEqual(["2027-07-14T20:00:00Z"]);
    });

    it("refuses an unknown zone by name", () => {
      expect(parse("1pm XQT", NEW_YORK, JULY)).toMatchObject({ ok: false, message: expect.stringContaining("XQT") });
    });

    it("takes a weekday as the coming one, never yesterday", () => {
      expect(firings("on Fri at 11am", NEW_YORK, "2027-01-16T17:00:00Z")).toEqual(["2027-01-22T16:00:00Z"]);
    });

    it("reads an IANA name in the phrase", () => {
      expect(firings("on Fri at 11am America/New_York", "Europe/Berlin", "2027-01-16T17:00:00Z")).toEqual([
        "2027-01-22T16:00:00Z",
      ]);
    });
  });
});
