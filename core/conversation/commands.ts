import { link, say } from "../delivery/message.ts";
import type { Actor } from "../operations/actor.ts";
import { createAutomation, editAutomation } from "../operations/editing.ts";
import { changeZone, scheduleRefusal } from "../operations/schedules.ts";
import { createSignInLink, SIGN_IN_MINUTES } from "../people/sessions.ts";
import { NO_MODEL } from "../runs/explanations.ts";
import { extractSchedule, parseSchedule, type ScheduleContext } from "../schedule/index.ts";
import { Refusal } from "../store/refusal.ts";
import type { Change } from "../store/store.ts";
import { helpMessage } from "./help.ts";
import { ACTIONS, askToConfirm, just, listReply, type Reply, withCard, withEditedCard } from "./replies.ts";
import { meansTopic, NotACommand, named, type Typed } from "./typed.ts";

type Command = (typed: Typed, ...captured: string[]) => Promise<Change<Reply>>;

const VERBS: Record<string, keyof typeof ACTIONS> = {
  show: "show",
  edit: "show",
  pause: "pause",
  stop: "pause",
  "turn off": "pause",
  resume: "resume",
  unpause: "resume",
  "turn on": "resume",
  run: "run",
  try: "run",
  delete: "delete",
  remove: "delete",
  discard: "delete",
  cancel: "delete",
  restore: "restore",
};

const FIELDS: Record<string, string> = {
  title: "title",
  name: "title",
  instruction: "instruction",
  message: "message",
  when: "when",
  schedule: "when",
  zone: "zone",
  timezone: "zone",
  to: "to",
  destination: "to",
  "max cost": "maxCost",
  "max turns": "maxTurns",
  "max seconds": "maxSeconds",
};

const anyOf = (words: object): string => Object.keys(words).join("|").replaceAll(" ", "\\s+");
const keyOf = (words: string): string => words.toLowerCase().replace(/\s+/g, " ");

/** Verbs that begin ordinary sentences more often than commands: "remove dependabot", "try again". */
const EVERYDAY_VERBS = new Set(["stop", "try", "remove", "discard", "cancel"]);

const unquoted = (text: string): string => /^["“`]([^"“”`]+)["”`]$/.exec(text)?.[1] ?? text;

/** "What the weather is" has to be found out, not repeated back. */
const ASKS_TO_FIND_OUT = /^(what|which|whether|if|how|why|who|when|where|with)\b/i;

const contextOf = ({ person, core }: Actor): ScheduleContext => ({
  zone: person.zone ?? "UTC",
  now: core.store.clock.now(),
});

function split({ actor }: Typed, whom: string, sentence: string): { when: string; rest: string } {
  const found = extractSchedule(sentence, contextOf(actor));
  if (found.ok) return found;
  const refusal = scheduleRefusal({ ...found, choices: found.choices?.map((choice) => `remind ${whom} ${choice}`) });
  throw found.unread ? new NotACommand(`${refusal.message} Then send the whole reminder again.`) : refusal;
}

const remind: Command = async (typed, whom, sentence) => {
  const { actor } = typed;
  const { when, rest } = split(typed, whom, sentence);
  if (!rest) throw new NotACommand("What should I remind you of? Say, for example, “remind me in 1 hour to call Sam”.");
  if (actor.core.models && ASKS_TO_FIND_OUT.test(rest)) throw new NotACommand(NO_MODEL);
  const fields = { message: unquoted(rest), when, to: /^us$/i.test(whom) ? "here" : whom };
  return withCard(actor, await createAutomation(actor, fields, "unless_reminder"));
};

const create: Command = async ({ actor }, when, instruction) => {
  if (!actor.core.models) throw new Refusal("unavailable", NO_MODEL);
  const change = await createAutomation(actor, { when, instruction }, "draft").catch((error: unknown) => {
    const read = parseSchedule(when, contextOf(actor));
    throw !read.ok && read.unread ? new NotACommand(read.message) : error;
  });
  return withCard(actor, change);
};

const act: Command = async (typed, verb, name) => {
  const { actor, explicit, underResult } = typed;
  const action = VERBS[keyOf(verb)] ?? "show";
  const inDoubt = !explicit && (underResult || EVERYDAY_VERBS.has(keyOf(verb)));
  const automation = await named(typed, name, { deleted: action === "restore", inDoubt });
  // "Remove that" may be about a line of the result.
  if (action === "delete" && inDoubt && meansTopic(name) && automation.state !== "draft")
    return askToConfirm(actor, automation, "delete");
  return ACTIONS[action](actor, automation);
};

