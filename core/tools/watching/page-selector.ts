import { compile, type Options } from "css-select";
import type { DefaultTreeAdapterTypes } from "parse5";
import { attribute, type Element, type Parent, shownChildren } from "../fetch-page/html-tree.ts";
import { textOf, visibleLines } from "./page-lines.ts";

type Node = DefaultTreeAdapterTypes.Node;

const childrenOf = (node: Node | null): Node[] => (node && "childNodes" in node ? node.childNodes : []);
const contentOf = (node: Node): string => ("value" in node ? node.value : childrenOf(node).map(contentOf).join(""));

const adapter: Options<Node, Element>["adapter"] = {
  isTag: (node) => "tagName" in node,
  getAttributeValue: attribute,
  hasAttrib: (element, name) => attribute(element, name) !== undefined,
  getChildren: childrenOf,
  getName: ({ tagName }) => tagName,
  getParent: ({ parentNode }) => parentNode,
  getSiblings: (node) => ("parentNode" in node ? childrenOf(node.parentNode) : [node]),
  getText: contentOf,
  removeSubsets: (nodes) => nodes,
};

/** The text of every shown element that matches. Undefined if there is none, or if this is no selector. */
export function selectedText(document: Parent, selector: string): string | undefined {
  const matches = matcherFor(selector);
  if (!matches) return undefined;
  const within = (parent: Parent): Element[] =>
    shownChildren(parent).flatMap((child) => (matches(child) ? child : within(child)));
  const found = within(document);
  return found.length > 0 ? textOf(found.flatMap((element) => visibleLines(element))) : undefined;
}

function matcherFor(selector: string): ((element: Element) => boolean) | undefined {
  try {
    return compile<Node, Element>(selector, { adapter });
  } catch {
    return undefined;
  }
}
