import { Refusal } from "../store/refusal.ts";
import { oneLine, shorten } from "../store/text.ts";
import { fill, type Values } from "./placeholders.ts";

const COMPARISON =
  /^(\{\{[^{}]+\}\})\s*(is not empty$|is empty$|does not contain\s|contains\s|!=|==?|>=?|<=?)\s*["“]?(.*?)["”]?$/is;

/** A workflow's condition of this form is worked out by code. Any other is put to a model. */
export const isComparison = (text: string): boolean => COMPARISON.test(text);

/** Refuses text with several numbers, and a comma that could be either a separator or a decimal point. */
function numberIn(text: string): number {
  const [only, another] = text.match(/-?\d(?:[\d,.]*\d)?/g) ?? [];
  const plain = only?.replace(/,(?=\d\d?$)/, ".").replace(/,(?=\d{3}(\D|$))/g, "");
  if (!another && Number.isFinite(Number(plain))) return Number(plain);
  throw new Refusal(
    "bad_input",
    `“${shorten(oneLine(text), 80)}” is not one number. Have the step before give only the number.`,
  );
}

/** Texts are compared without regard to case or spacing. */
export function compare(text: string, values: Values): boolean {
  const [, first = "", operator = "", second = ""] = COMPARISON.exec(text) ?? [];
  const [left = "", right = ""] = fill([first, second], values).map((side) => oneLine(side).toLowerCase());
  const tests: Record<string, () => boolean> = {
    "is empty": () => left === "",
    "is not empty": () => left !== "",
    contains: () => left.includes(right),
    "does not contain": () => !left.includes(right),
    "!=": () => left !== right,
    ">": () => numberIn(left) > numberIn(right),
    ">=": () => numberIn(left) >= numberIn(right),
    "<": () => numberIn(left) < numberIn(right),
    "<=": () => numberIn(left) <= numberIn(right),
  };
  return tests[operator.trim().toLowerCase()]?.() ?? left === right;
}
