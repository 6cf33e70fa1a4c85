import { cleanText } from "../documents/text.ts";
import { UnreadableFile } from "../documents/unreadable-file.ts";
import { serveJobs } from "../workers/serve.ts";
import { decodePage } from "./decode-page.ts";
import type { Download } from "./download.ts";
import { htmlToText } from "./html-to-text.ts";
import { splitIntoParts } from "./split-into-parts.ts";
import { UnreadablePage } from "./unreadable-page.ts";

export type Conversion = { parts: string[] } | { problem: string };

/** Absolute links and spanning cells can make the text far longer than its HTML. */
const MAX_TEXT_CHARACTERS = 10_000_000;

async function textOf(page: Download): Promise<string> {
  if (page.format === "pdf") return (await import("../documents/pdf.ts")).readPdf(page.bytes);
  const decoded = decodePage(page);
  return page.format === "html" ? htmlToText(decoded, page.url) : decoded;
}

async function convert(page: Download): Promise<Conversion> {
  try {
    const written = await textOf(page);
    if (written.length > MAX_TEXT_CHARACTERS) return { problem: "has too much text to read" };
    const text = cleanText(written);
    if (!text) return { problem: "has no text" };
    return { parts: splitIntoParts(page.redirected ? `Redirected to ${page.url.slice(0, 300)}\n${text}` : text) };
  } catch (error) {
    if (error instanceof UnreadablePage || error instanceof UnreadableFile) return { problem: error.message };
    throw error;
  }
}

serveJobs(convert);
