import { directChatOf, directChatOn, WEB } from "../people/people.ts";
import type { Tx } from "../store/store.ts";
import { type Message, say, strong } from "./message.ts";
import { type Posting, placeOf, post } from "./outbox.ts";
import type { UndeliverableReason } from "./surface.ts";

interface Notice extends Pick<Posting, "message" | "thread" | "runId" | "automationId"> {
  personId: string;
  /** Where they would rather hear of it. */
  surface: string;
}

/** Tells one person something, where nobody else reads it. */
export async function tell(tx: Tx, { surface, ...notice }: Notice): Promise<void> {
  const chat = await directChatOf(tx.db, notice.personId, surface);
  await post(tx, { kind: "notice", place: placeOf(chat), ...notice });
}

export type DeliveryFailure = UndeliverableReason | "not_connected" | "kept_failing";

const EXPLANATIONS: Record<DeliveryFailure, string> = {
  chat_not_found: "The chat is gone, or I was removed from it. Invite me back, or choose another destination.",
  not_in_chat: "I am no longer in that chat. Invite me back, or choose another destination.",
  chat_archived: "The chat is archived. Unarchive it, or choose another destination.",
  not_allowed: "I am not allowed to post there. Ask an admin to allow it, or choose another destination.",
  bad_token: "The platform no longer accepts my token. Whoever runs Errand has to replace it.",
  expired: "The message that it answered is gone or too old.",
  rejected: "The platform refused its content.",
  not_connected: "That platform is not connected. Whoever runs Errand has to set its token.",
  kept_failing: "Sending kept failing. Errand's log has the cause.",
};

export const explainDeliveryFailure = (reason: string): string => EXPLANATIONS[reason as DeliveryFailure];

/**
 * Gives what could not be delivered to the person it was for. The audience only ever narrows: from a group to their
 * direct chat, and from there to their web chat, which cannot refuse it.
 */
export async function redirect(tx: Tx, failed: Posting, reason: DeliveryFailure): Promise<void> {
  const { personId, place, about, message, thread, runId, automationId } = failed;
  if (personId === null || place.surface === WEB) return;
  const direct = await directChatOf(tx.db, personId, place.surface);
  const wasDirect =
    direct.surface === place.surface && direct.id === place.chat && !place.privateHandle && !place.replaces;
  const to = placeOf(wasDirect ? directChatOn(WEB, personId) : direct);
  const common = { kind: "notice", personId, runId, automationId, place: to } as const;
  if (!about) return post(tx, { ...common, message, thread });
  const whole: Message = { blocks: [...message.blocks, ...(thread?.blocks ?? [])], buttons: message.buttons };
  const explanation = ` could not be delivered to ${about.chatName}. ${EXPLANATIONS[reason]} The result is in this thread.`;
  await post(tx, { ...common, message: say(strong(about.title), explanation), thread: whole });
}
