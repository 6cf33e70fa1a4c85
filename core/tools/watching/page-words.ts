import { attribute, type Element, type Parent, shownChildren } from "../fetch-page/html-tree.ts";
import { ancestry, type Line, textOf, tidy, visibleLines } from "./page-lines.ts";

const MAX_LINES_UNDER = 30;
const MENUS = /^(nav|a|button|select)$/;
const HEADINGS = /^(h[1-6]|dt|legend|caption|summary)$/;
const FIGURE = /^\P{L}*\p{L}{0,5}\P{L}*\p{N}\P{L}*\p{L}{0,5}\P{L}*$/u;
const MAX_FIGURE = 40;

const lower = (text: string): string => tidy(text).toLowerCase();
const withoutColon = (text: string): string => lower(text).replace(/ ?[:：]$/, "");
const startOf = (line: Line | undefined): Element[] => ancestry(line?.pieces[0]?.parent);
const inMenu = (elements: Element[]): boolean =>
  elements.some((element) => MENUS.test(element.tagName) || attribute(element, "role") === "navigation");

/** The stretch where the words stand alone or before a value, as in "Price: 249 €", and not in a menu. */
export function textAtLabel(lines: Line[], words: string): string | undefined {
  const wanted = withoutColon(words);
  for (const [index, line] of lines.entries()) {
    const text = line.text.toLowerCase();
    if (!text.includes(wanted)) continue;
    const leads = text.startsWith(wanted) && /^ ?($|[:：\p{N}\p{Sc}])/u.test(text.slice(wanted.length));
    const piece = leads ? line.pieces[0] : line.pieces.find((each) => withoutColon(each.text) === wanted);
    if (piece && !inMenu(ancestry(piece.parent))) return columnUnder(piece.parent) ?? stretchAt(lines, index, wanted);
  }
  return undefined;
}

/** The stretch where the words first stand, if possible as whole words. `anywhere` takes menus and links too. */
export function textAtMention(lines: Line[], words: string, anywhere = false): string | undefined {
  const wanted = withoutColon(words);
  const counts = ({ pieces }: Line): boolean =>
    anywhere || pieces.length === 0 || pieces.some(({ parent }) => !inMenu(ancestry(parent)));
  const mentions = lines.filter((line) => line.text.toLowerCase().includes(wanted) && counts(line));
  const spaced = (text: string): string =>
    ` ${text
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]+/gu, " ")
      .trim()} `;
  const line = mentions.find(({ text }) => spaced(text).includes(spaced(wanted))) ?? mentions[0];
  if (line) return stretchAt(lines, lines.indexOf(line), wanted);
  if (!anywhere) return undefined;
  const pair = lines.findIndex(({ text }, index) =>
    `${text} ${lines[index + 1]?.text ?? ""}`.toLowerCase().includes(wanted),
  );
  return pair < 0 ? undefined : textOf(lines.slice(pair, pair + 2));
}

/** The line, and what belongs to it if it only announces something. */
function stretchAt(lines: Line[], index: number, wanted: string): string {
  const [line, next] = [lines[index] as Line, lines[index + 1]];
  const rest = line.text.toLowerCase().replace(wanted, "");
  const hasValue = /\p{N}|[:：] ?\S/u.test(rest);
  const isHeading = startOf(line).some(({ tagName }) => HEADINGS.test(tagName));
  const isBare = !/[\p{L}\p{N}\p{So}]/u.test(rest);
  if (isBare || (!hasValue && (isHeading || /[:：]$/.test(rest))))
    return textOf(withNeighbour(lines, index, isHeading));
  const hasFigureUnder = !hasValue && next && next.text.length <= MAX_FIGURE && FIGURE.test(next.text);
  return textOf(hasFigureUnder ? [line, next] : [line]);
}

/** With the block that follows, or with the line above where the two share a box of their own. */
function withNeighbour(lines: Line[], index: number, isHeading: boolean): Line[] {
  const own = startOf(lines[index]);
  const shared = (other: Line | undefined): number => startOf(other).filter((element) => own.includes(element)).length;
  const [above, below] = [shared(lines[index - 1]), shared(lines[index + 1])];
  if (!isHeading && above > below) return lines.slice(index - 1, index + 1);
  const block = startOf(lines[index + 1]).at(-1 - below);
  const belongs = (line: Line): boolean => {
    const beside = startOf(line).at(-1 - below);
    return block !== undefined && (beside === block || (block.tagName === "dd" && beside?.tagName === "dd"));
  };
  const further = lines.slice(index + 2, index + 1 + MAX_LINES_UNDER);
  const end = further.findIndex((line) => !belongs(line));
  return lines.slice(index, index + 2 + (end < 0 ? further.length : end));
}

/** If the node is in the head of a table's column: that column, each cell with the first of its row. */
function columnUnder(node: Parent): string | undefined {
  const elements = ancestry(node);
  const [cell, row, section, table] = elements.slice(
    Math.max(
      elements.findIndex(({ tagName }) => /^t[dh]$/.test(tagName)),
      0,
    ),
  );
  if (!cell || !row || !section || table?.tagName !== "table") return undefined;
  const heads = shownChildren(row);
  if (section.tagName !== "thead" && !heads.every(({ tagName }) => tagName === "th")) return undefined;
  const column = heads.indexOf(cell);
  const rows = shownChildren(table).flatMap(shownChildren);
  const shown = (each: Element): Line[] =>
    shownChildren(each).flatMap((inner, at) => (at === 0 || at === column ? visibleLines(inner) : []));
  const under = rows.slice(rows.indexOf(row));
  return under.length > 1 ? under.map((each) => tidy(textOf(shown(each)))).join("\n") : undefined;
}
