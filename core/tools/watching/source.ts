import type { Connection } from "../../connections/kind.ts";
import type { Chat } from "../../store/shapes.ts";

/** What is looked at again and again, with no model. */
export type Watched =
  | { kind: "feed"; url: string }
  /** `part` is a CSS selector, or words that stand at the part. */
  | { kind: "page"; url: string; part?: string }
  /** `path` is like "data.items[0].price". Without one, the whole document. */
  | { kind: "json"; url: string; path?: string }
  | { kind: "uptime"; url: string }
  | { kind: "sql"; query: string; connection?: string }
  | { kind: "email"; connection?: string; folder?: string; from?: string; words?: string }
  | { kind: "folder"; path: string }
  | { kind: "channel"; chat: Chat; words?: string };

/** One new thing. All of it is plain text from outside. */
export interface Noticed {
  /** One line of at most 300 characters that says what happened. A fixed message shows it as it is. */
  summary: string;
  /** What an agent needs to act on it, in at most `MAX_DETAIL` characters: a text, a difference, rows. */
  detail?: string;
}

export const MAX_DETAIL = 20_000;

/** A look reports no more than this. Whatever is left over is the next look's, or is counted in a last entry. */
export const MAX_NOTICED = 200;

export interface Looking {
  signal: AbortSignal;
  now: Date;
  zone: string;
  ownerId: string;
  /** For a source that needs one: the connection that the watch names. */
  connection?: Connection;
}

export interface Look<Memory> {
  /** JSON. Stored together with `noticed`, and given to the next look. Absent when it is unchanged. */
  memory?: Memory;
  /** Oldest first. */
  noticed: Noticed[];
  /** Something is under way or left over, so the next look should come this soon. */
  againInMs?: number;
}

export const SOON_MS = 3000;

/** Each method throws a `Refusal` that names the cause and the remedy when it cannot look. That is never a change. */
export interface Source<What extends Watched = Watched, Memory = unknown> {
  /** With no memory it sets a baseline, and notices nothing. */
  look(what: What, memory: Memory | undefined, looking: Looking): Promise<Look<Memory>>;
  /** Up to `most` of the latest things, as `look` would report them, oldest first. For trying an automation out. */
  sample(what: What, most: number, looking: Looking): Promise<Noticed[]>;
}

export type Sources = { [Kind in Watched["kind"]]: Source<Extract<Watched, { kind: Kind }>> };
