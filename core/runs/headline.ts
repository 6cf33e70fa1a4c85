import { oneLine, shorten } from "../store/text.ts";

const MAX_HEADLINE = 200;

/** The first line heads the rest. A first line that cannot stand as a headline stays in the report too, so nothing is lost. */
export function headlineAndReport(text: string): { headline: string; report?: string } {
  const whole = text.trim();
  const [first = "", ...rest] = whole.split("\n");
  if (/^(```|~~~|\||---)/.test(first)) return { headline: "The result is in the thread.", report: whole };
  const line = oneLine(first.replace(/^#{1,6}\s+/, ""));
  const standsAlone = line.length <= MAX_HEADLINE && !/^([-*+]|\d+[.)])\s/.test(line);
  return { headline: shorten(line, MAX_HEADLINE), report: (standsAlone ? rest.join("\n").trim() : whole) || undefined };
}
