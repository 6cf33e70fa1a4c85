import { preciseNow } from "../feed.ts";
import { bearerOf, isObject, parseJson, send } from "../server.ts";
import { Malformed, Refusal } from "./refusal.ts";

const JSON_FIELDS = ["blocks", "metadata", "view"];
const FLAGS = [
  "unfurl_links",
  "unfurl_media",
  "link_names",
  "mrkdwn",
  "reply_broadcast",
  "inclusive",
  "include_all_metadata",
  "exclude_archived",
  "return_im",
  "replace_original",
  "delete_original",
];

/** The HTTP side of Slack: decoding, tokens, injected faults and the record of calls. */
export function createWebApi({ methods, responseUrls, botToken, appToken, violations }) {
  const calls = [];
  const faults = new Map();

  function takeFault(method) {
    const queue = faults.get(method);
    if (!queue?.length) return undefined;
    const { fault } = queue[0];
    if (--queue[0].left <= 0) queue.shift();
    return fault;
  }

  function callMethod(method, token, args, report) {
    if (!Object.hasOwn(methods, method)) throw new Malformed("unknown_method");
    if (!token) throw new Malformed("not_authed");
    if (token !== botToken && token !== appToken) throw new Refusal("invalid_auth");
    if (method !== "auth.test" && (token === appToken) !== (method === "apps.connections.open")) {
      throw new Malformed("not_allowed_token_type");
    }
    return { ok: true, ...methods[method](args, report) };
  }

  function handle(request, raw, response) {
    const { pathname, searchParams } = new URL(request.url, "http://127.0.0.1");
    const hook = /^\/hooks\/(.+)$/.exec(pathname)?.[1];
    const method = hook ? "response_url" : pathname.replace(/^\/api\//, "");
    const report = (problem) => violations.push(`${method}: ${problem}`);
    const decoded = decode(request, raw, searchParams);
    const { token, ...args } = decoded ?? {};
    calls.push({ method, args, at: preciseNow() });

    const fault = takeFault(method);
    if (fault?.status === 429) {
      return send(response, { status: 429, retryAfter: fault.retryAfter ?? 1, body: new Refusal("ratelimited").body });
    }
    if (fault?.status) return send(response, { status: fault.status, body: "Server Error" });

    let answer;
    try {
      if (fault?.error) throw new Refusal(fault.error);
      if (!decoded) throw new Malformed("invalid_json");
      answer = {
        body: hook
          ? responseUrls.use(hook, args, report)
          : callMethod(method, bearerOf(request) ?? token, args, report),
      };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (error instanceof Malformed) report(error.message);
      // Unlike the Web API, a response URL says no with its status.
      answer = { body: error.body, status: !hook ? 200 : error instanceof Malformed ? 400 : 404 };
    }
    if (fault === "stored_then_cut") response.destroy();
    else if (fault !== "stored_then_hang") send(response, answer);
  }

  /** Faults queue up per method. Replies to a response URL count as the method "response_url". */
  function failNext(method, fault, times = 1) {
    if (!(fault?.status || fault?.error || fault === "stored_then_cut" || fault === "stored_then_hang")) {
      throw new Error(`Unknown fault: ${JSON.stringify(fault)}`);
    }
    if (times > 0) faults.set(method, [...(faults.get(method) ?? []), { fault, left: times }]);
  }

  return { calls, handle, failNext };
}

/** Gives form and JSON bodies the same shape. Undefined for a broken JSON body. */
function decode(request, raw, query) {
  const isJson = raw !== "" && request.headers["content-type"]?.startsWith("application/json");
  const args = isJson ? parseJson(raw) : Object.fromEntries([...query, ...new URLSearchParams(raw)]);
  if (!isObject(args)) return undefined;
  for (const name of JSON_FIELDS) {
    if (typeof args[name] === "string") args[name] = parseJson(args[name]) ?? args[name];
  }
  for (const name of FLAGS) {
    if (name in args) args[name] = ["true", "1"].includes(String(args[name]));
  }
  return args;
}
