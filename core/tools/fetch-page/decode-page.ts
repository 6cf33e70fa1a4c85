import { decodeBuffer } from "encoding-sniffer";
import type { Download } from "./download.ts";

const BYTE_ORDER_MARK_BYTES = 3;

export const decodePage = (page: Pick<Download, "bytes" | "charset" | "format">): string =>
  decodeBuffer(Buffer.from(page.bytes), {
    transportLayerEncodingLabel: page.charset,
    defaultEncoding: "utf-8",
    // A <meta charset> that is quoted in JSON or plain text declares nothing.
    maxBytes: page.format === "text" ? BYTE_ORDER_MARK_BYTES : undefined,
  });
