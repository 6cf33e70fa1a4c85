/** Stands in for white space that must survive trimming. The HTML parser lets no NUL through. */
export const KEPT_SPACE = "\0";

export interface Rendering {
  page: { base: string; navigation: string[] };
  listDepth: number;
  preformatted?: boolean;
  inNavigation?: boolean;
}

export const block = (text: string): string => `\n${text}\n`;

export const linesOf = (text: string): string[] =>
  text
    .split("\n")
    .map((line) => line.replace(/ {2,}/g, " ").trim())
    .filter(Boolean);

export const finishText = (text: string): string =>
  linesOf(text)
    .map((line) => line.replaceAll(KEPT_SPACE, " ").trimEnd())
    .join("\n")
    .trimEnd();
