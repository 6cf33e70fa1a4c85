import type { AllowedHost } from "../network/allowed-hosts.ts";
import { createGuardedFetch } from "../network/guarded-fetch.ts";
import { download } from "./download.ts";
import { convertInWorker } from "./worker-pool.ts";

/** Resolves to the page's text, in parts. */
export type ReadPage = (url: URL, signal: AbortSignal) => Promise<string[]>;

export function createPageReader(allowed: AllowedHost[]): ReadPage {
  const fetch = createGuardedFetch(allowed);
  return async (url, signal) => convertInWorker(await download(fetch, url, signal), signal);
}
