import { lockAutomation } from "../automations/automations.ts";
import type { JobData } from "../store/jobs.ts";
import type { Lease } from "../store/lease.ts";
import type { Change, Store } from "../store/store.ts";
import type { JobHandler } from "../store/worker.ts";
import { INTERNAL_ERROR } from "./explanations.ts";
import { Journal, RunCancelled } from "./journal.ts";
import type { Postponed } from "./loop.ts";
import { closeRun, findLiveRun, type LiveRun, type Outcome } from "./runs.ts";
import { privacyOf } from "./steps.ts";

/** One kind of task. */
export interface Executor<Run extends LiveRun> {
  execute(run: Run, journal: Journal): Promise<Outcome | Postponed>;
  /** Posts the result, or tells someone why there is none. Commits with the run's end. */
  announce(run: Run, outcome: Outcome, journal: Journal): Change;
}

const WAIT_FOR_TURN_MS = 500;

/** Takes a run from its job to its end. The end, the deliveries and the end of the job are one transaction. */
export function createRunner<Run extends LiveRun>(
  store: Store,
  executor: Executor<Run>,
): JobHandler<JobData["model_run"]> {
  async function attempt(runId: string, lease: Lease, execute: Executor<Run>["execute"]): Promise<void> {
    const run = (await findLiveRun(store.db, runId)) as Run | undefined;
    if (!run) return lease.finish(async () => {});
    const journal = await Journal.open(store, run, lease);
    const ending = await execute(run, journal).catch((error: unknown) => {
      if (!(error instanceof RunCancelled)) throw error;
    });
    if (!ending) return lease.finish((tx) => journal.flush(tx));
    if ("postponeMs" in ending) return lease.postpone(ending.postponeMs, (tx) => journal.flush(tx));

    const announcement = executor.announce(run, ending, journal);
    await lease.finish(async (tx) => {
      // Suspending and counting failures lock the automation, and a pause locks that before its runs.
      if (run.automationId && (ending.needs || ending.status === "failed" || run.failures))
        await lockAutomation(tx, run.automationId);
      const closed = await closeRun(tx, run.id, journal.startedAt, { ...ending, privacy: privacyOf(journal.steps) });
      await journal.flush(tx);
      if (closed) await announcement(tx);
    });
    store.log[ending.reason ? "info" : "debug"](
      { run: run.id, status: ending.status, reason: ending.reason },
      "a run ended",
    );
  }

  return {
    async run({ runId, behind }, lease) {
      if (behind && (await findLiveRun(store.db, behind))) return lease.postpone(WAIT_FOR_TURN_MS);
      return attempt(runId, lease, executor.execute);
    },
    giveUp: ({ runId }, lease) => attempt(runId, lease, async () => INTERNAL_ERROR),
  };
}
