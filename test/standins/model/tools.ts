import { isObject } from "../server.ts";
import { Refusal } from "./refusal.ts";

const TYPES = ["object", "array", "string", "number", "integer", "boolean", "null"];
const NOT_AT_TOP = ["oneOf", "anyOf", "allOf", "enum", "not"];
const NOT_IN_STRICT_MODE = ["oneOf", "allOf", "not", "if", "patternProperties", "propertyNames", "dependentRequired"];

/** `tools` are `{name, parameters, strict}`, and `choice` is a mode or `{name}`. */
export function checkTools(tools, choice) {
  const names = new Set();
  tools.forEach(({ name, parameters, strict }, index) => {
    if (names.has(name)) throw new Refusal(`Duplicate function name: '${name}'.`, { param: `tools[${index}]` });
    names.add(name);
    const problem = parameters && (problemAtTop(parameters) ?? problemIn(parameters, strict, []));
    if (problem) {
      const where = { param: `tools[${index}].parameters`, code: "invalid_function_parameters" };
      throw new Refusal(`Invalid schema for function '${name}': ${problem}.`, where);
    }
  });
  if (choice === "required" && names.size === 0) {
    throw new Refusal("Tool choice 'required' must be specified with 'tools' parameter.", { param: "tool_choice" });
  }
  if (choice?.name && !names.has(choice.name)) {
    throw new Refusal(`Tool choice '${choice.name}' not found in 'tools' parameter.`, { param: "tool_choice" });
  }
}

function problemAtTop(schema) {
  if (schema.type === "object" && !NOT_AT_TOP.some((keyword) => keyword in schema)) return undefined;
  return `schema must have type 'object' and not have '${NOT_AT_TOP.join("'/'")}' at the top level`;
}

function problemIn(schema, strict, path) {
  if (typeof schema === "boolean") return undefined;
  const own = isObject(schema) ? (ownProblem(schema) ?? (strict && strictProblem(schema))) : "expected a schema";
  if (own) return `In context=(${path.join(", ")}), ${own}`;
  const children = ["properties", "$defs", "definitions", "anyOf", "oneOf", "allOf", "prefixItems"].flatMap((keyword) =>
    Object.entries(schema[keyword] ?? {}).map(([key, child]) => [child, keyword, key]),
  );
  for (const keyword of ["items", "additionalProperties"]) {
    if (keyword in schema) children.push([schema[keyword], keyword]);
  }
  return children.map(([child, ...steps]) => problemIn(child, strict, [...path, ...steps])).find(Boolean);
}

const typesOf = (schema) => [schema.type ?? []].flat();

function ownProblem(schema) {
  if (!typesOf(schema).every((type) => TYPES.includes(type))) return `'${schema.type}' is not a valid type`;
  if (typesOf(schema).includes("array") && !("items" in schema)) return "array schema missing items";
  if ("required" in schema && !Array.isArray(schema.required)) return "'required' must be an array";
  return undefined;
}

function strictProblem(schema) {
  const banned = NOT_IN_STRICT_MODE.find((keyword) => keyword in schema);
  if (banned) return `'${banned}' is not permitted`;
  if (!schema.type && !schema.anyOf && !schema.$ref) return "schema must have a 'type' key";
  if (!typesOf(schema).includes("object")) return undefined;
  if (schema.additionalProperties !== false) return "'additionalProperties' is required to be supplied and to be false";
  const optional = Object.keys(schema.properties ?? {}).find((key) => !schema.required?.includes(key));
  return optional && `'required' must include every key in properties. Missing '${optional}'`;
}
