import { STATUS_CODES } from "node:http";
import { MIMEType } from "node:util";
import type { Response } from "undici";
import { FetchFailure } from "../network/fetch-failure.ts";
import { discardBody, type GuardedFetch } from "../network/guarded-fetch.ts";

const MAX_MEGABYTES = 5;
const ACCEPT = "text/html, application/json;q=0.9, application/xml;q=0.9, text/*;q=0.9, */*;q=0.1";

export interface Download {
  /** Where the page was found, after redirects. */
  url: string;
  redirected: boolean;
  format: "html" | "xml" | "text";
  charset?: string;
  bytes: Uint8Array;
}

export async function download(fetch: GuardedFetch, url: URL, signal: AbortSignal): Promise<Download> {
  const response = await fetch(url, { accept: ACCEPT, signal });
  const { host } = new URL(response.url);
  try {
    if (!response.ok) throw new FetchFailure(explainStatus(response.status, host));
    const type = declaredType(response);
    return {
      url: response.url,
      redirected: response.url !== url.href,
      format: formatOf(type.essence, host),
      charset: type.params.get("charset") ?? undefined,
      bytes: await readBody(response, host),
    };
  } finally {
    await discardBody(response);
  }
}

function declaredType(response: Response): MIMEType {
  // A header that was sent twice arrives joined by a comma.
  return new MIMEType(response.headers.get("content-type")?.split(",")[0] || "text/plain");
}

function formatOf(type: string, host: string): Download["format"] {
  if (type === "text/html" || type === "application/xhtml+xml") return "html";
  if (/^(text|application)\/(.+\+)?xml$/.test(type)) return "xml";
  if (/^text\/|^application\/(.+\+|x-nd)?json$/.test(type)) return "text";
  throw new FetchFailure(
    `${host} sent ${type.slice(0, 100)}, but only HTML, plain text, JSON and XML can be read. Look for a version in one of those.`,
  );
}

async function readBody(response: Response, host: string): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > MAX_MEGABYTES * 2 ** 20) {
      throw new FetchFailure(
        `The page at ${host} is larger than the limit of ${MAX_MEGABYTES} MB. Try a smaller page.`,
      );
    }
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function explainStatus(status: number, host: string): string {
  const cause = `${host} answered HTTP ${status} ${STATUS_CODES[status] ?? ""}`.trim();
  if (status === 401 || status === 403) return `${cause}. It needs a sign-in or turns bots away; try another source.`;
  if (status === 408 || status === 429 || status >= 500) return `${cause}. Try again later.`;
  return `${cause}. Check the URL.`;
}
