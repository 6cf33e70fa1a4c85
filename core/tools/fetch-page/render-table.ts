import { attribute, type Element, findElement, shownChildren } from "./html-tree.ts";
import { block, linesOf, type Rendering } from "./rendering.ts";

const MAX_COLUMN_SPAN = 50;

type RenderChildren = (element: Element, rendering: Rendering) => string;
/** By column: the cell from a row above that reaches further down. */
type RowSpans = Map<number, { text: string; rowsLeft: number }>;

/** One line a row. A cell is repeated in each row and column that it spans, so that every line stands alone. */
export function renderTable(table: Element, rendering: Rendering, renderChildren: RenderChildren): string {
  const render = (element: Element): string => renderChildren(element, rendering);
  const cellText = (cell: Element): string => linesOf(render(cell)).join("; ").replaceAll("|", "\\|");
  const lines: string[] = [];
  let hasData = false;
  for (const section of shownChildren(table)) {
    if (section.tagName === "caption") lines.push(render(section));
    const spans: RowSpans = new Map();
    for (const row of shownChildren(section).filter(({ tagName }) => tagName === "tr")) {
      const cells = shownChildren(row).filter(({ tagName }) => tagName === "td" || tagName === "th");
      if (isLayout(cells, spans)) {
        lines.push(cells.map(render).join("\n"));
        continue;
      }
      const columns = fillColumns(cells, spans, cellText);
      if (!columns.some(Boolean)) continue;
      lines.push(`| ${columns.join(" | ")} |`);
      if (!hasData && (section.tagName === "thead" || cells.every(({ tagName }) => tagName === "th")))
        lines.push("|---|");
      hasData = true;
    }
  }
  return block(lines.join("\n"));
}

function isLayout(cells: Element[], spans: RowSpans): boolean {
  if (spans.size > 0 || cells.some((cell) => span(cell, "rowspan") > 1)) return false;
  return cells.length === 1 || cells.some((cell) => findElement(cell, ({ tagName }) => tagName === "table"));
}

function fillColumns(cells: Element[], spans: RowSpans, textOf: (cell: Element) => string): string[] {
  const columns: string[] = [];
  for (const [column, above] of spans) {
    columns[column] = above.text;
    if (--above.rowsLeft === 0) spans.delete(column);
  }
  let column = 0;
  for (const cell of cells) {
    const text = textOf(cell);
    const rowsLeft = span(cell, "rowspan") - 1;
    for (let offset = 0; offset < Math.min(span(cell, "colspan"), MAX_COLUMN_SPAN); offset++) {
      while (columns[column] !== undefined) column++;
      columns[column] = text;
      if (rowsLeft > 0) spans.set(column, { text, rowsLeft });
    }
  }
  return columns;
}

const span = (cell: Element, name: string): number =>
  Math.max(1, Number.parseInt(attribute(cell, name) ?? "", 10) || 1);
