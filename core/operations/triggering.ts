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
import { orRefusal, Refusal } from "../store/refusal.ts";
import type { Chat } from "../store/shapes.ts";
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

export const OPTION_WORDS = "part|path|from|words|folder|connection|every";

const kindOf = (line: string) =>
  Object.entries(KINDS).flatMap(([kind, about]) => {
    const opening = new RegExp(String.raw`^(?:${about.words})(?::(?=\s)|(?=\s|$))`, "i").exec(line)?.[0];
    return opening ? { kind: kind as Trigger["kind"], rest: line.slice(opening.length), ...about } : [];
  })[0];

const BULLET = /^[-•*]\s+/;
const OPTION_LINE = new RegExp(`^(?:${OPTION_WORDS}):`, "i");
const OPEN_ENDED_SQL =
  /(?:[,(=<>+|]|\b(?:select|distinct|from|join|on|where|and|or|not|by|as|having|when|then|else))$/i;

/** An option can have a line of its own, and a query several, which may begin with a column such as "email". */
function continues(above: string, line: string): boolean {
  const { kind } = kindOf(above) ?? {};
  const opensTrigger = kindOf(line.replace(BULLET, "")) !== undefined;
  if (kind === "sql") return !opensTrigger || OPEN_ENDED_SQL.test(above.trimEnd().slice(-20));
  return OPTION_LINE.test(line) && (kind === "email" || !opensTrigger);
}

function splitTriggers(typed: string): string[] {
  const triggers: string[] = [];
  for (const line of typed.split(/\r?\n|(?<=^webhook)[,;]|[,;](?= ?webhook$)/i).filter((each) => each.trim())) {
    const above = triggers.at(-1);
    if (above && continues(above, line.trim())) triggers[triggers.length - 1] = `${above}\n${line}`;
    else triggers.push(line.trim().replace(BULLET, ""));
  }
  return triggers;
}

export const triggerList = z.preprocess(
  (value) => {
    if (typeof value !== "string") return value ?? [];
    return NONE.test(value.trim()) ? [] : splitTriggers(value.trim().slice(0, 50_000));
  },
  z
    .array(text(8000), 'must be a list such as ["feed https://example.com/rss"]')
    .max(MAX_TRIGGERS, `can name at most ${MAX_TRIGGERS}`),
);

const refusal = (message: string): Refusal => new Refusal("bad_input", message, "on");

const UNITS = "s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|hourly|d|days?|daily|w|weeks?|weekly";
const UNIT_SECONDS = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };

function paceOf({ core }: Actor, words: string | undefined, minutes: number): number {
  const least = core.shortestSeconds.message;
  if (!words) return Math.max(minutes * 60, least);
  const [, amount = "1", unit = ""] =
    new RegExp(String.raw`^(?:every\s+)?(\d{1,7})?\s*(${UNITS})\.?$`, "i").exec(words) ?? [];
  const seconds = Number(amount) * UNIT_SECONDS[unit.charAt(0).toLowerCase() as keyof typeof UNIT_SECONDS];
  if (seconds >= least && seconds <= LONGEST_PACE_SECONDS) return seconds;
  throw refusal(
    `Give “every” like “5 minutes”, from ${formatSpan(least * SECOND)} (ERRAND_MIN_INTERVAL_SECONDS) to 7 days.`,
  );
}

function urlOf(words: string, kind: string): string {
  const url = /\s/.test(words) ? undefined : parsePageUrl(words);
  // A bare word, as in "page views", is no address.
  const isWeb = url && /^https?:$/.test(url.protocol) && /[.:]/.test(words);
  if (isWeb && !url.username && !url.password && url.href.length <= 2000) return url.href;
  throw refusal(`Give one http or https address with no password in it, like “${kind} https://example.com”.`);
}

async function folderOf({ core }: Actor, words: string): Promise<string> {
  const { watchedFolders: roots } = core;
  if (roots.length === 0)
    throw refusal("No folder may be watched. Whoever runs Errand can list some in ERRAND_WATCH_FOLDERS.");
  if (isAbsolute(words) && (await isUnder(roots, words))) return normalize(words);
  throw refusal(`Give the whole path of a folder that exists, in or under: ${roots.join(", ")}.`);
}

