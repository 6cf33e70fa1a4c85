import { isAbsolute, normalize } from "node:path";
import { z } from "zod";
import { type Automation, selectBareAutomations } from "../automations/automations.ts";
import type { Definition } from "../automations/definition.ts";
import { formatSpan } from "../automations/times.ts";
import { type Trigger, triggerAsTyped, type Watch } from "../automations/triggers.ts";
import { connectionsFor, isConnected } from "../automations/uses.ts";
import { connectionsOf } from "../connections/connections.ts";
import { KIT_OF_WATCH } from "../runs/looking.ts";
import { SECOND } from "../store/clock.ts";
import { Refusal } from "../store/refusal.ts";
import type { Db } from "../store/tables.ts";
import { oneLine, shorten } from "../store/text.ts";
import { parsePageUrl } from "../tools/fetch-page/read-from-url.ts";
import { isUnder } from "../tools/watching/roots.ts";
import type { Actor } from "./actor.ts";
import { chatToRead } from "./equipping.ts";
import { NONE, text } from "./input.ts";
import { findByName } from "./names.ts";

// The `on` field: "page example.com/kettle part: Price every: 30 minutes", one trigger to a line.

const MAX_TRIGGERS = 5;
const LONGEST_PACE_SECONDS = 7 * 86_400;

const KINDS: Record<Trigger["kind"], { words: string; options: string[]; minutes?: number }> = {
  webhook: { words: "web\\s?hook", options: [] },
  after: { words: "after", options: [] },
  feed: { words: "feed|rss|atom", options: [], minutes: 15 },
  page: { words: "(?:web\\s?)?page", options: ["part"], minutes: 15 },
  json: { words: "json", options: ["path"], minutes: 5 },
  uptime: { words: "uptime", options: [], minutes: 1 },
  sql: { words: "sql|query", options: ["connection"], minutes: 5 },
  email: { words: "e-?mails?|mail", options: ["from", "words", "folder", "connection"], minutes: 1 },
  folder: { words: "folder|files?", options: [], minutes: 1 },
  channel: { words: "channel|messages?", options: ["words"], minutes: 1 },
};

export const TRIGGER_WORDS = Object.values(KINDS)
  .map(({ words }) => words)
  .join("|");

export const TRIGGER_FORMS =
  "webhook | feed URL | page URL [part: WORDS or CSS] | json URL [path: a.b] | uptime URL | sql SELECT… | email [from: X] [words: X] [folder: X] | folder /PATH | channel #NAME [words: X] | after AUTOMATION [fails]";

/** A query can have lines of its own, so a line begins a trigger only with a kind, and not in the middle of a clause. */
const NEXT_TRIGGER = new RegExp(
  String.raw`(?<![,(]\r?|\b(?:select|from|where|and|or|by|join)\r?)\n(?=(?:${TRIGGER_WORDS})(?:\s|$))|(?<=^[ \t]*webhook)[ \t]*[,;]|[,;][ \t]*(?=webhook\s*$)`,
  "i",
);

export const triggerList = z.preprocess(
  (value) => {
    if (typeof value !== "string") return value ?? [];
    return NONE.test(value.trim())
      ? []
      : value
          .slice(0, 50_000)
          .split(NEXT_TRIGGER)
          .filter((line) => line.trim());
  },
  z
    .array(text(8000), 'must be a list such as ["feed https://example.com/rss"]')
    .max(MAX_TRIGGERS, `can name at most ${MAX_TRIGGERS}`),
);

const refusal = (message: string): Refusal => new Refusal("bad_input", message, "on");

const UNIT_SECONDS = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };

function paceOf({ core }: Actor, words: string | undefined, minutes: number): number {
  const least = core.shortestSeconds.message;
  if (!words) return Math.max(minutes * 60, least);
  const [, amount = "1", unit = ""] =
    /^(?:every\s+)?(\d{1,7})?\s*(s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|hourly|d|days?|daily|w|weeks?|weekly)\.?$/i.exec(
      words,
    ) ?? [];
  const seconds = Number(amount) * UNIT_SECONDS[unit.charAt(0).toLowerCase() as keyof typeof UNIT_SECONDS];
  if (seconds >= least && seconds <= LONGEST_PACE_SECONDS) return seconds;
  throw refusal(
    `Give “every” like “5 minutes”, from ${formatSpan(least * SECOND)} (ERRAND_MIN_INTERVAL_SECONDS) to 7 days.`,
  );
}

function urlOf(words: string, kind: string): string {
  const url = /\s/.test(words) ? undefined : parsePageUrl(words);
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password && url.href.length <= 2000)
    return url.href;
  throw refusal(`Give one http or https address with no password in it, like “${kind} https://example.com”.`);
}

async function folderOf({ core }: Actor, words: string): Promise<string> {
  const { watchedFolders: roots } = core;
  if (roots.length === 0)
    throw refusal("No folder may be watched. Whoever runs Errand can list some in ERRAND_WATCH_FOLDERS.");
  if (isAbsolute(words) && (await isUnder(roots, words))) return normalize(words);
  throw refusal(`Give the whole path of a folder that exists, in or under: ${roots.join(", ")}.`);
}

