import { createAutomationExecutor } from "./automation-executor.ts";
import { createMissionExecutor } from "./mission-executor.ts";
import type { Works } from "./outfit.ts";
import type { Executor } from "./runner.ts";
import type { LiveRun } from "./runs.ts";

/** All unattended work of agents, which shares one queue. */
export function createAgentExecutor(works: Works): Executor<LiveRun> {
  const [automations, missions] = [createAutomationExecutor(works), createMissionExecutor(works)];
  const executorOf = ({ automationId }: LiveRun): Executor<LiveRun> => (automationId ? automations : missions);
  return {
    execute: (run, journal) => executorOf(run).execute(run, journal),
    announce: (run, outcome, journal) => executorOf(run).announce(run, outcome, journal),
  };
}
