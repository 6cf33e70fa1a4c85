import { expect, it, onTestFinished, vi } from "vitest";
import { createPageCache } from "./page-cache.ts";

it("forgets a page after five minutes", () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const cache = createPageCache();
  cache.keep("a", ["text"]);
  vi.advanceTimersByTime(5 * 60_000);
  expect(cache.find("a")).toBeUndefined();
});

it.each([
  [101, 1],
  [4, 5_000_000],
])("drops the oldest of %i pages of %i characters", (pages, characters) => {
  const cache = createPageCache();
  for (let page = 0; page < pages; page++) cache.keep(`${page}`, ["x".repeat(characters)]);
  expect(cache.find("0")).toBeUndefined();
  expect(cache.find("1")).toHaveLength(1);
});
