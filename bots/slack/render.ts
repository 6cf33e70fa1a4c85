import type { types } from "@slack/bolt";
import type { Message } from "../../core/delivery/message.ts";
import { buttonRows, toBlocks } from "./blocks.ts";
import { type Line, type Run, toLines } from "./lines.ts";
import { escapeMarkup } from "./markup.ts";
import { breakPoint, clip, plainTextObject, splitText } from "./text.ts";

/** Sizes are in characters of JSON. Slack does not document its limit; refusals have been reported from 11,341 up. */
const PART_SIZE = 11_000;
const LINE_OVERHEAD = 200;
const RUN_OVERHEAD = 40;
const LINE_SIZE = PART_SIZE - LINE_OVERHEAD;
const MAX_BLOCKS = 50;
const MAX_NOTIFICATION = 300;
const MAX_SECTION = 3000;
const MAX_TEXT_BYTES = 4000;

export interface Content {
  /** Escaped. Beside blocks it is only the notification. */
  text: string;
  blocks: types.KnownBlock[];
}

export interface Part extends Content {
  /** Every word of the part, unescaped, in case Slack refuses the blocks. */
  words: string;
}

interface Page {
  lines: Line[];
  size: number;
  blockCount: number;
}

export function render(message: Message): Part[] {
  let page: Page = { lines: [], size: 0, blockCount: 0 };
  const pages = [page];
  const turnPageUnlessRoom = (size: number, blockCount: number) => {
    if (page.lines.length === 0 || (page.size + size <= PART_SIZE && page.blockCount + blockCount <= MAX_BLOCKS))
      return;
    page = { lines: [], size: 0, blockCount: 0 };
    pages.push(page);
  };

  for (const line of toLines(message.blocks).flatMap(splitLine)) {
    const size = sizeOfRuns(line.runs) + LINE_OVERHEAD;
    const newBlocks = () => (page.lines.at(-1)?.group === line.group ? 0 : 1);
    turnPageUnlessRoom(size, newBlocks());
    page.blockCount += newBlocks();
    page.size += size;
    page.lines.push(line);
  }

  const buttons = buttonRows(message.buttons ?? []);
  if (buttons.length > 0) turnPageUnlessRoom(JSON.stringify(buttons).length, buttons.length);
  return pages.map((each) => toPart(each.lines, each === page ? buttons : []));
}

/** The same part with no formatting left to object to. With `slackMaySplit`, long text may arrive as several posts. */
export function withoutFormatting(part: Part, slackMaySplit: boolean): Content {
  const text = escapeMarkup(part.words);
  const buttons = part.blocks.filter((block) => block.type === "actions");
  if (buttons.length === 0 && (slackMaySplit || Buffer.byteLength(text) <= MAX_TEXT_BYTES)) return { text, blocks: [] };
  // Slack hides `text` beside buttons, and splits or refuses a long one, so the words go in the simplest block.
  const sections = splitText(part.words, MAX_SECTION).map(
    (piece): types.SectionBlock => ({ type: "section", text: plainTextObject(piece) }),
  );
  return { text: part.text, blocks: [...sections, ...buttons] };
}

function toPart(lines: Line[], buttons: types.ActionsBlock[]): Part {
  const notification = lines.map((line) => line.runs.map((run) => run.text).join("")).join("\n");
  return {
    text: escapeMarkup(clip(notification.trim(), MAX_NOTIFICATION)) || "…",
    blocks: [...toBlocks(lines), ...buttons],
    words: lines.map(wordsOf).join("\n") || "…",
  };
}

function wordsOf(line: Line): string {
  const marker = line.kind === "item" ? "  ".repeat(line.indent) + (line.number ? `${line.number}. ` : "• ") : "";
  const words = line.runs.map(({ text, url }, index) =>
    url && url !== text && url !== line.runs[index + 1]?.url ? `${text} (${url})` : text,
  );
  return marker + words.join("");
}

/** Cuts a line that is larger than a part. Each piece keeps its style and link, so each is valid alone. */
function splitLine(line: Line): Line[] {
  if (sizeOfRuns(line.runs) <= LINE_SIZE) return [line];
  let runs: Run[] = [];
  let room = LINE_SIZE;
  const pieces = [runs];
  for (const whole of line.runs) {
    for (let rest = whole.text; rest; ) {
      const end = fittingLength({ ...whole, text: rest }, room, runs.length === 0);
      if (end > 0) {
        const run = { ...whole, text: rest.slice(0, end) };
        runs.push(run);
        room -= sizeOfRuns([run]);
        rest = rest.slice(end);
      }
      if (rest) {
        runs = [];
        room = LINE_SIZE;
        pieces.push(runs);
      }
    }
  }
  const continuation = line.kind === "item" ? "text" : line.kind;
  return pieces.map((piece, index) => ({ ...line, kind: index === 0 ? line.kind : continuation, runs: piece }));
}

/** How much of a run goes into `room`. Zero sends it whole to the next piece, unless this piece `isEmpty`. */
function fittingLength(run: Run, room: number, isEmpty: boolean): number {
  const smallestWorthCutting = 64;
  for (let max = room; max >= smallestWorthCutting; max = Math.floor(max * 0.9)) {
    const end = breakPoint(run.text, max);
    if (sizeOfRuns([{ ...run, text: run.text.slice(0, end) }]) <= room) return end;
  }
  return isEmpty ? breakPoint(run.text, smallestWorthCutting) : 0;
}

/** Counts text as escaped, so that the size holds for the unformatted part too. */
function sizeOfRuns(runs: Run[]): number {
  return escapeMarkup(JSON.stringify(runs)).length + runs.length * RUN_OVERHEAD;
}
