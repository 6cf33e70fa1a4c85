import { formatInstant } from "../automations/times.ts";
import type { Verb } from "../delivery/actions.ts";
import { note, paragraph, say } from "../delivery/message.ts";
import type { Actor } from "../operations/actor.ts";
import { decideProposal } from "../operations/editing.ts";
import { getAutomation } from "../operations/finding.ts";
import { answerReminder } from "../operations/running.ts";
import { resumeAutomation } from "../operations/switching.ts";
import { SNOOZES } from "../runs/message-executor.ts";
import { Refusal } from "../store/refusal.ts";
import type { Change } from "../store/store.ts";
import type { PressEvent } from "./events.ts";
import { saveForm } from "./forms.ts";
import { ACTIONS, cardReply, just, type Reply, withCard, withEditedCard } from "./replies.ts";
import { answerQuestion } from "./requests.ts";
import { acceptMove } from "./zone-offers.ts";

type Press = (actor: Actor, id: string, argument: string, event: PressEvent) => Promise<Change<Reply>>;

const byId =
  (action: keyof typeof ACTIONS): Press =>
  async (actor, id) =>
    ACTIONS[action](actor, await getAutomation(actor, id));

const reminderAnswer: Press = async (actor, runId, choice) => {
  const answer = await answerReminder(
    actor,
    runId,
    Object.hasOwn(SNOOZES, choice) ? (choice as keyof typeof SNOOZES) : undefined,
  );
  return async (tx) => {
    const { definition, snoozed } = await answer(tx);
    const verdict = snoozed?.nextRunAt
      ? `Snoozed until ${formatInstant(snoozed.nextRunAt, definition.zone)}`
      : "✓ Done";
    return { message: { blocks: [paragraph(definition.task.text), note(verdict)] }, automationId: snoozed?.id };
  };
};

const PRESSES: Record<Verb, Press> = {
  async on(actor, id, version) {
    const automation = await getAutomation(actor, id);
    if (automation.version === Number(version))
      return withCard(actor, await resumeAutomation(actor, id, Number(version)));
    return just(cardReply(actor, automation, "That card was out of date, so I did nothing. This is how it is now."));
  },
  try: byId("run"),
  run: byId("run"),
  edit: byId("show"),
  save: async (actor, id, version, { values = {} }) =>
    withEditedCard(actor, await saveForm(actor, id, Number(version), values), Number(version)),
  async discard(actor, id) {
    const automation = await getAutomation(actor, id);
    // An old card may still offer Discard for what has since been turned on.
    return ACTIONS[automation.state === "draft" ? "delete" : "show"](actor, automation);
  },
  delete: byId("delete"),
  restore: byId("restore"),
  pause: byId("pause"),
  resume: byId("resume"),
  apply: async (actor, id) => withCard(actor, await decideProposal(actor, id, "applied"), "Changed."),
  cancel: async (actor, id) => withCard(actor, await decideProposal(actor, id, "cancelled"), "Left as it was."),
  unskip: byId("unskip"),
  pick: (actor, id, index) => answerQuestion(actor, id, Number(index)),
  move: async (actor, from, mark) => acceptMove(actor, from, mark),
  stay: async (_actor, from) => just({ message: say(`Your automations stay on ${from} time.`) }),
  done: reminderAnswer,
  snooze: reminderAnswer,
};

export function readAction({ action }: PressEvent): { verb: Verb; id: string; argument: string } {
  const [verb = "", id = "", argument = ""] = action.split(":");
  if (!Object.hasOwn(PRESSES, verb))
    throw new Refusal("bad_input", "That button no longer works. Say “list” to start again.");
  return { verb: verb as Verb, id, argument };
}

/** `redraws` says that the reply takes the place of the message that was pressed. */
export async function press(actor: Actor, event: PressEvent): Promise<{ change: Change<Reply>; redraws: boolean }> {
  const { verb, id, argument } = readAction(event);
  return { change: await PRESSES[verb](actor, id, argument, event), redraws: verb !== "run" && verb !== "try" };
}
