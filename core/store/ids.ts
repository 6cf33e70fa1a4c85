import { randomInt } from "node:crypto";

/** Ids from one process sort in the order they were made, which the ordered queues and the list cursors rely on. */
export { v7 as orderedId } from "uuid";

const UNMISTAKABLE = "23456789abcdefghjkmnpqrstuvwxyz";

/** Short enough to type in a command. */
export const shortId = (): string =>
  Array.from({ length: 10 }, () => UNMISTAKABLE[randomInt(UNMISTAKABLE.length)]).join("");
