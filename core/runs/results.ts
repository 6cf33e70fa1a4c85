import { formatInstant } from "../automations/times.ts";
import { actionOf, button } from "../delivery/actions.ts";
import { parseMarkdown } from "../delivery/markdown.ts";
import { type Message, say, strong } from "../delivery/message.ts";
import { tell } from "../delivery/notices.ts";
import { type Letter, placeOf, post } from "../delivery/outbox.ts";
import type { Change } from "../store/store.ts";
import { type AutomationRun, followsSkip, type Outcome } from "./runs.ts";

/** What sets this run apart from an ordinary slot. */
export function marksOf({ mode, late, dueAt, definition }: AutomationRun): string[] {
  if (late) return [`late, was due ${formatInstant(dueAt, definition.zone)}`];
  return mode === "trial" ? ["trial run"] : [];
}

/** One delivery for each destination that a person chose. */
export const deliverResult =
  (run: AutomationRun, content: Pick<Letter, "message" | "thread">): Change =>
  async (tx) => {
    const { id: runId, personId, automationId, definition, input } = run;
    for (const chat of input.audience ?? definition.destinations) {
      const about = { title: definition.title, chatName: chat.name };
      await post(tx, { kind: "result", personId, runId, automationId, place: placeOf(chat), about, ...content });
    }
  };

/** Tells the owner why a run has no result. Of a streak of skips, they hear the first. */
export function reportTrouble(run: AutomationRun, { status, explanation, report }: Outcome): Change {
  const { id: runId, personId, automationId, definition, input } = run;
  const verb = status === "skipped" ? "was skipped" : "failed";
  const message: Message = {
    ...say(strong(definition.title), ` ${verb}. ${explanation}`),
    buttons: [button("Run again", actionOf(run.mode === "trial" ? "try" : "run", automationId))],
  };
  const thread = report ? { blocks: parseMarkdown(report) } : undefined;
  return async (tx) => {
    if (status === "skipped" && run.mode === "slot" && (await followsSkip(tx.db, automationId, runId))) return;
    await tell(tx, { personId, surface: input.surface, runId, automationId, message, thread });
    if (input.requestedBy && input.requestedBy !== personId) {
      const short = say(strong(definition.title), ` ${verb}. I have told its owner why.`);
      await tell(tx, { personId: input.requestedBy, surface: input.surface, message: short });
    }
  };
}