const change: Command = async (typed, name, words, value) => {
  const { actor, explicit, underResult } = typed;
  const field = FIELDS[keyOf(words)] ?? words;
  // "Change the instruction: leave out drafts" describes an edit. It is not the new text.
  const rewords = field === "instruction" || field === "message";
  if (actor.core.models && rewords && meansTopic(name)) throw new NotACommand(NO_MODEL);
  const { id, version } = await named(typed, name, { inDoubt: !explicit && underResult });
  return withEditedCard(actor, await editAutomation(actor, id, { [field]: unquoted(value) }), version);
};

const help: Command = async ({ actor }) => just({ message: helpMessage(actor) });

const greet: Command = async (typed) => {
  if (!typed.underResult) return help(typed);
  throw new NotACommand("Hello. Say “help” to see what I can do.");
};

const zone: Command = async ({ actor }, name) => {
  if (!name)
    return just({
      message: say(`Your time zone is ${actor.person.zone ?? "not set"}. To change it, say “zone Europe/Berlin”.`),
    });
  const save = changeZone(actor, name);
  return async (tx) => ({
    message: say(`New automations will use ${await save(tx)}. Those you have keep their own zone.`),
  });
};

const login: Command = async ({ actor, confidential }) => {
  if (!confidential)
    throw new Refusal("forbidden", "A sign-in link is for your eyes only. Ask with /errand login in Slack.");
  return async (tx) => {
    const url = await createSignInLink(tx, actor.core.publicUrl, actor.person.id);
    return {
      message: say(link(url, "Sign in to the dashboard"), `. The link works once, for ${SIGN_IN_MINUTES} minutes.`),
    };
  };
};

const END = String.raw`(?:,?\s+please)?[\s.!?]*$`;

// A capture after whitespace starts with a non-space, or a long run of spaces would backtrack for minutes.
const COMMANDS: [RegExp, Command][] = [
  [new RegExp(`^(?:help|commands)${END}|^$`, "i"), help],
  [/^(?:hi|hello|hey)?[\s.!?]*$/i, greet],
  [
    new RegExp(
      String.raw`^(?:list|ls|(?:list|show)(?:\s+(?:me|all|my|our|the))*\s+(?:automations|reminders|all))${END}`,
      "i",
    ),
    ({ actor }) => listReply(actor),
  ],
  [/^remind\s+(me|us|#[^\s,:]+)(?:[\s,:]+|$)(.*)$/is, remind],
  [/^(?:new|create)\s+([^\n]{1,300}?):\s+(.+)$/is, create],
  [
    new RegExp(
      String.raw`^(?:set\s+)?(?:my\s+)?(?:time\s*)?zone(?:(?:\s+(?:to|is))?[\s:=]+["“]?(\w[\w/+ -]{0,63}?)["”]?)?${END}`,
      "i",
    ),
    zone,
  ],
  [
    new RegExp(String.raw`^(?:change|edit|set)\s+(?:(\S.{0,199}?)\s+)??(${anyOf(FIELDS)})\s*[:=]\s*(.+)$`, "is"),
    change,
  ],
  [new RegExp(String.raw`^(${anyOf(VERBS)})(?::?\s+(\S.{0,199}?))??(?:\s+now)?${END}`, "i"), act],
  [new RegExp(String.raw`^(?:log\s*in|sign\s*in)${END}`, "i"), login],
];

const COURTESY = /^(?:\/errand\b\s*)?(?:(?:hi|hey|hello|please|pls|can you|could you)[\s,]+(?=\w))*/i;

/** Everything that works with no model. Rejects with `NotACommand` when the words are a sentence for the chat agent. */
export function runCommand(typed: Typed, text: string): Promise<Change<Reply>> {
  const words = unquoted(text.trim()).replace(COURTESY, "");
  for (const [pattern, command] of COMMANDS) {
    const match = pattern.exec(words);
    if (match) return command(typed, ...match.slice(1).map((captured = "") => captured.trim()));
  }
  if (/^(change|set)\b/i.test(words))
    throw new NotACommand("To change one, say “change NAME when: every Monday at 9”, or “show NAME” and press Edit.");
  throw new NotACommand(`${NO_MODEL} Reminders and commands work without one: say “help”.`);
}
