import { isReminder } from "../automations/definition.ts";
import { actionOf, button } from "../delivery/actions.ts";
import { type Message, note, paragraph, strong } from "../delivery/message.ts";
import { headlineAndReport } from "./headline.ts";
import { deliverResult, marksOf, reportTrouble } from "./results.ts";
import type { Executor } from "./runner.ts";
import type { AutomationRun } from "./runs.ts";

export const SNOOZES = { short: "in 15 minutes", hour: "in 1 hour", day: "tomorrow at 09:00" };

function messageOf(run: AutomationRun): Message {
  const { text } = run.definition.task;
  const marks = marksOf(run).map((mark) => note(mark));
  if (!isReminder(run.definition)) return { blocks: [paragraph(text), ...marks] };
  const snooze = (label: string, choice: keyof typeof SNOOZES) => button(label, actionOf("snooze", run.id, choice));
  return {
    blocks: [paragraph(strong("Reminder:"), " ", text), ...marks],
    buttons: [
      button("Done", actionOf("done", run.id), "primary"),
      snooze("Snooze 15 min", "short"),
      snooze("Snooze 1 hour", "hour"),
      snooze("Snooze until tomorrow", "day"),
    ],
  };
}

/** Posts a fixed message, exactly as it was written. */
export const messageExecutor: Executor<AutomationRun> = {
  execute: async (run) => ({ status: "completed", ...headlineAndReport(run.definition.task.text) }),
  announce: (run, outcome) =>
    outcome.status === "completed" ? deliverResult(run, { message: messageOf(run) }) : reportTrouble(run, outcome),
};
