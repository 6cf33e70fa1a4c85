import type { PhrasingContent, RootContent } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { gfm } from "micromark-extension-gfm";
import { type Block, type Inline, inlineText, paragraph } from "./message.ts";

const OPTIONS = { extensions: [gfm({ singleTilde: false })], mdastExtensions: [gfmFromMarkdown()] };
const PLAIN_SENTENCE = /^\p{L}[\p{L}\p{N} ,.;!?'’()%$-]*$/u;
const SAFE_URL = /^(https?:\/\/|mailto:)/i;
const MARK_TYPES = { strong: "strong", emphasis: "emphasis", delete: "strike" } as const;

const TOO_DEEP = /^(?:[ \t]*(?:>|[-+*][ \t]|\d{1,9}[.)][ \t])){20}|^[ \t]{120}|[*_[]{60}/m;
const MOST_MARKS_IN_A_PARAGRAPH = 2000;

/** The parser's time grows with the square of nesting and of the marks in one paragraph. No real report comes near. */
const isPathological = (markdown: string): boolean =>
  TOO_DEEP.test(markdown) ||
  markdown
    .split(/\n\s*\n|\n(?=\s*(?:[-+*|]|\d+\.) )/)
    .some((text) => text.split(/[*_[\]`~<]/).length > MOST_MARKS_IN_A_PARAGRAPH);

const linkTo = (url: string | undefined, children: Inline[]): Inline[] =>
  url && SAFE_URL.test(url) ? [{ type: "link", url, children: inlineText(children) ? children : [url] }] : children;

/** Markdown becomes the message tree. HTML stays as the text that was written, and an image becomes a link to it. */
export function parseMarkdown(markdown: string): Block[] {
  if (PLAIN_SENTENCE.test(markdown) || isPathological(markdown)) return [paragraph(markdown)];
  const root = fromMarkdown(markdown, OPTIONS);
  const urls = new Map(
    root.children.flatMap((node) => (node.type === "definition" ? [[node.identifier, node.url]] : [])),
  );

  const inlines = (nodes: PhrasingContent[]): Inline[] => nodes.flatMap(inline);
  const blocks = (nodes: RootContent[]): Block[] => nodes.flatMap(block);

  function inline(node: PhrasingContent): Inline[] {
    switch (node.type) {
      case "strong":
      case "emphasis":
      case "delete":
        return [{ type: MARK_TYPES[node.type], children: inlines(node.children) }];
      case "inlineCode":
        return [{ type: "code", text: node.value }];
      case "link":
        return linkTo(node.url, inlines(node.children));
      case "linkReference":
        return linkTo(urls.get(node.identifier), inlines(node.children));
      case "image":
        return linkTo(node.url, [node.alt ?? ""]);
      case "imageReference":
        return linkTo(urls.get(node.identifier), [node.alt ?? ""]);
      case "footnoteReference":
        return [`[${node.label}]`];
      case "break":
        return ["\n"];
      default:
        return [node.value];
    }
  }

  function block(node: RootContent): Block[] {
    switch (node.type) {
      case "paragraph":
      case "heading":
        return [{ type: node.type, children: inlines(node.children) }];
      case "blockquote":
        return [{ type: "quote", blocks: blocks(node.children) }];
      case "list": {
        const items = node.children.map(({ checked, children }) =>
          prefixed(checked === true ? "☑ " : checked === false ? "☐ " : "", blocks(children)),
        );
        return [{ type: "list", items, ...(node.ordered && { start: node.start ?? 1 }) }];
      }
      case "code":
        return [{ type: "code", text: node.value }];
      case "table":
        return [
          { type: "table", rows: node.children.map((row) => row.children.map((cell) => inlines(cell.children))) },
        ];
      case "thematicBreak":
        return [{ type: "rule" }];
      case "footnoteDefinition":
        return prefixed(`[${node.label}] `, blocks(node.children));
      case "html":
        return [paragraph(node.value)];
      default:
        return [];
    }
  }

  return blocks(root.children);
}

function prefixed(prefix: string, blocks: Block[]): Block[] {
  if (!prefix) return blocks;
  const [first, ...rest] = blocks;
  return first?.type === "paragraph" ? [paragraph(prefix, ...first.children), ...rest] : [paragraph(prefix), ...blocks];
}
