import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { type AgentId, DEFAULT_AGENT, ROSTER } from "../agents/roster.ts";
import { DEFAULT_LIMITS, type Definition, MAX_TASK_TEXT, MAX_TITLE, type Task } from "../automations/definition.ts";
import { describeSchedule, type Schedule } from "../schedule/index.ts";
import { Refusal } from "../store/refusal.ts";
import { oneLine, shorten } from "../store/text.ts";
import type { Actor } from "./actor.ts";
import { resolveDestinations } from "./destinations.ts";
import { numberIn, parseInput, text, wholeNumberIn } from "./input.ts";
import { checkInterval, MAX_WHEN, MAX_ZONE, readSchedule, readZone } from "./schedules.ts";

const MAX_DESTINATIONS = 10;
const BY_HAND = /^(only )?(never|none|manual(ly)?|by hand)( only)?\.?$/i;
const AGENT_IDS = Object.keys(ROSTER) as AgentId[];

const destinationList = z.preprocess(
  (value) =>
    typeof value === "string" ? value.split(/[,;]|\s+and\s+|\s+(?=#)/).filter((words) => words.trim()) : value,
  z
    .array(text(200), 'must be a list such as ["web", "slack:#sales"]')
    .min(1, "is empty")
    .max(MAX_DESTINATIONS, `can name at most ${MAX_DESTINATIONS} chats`),
);

/** The fields of an automation as people and programs give them. Whatever is left out stays as it is. */
export const Fields = z
  .strictObject({
    title: text(MAX_TITLE).overwrite(oneLine),
    instruction: text(MAX_TASK_TEXT),
    message: text(MAX_TASK_TEXT),
    when: text(MAX_WHEN).nullable(),
    zone: text(MAX_ZONE),
    to: destinationList,
    agent: text(40)
      .toLowerCase()
      .pipe(z.enum(AGENT_IDS, `must be one of: ${AGENT_IDS.join(", ")}`)),
    maxCost: numberIn(0.01, 5),
    maxTurns: wholeNumberIn(2, 50),
    maxSeconds: wholeNumberIn(1, 1800),
  })
  .partial();

type Given = z.output<typeof Fields>;

const titleFrom = ({ text }: Task): string => shorten(oneLine(text), 60);

function taskOf({ instruction, message, agent }: Given, before: Task | undefined): Task {
  if (instruction && message)
    throw new Refusal("bad_input", 'Give an "instruction" or a "message", not both.', "message");
  if (message) return { kind: "message", text: message };
  const known = before?.kind === "agent" ? before : undefined;
  const words = instruction ?? known?.text;
  if (words) return { kind: "agent", agent: agent ?? known?.agent ?? DEFAULT_AGENT, text: words };
  if (before) return before;
  throw new Refusal("bad_input", 'Give an "instruction" for the agent, or a fixed "message".', "instruction");
}

function scheduleOf({ when }: Given, zone: string | null, before: Definition | undefined, now: Date): Schedule | null {
  if (when === null || BY_HAND.test(when ?? "")) return null;
  if (when) return readSchedule(when, zone, now);
  if (!before?.schedule || !zone || zone === before.zone) return before?.schedule ?? null;
  // A new zone keeps the wall-clock time. An interval has none, nor has what was made without a zone.
  if (before.schedule.kind === "interval" || before.zoneUnknown) return { ...before.schedule, zone };
  return readSchedule(describeSchedule(before.schedule), zone, now);
}

/** The one path from given fields to a definition, for creating and for editing. Returns `before` if nothing differs. */
export async function define(actor: Actor, fields: unknown, before?: Definition): Promise<Definition> {
  const given = parseInput(Fields, fields);
  const task = taskOf(given, before?.task);
  const zone = given.zone ? readZone(given.zone) : before && !before.zoneUnknown ? before.zone : actor.person.zone;
  const schedule = scheduleOf(given, zone, before, actor.core.store.clock.now());
  const chosenTitle = before && before.title !== titleFrom(before.task) ? before.title : undefined;
  const limits = before?.limits ?? DEFAULT_LIMITS;
  const definition: Definition = {
    title: given.title ?? chosenTitle ?? titleFrom(task),
    task,
    schedule,
    zone: schedule?.zone ?? zone ?? "UTC",
    ...(!zone && { zoneUnknown: true }),
    destinations: before && !given.to ? before.destinations : await resolveDestinations(actor, given.to ?? ["here"]),
    limits: {
      maxCost: given.maxCost ?? limits.maxCost,
      maxTurns: given.maxTurns ?? limits.maxTurns,
      maxSeconds: given.maxSeconds ?? limits.maxSeconds,
    },
  };
  if (schedule !== before?.schedule || task.kind !== before.task.kind) checkInterval(actor, definition);
  return before && isDeepStrictEqual(definition, before) ? before : definition;
}
