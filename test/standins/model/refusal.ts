/** An error in OpenAI's format. It counts as a violation unless `excused`: a correct client could not have known. */
export class Refusal extends Error {
  constructor(message, { status = 400, param = null, code = null, excused = false } = {}) {
    super(message);
    this.status = status;
    this.excused = excused;
    this.body = { error: { message, type: "invalid_request_error", param, code } };
  }
}

export function unsupported(param, { advice = "", excused = false } = {}) {
  const message = `Unsupported parameter: '${param}' is not supported with this model.${advice}`;
  return new Refusal(message, { param, code: "unsupported_parameter", excused });
}

const paramAt = (path) =>
  path.map((key, i) => (typeof key === "number" ? `[${key}]` : i > 0 ? `.${key}` : key)).join("");

export function checkShape(schema, value, root = []) {
  const issue = schema.safeParse(value, { reportInput: true }).error?.issues[0];
  if (!issue) return;
  const unknown = issue.code === "unrecognized_keys";
  const param = paramAt([...root, ...issue.path, ...(unknown ? [issue.keys[0]] : [])]);
  if (unknown) throw new Refusal(`Unknown parameter: '${param}'.`, { param, code: "unknown_parameter" });
  if (issue.input === undefined) {
    throw new Refusal(`Missing required parameter: '${param}'.`, { param, code: "missing_required_parameter" });
  }
  const isEmptyArray = issue.code === "too_small" && issue.origin === "array";
  const code = isEmptyArray ? "empty_array" : issue.code === "invalid_type" ? "invalid_type" : "invalid_value";
  throw new Refusal(`Invalid '${param}': ${issue.message}.`, { param, code });
}
