import { z } from "zod";
import type { AllowedHost } from "../network/allowed-hosts.ts";
import { explainFetchError } from "../network/fetch-failure.ts";
import { defineTool, type Tool, type ToolResult } from "../tool.ts";
import { createPageCache } from "./page-cache.ts";
import type { ReadPage } from "./read-page.ts";

const MAX_HOST_CHARACTERS = 260;

export function createFetchPage(allowed: AllowedHost[]): Tool {
  const cache = createPageCache();
  let reader: Promise<ReadPage> | undefined;

  async function readFresh(url: URL, signal: AbortSignal): Promise<string[]> {
    reader ??= import("./read-page.ts").then(({ createPageReader }) => createPageReader(allowed));
    cache.forget(url.href);
    const parts = await (await reader)(url, signal);
    if (parts.length > 1) cache.keep(url.href, parts);
    return parts;
  }

  return defineTool({
    name: "fetch_page",
    description: "Read a web page as text.",
    effect: "read",
    input: z.object({ url: z.string(), part: z.number().optional() }),
    async run(input, signal): Promise<ToolResult> {
      const url = parsePageUrl(input.url);
      const source = url?.host || "invalid URL";
      if (!url) return { failed: true, source, text: "That is not a URL. Give one like https://example.com/page." };
      const part = Math.max(1, Math.trunc(input.part ?? 1));
      try {
        const kept = part > 1 ? cache.find(url.href) : undefined;
        const parts = kept ?? (await readFresh(url, signal));
        const text = parts[part - 1];
        if (text === undefined) return { source, text: `There is no part ${part}: the last is part ${parts.length}.` };
        return { source, text: text.trimEnd() + partLine(part, parts.length, !kept) };
      } catch (error) {
        const text = signal.aborted
          ? `Reading ${source} timed out. Try again later, or try another source.`
          : explainFetchError(error, source);
        return { failed: true, source, text };
      }
    },
  });
}

function parsePageUrl(written: string): URL | undefined {
  // Slack wraps a link as <url> or <url|label>.
  const text = written.trim().replace(/^<([^|>]+)(\|.*)?>$/, "$1");
  const hasScheme = /^[a-z][a-z\d+.-]*:(?!\d+([/?#]|$))/i.test(text);
  const url = URL.parse(hasScheme ? text : `https://${text}`);
  if (!url || url.host.length > MAX_HOST_CHARACTERS) return undefined;
  url.hash = "";
  return url;
}

function partLine(part: number, total: number, fresh: boolean): string {
  if (total === 1) return "";
  const next = part < total ? `ask for part ${part + 1}` : "the end";
  const warning = fresh && part > 1 ? " The page was fetched anew, so earlier parts may differ." : "";
  return `\n\nPart ${part} of ${total}; ${next}.${warning}`;
}
