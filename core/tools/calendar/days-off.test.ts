import { expect, it } from "vitest";
import { daysOff } from "./days-off.ts";

const calendar = (...events) =>
  [
    "BEGIN:VCALENDAR",
    "VERSION:2.0",
    ...events.flatMap((lines) => ["BEGIN:VEVENT", ...lines, "END:VEVENT"]),
    "END:VCALENDAR",
  ].join("\r\n");
const read = (ics) => daysOff(ics, "Europe/Berlin", { from: "2027-01-01", until: "2028-12-31" });

it.for([
  ["one day", ["DTSTART;VALUE=DATE:20270115", "DTEND;VALUE=DATE:20270116"], ["2027-01-15"]],
  ["no end", ["DTSTART;VALUE=DATE:20270115"], ["2027-01-15"]],
  ["an end on its own start", ["DTSTART;VALUE=DATE:20270115", "DTEND;VALUE=DATE:20270115"], ["2027-01-15"]],
  ["a date that is not marked as one", ["DTSTART:20270115", "DTEND:20270116"], ["2027-01-15"]],
  ["a duration", ["DTSTART;VALUE=DATE:20271231", "DURATION:P2D"], ["2027-12-31", "2028-01-01"]],
  ["days before the range", ["DTSTART;VALUE=DATE:19001224", "DTEND;VALUE=DATE:20270103"], ["2027-01-01", "2027-01-02"]],
  [
    "midnight to midnight",
    ["DTSTART;TZID=W. Europe Standard Time:20270115T000000", "DTEND;TZID=W. Europe Standard Time:20270116T000000"],
    ["2027-01-15"],
  ],
  ["midnight to 23:59", ["DTSTART:20270115T000000", "DTEND:20270115T235900"], ["2027-01-15"]],
  ["local midnights written in UTC", ["DTSTART:20270114T230000Z", "DTEND:20270115T230000Z"], ["2027-01-15"]],
  ["midnights in UTC", ["DTSTART:20270115T000000Z", "DTEND:20270116T000000Z"], ["2027-01-15"]],
  [
    "a yearly rule with an exception",
    ["DTSTART;VALUE=DATE:19901003", "RRULE:FREQ=YEARLY", "EXDATE;VALUE=DATE:20281003"],
    ["2027-10-03"],
  ],
  [
    "an nth weekday",
    ["DTSTART;VALUE=DATE:20201126", "RRULE:FREQ=YEARLY;BYMONTH=11;BYDAY=4TH"],
    ["2027-11-25", "2028-11-23"],
  ],
  ["extra dates", ["DTSTART;VALUE=DATE:20270326", "RDATE;VALUE=DATE:20280414"], ["2027-03-26", "2028-04-14"]],
  ["a meeting", ["DTSTART:20270115T090000Z", "DTEND:20270115T170000Z"], []],
  ["a cancelled day", ["DTSTART;VALUE=DATE:20270115", "STATUS:CANCELLED"], []],
  [
    "an observance",
    ["DTSTART;VALUE=DATE:20270214", "DESCRIPTION:Observance\\nTo hide observances, go to Settings"],
    [],
  ],
])("reads %s", ([, lines, days]) => {
  expect(read(calendar(lines))).toEqual(days);
});

it("follows an occurrence that was moved, and leaves other events alone", () => {
  const yearly = (uid, date) => [`UID:${uid}`, `DTSTART;VALUE=DATE:${date}`, "RRULE:FREQ=YEARLY;COUNT=2"];
  const moved = ["UID:a", "RECURRENCE-ID;VALUE=DATE:20280501", "DTSTART;VALUE=DATE:20280502"];
  expect(read(calendar(yearly("a", "20270501"), moved, yearly("b", "20270601")))).toEqual([
    "2027-05-01",
    "2027-06-01",
    "2028-05-02",
    "2028-06-01",
  ]);
});

it("reads the same from a file as editors save it", () => {
  const ics = calendar(["SUMMARY:Founders", " ' day", "DTSTART;VALUE=DATE:20270115"]);
  for (const saved of [
    ics.replaceAll("\r\n", "\n"),
    `\n\n${ics}\n\n`,
    ics.replaceAll("\r\nBEGIN", "\r\n\r\nBEGIN"),
    `${ics}\r\n${ics}`,
    ics.toLowerCase(),
    ics.replaceAll("\r\n", "  \r\n"),
  ]) {
    expect(read(saved)).toEqual(["2027-01-15"]);
  }
});
