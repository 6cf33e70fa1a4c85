import { addCharges, type Charge, NO_CHARGE, spentOnRun } from "../spend/ledger.ts";
import type { Lease } from "../store/lease.ts";
import type { Change, Store, Tx } from "../store/store.ts";
import type { LiveRun } from "./runs.ts";
import { loadSteps, type Step, type StoredStep } from "./steps.ts";

export class RunCancelled extends Error {}

/**
 * One attempt's record of a run. Steps are noted in memory and written before the next thing that leaves the process,
 * or with the run's end, so a crash can lose only the call that was in flight.
 */
export class Journal {
  readonly steps: Step[];
  readonly store: Store;
  readonly runId: string;
  readonly lease: Lease;
  readonly startedAt: Date;
  spent: Charge;
  readonly #clockZero: number;
  #nextPosition: number;
  #unsaved: StoredStep[] = [];
  #deferred: Change[] = [];

  static async open(store: Store, run: LiveRun, lease: Lease): Promise<Journal> {
    if (run.status === "queued") return new Journal(store, run.id, lease, [], NO_CHARGE);
    return new Journal(store, run.id, lease, await loadSteps(store.db, run.id), await spentOnRun(store.db, run.id));
  }

  private constructor(store: Store, runId: string, lease: Lease, stored: StoredStep[], spent: Charge) {
    this.store = store;
    this.runId = runId;
    this.lease = lease;
    this.spent = spent;
    this.steps = stored.map(({ step }) => step);
    this.startedAt = store.clock.now();
    this.#nextPosition = (stored.at(-1)?.position ?? -1) + 1;
    this.#clockZero = performance.now() - (stored.at(-1)?.elapsedMs ?? 0);
  }

  /** Time spent working. Downtime and backing off do not count. */
  get elapsedMs(): number {
    return Math.round(performance.now() - this.#clockZero);
  }

  /** `began` is the `elapsedMs` at which the step started. */
  note(step: Step, began = this.elapsedMs): void {
    this.steps.push(step);
    this.#unsaved.push(this.#stamp(step, began));
  }

  charge(charge: Charge, settlement?: Change): void {
    this.spent = addCharges(this.spent, charge);
    if (settlement) this.defer(settlement);
  }

  get hasDeferred(): boolean {
    return this.#deferred.length > 0;
  }

  /** Commits with whatever is written next. */
  defer(change: Change): void {
    this.#deferred.push(change);
  }

  /** Writes what has been noted, together with `change`. Rejects with `RunCancelled` if the run has been ended. */
  async save(change?: Change): Promise<void> {
    const deferred = this.#deferred.splice(0);
    let written: StoredStep[] = [];
    try {
      await this.lease.transact(async (tx) => {
        const live = await tx.db
          .updateTable("runs")
          .set((run) => ({ status: "running", started_at: run.fn.coalesce("started_at", run.val(this.startedAt)) }))
          .where("id", "=", this.runId)
          .where("finished_at", "is", null)
          .executeTakeFirst();
        if (live.numUpdatedRows === 0n) throw new RunCancelled();
        // A settlement comes first, since it frees what the next reservation may need.
        for (const each of [...deferred, change]) await each?.(tx);
        written = this.#unsaved.splice(0);
        await this.#insert(tx, written);
      });
    } catch (error) {
      // A run goes on after a refused write or reservation, and must not lose what was to commit with it.
      this.#deferred.unshift(...deferred);
      this.#unsaved.unshift(...written);
      throw error;
    }
  }

  /** Commits a tool's write and the step that reports it, or neither. */
  saveWith(change: Change<Step>, began: number): Promise<void> {
    return this.save(async (tx) => this.note(await change(tx), began));
  }

  /** For the transaction that ends or postpones the run. */
  async flush(tx: Tx): Promise<void> {
    await this.#insert(tx, this.#unsaved.splice(0));
    for (const change of this.#deferred.splice(0)) await change(tx);
  }

  async #insert(tx: Tx, steps: StoredStep[]): Promise<void> {
    const rows = steps.map(({ position, step, at, durationMs, elapsedMs }) => ({
      run_id: this.runId,
      position,
      step: JSON.stringify(step),
      at,
      duration_ms: durationMs,
      elapsed_ms: elapsedMs,
    }));
    if (rows.length > 0) await tx.db.insertInto("run_steps").values(rows).execute();
  }

  #stamp(step: Step, began: number): StoredStep {
    const { elapsedMs } = this;
    return {
      position: this.#nextPosition++,
      step,
      at: this.store.clock.now(),
      durationMs: elapsedMs - began,
      elapsedMs,
    };
  }
}
