import { type DefaultTreeAdapterTypes, defaultTreeAdapter, parse } from "parse5";
import { UnreadablePage } from "./unreadable-page.ts";

export type Element = DefaultTreeAdapterTypes.Element;
export type Parent = DefaultTreeAdapterTypes.ParentNode;

/** The parser's time grows with the square of the depth, and rendering recurses. */
const MAX_DEPTH = 1000;
const NEVER_SHOWN = new Set(["head", "title", "script", "style", "template", "datalist", "noembed", "rp"]);
const HIDING_STYLE = /(^|;)\s*(display\s*:\s*none|visibility\s*:\s*hidden)/i;

export function parseHtml(html: string): Parent {
  let depth = 0;
  const treeAdapter: typeof defaultTreeAdapter = {
    ...defaultTreeAdapter,
    onItemPush() {
      if (++depth > MAX_DEPTH) throw new UnreadablePage(`is nested more than ${MAX_DEPTH} elements deep`);
    },
    onItemPop() {
      depth--;
    },
  };
  return parse(html, { treeAdapter, scriptingEnabled: false });
}

export const attribute = (element: Element, name: string): string | undefined =>
  element.attrs.find((candidate) => candidate.name === name)?.value;

export function findElement(parent: Parent, matches: (element: Element) => boolean): Element | undefined {
  for (const child of parent.childNodes) {
    if (!("tagName" in child)) continue;
    const found = matches(child) ? child : findElement(child, matches);
    if (found) return found;
  }
  return undefined;
}

export const ownText = (element: Element | undefined): string =>
  element?.childNodes.map((child) => ("value" in child ? child.value : "")).join("") ?? "";

export const shownChildren = (parent: Parent): Element[] =>
  parent.childNodes.filter((child) => "tagName" in child).filter(isShown);

export function isShown(element: Element): boolean {
  const { tagName } = element;
  if (NEVER_SHOWN.has(tagName)) return false;
  // Scripts reveal both of these at once: a whole page that waits for its load, and a section that React streams.
  if (tagName === "html" || tagName === "body" || attribute(element, "id")?.startsWith("S:")) return true;
  if (tagName === "dialog" && attribute(element, "open") === undefined) return false;
  const hidden = attribute(element, "hidden");
  return (hidden === undefined || hidden === "until-found") && !HIDING_STYLE.test(attribute(element, "style") ?? "");
}
