const KEEP_MS = 5 * 60_000;
const MAX_PAGES = 100;
const MAX_CHARACTERS = 16_000_000;

interface PageCache {
  find(url: string): string[] | undefined;
  keep(url: string, parts: string[]): void;
  forget(url: string): void;
}

/** Holds the parts of recent pages. When it is full, the oldest pages go; the newest always stays. */
export function createPageCache(): PageCache {
  const pages = new Map<string, { parts: string[]; characters: number; expiry: NodeJS.Timeout }>();
  let heldCharacters = 0;

  function forget(url: string): void {
    const page = pages.get(url);
    if (!page) return;
    clearTimeout(page.expiry);
    heldCharacters -= page.characters;
    pages.delete(url);
  }

  function keep(url: string, parts: string[]): void {
    forget(url);
    const characters = parts.reduce((sum, part) => sum + part.length, 0);
    heldCharacters += characters;
    for (const oldest of pages.keys()) {
      if (pages.size < MAX_PAGES && heldCharacters <= MAX_CHARACTERS) break;
      forget(oldest);
    }
    pages.set(url, { parts, characters, expiry: setTimeout(forget, KEEP_MS, url).unref() });
  }

  return { find: (url) => pages.get(url)?.parts, keep, forget };
}
