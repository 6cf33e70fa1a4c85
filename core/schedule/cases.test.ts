import { readFileSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import { describeSchedule, nextFirings, parseSchedule } from "./index.ts";

// Both files are model-labelled, with instants computed by Python's zoneinfo.
const read = (name) =>
  readFileSync(new URL(`fixtures/${name}.jsonl`, import.meta.url), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

function check({ say, zone, from, expect: expected, ends }) {
  const now = new Date(from);
  const parsed = parseSchedule(say, { zone, now });
  expect(parsed).toMatchObject({ ok: expected !== "refuse" });
  if (!parsed.ok) return;
  const reread = parseSchedule(describeSchedule(parsed.schedule), { zone: parsed.schedule.zone, now });
  expect(reread, describeSchedule(parsed.schedule)).toMatchObject({ ok: true });
  for (const { schedule } of [parsed, reread]) {
    expect(nextFirings(schedule, now, expected.length + (ends ? 1 : 0))).toEqual(expected.map((at) => new Date(at)));
  }
}

describe.each(["UTC", "America/Santiago", "Pacific/Chatham"])("on a host in %s", (hostZone) => {
  beforeAll(() => void vi.stubEnv("TZ", hostZone));
  afterAll(() => void vi.unstubAllEnvs());

  it.each(read("cases"))("$kind: $say", check);
});

it.each(read("everyday"))("$say", check);

it.each([
  "every Monday but the first",
  "every day at 9 but Fridays at 4pm",
  "every March",
  "3 times every Monday",
  "at 9am Monday, Tuesday at 10am",
  "mornings at 8 and evenings at 6 on weekdays",
  "every Thuesday",
])("does not guess at %j", (say) => check({ say, zone: "UTC", from: "2027-01-13T15:20:00Z", expect: "refuse" }));
