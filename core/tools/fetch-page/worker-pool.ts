import { type ChildProcess, fork } from "node:child_process";
import { addAbortListener, once } from "node:events";
import { extname } from "node:path";
import pLimit from "p-limit";
import { FetchFailure } from "../network/fetch-failure.ts";
import type { Download } from "./download.ts";
import type { Conversion } from "./page-worker.ts";

const MAX_WORKERS = 2;
const MAX_HEAP_MEGABYTES = 256;
const MAX_WORK_MS = 10_000;
const IDLE_MS = 10_000;
const WORKER_FILE = new URL(`./page-worker${extname(import.meta.filename)}`, import.meta.url);

const whenWorkerIsFree = pLimit(MAX_WORKERS);
const idleWorkers = new Map<ChildProcess, NodeJS.Timeout>();

/** Rejects as soon as `signal` aborts, also while the page waits its turn. */
export async function convertInWorker(page: Download, signal: AbortSignal): Promise<string[]> {
  const aborted = Promise.withResolvers<never>();
  const listener = addAbortListener(signal, () => aborted.reject(signal.reason));
  try {
    const conversion = await Promise.race([whenWorkerIsFree(convert, page, signal), aborted.promise]);
    if ("parts" in conversion) return conversion.parts;
    throw new FetchFailure(`The page at ${new URL(page.url).host} ${conversion.problem}. Try another page or a feed.`);
  } finally {
    listener[Symbol.dispose]();
  }
}

async function convert(page: Download, signal: AbortSignal): Promise<Conversion> {
  signal.throwIfAborted();
  const worker = takeWorker();
  const exited = new AbortController();
  const onExit = (): void => exited.abort();
  const overtime = AbortSignal.timeout(MAX_WORK_MS);
  try {
    worker.once("exit", onExit).send(page);
    const [conversion] = await once(worker, "message", { signal: AbortSignal.any([signal, overtime, exited.signal]) });
    restWorker(worker);
    return conversion;
  } catch (error) {
    endWorker(worker);
    const outOfMemory = worker.signalCode === "SIGABRT";
    if (outOfMemory || overtime.aborted) return { problem: "is too complex to read" };
    throw exited.signal.aborted ? new Error("the page converter stopped") : error;
  } finally {
    worker.off("exit", onExit);
  }
}

function takeWorker(): ChildProcess {
  const worker = [...idleWorkers.keys()].at(-1) ?? startWorker();
  leaveIdleWorkers(worker);
  worker.ref();
  worker.channel?.ref();
  return worker;
}

/** A process, not a thread: a thread that runs out of heap in one large allocation aborts all of Errand. */
function startWorker(): ChildProcess {
  const worker = fork(WORKER_FILE, {
    execArgv: [`--max-old-space-size=${MAX_HEAP_MEGABYTES}`, "--max-semi-space-size=8", "--stack-size=3000"],
    env: {},
    serialization: "advanced",
    stdio: ["ignore", "ignore", "ignore", "ipc"],
  });
  return worker.on("error", () => leaveIdleWorkers(worker)).on("exit", () => leaveIdleWorkers(worker));
}

function restWorker(worker: ChildProcess): void {
  worker.unref();
  worker.channel?.unref();
  idleWorkers.set(worker, setTimeout(endWorker, IDLE_MS, worker).unref());
}

function endWorker(worker: ChildProcess): void {
  leaveIdleWorkers(worker);
  if (worker.pid) worker.kill("SIGKILL");
}

function leaveIdleWorkers(worker: ChildProcess): void {
  clearTimeout(idleWorkers.get(worker));
  idleWorkers.delete(worker);
}
