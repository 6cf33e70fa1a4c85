import { hash } from "node:crypto";

/** Stands for a thing in a watcher's memory. 48 bits keep the few thousand things of one watcher apart. */
export const markOf = (...parts: unknown[]): string => hash("sha256", JSON.stringify(parts), "base64url").slice(0, 8);

/** The things whose marks are not among `before`. A mark that is there twice accounts for two things. */
export function unmarked<Thing>(things: Thing[], marks: string[], before: string[]): Thing[] {
  const left = Map.groupBy(before, (mark) => mark);
  return things.filter((_, index) => !left.get(marks[index] ?? "")?.pop());
}
