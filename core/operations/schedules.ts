import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import type { Definition } from "../automations/definition.ts";
import { formatSpan } from "../automations/times.ts";
import { setZone } from "../people/people.ts";
import {
  describeSchedule,
  nextFirings,
  parseSchedule,
  resolveZone,
  type Schedule,
  type ScheduleRefusal,
  scheduleNotes,
  shortestGapMs,
} from "../schedule/index.ts";
import { SECOND } from "../store/clock.ts";
import { Refusal } from "../store/refusal.ts";
import type { Change } from "../store/store.ts";
import { type Actor, record } from "./actor.ts";
import { parseInput, text, wholeNumberIn } from "./input.ts";

export const MAX_WHEN = 300;
export const MAX_ZONE = 64;

const SHORTEST_SETTING = { agent: "ERRAND_MIN_MODEL_INTERVAL_SECONDS", message: "ERRAND_MIN_INTERVAL_SECONDS" };

export function scheduleRefusal({ message, choices }: ScheduleRefusal): Refusal {
  const offer = choices ? ` Say ${choices.map((choice) => `“${choice}”`).join(" or ")}.` : "";
  return new Refusal("bad_schedule", message + offer, "when");
}

export function readZone(words: string): string {
  const zone = resolveZone(words);
  if (zone) return zone;
  throw new Refusal("bad_input", `I do not know the time zone "${words}". Use a name like Europe/Berlin.`, "zone");
}

/** With no zone, only words that mean the same instants everywhere are taken: a missing zone never becomes UTC. */
export function readSchedule(words: string, zone: string | null, now: Date): Schedule {
  const parsed = parseSchedule(words, { zone: zone ?? "UTC", now });
  if (!parsed.ok) throw scheduleRefusal(parsed);
  if (zone) return parsed.schedule;
  const elsewhere = parseSchedule(words, { zone: "Asia/Kathmandu", now });
  if (
    elsewhere.ok &&
    isDeepStrictEqual(nextFirings(elsewhere.schedule, now, 3), nextFirings(parsed.schedule, now, 3))
  ) {
    return parsed.schedule;
  }
  const remedy = 'Give a "zone" such as Europe/Berlin, or say “zone Europe/Berlin” in chat once.';
  throw new Refusal("bad_input", `I do not know your time zone, and “${words}” needs one. ${remedy}`, "zone");
}

export function checkInterval({ core }: Actor, { schedule, task }: Definition): void {
  const shortestMs = core.shortestSeconds[task.kind] * SECOND;
  if (!schedule || (shortestGapMs(schedule, core.store.clock.now()) ?? Infinity) >= shortestMs) return;
  const span = formatSpan(shortestMs);
  const what = task.kind === "agent" ? "A task that uses the model" : "A message";
  const message = `${what} can run at most every ${span} (${SHORTEST_SETTING[task.kind]}). Try “every ${span}”.`;
  throw new Refusal("bad_schedule", message, "when");
}

const PreviewInput = z.strictObject({
  when: text(MAX_WHEN),
  zone: text(MAX_ZONE).optional(),
  from: z.iso
    .datetime({ offset: true, error: "must be an ISO 8601 time with a zone, like 2027-03-01T09:00:00Z" })
    .optional(),
  count: wholeNumberIn(1, 100).default(5),
});

export function previewSchedule(
  { core, person }: Actor,
  input: unknown,
): { description: string; zone: string; notes: string[]; next: Date[] } {
  const { when, zone, from, count } = parseInput(PreviewInput, input);
  const now = from ? new Date(from) : core.store.clock.now();
  const schedule = readSchedule(when, zone ? readZone(zone) : person.zone, now);
  return {
    description: describeSchedule(schedule),
    zone: schedule.zone,
    notes: scheduleNotes(schedule),
    next: nextFirings(schedule, now, count),
  };
}

/** For automations made from now on. Those that exist keep their own zone. */
export function changeZone(actor: Actor, words: string): Change<string> {
  const zone = readZone(words);
  return async (tx) => {
    await setZone(tx.db, actor.person.id, zone);
    await record(tx, actor, "person.zone", actor.person.id, { zone });
    return zone;
  };
}
