import { shorten } from "../store/text.ts";
import type { Entry, ModelRequest } from "./transcript.ts";

/** On the high side for prose, and about right for code and CJK. No one tokenizer would fit every provider. */
const BYTES_PER_TOKEN = 3;
const SHORTEST_RESULT = 200;
const CUT_STEP = 50;
const CUT_NOTE = "\n[cut to fit the model's context]";

export const estimateTokens = (value: unknown): number =>
  Math.ceil(Buffer.byteLength(JSON.stringify(value)) / BYTES_PER_TOKEN);

export const estimateRequest = ({ system, tools, entries }: ModelRequest): number =>
  estimateTokens([
    system,
    tools,
    entries.map((entry) => (entry.role === "assistant" ? (entry.turn.replay ?? entry.turn) : entry)),
  ]);

/**
 * Shortens tool results, oldest first, until the request fits; null if it cannot. Left to itself, a server may drop
 * the start of the prompt instead, which is the task.
 */
export function fitToContext(request: ModelRequest, inputTokens: number): ModelRequest | null {
  let excess = estimateRequest(request) - inputTokens;
  const entries = request.entries.map((entry): Entry => {
    if (excess <= 0 || entry.role !== "tool") return entry;
    const tokens = estimateTokens(entry.text);
    let { text } = entry;
    // The estimates are rounded, so saving exactly the excess could leave the whole a token over.
    for (let kept = text.length - CUT_STEP; kept >= SHORTEST_RESULT; kept -= CUT_STEP) {
      text = shorten(entry.text, kept) + CUT_NOTE;
      if (tokens - estimateTokens(text) > excess) break;
    }
    excess -= tokens - estimateTokens(text);
    return { ...entry, text };
  });
  return excess > 0 ? null : { ...request, entries };
}