/** With none yet, it takes the first that its owner adds. */
async function connectionOf(
  { core, person }: Actor,
  kind: Watch["kind"],
  given: string | undefined,
): Promise<{ connection?: string }> {
  const kit = core.kits.find(({ name }) => name === KIT_OF_WATCH[kind]);
  const names = isConnected(kit)
    ? [...new Set(connectionsFor(kit, await connectionsOf(core.store.db, person.id)).map(({ name }) => name))]
    : [];
  const wanted = given?.toLowerCase().replace(/[\s-]+/g, "_") ?? (names.length === 1 ? names[0] : undefined);
  if (wanted && names.includes(wanted)) return { connection: wanted };
  if (names.length === 0) return { connection: undefined };
  throw refusal(`Say which connection: ${names.map((name) => `“connection: ${name}”`).join(" or ")}.`);
}

const unquoted = (words: string): string => /^["“`]([^"“”`]+)["”`]$/.exec(words)?.[1] ?? words;

async function readTrigger(actor: Actor, line: string): Promise<Trigger> {
  const found = Object.entries(KINDS).flatMap(([kind, about]) => {
    const opening = new RegExp(String.raw`^(?:${about.words})(?::(?=\s)|(?=\s|$))`, "i").exec(line)?.[0];
    return opening ? { kind: kind as Trigger["kind"], rest: line.slice(opening.length), ...about } : [];
  })[0];
  if (!found) throw refusal(`I cannot start on “${shorten(oneLine(line), 60)}”. Use one of: ${TRIGGER_FORMS}.`);
  const { kind, rest, minutes = 0 } = found;
  const names = kind === "sql" ? "connection|every" : "part|path|from|words|folder|connection|every";
  const [first = "", ...pairs] = rest
    .split(new RegExp(String.raw`\s(${names}):(?!:)`, "i"))
    .map((piece) => unquoted(piece.trim()));
  const given = Object.fromEntries(
    pairs.flatMap((name, index) => (index % 2 ? [] : [[name.toLowerCase(), pairs[index + 1]]])),
  );
  const { every, ...options }: Record<string, string | undefined> = given;
  const misplaced = Object.keys(given).find(
    (name) => ![...found.options, ...(minutes ? ["every"] : [])].includes(name),
  );
  if (misplaced || (first && ["webhook", "email"].includes(kind)))
    throw refusal(`“${shorten(misplaced ?? first, 40)}” means nothing for ${kind}. Use one of: ${TRIGGER_FORMS}.`);
  if (Object.values(options).some((value) => !value || value.length > 300))
    throw refusal("Each option needs a value of up to 300 characters.");

  if (kind === "webhook") return { kind };
  if (kind === "after") {
    const [, name = "", ending = ""] =
      /^(.*?)(?:\s(fails|failed|finishes|finished|completes|succeeds))?$/is.exec(first) ?? [];
    const { id: automationId, ownerId, definition } = await findByName(actor, unquoted(name.trim()));
    if (ownerId !== actor.person.id) throw refusal("It can follow only an automation of your own.");
    return { kind, automationId, title: definition.title, ending: /^fail/i.test(ending) ? "fails" : "finishes" };
  }
  const everySeconds = paceOf(actor, every, minutes);
  if (kind === "folder") return { kind, path: await folderOf(actor, first), everySeconds };
  if (kind === "channel")
    return { kind, chat: await chatToRead(actor, first || undefined, []), ...options, everySeconds };
  if (kind !== "sql" && kind !== "email") return { kind, url: urlOf(first, kind), ...options, everySeconds };
  const through = { ...options, ...(await connectionOf(actor, kind, options.connection)), everySeconds };
  if (kind === "sql" && !first) throw refusal("Give the query, like “sql select id, status from orders”.");
  // As it will be read back, which has no undefined.
  return JSON.parse(JSON.stringify(kind === "sql" ? { kind, query: first, ...through } : { kind, ...through }));
}

/** Those in `present` are kept as they are when they are named again. `webhook` switches just that one. */
export async function resolveTriggers(
  actor: Actor,
  { on, webhook }: { on?: string[]; webhook?: boolean },
  present: Trigger[] = [],
): Promise<Trigger[]> {
  const read = async (line: string): Promise<Trigger> =>
    present.find((each) => triggerAsTyped(each) === line) ?? readTrigger(actor, line);
  const listed = on ? await Promise.all(on.map(read)) : present;
  const all = [
    ...listed.filter(({ kind }) => kind !== "webhook" || webhook !== false),
    ...(webhook ? [{ kind: "webhook" } as const] : []),
  ];
  return [...new Map(all.map((trigger) => [triggerAsTyped(trigger), trigger])).values()];
}

const followedBy = ({ triggers = [] }: Definition): string[] =>
  triggers.flatMap((trigger) => (trigger.kind === "after" ? trigger.automationId : []));

/** Deleted ones count, since they can be brought back. Ask while holding the owner's lock. */
export async function checkNoCycle(
  db: Db,
  { id, ownerId, definition }: Pick<Automation, "id" | "ownerId" | "definition">,
): Promise<void> {
  const reached = new Set(followedBy(definition));
  for (const next of reached) {
    if (next === id)
      throw refusal(
        `That would make “${definition.title}” start itself, directly or through others, without end. Follow another one.`,
      );
    const followed = await selectBareAutomations(db)
      .where("a.id", "=", next)
      .where("a.owner_id", "=", ownerId)
      .executeTakeFirst();
    for (const further of followed ? followedBy(followed.definition) : []) reached.add(further);
  }
}
