import { WebAPIHTTPError, WebAPIPlatformError, WebAPIRateLimitedError, WebAPIRequestError } from "@slack/web-api";
import type { SendOutcome, Surface } from "../../core/delivery/surface.ts";
import type { Place } from "../../core/store/shapes.ts";
import { type Api, CALL_TIMEOUT_MS, pages } from "./api.ts";
import { classify, errorCode, isErrorCode } from "./errors.ts";
import { type Content, type Part, withoutFormatting } from "./render.ts";

/** With a dot in this name, Slack would drop the metadata and only warn. */
const METADATA_TYPE = "errand_delivery";
const BLOCK_REFUSALS = new Set<string | undefined>(["invalid_blocks", "invalid_blocks_format", "msg_blocks_too_long"]);
const CLOCK_SKEW_MS = 5 * 60_000;
const SEARCH_PAGE_SIZE = 500;
const MAX_SEARCH_PAGES = 20;

export async function send(api: Api, part: Part, place: Place, key: string): Promise<SendOutcome> {
  try {
    const messageId = await post(api, part, place, key).catch((error) => {
      const code = errorCode(error);
      if (!BLOCK_REFUSALS.has(code)) throw error;
      const slackMaySplit = code === "msg_blocks_too_long" && place.replaces === undefined;
      return post(api, withoutFormatting(part, slackMaySplit), place, key);
    });
    return { kind: "sent", messageId };
  } catch (error) {
    return classify(error);
  }
}

async function post(api: Api, content: Content, place: Place, key: string): Promise<string | null> {
  if (place.privateHandle) {
    await respondPrivately(api, place.privateHandle, content, place);
    return null;
  }
  // Handed over as strings, since the SDK copies every object that it is given for a debug line it never prints.
  const blocks = JSON.stringify(content.blocks);
  const message = { channel: place.chat, text: content.text, parse: "none" };
  if (place.replaces !== undefined) {
    // An update that leaves `blocks` out keeps the old ones, buttons included.
    await api.client.apiCall("chat.update", { ...message, blocks, ts: place.replaces });
    return place.replaces;
  }
  const answer = await api.client.apiCall("chat.postMessage", {
    ...message,
    blocks: content.blocks.length > 0 ? blocks : undefined,
    thread_ts: place.thread,
    mrkdwn: false,
    unfurl_links: false,
    unfurl_media: false,
    metadata: JSON.stringify({ event_type: METADATA_TYPE, event_payload: { key } }),
  });
  if ("ts" in answer && typeof answer.ts === "string") return answer.ts;
  throw new WebAPIRequestError(new Error("The answer names no message"));
}

/** Throws the Web API's errors, so that one classification serves both. */
async function respondPrivately(api: Api, responseUrl: string, content: Content, place: Place): Promise<void> {
  const replacing = place.replaces !== undefined;
  const body = JSON.stringify({
    response_type: "ephemeral",
    // Left out, this defaults to true after a button press.
    replace_original: replacing,
    thread_ts: replacing ? undefined : place.thread,
    text: content.text,
    blocks: content.blocks.length > 0 ? content.blocks : undefined,
    mrkdwn: false,
    unfurl_links: false,
    unfurl_media: false,
  });
  const headers = { "content-type": "application/json" };
  const response = await api
    .fetch(responseUrl, { headers, body, signal: AbortSignal.timeout(CALL_TIMEOUT_MS) })
    .catch((error) => Promise.reject(new WebAPIRequestError(error)));

  const retryAfter = Number.parseInt(response.headers.get("retry-after") ?? "", 10);
  if (response.status === 429 && retryAfter >= 0) throw new WebAPIRateLimitedError(retryAfter);
  const code = refusalIn(await response.text());
  if (response.status === 404 || response.status === 410) throw refusal("expired_url");
  if (code && (response.status < 500 || BLOCK_REFUSALS.has(code))) throw refusal(code);
  if (!response.ok) throw new WebAPIHTTPError(response.status, response.statusText, {}, "");
}

const refusal = (error: string) => new WebAPIPlatformError({ ok: false, error });

/** A response URL answers with a bare word for commands and with JSON for presses. */
function refusalIn(body: string): string | undefined {
  const word = /"error"\s*:\s*"([^"]*)"/.exec(body)?.[1] ?? body.trim();
  return isErrorCode(word) ? word : undefined;
}

export async function find(api: Api, place: Place, key: string, since: Date): ReturnType<Surface["find"]> {
  // An update can be repeated without harm, and a private reply is in no history.
  if (place.privateHandle || place.replaces !== undefined) return { kind: "absent" };
  const query = {
    channel: place.chat,
    oldest: (Math.max(since.getTime() - CLOCK_SKEW_MS, 0) / 1000).toFixed(6),
    include_all_metadata: true,
    limit: SEARCH_PAGE_SIZE,
  };
  const { conversations } = api.client;
  const history = pages<HistoryPage>((cursor) =>
    place.thread
      ? conversations.replies({ ...query, ts: place.thread, cursor })
      : conversations.history({ ...query, cursor }),
  );
  try {
    let pageCount = 0;
    for await (const page of history) {
      const messageId = page.messages?.find((message) => carriesKey(message.metadata, key))?.ts;
      if (messageId) return { kind: "sent", messageId };
      if (++pageCount === MAX_SEARCH_PAGES && page.response_metadata?.next_cursor) {
        return { kind: "later", detail: "The chat has too many newer messages to search" };
      }
    }
    return { kind: "absent" };
  } catch (error) {
    const failure = classify(error);
    if (failure.kind === "later") return failure;
    // Where the chat is out of reach, sending again posts nothing and brings back the reason.
    const unreachable = failure.kind === "undeliverable" && !["not_allowed", "rejected"].includes(failure.reason);
    return unreachable ? { kind: "absent" } : { kind: "later", detail: failure.detail };
  }
}

interface Metadata {
  event_type?: string;
  event_payload?: object;
}

interface HistoryPage {
  messages?: { ts?: string; metadata?: Metadata }[];
  response_metadata?: { next_cursor?: string };
}

function carriesKey(metadata: Metadata | undefined, key: string): boolean {
  const payload = metadata?.event_type === METADATA_TYPE ? metadata.event_payload : undefined;
  return payload !== undefined && "key" in payload && payload.key === key;
}
