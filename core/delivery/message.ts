/**
 * The one message tree. Core builds it and each surface renders it. A string in the tree is always literal text: the
 * tree has no node for HTML, an image or a mention, so nothing a model or a web page wrote can produce one.
 */
export type Inline =
  | string
  | { type: "strong" | "emphasis" | "strike"; children: Inline[] }
  | { type: "code"; text: string }
  /** `url` is http, https or mailto. */
  | { type: "link"; url: string; children: Inline[] };

export type Block =
  /** A note is small print. A newline in any string is a line break. */
  | { type: "paragraph" | "heading" | "note"; children: Inline[] }
  | { type: "quote"; blocks: Block[] }
  /** `start` is the first number of an ordered list, and absent from a bulleted one. */
  | { type: "list"; start?: number; items: Block[][] }
  | { type: "code"; text: string }
  /** The first row is the header. */
  | { type: "table"; rows: Inline[][][] }
  | { type: "rule" };

export interface Button {
  label: string;
  /** Comes back verbatim when pressed. At most 64 ASCII characters, which is all that Telegram carries. */
  action: string;
  style?: "primary" | "danger";
  /** The press opens a form, which the surface must ask core for at once instead of storing the press. */
  opensForm?: boolean;
}

export interface Message {
  blocks: Block[];
  buttons?: Button[];
}

export const strong = (...children: Inline[]): Inline => ({ type: "strong", children });
export const code = (text: string): Inline => ({ type: "code", text });
export const link = (url: string, label: string): Inline => ({ type: "link", url, children: [label] });
export const paragraph = (...children: Inline[]): Block => ({ type: "paragraph", children });
export const note = (...children: Inline[]): Block => ({ type: "note", children });
export const quote = (text: string): Block => ({ type: "quote", blocks: [paragraph(text)] });
export const bullets = (items: Inline[][]): Block => ({ type: "list", items: items.map((i) => [paragraph(...i)]) });
export const say = (...children: Inline[]): Message => ({ blocks: [paragraph(...children)] });

export function inlineText(inlines: Inline[]): string {
  return inlines
    .map((node) => (typeof node === "string" ? node : node.type === "code" ? node.text : inlineText(node.children)))
    .join("");
}

/** The words alone, for notifications and for a model's view of what was said. */
export function plainText(blocks: Block[]): string {
  return blocks.map(blockText).join("\n");
}

function blockText(block: Block): string {
  switch (block.type) {
    case "quote":
      return plainText(block.blocks);
    case "list":
      return block.items.map((item) => `- ${plainText(item)}`).join("\n");
    case "code":
      return block.text;
    case "table":
      return block.rows.map((row) => row.map(inlineText).join(" | ")).join("\n");
    case "rule":
      return "---";
    default:
      return inlineText(block.children);
  }
}
