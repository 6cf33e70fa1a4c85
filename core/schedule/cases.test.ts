import { readFileSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import { describeSchedule, nextFirings, parseSchedule } from "./index.ts";

// The cases are model-labelled, with instants computed by Python's zoneinfo.
const cases = readFileSync(new URL("fixtures/cases.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

describe.each(["UTC", "America/Santiago", "Pacific/Chatham"])("on a host in %s", (hostZone) => {
  beforeAll(() => void vi.stubEnv("TZ", hostZone));
  afterAll(() => void vi.unstubAllEnvs());

  it.each(cases)("$kind: $say", ({ say, zone, from, expect: expected, ends }) => {
    const now = new Date(from);
    const parsed = parseSchedule(say, { zone, now });
    expect(parsed).toMatchObject({ ok: expected !== "refuse" });
    if (!parsed.ok) return;
    const reread = parseSchedule(describeSchedule(parsed.schedule), { zone: parsed.schedule.zone, now });
    for (const { schedule } of [parsed, reread]) {
      expect(nextFirings(schedule, now, expected.length + (ends ? 1 : 0))).toEqual(expected.map((at) => new Date(at)));
    }
  });
});
