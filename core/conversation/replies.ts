import type { Automation } from "../automations/automations.ts";
import { type Message, say, strong } from "../delivery/message.ts";
import { post } from "../delivery/outbox.ts";
import type { Actor } from "../operations/actor.ts";
import { listCurrent } from "../operations/finding.ts";
import { runNow } from "../operations/running.ts";
import { skipNextRun, undoSkips } from "../operations/skipping.ts";
import { deleteAutomation, pauseAutomation, restoreAutomation, resumeAutomation } from "../operations/switching.ts";
import { directChatOf } from "../people/people.ts";
import type { Place } from "../store/shapes.ts";
import type { Change, Tx } from "../store/store.ts";
import { automationCard, LIST_LENGTH, listCard, namesOf } from "./cards.ts";

export interface Reply {
  message: Message;
  /** What it is about, so that "it" can mean that next. */
  automationId?: string;
}

export const sendReply = (tx: Tx, personId: string | null, place: Place, reply: Reply, runId?: string): Promise<void> =>
  post(tx, { kind: "reply", personId, place, runId, ...reply });

export const cardReply = (actor: Actor, automation: Automation, remark?: string): Reply => ({
  message: automationCard(actor, automation, remark),
  automationId: automation.id,
});

/** Makes the change, and answers with the automation as it was saved. */
export const withCard =
  (actor: Actor, change: Change<Automation>, remark?: string): Change<Reply> =>
  async (tx) =>
    cardReply(actor, await change(tx), remark);

export const withEditedCard =
  (actor: Actor, change: Change<Automation>, fromVersion: number): Change<Reply> =>
  async (tx) => {
    const saved = await change(tx);
    return cardReply(actor, saved, saved.version === fromVersion ? "Nothing changed." : "Changed.");
  };

export const just =
  (reply: Reply): Change<Reply> =>
  async () =>
    reply;

/** For words that may not have been meant as the order that they look like. */
export const askToConfirm = (actor: Actor, automation: Automation, action: keyof typeof ACTIONS): Change<Reply> =>
  just(
    cardReply(
      actor,
      automation,
      `Nothing has changed yet. If you want to ${action === "resume" ? "turn on" : action} this automation, press the button.`,
    ),
  );

export const listReply = async (actor: Actor): Promise<Change<Reply>> =>
  just({ message: listCard(actor, await listCurrent(actor, LIST_LENGTH)) });

type Action = (actor: Actor, automation: Automation) => Promise<Change<Reply>>;

/** What can be done to one automation by its name, the same from a command, a button and the chat agent. */
export const ACTIONS = {
  show: async (actor, automation) => just(cardReply(actor, automation)),
  pause: async (actor, { id }) => withCard(actor, await pauseAutomation(actor, id)),
  resume: async (actor, { id }) => withCard(actor, await resumeAutomation(actor, id)),
  delete: async (actor, { id }) => withCard(actor, await deleteAutomation(actor, id)),
  restore: async (actor, { id }) => withCard(actor, await restoreAutomation(actor, id)),
  skip: async (actor, { id }) => withCard(actor, await skipNextRun(actor, id)),
  unskip: async (actor, { id }) => withCard(actor, await undoSkips(actor, id)),
  async run(actor, { id }) {
    const start = await runNow(actor, id);
    return async (tx) => {
      const { automation, audience } = await start(tx);
      const verb = automation.state === "draft" ? "Trying " : "Running ";
      const here = actor.room ?? (await directChatOf(tx.db, actor.person.id, actor.surface));
      const elsewhere = audience.some((chat) => chat.id === here.id) ? "" : ` The result goes to ${namesOf(audience)}.`;
      return { message: say(verb, strong(automation.definition.title), ` now.${elsewhere}`), automationId: id };
    };
  },
} satisfies Record<string, Action>;
