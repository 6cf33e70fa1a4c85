import * as fc from "fast-check";
import { expect, it } from "vitest";
import { TOOL_REPLY_CHARACTERS } from "../tool.ts";
import { splitIntoParts } from "./split-into-parts.ts";

it("loses nothing and cuts no character in two", async () => {
  const runs = fc.array(fc.tuple(fc.constantFrom("a", "😀", " ", "\n", "word "), fc.nat(3000)));
  await fc.assert(
    fc.property(runs, (pieces) => {
      const text = pieces.map(([piece, times]) => piece.repeat(times)).join("");
      const parts = splitIntoParts(text);
      return (
        parts.join("") === text && parts.every((part) => part.length <= TOOL_REPLY_CHARACTERS && part.isWellFormed())
      );
    }),
  );
});

it("repeats the header for as long as its table runs on", () => {
  const header = "| Plan | Price |\n|---|\n";
  const parts = splitIntoParts(`${header}${"| Pro | $5 |\n".repeat(700)}Other\n${"| a | b |\n".repeat(400)}`);
  expect(parts.map((part) => part.startsWith(header))).toEqual([true, true, true, false]);
});
