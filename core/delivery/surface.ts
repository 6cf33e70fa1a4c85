import type { Chat, Place } from "../store/shapes.ts";
import type { Message } from "./message.ts";

export type UndeliverableReason =
  | "chat_not_found"
  | "not_in_chat"
  | "chat_archived"
  | "not_allowed"
  | "bad_token"
  /** The private handle has run out, or the message to replace is gone. */
  | "expired"
  /** The platform refuses this content, even as plain text. */
  | "rejected";

/** Nothing was posted, and asking again later may work. `afterMs` is the platform's own demand, if it made one. */
export interface TryLater {
  kind: "later";
  afterMs?: number;
  detail: string;
}

export interface Undeliverable {
  kind: "undeliverable";
  reason: UndeliverableReason;
  detail: string;
}

export interface Sent {
  kind: "sent";
  /** The platform's id. A private reply has none. */
  messageId: string | null;
}

/** The request may have been stored although no answer came: a timeout, a cut connection, a 5xx. */
export interface Unconfirmed {
  kind: "unconfirmed";
  detail: string;
}

export type SendOutcome = Sent | TryLater | Undeliverable | Unconfirmed;

export interface Profile {
  name: string;
  /** An IANA zone, where the platform knows it. */
  zone: string | null;
  /** False for guests, people from other organisations, bots and deactivated accounts. */
  fullMember: boolean;
}

export interface Health {
  connected: boolean;
  /** One short line, with the remedy when something is wrong. Never holds a token. */
  detail: string;
}

/** What core needs from a chat platform. `Part` is one platform message, which core never looks into. */
export interface Surface<Part = unknown> {
  readonly name: string;

  /** Pure and repeatable, since a delivery resumes by part number. At least one part; the buttons go on the last. */
  render(message: Message): Part[];

  /**
   * Resolves for every platform refusal and network failure, and never retries: the sender owns the attempts.
   * `key` is unique to this part of this delivery, and `find` must be able to recognise it.
   */
  send(part: Part, place: Place, key: string): Promise<SendOutcome>;

  /** Whether a part that was sent at or after `since` arrived after all. `absent` means that sending again is safe. */
  find(place: Place, key: string, since: Date): Promise<Sent | { kind: "absent" } | TryLater>;

  /** The lookups below reject when the platform cannot be reached. */
  profile(userId: string): Promise<Profile>;

  /** The id of the chat between this person and Errand. */
  directChat(userId: string): Promise<string>;

  /** Finds a chat that Errand can post in, by id or by name in any case, with or without "#". */
  findChat(idOrName: string): Promise<Chat | null>;

  /** The ids of the group chats that both this person and Errand are in. */
  chatsOf(userId: string): Promise<string[]>;

  health(): Health;
}

export type Surfaces = ReadonlyMap<string, Surface>;
