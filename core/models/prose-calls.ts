import { callReader, isRecord, parseJson } from "./calls.ts";
import type { ModelRequest, Turn } from "./transcript.ts";

const OPENING_MARK = /<tool_call>|\[TOOL_CALLS\]|<\|python_tag\|>|<function=/;
const ANY_MARK = /<\/?tool_call>|\[TOOL_CALLS\]|<\|python_tag\|>|<\/function>|^```\w*$/m;
const NAME = /^(?:<function=|functions\.)?([\w-]+)[>(]|"(?:name|tool)"\s*:\s*"([\w-]+)"/;

interface Written {
  name: unknown;
  /** Text that is not JSON stands for arguments that could not be read. */
  arguments: unknown;
}

function readWritten(piece: string): Written[] {
  const json = parseJson(piece);
  if (json !== undefined) {
    return [json].flat().map((value) => {
      const outer = isRecord(value) ? value : {};
      const call = isRecord(outer.function) ? outer.function : outer;
      return { name: call.name ?? call.tool, arguments: call.arguments ?? call.parameters ?? call.args };
    });
  }
  const match = /^[<[{]|^[\w.-]+\(/.test(piece) ? NAME.exec(piece) : null;
  return [
    { name: match?.[1] ?? match?.[2], arguments: match?.[1] ? piece.slice(match[0].length).replace(/\)$/, "") : piece },
  ];
}

/** Where the calls would begin: at a template's mark, at a closing code fence's opening, or at the very start. */
function startOfCalls(text: string): number {
  const mark = text.search(OPENING_MARK);
  if (mark >= 0) return mark;
  return text.endsWith("```") ? Math.max(text.lastIndexOf("```", text.length - 4), 0) : 0;
}

/**
 * A server with no tool template returns calls as text. When a reply ends in nothing but calls to offered tools, they
 * become real calls, which pass the same gate as any other, and so are never delivered as if they were the answer.
 */
export function recoverProseCalls(turn: Turn, { tools, entries }: ModelRequest): Turn {
  if (turn.calls.length > 0) return turn;
  const start = startOfCalls(turn.text);
  const pieces = turn.text.slice(start).split(ANY_MARK);
  const written = pieces
    .map((piece) => piece.trim())
    .filter(Boolean)
    .flatMap(readWritten);
  if (written.length === 0 || !written.every(({ name }) => tools.some((tool) => tool.name === name))) return turn;
  const readCall = callReader(entries);
  return {
    text: turn.text.slice(0, start).trim(),
    calls: written.map((call) => readCall(undefined, call.name, call.arguments)),
    cutOff: turn.cutOff,
  };
}
