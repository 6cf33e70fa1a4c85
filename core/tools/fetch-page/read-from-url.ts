import { explainFetchError } from "../network/fetch-failure.ts";
import type { ToolResult } from "../tool.ts";

const MAX_HOST_CHARACTERS = 260;

/** Runs a tool's work on the URL that a model wrote. Names the source, and puts any failure into words. */
export async function readFromUrl(
  written: string,
  signal: AbortSignal,
  read: (url: URL) => Promise<ToolResult>,
): Promise<ToolResult> {
  const url = parsePageUrl(written);
  const source = url?.host || "invalid URL";
  if (!url) return { failed: true, source, text: "That is not a URL. Give one like https://example.com/page." };
  try {
    return { ...(await read(url)), source };
  } catch (error) {
    const text = signal.aborted
      ? `Reading ${source} timed out. Try again later, or try another source.`
      : explainFetchError(error, source);
    return { failed: true, source, text };
  }
}

export function parsePageUrl(written: string): URL | undefined {
  // Slack wraps a link as <url> or <url|label>.
  const text = written.trim().replace(/^<([^|>]+)(\|.*)?>$/, "$1");
  const hasScheme = /^[a-z][a-z\d+.-]*:(?!\d+([/?#]|$))/i.test(text);
  const url = URL.parse(hasScheme ? text : `https://${text}`);
  if (!url || url.host.length > MAX_HOST_CHARACTERS) return undefined;
  url.hash = "";
  return url;
}

/** Subscribe buttons link to feed://host/path or feed:https://host/path. */
export const withWebScheme = (url: string): string => url.replace(/^\s*feed:(\/\/)?/i, "");
