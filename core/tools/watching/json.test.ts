import { expect, it } from "vitest";
import { watchedSite } from "./test-watcher.ts";

async function watching(path, body) {
  const { watcher, after } = await watchedSite({ kind: "json", path }, body, "application/json");
  expect(await watcher.news()).toEqual([]);
  return after;
}

it.each(["data.items[0].price", "$.data.items.0.price", `$['data']["items"][-1].price`])("follows %s", async (path) => {
  const body = (price, time) => JSON.stringify({ time, data: { items: [{ price }] } });
  const after = await watching(path, body(249, 1));
  expect(await after(`\ufeff${body(249, 2)}`)).toEqual([]);
  expect(await after(body(null, 3))).toEqual([`${path} at site changed: 249 → null`]);
  await expect(after('{"error":1}')).rejects.toThrow("in place of “data” there are only error");
  await expect(after("<html>")).rejects.toThrow("is not JSON");
});

it("ignores the order of keys and the spelling of numbers, but no digit", async () => {
  const after = await watching(undefined, '{"a":1.0,"id":9007199254740992}');
  expect(await after('{"id":9007199254740992, "a":1}')).toEqual([]);
  expect(await after('{"id":9007199254740993,"a":1}')).toEqual([expect.stringMatching(/992\} → .*993\}$/)]);
});

it("names a list's new entries, and the changed field of a large value", async () => {
  const inList = await watching("$", '[{"a":1,"b":2},3]');
  expect(await inList('[4,{"b":2,"a":1}]')).toEqual(["$ at site changed: 1 new item, 1 gone: 4"]);
  const large = (state) => JSON.stringify({ about: "x".repeat(500), state });
  expect(await (await watching("", large("up")))(large("down"))).toEqual([
    'site changed: “"state": "up"” → “"state": "down"”',
  ]);
});

it("refuses a path that it cannot read", () => expect(watching("a[0", "{}")).rejects.toThrow("Cannot read the path"));
