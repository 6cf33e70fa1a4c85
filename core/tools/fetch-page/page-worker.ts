import { decodeBuffer } from "encoding-sniffer";
import type { Download } from "./download.ts";
import { htmlToText } from "./html-to-text.ts";
import { splitIntoParts } from "./split-into-parts.ts";
import { UnreadablePage } from "./unreadable-page.ts";

export type Conversion = { parts: string[] } | { problem: string };

const BYTE_ORDER_MARK_BYTES = 3;
/** Absolute links and spanning cells can make the text far longer than its HTML. */
const MAX_TEXT_CHARACTERS = 10_000_000;

function convert(page: Download): Conversion {
  const decoded = decodeBuffer(Buffer.from(page.bytes), {
    transportLayerEncodingLabel: page.charset,
    defaultEncoding: "utf-8",
    // A <meta charset> that is quoted in JSON or plain text declares nothing.
    maxBytes: page.format === "text" ? BYTE_ORDER_MARK_BYTES : undefined,
  });
  try {
    const written = page.format === "html" ? htmlToText(decoded, page.url) : decoded;
    if (written.length > MAX_TEXT_CHARACTERS) return { problem: "has too much text to read" };
    const text = withoutControlCharacters(written.replace(/\r\n?/g, "\n")).trimEnd();
    if (!text) return { problem: "has no text" };
    return { parts: splitIntoParts(page.redirected ? `Redirected to ${page.url.slice(0, 300)}\n${text}` : text) };
  } catch (error) {
    if (error instanceof UnreadablePage) return { problem: error.message };
    throw error;
  }
}

/** Postgres, where the reply is stored, takes no NUL in text. */
const withoutControlCharacters = (text: string): string => text.replace(/[^\P{Cc}\n\t]/gu, "");

process.on("message", (page: Download) => process.send?.(convert(page)));