async function channelOf(actor: Actor, words: string): Promise<Chat> {
  const chat = await orRefusal(() => chatToRead(actor, words || undefined, []));
  if (!(chat instanceof Refusal)) return chat;
  throw chat.field === "uses"
    ? refusal("Say which channel or group, like “channel #sales”.")
    : new Refusal(chat.code, chat.message, "on");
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

/** The colons that people leave out: "email from sam@example.com every 5 minutes". */
const withColons = (rest: string): string =>
  rest
    .replace(new RegExp(String.raw`(?<=[^:]|^) every (?=\d{1,7} ?(?:${UNITS})$)`, "i"), " every: ")
    .replace(new RegExp(String.raw`(?<=^ \S+) every (?=(?:${UNITS})$)`, "i"), " every: ")
    .replace(/^ from (?=\S+(?: \w+: |$))/i, " from: ");

const QUERY = /^(?:(?:select|with|values|table)\b|[(`]|--|\/\*)/i;

async function readAfter(actor: Actor, words: string): Promise<Trigger> {
  const [, name = "", ending = ""] =
    /^(.*?)(?:\s(fails|failed|finishes|finished|completes|succeeds))?$/is.exec(words) ?? [];
  if (!name) throw refusal("Name the automation that it follows, like “after Morning briefing”.");
  const { id: automationId, ownerId, definition } = await findByName(actor, unquoted(name.trim()));
  if (ownerId !== actor.person.id) throw refusal("It can follow only an automation of your own.");
  return { kind: "after", automationId, title: definition.title, ending: /^fail/i.test(ending) ? "fails" : "finishes" };
}

async function readTrigger(actor: Actor, line: string): Promise<Trigger> {
  const found = kindOf(line);
  if (!found) throw refusal(`I cannot start on “${shorten(oneLine(line), 60)}”. Use one of: ${TRIGGER_FORMS}.`);
  const { kind, rest, minutes = 0 } = found;
  if (kind === "after") return readAfter(actor, rest.trim());
  const names = kind === "sql" ? "connection|every" : OPTION_WORDS;
  const [subject = "", ...pairs] = withColons(rest)
    .split(new RegExp(String.raw`\s(${names}):(?!:)`, "i"))
    .map((piece) => piece.trim());
  const first = unquoted(subject);
  const given = Object.fromEntries(
    pairs.flatMap((name, index) => {
      const value = pairs[index + 1] ?? "";
      // Among words, quotes make a phrase.
      return index % 2 ? [] : [[name.toLowerCase(), /^words$/i.test(name) ? value : unquoted(value)]];
    }),
  );
  const { every, ...options }: Record<string, string | undefined> = given;
  const misplaced = Object.keys(given).find(
    (name) => ![...found.options, ...(minutes ? ["every"] : [])].includes(name),
  );
  if (misplaced || (first && ["webhook", "email"].includes(kind))) {
    const form = TRIGGER_FORMS.split(" | ").find((each) => each.startsWith(kind));
    throw refusal(`“${shorten(misplaced ?? first, 40)}” means nothing for ${kind}. Write it as “${form}”.`);
  }
  if (Object.values(options).some((value) => !value || value.length > 300))
    throw refusal("Each option needs a value of up to 300 characters.");

  if (kind === "webhook") return { kind };
  const everySeconds = paceOf(actor, every, minutes);
  if (kind === "folder") return { kind, path: await folderOf(actor, first), everySeconds };
  if (kind === "channel") return { kind, chat: await channelOf(actor, first), ...options, everySeconds };
  if (kind !== "sql" && kind !== "email") return { kind, url: urlOf(first, kind), ...options, everySeconds };
  if (kind === "sql" && !QUERY.test(first))
    throw refusal("Give a query that only reads, like “sql select id, status from orders”.");
  const through = { ...options, ...(await connectionOf(actor, kind, options.connection)), everySeconds };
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
