import { randomBytes } from "node:crypto";
import type { Entry, ToolCall } from "./transcript.ts";

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Providers send arguments as JSON text, as an object, as JSON text encoded twice, or as nothing for "none". */
function readArguments(raw: unknown): ToolCall["arguments"] {
  if (raw === undefined || raw === null || raw === "") return {};
  const once = typeof raw === "string" ? parseJson(raw) : raw;
  const value = typeof once === "string" ? parseJson(once) : once;
  return isRecord(value) ? value : null;
}

/** Reads the calls of one reply. An id that is missing, or that the run has seen before, is replaced. */
export function callReader(earlier: Entry[]): (id: unknown, name: unknown, rawArguments: unknown) => ToolCall {
  const seen = new Set(earlier.flatMap((entry) => (entry.role === "tool" ? [entry.callId] : [])));
  return (sentId, name, rawArguments) => {
    const usable = typeof sentId === "string" && sentId !== "" && !seen.has(sentId);
    // Nine letters and digits is the one form that every provider takes.
    const id = usable ? sentId : randomBytes(5).toString("hex").slice(0, 9);
    seen.add(id);
    const bareName = String(name ?? "").replace(/^functions\./, "");
    return {
      id,
      name: bareName.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed",
      arguments: readArguments(rawArguments),
    };
  };
}

/** Broken arguments go back as an empty object: several servers reject a transcript that holds invalid JSON. */
export const argumentsText = (call: ToolCall): string => JSON.stringify(call.arguments ?? {});
