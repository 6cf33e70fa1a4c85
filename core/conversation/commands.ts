import type { Automation } from "../automations/automations.ts";
import { link, say } from "../delivery/message.ts";
import type { Actor } from "../operations/actor.ts";
import { createAutomation, editAutomation } from "../operations/editing.ts";
import { findByName, getAutomation } from "../operations/finding.ts";
import { changeZone, scheduleRefusal } from "../operations/schedules.ts";
import { createSignInLink, SIGN_IN_MINUTES } from "../people/sessions.ts";
import { NO_MODEL } from "../runs/explanations.ts";
import { extractSchedule } from "../schedule/index.ts";
import { Refusal } from "../store/refusal.ts";
import type { Change } from "../store/store.ts";
import { helpMessage } from "./help.ts";
import { ACTIONS, just, listReply, type Reply, withCard } from "./replies.ts";

/** The words began like a command but are not one. The chat agent gets them, or else the person gets this message. */
export class NotACommand extends Refusal {
  constructor(message: string) {
    super("bad_input", message);
  }
}

export interface Typed {
  actor: Actor;
  /** It came as a slash command, so a name that matches nothing is a mistake and not a sentence. */
  explicit: boolean;
  /** Nobody else reads the answer, and it is not kept in the outbox in the clear. */
  confidential: boolean;
  /** The automation that "it" means here. */
  topicId: string | null;
}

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

async function named({ actor, explicit, topicId }: Typed, name: string, deleted = false): Promise<Automation> {
  if (/^(|it|this|that)( one| automation)?$/i.test(name)) {
    if (topicId) return getAutomation(actor, topicId);
    throw new NotACommand("Which automation? Add its name, or say “list” to see them.");
  }
  return findByName(actor, name, { deleted }).catch((error: unknown) => {
    throw !explicit && error instanceof Refusal && error.code === "not_found" ? new NotACommand(error.message) : error;
  });
}

/** "What the weather is" has to be found out, not repeated back. */
const ASKS_TO_FIND_OUT = /^(what|which|whether|if|how|who|when|where|with)\b/i;

function split({ actor }: Typed, sentence: string): { when: string; rest: string } {
  const found = extractSchedule(sentence, { zone: actor.person.zone ?? "UTC", now: actor.core.store.clock.now() });
  if (found.ok) return found;
  const refusal = scheduleRefusal(found);
  throw found.unread ? new NotACommand(refusal.message) : refusal;
}

const remind: Command = async (typed, whom, sentence) => {
  const { actor } = typed;
  const { when, rest } = split(typed, sentence);
  if (!rest) throw new NotACommand("What should I remind you of? Say, for example, “remind me in 1 hour to call Sam”.");
  if (actor.core.models && ASKS_TO_FIND_OUT.test(rest)) throw new NotACommand(NO_MODEL);
  const fields = { message: rest, when, to: /^us$/i.test(whom) ? "here" : whom };
  return withCard(actor, await createAutomation(actor, fields, "unless_reminder"));
};

const create: Command = async (typed, when, instruction) => {
  const { actor, explicit } = typed;
  if (!actor.core.models) throw new Refusal("unavailable", NO_MODEL);
  const change = await createAutomation(actor, { when, instruction }, "draft").catch((error: unknown) => {
    throw !explicit && error instanceof Refusal && error.field === "when" ? new NotACommand(error.message) : error;
  });
  return withCard(actor, change);
};

const act: Command = async (typed, verb, name) => {
  const action = VERBS[keyOf(verb)] ?? "show";
  return ACTIONS[action](typed.actor, await named(typed, name, action === "restore"));
};

const change: Command = async (typed, name, field, value) => {
  const { id } = await named(typed, name);
  return withCard(
    typed.actor,
    await editAutomation(typed.actor, id, { [FIELDS[keyOf(field)] ?? field]: value }),
    "Changed.",
  );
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

const COMMANDS: [RegExp, Command][] = [
  [/^(?:help|hi|hello|hey|\?)?[\s.!?]*$/i, async ({ actor }) => just({ message: helpMessage(actor) })],
  [
    new RegExp(
      String.raw`^(?:list|ls|(?:list|show)(?:\s+(?:me|all|my|our))*\s+(?:automations|reminders|all))${END}`,
      "i",
    ),
    ({ actor }) => listReply(actor),
  ],
  [/^remind\s+(me|us|#[^\s,:]+)(?:[\s,:]+|$)(.*)$/is, remind],
  [/^(?:new|create)\s+([^\n]{1,300}?):\s+(.+)$/is, create],
  [new RegExp(String.raw`^(?:change|edit|set)\s+(?:(.{1,200}?)\s+)??(${anyOf(FIELDS)})\s*[:=]\s*(.+)$`, "is"), change],
  [new RegExp(String.raw`^(${anyOf(VERBS)})(?:\s+(.{1,200}?))??(?:\s+now)?${END}`, "i"), act],
  [new RegExp(String.raw`^(?:time\s*)?zone(?:[\s:]+([\w/+ -]{1,64}?))?${END}`, "i"), zone],
  [new RegExp(String.raw`^(?:log\s*in|sign\s*in)${END}`, "i"), login],
];

const COURTESY = /^(?:\/errand\b\s*)?(?:(?:please|can you|could you)[\s,]+)*/i;

/** Everything that works with no model. Rejects with `NotACommand` when the words are a sentence for the chat agent. */
export function runCommand(typed: Typed, text: string): Promise<Change<Reply>> {
  const words = text.trim().replace(COURTESY, "");
  for (const [pattern, command] of COMMANDS) {
    const match = pattern.exec(words);
    if (match) return command(typed, ...match.slice(1).map((captured = "") => captured.trim()));
  }
  throw new NotACommand(`${NO_MODEL} Reminders and commands work without one: say “help”.`);
}
