import { refusing } from "../workers/refusing.ts";
import { serveJobs } from "../workers/serve.ts";
import type { Compared, Comparing, Polled } from "./polling.ts";

const COMPARERS = {
  feed: async () => (await import("./feed-items.ts")).compareFeed,
  page: async () => (await import("./page-change.ts")).comparePage,
  json: async () => (await import("./json-change.ts")).compareJson,
};

async function compare(job: Comparing<Polled, unknown, unknown>): Promise<Compared<unknown>> {
  return (await COMPARERS[job.what.kind]())(job as never);
}

// A date that names no zone is read in the process's own.
process.env.TZ = "UTC";
serveJobs(refusing(compare));
