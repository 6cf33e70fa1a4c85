import { withEventLines } from "./composing.ts";
import { headlineAndReport } from "./headline.ts";
import { announce } from "./results.ts";
import type { Executor } from "./runner.ts";
import type { AutomationRun } from "./runs.ts";

/** Posts a fixed message, exactly as it was written, and under it what has happened. */
export const messageExecutor: Executor<AutomationRun> = {
  execute: async (run, { steps }) => ({
    status: "completed",
    ...headlineAndReport(withEventLines(run.definition.task.text, steps)),
  }),
  announce,
};
