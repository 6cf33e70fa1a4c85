import { realpath } from "node:fs/promises";
import { isAbsolute, relative, sep } from "node:path";

const realOf = async (path: string): Promise<string[]> =>
  isAbsolute(path)
    ? realpath(path).then(
        (real) => [real],
        () => [],
      )
    : [];

/** Those that exist, with their links followed. */
export const realRoots = async (roots: string[]): Promise<string[]> => (await Promise.all(roots.map(realOf))).flat();

/** For paths whose links have been followed. */
export const liesIn = (roots: string[], path: string): boolean =>
  roots.map((root) => relative(root, path)).some((way) => way.split(sep)[0] !== ".." && !isAbsolute(way));

/** Whether the path, with its links followed, is a root or lies under one. False if it is relative or does not exist. */
export async function isUnder(roots: string[], path: string): Promise<boolean> {
  const [real] = await realOf(path);
  return real !== undefined && liesIn(await realRoots(roots), real);
}
