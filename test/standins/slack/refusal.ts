/** An `ok: false` answer that a correct client can also get, such as for an archived channel. */
export class Refusal extends Error {
  constructor(code, details = []) {
    super([code, ...details].join(": "));
    this.code = code;
    this.details = details;
  }

  get body() {
    const messages = this.details.map((detail) => `[ERROR] ${detail}`);
    return { ok: false, error: this.code, ...(messages.length > 0 && { response_metadata: { messages } }) };
  }
}

/** A refusal that is the client's own fault, and so counts as a violation. */
export class Malformed extends Refusal {}

export function requireStrings(args, ...names) {
  for (const name of names) {
    if (typeof args[name] !== "string" || args[name] === "") {
      throw new Malformed("invalid_arguments", [`missing required field: ${name}`]);
    }
  }
}
