import { type CommandResponse, fromKysely, type Job } from "pg-boss";
import { SECOND } from "./clock.ts";
import { type Envelope, LEASE_SECONDS } from "./jobs.ts";
import type { Change, Store, Tx } from "./store.ts";

export class LeaseLost extends Error {
  constructor() {
    super("Another attempt has taken this job over.");
  }
}

/**
 * One attempt's hold on a job. Every write goes through it, and begins by locking the job at this attempt's number, so
 * an attempt that was given up for dead changes nothing: its transaction rolls back with `LeaseLost`.
 */
export class Lease {
  readonly job: Job<Envelope>;
  readonly #store: Store;
  readonly #abort = new AbortController();
  #renewedAt: number;

  /** `askedAt` is the wall-clock time just before the job was fetched. */
  constructor(store: Store, job: Job<Envelope>, askedAt: number) {
    this.#store = store;
    this.job = job;
    this.#renewedAt = askedAt;
  }

  /** Aborts when the lease is lost or the process is stopping. */
  get signal(): AbortSignal {
    return this.#abort.signal;
  }

  /** The attempt before this one was cut off, so whatever it was doing outside the database may have happened. */
  get followsInterruption(): boolean {
    return this.job.retryCount > 0 && this.job.data.postponedBy !== this.job.retryCount - 1;
  }

  transact<T>(change: Change<T>): Promise<T> {
    return this.#fenced("touch", change);
  }

  /** Commits the change and the end of the job together. */
  finish<T>(change: Change<T>): Promise<T> {
    return this.#fenced("deleteJob", change);
  }

  /** Frees this place and comes back later. On an ordered queue, the jobs behind this one keep waiting. */
  postpone(delayMs: number, change?: Change): Promise<void> {
    return this.giveBack(delayMs, { postponedBy: this.job.retryCount }, change);
  }

  /** Call before an effect outside the database. Free unless the heartbeat is overdue, as after a freeze. */
  async confirm(): Promise<void> {
    this.signal.throwIfAborted();
    if (Date.now() - this.#renewedAt > (LEASE_SECONDS * SECOND) / 2) await this.transact(async () => {});
  }

  async giveBack(delayMs: number, record: Partial<Envelope>, change?: Change): Promise<void> {
    const { boss, hints } = this.#store;
    const { name, id, data } = this.job;
    await this.#fenced("fail", async (tx) => {
      const envelope: Envelope = { ...data, returned: (data.returned ?? 0) + 1, ...record };
      await boss.update(name, envelope, { id, startAfter: `${Math.ceil(delayMs)} ms`, db: fromKysely(tx.db) });
      await change?.(tx);
    });
    setTimeout(() => hints.send(name), Math.ceil(delayMs) + 2).unref();
  }

  renewed(askedAt: number): void {
    this.#renewedAt = askedAt;
  }

  abort(reason: Error): void {
    this.#abort.abort(reason);
  }

  #fenced<T>(command: "touch" | "deleteJob" | "fail", change: Change<T>): Promise<T> {
    return this.#store.transact(async (tx) => {
      if ((await this.#send(command, tx)).affected === 0) throw new LeaseLost();
      return change(tx);
    });
  }

  #send(command: "touch" | "deleteJob" | "fail", tx: Tx): Promise<CommandResponse> {
    const { boss } = this.#store;
    const { name, id, retryCount } = this.job;
    const options = { db: fromKysely(tx.db) };
    return command === "fail"
      ? boss.fail(name, { id, retryCount }, undefined, options)
      : boss[command](name, { id, retryCount }, options);
  }
}
