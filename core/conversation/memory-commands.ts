import { findByAgentName } from "../agents/naming.ts";
import { paragraph, quote, strong } from "../delivery/message.ts";
import { teamOfActor } from "../operations/agents.ts";
import { draftCorrection, draftMemory, EVERYONE, findMemory } from "../operations/remembering.ts";
import { orRefusal, Refusal } from "../store/refusal.ts";
import { forgottenReply, memoryReply, savedReply } from "./memory-cards.ts";
import { makeOffer } from "./offers.ts";
import type { Press } from "./presses.ts";
import { just, privately } from "./replies.ts";
import { type Command, command, NotACommand } from "./typed.ts";

/** "Remember to call Sam at 5" is a reminder, and "remember when we spoke?" is a question. */
const IS_NO_RULE = /^(to\s(?!always\b|never\b)|(this|that|it)[.!]*$)|\?$/i;

const remember: Command = async ({ actor, explicit, addressee }, whom, words) => {
  const isScope =
    whom && (EVERYONE.test(whom) || /^me$/i.test(whom) || findByAgentName(await teamOfActor(actor), whom));
  const text = (whom && !isScope ? `for ${whom}: ${words}` : words).replace(/^that\s+/i, "");
  if (!explicit && IS_NO_RULE.test(text))
    throw new NotACommand("For a reminder say “remind me at 5 to call Sam”, and for a rule “remember that …”.");
  return savedReply(actor, await draftMemory(actor, { text, scope: isScope ? whom : addressee }));
};

const keepNote: Command = async ({ actor }, everyone, title, text) =>
  savedReply(actor, await draftMemory(actor, { title, text, scope: everyone || undefined }));

/** Words that fit nothing which is remembered may be about something else: "forget the weather part". */
const orSentence =
  (run: Command): Command =>
  async (typed, ...captured) => {
    const change = await orRefusal(() => run(typed, ...captured));
    if (!(change instanceof Refusal)) return change;
    throw change.code === "not_found" && !typed.explicit ? new NotACommand(change.message) : change;
  };

const forgetOne: Command = async ({ actor, explicit, underResult }, words) => {
  if (/^(about\s+)?(it|this|that)$/i.test(words)) throw new NotACommand("Say “forget” and some words of the rule.");
  const memory = await findMemory(actor, words.replace(/^(that|about|the\s+(rule|note)(\s+(about|that))?)\s+/i, ""));
  if (explicit || words.toLowerCase() === memory.id || !(underResult || memory.title || !memory.personId))
    return forgottenReply(actor, memory.id);
  // A few words can fit by chance, and these would be missed more than a rule of one's own.
  const blocks = [paragraph("Forget this?"), quote(memory.title ? `The note “${memory.title}”` : memory.text)];
  return privately(actor, makeOffer(actor, { kind: "forget", id: memory.id }, blocks, "Forget"));
};

const showOne: Command = async ({ actor }, words) => {
  const { title, text } = await findMemory(actor, words);
  return privately(actor, just({ message: { blocks: [paragraph(strong(title ?? "Rule")), quote(text)] } }));
};

export const REMEMBER: [RegExp, Command] = [
  /^remember(?:\s+for\s+([^\s:][^\n:]{0,59}):|[:,]|(?=\s))\s*(\S.*)$/is,
  remember,
];

export const MEMORY_COMMANDS: [RegExp, Command][] = [
  command(
    String.raw`(?:start\s+|show\s+|list\s+)?(?:my\s+)?(?:memory|memories|rules|notes)|what\s+do\s+you\s+(?:know|remember)(?:\s+about\s+(?:me|us))?`,
    ({ actor }) => memoryReply(actor),
  ),
  command(String.raw`memory\s+(\S.{0,199}?)`, orSentence(showOne)),
  REMEMBER,
  [
    /^(?:new\s+|save\s+)?note\s+(?:for\s+(everyone|(?:the\s+)?(?:team|workspace))[\s,]+)?(?!that\b|to\b)([^\s:][^\n:]{0,99}):\s+(\S.*)$/is,
    keepNote,
  ],
  command(String.raw`forget\s+(?:everything|all)(?:\s+(?:you\s+know\s+)?about\s+me)?`, async ({ actor }) =>
    makeOffer(
      actor,
      { kind: "forget_all" },
      [paragraph("Forget all your rules and notes? That cannot be undone.")],
      "Forget all",
    ),
  ),
  command(String.raw`forget[\s:]+(\S.{0,599}?)`, orSentence(forgetOne)),
  [
    /^correct\s+([^\s:][^\n:]{0,199}):\s*(\S.*)$/is,
    orSentence(async ({ actor }, words, text) =>
      privately(actor, await savedReply(actor, await draftCorrection(actor, words, { text }))),
    ),
  ],
];

export const MEMORY_PRESSES = {
  forget: (actor, id) => forgottenReply(actor, id),
  right: async (actor, id) => savedReply(actor, { ...(await findMemory(actor, id)), inferred: false }),
} satisfies Record<string, Press>;
