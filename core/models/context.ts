import { shorten } from "../store/text.ts";
import type { Entry, ModelRequest } from "./transcript.ts";

/** On the high side for prose, and about right for code and CJK. No one tokenizer would fit every provider. */
const BYTES_PER_TOKEN = 3;
const SHORTEST_RESULT = 200;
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
    if (excess <= 0 || entry.role !== "tool" || entry.text.length <= SHORTEST_RESULT) return entry;
    const tokens = estimateTokens(entry.text);
    const kept = Math.floor((entry.text.length * (tokens - excess - estimateTokens(CUT_NOTE))) / tokens) - 20;
    const text = shorten(entry.text, Math.max(kept, SHORTEST_RESULT)) + CUT_NOTE;
    excess -= tokens - estimateTokens(text);
    return { ...entry, text };
  });
  return excess > 0 ? null : { ...request, entries };
}
