import { describe, expect, it } from "vitest";
import { recoverProseCalls } from "./prose-calls.ts";

const properties = { url: { type: "string" }, part: { type: "number" } };
const tools = ["fetch_page", "finish"].map((name) => ({ name, description: "", parameters: { properties } }));
const recover = (text) => recoverProseCalls({ text, calls: [], cutOff: false }, { system: "", entries: [], tools });

const args = { url: "42", part: 2 };
const ARGS = JSON.stringify(args);
const CALL = `{"name": "fetch_page", "arguments": ${ARGS}}`;

describe("a tool call written as prose", () => {
  it.for([
    CALL,
    `[${CALL}]`,
    `{"type": "function", "function": ${CALL}}`,
    `{"name": "functions.fetch_page", "arguments": ${JSON.stringify(ARGS)}}`,
    `I will look.\n\`\`\`json\n${CALL}\n\`\`\``,
    `I will look.\n<tool_call>\n${CALL}\n</tool_call>`,
    `<tool_call>${CALL}</tool_call>\nI will report when it is back.`,
    `<tool_call>${CALL}`,
    `\`\`\`json\n{"name": "fetch_page", "why": "\`\`\`code\`\`\`", "arguments": ${ARGS}}\n\`\`\``,
    `[TOOL_CALLS] [${CALL}]`,
    `[TOOL_CALLS]fetch_page[ARGS]${ARGS}`,
    `[TOOL_CALLS]fetch_page${ARGS}`,
    `<|python_tag|>{"name": "fetch_page", "parameters": ${ARGS}}`,
    `<function=fetch_page>${ARGS}</function>`,
    "<tool_call>\n<function=fetch_page>\n<parameter=url>\n42\n</parameter>\n<parameter=part>\n2\n</parameter>\n</function>\n</tool_call>",
    `functions.fetch_page(${ARGS})`,
    '[fetch_page(url="42", part=2)]',
  ])("is read from %j", (text) => {
    const turn = recover(text);
    expect(turn.calls).toEqual([{ id: expect.any(String), name: "fetch_page", arguments: args }]);
    expect(turn.text).toBe(text.startsWith("I will look.") ? "I will look." : "");
  });

  it("may be one of several, each with its own id", () => {
    const { calls } = recover(`<tool_call>${CALL}</tool_call>\n<tool_call>${CALL}</tool_call>`);
    expect(new Set(calls.map(({ id }) => id)).size).toBe(2);
  });

  it.for([`<tool_call>${CALL.slice(0, -8)}`, CALL.slice(0, -8), "<function=fetch_page><parameter=url>http"])(
    "is a call with broken arguments when cut off as in %j",
    (text) => expect(recover(text).calls).toMatchObject([{ name: "fetch_page", arguments: null }]),
  );

  it("is a call even to a tool that does not exist, when a template marks it", () => {
    const { calls } = recover('<tool_call>{"name": "web_search", "arguments": {}}</tool_call>');
    expect(calls).toMatchObject([{ name: "web_search" }]);
  });
});

it.for([
  "I used fetch_page(url) and then finish.",
  "finish(ed) the check, all fine (really)",
  '{"name": "Ana", "arguments": 3}',
  '{"name": "finish", "time": "2:04:11"}',
  '{"name": "fetch_page", "description": "Reads a page", "parameters": {}}',
  "[]",
  `[The docs](https://example.com) show ${CALL} as a call.`,
  `A call looks like this:\n\`\`\`json\n${CALL}\n\`\`\`\nThat is all.`,
  'The config:\n```json\n{"name": "api", "args": ["-v"]}\n```',
  `Qwen writes \`<tool_call>${CALL}</tool_call>\` for a call.`,
  "The <tool_call> tag is what Qwen uses.",
])("leaves the ordinary answer %j alone", (text) => {
  expect(recover(text)).toEqual({ text, calls: [], cutOff: false });
});
