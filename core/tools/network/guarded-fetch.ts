import { Agent, fetch, type Response } from "undici";
import type { AllowedHost } from "./allowed-hosts.ts";
import { FetchFailure } from "./fetch-failure.ts";
import { createGuardedConnector } from "./guarded-connector.ts";

const MAX_REDIRECTS = 5;
const REDIRECT_STATUSES = new Set([301, 302, 303, 307, 308]);
export const USER_AGENT = "Mozilla/5.0 (compatible; Errand)";

/** A GET that resolves for every HTTP status. `explainFetchError` puts a rejection into words. */
export type GuardedFetch = (
  url: URL,
  options: { accept: string; signal: AbortSignal; conditions?: Record<string, string> },
) => Promise<Response>;

export const createGuardedAgent = (allowed: AllowedHost[]): Agent =>
  new Agent({ connect: createGuardedConnector(allowed) });

/** Reaches public addresses and the `allowed` hosts only. This file loads undici: import it on first use. */
export function createGuardedFetch(allowed: AllowedHost[]): GuardedFetch {
  const dispatcher = createGuardedAgent(allowed);
  return async (start, { accept, signal, conditions }) => {
    const headers = { ...conditions, accept, "user-agent": USER_AGENT };
    let url = start;
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      requirePlainWebUrl(url);
      const response = await fetch(url, { dispatcher, headers, signal, redirect: "manual" });
      const location = response.headers.get("location");
      if (!REDIRECT_STATUSES.has(response.status) || location === null) return response;
      await discardBody(response);
      // Headers arrive as Latin-1, while servers write a location in UTF-8.
      url = new URL(Buffer.from(location, "latin1").toString(), url);
    }
    throw new FetchFailure(
      `${start.host} redirected more than ${MAX_REDIRECTS} times. It may need cookies or a sign-in; try another source.`,
    );
  };
}

/** Frees the connection of a response that will not be read. */
export async function discardBody(response: Response): Promise<void> {
  await response.body?.cancel().catch(() => {});
}

function requirePlainWebUrl(url: URL): void {
  if (url.protocol !== "http:" && url.protocol !== "https:") {
    throw new FetchFailure(`Refused: only http and https URLs can be read, not ${url.protocol.slice(0, 20)} ones.`);
  }
  if (url.username || url.password) {
    throw new FetchFailure(`Refused: the URL for ${url.host} holds a user name or password. Use one without.`);
  }
}
