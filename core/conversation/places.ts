import { type Actor, actAs, type Core, type Room } from "../operations/actor.ts";
import { getPerson } from "../people/people.ts";
import type { Place } from "../store/shapes.ts";
import type { InboundEvent, PressEvent } from "./events.ts";

/** Pressed or typed where only the sender will see the answer. */
const isPrivate = (event: InboundEvent): boolean =>
  event.type === "command" || (event.type === "press" && !event.messageId);

/** A mention is answered in its thread, a slash command privately, and anything in a direct chat right there. */
export function replyPlace(event: InboundEvent): Place {
  const { surface, chat, thread, privateHandle } = event;
  if (event.type === "message") return { surface, chat, thread: event.direct ? thread : (thread ?? event.messageId) };
  return { surface, chat, thread, privateHandle: isPrivate(event) || !event.direct ? privateHandle : undefined };
}

/** A refused press leaves nothing behind in the chat, even in a direct one. */
export const refusalPlace = (event: InboundEvent): Place => ({
  ...replyPlace(event),
  privateHandle: event.privateHandle,
});

export function pressedPlace(event: PressEvent): Place {
  const { surface, chat, thread, messageId, privateHandle } = event;
  return messageId
    ? { surface, chat, thread, replaces: messageId }
    : { surface, chat, privateHandle, replaces: "itself" };
}

export const roomOf = (event: InboundEvent): Room | undefined =>
  event.direct ? undefined : { surface: event.surface, id: event.chat, inTheOpen: !isPrivate(event) };

export const actorIn = async (core: Core, personId: string, surface: string, room: Room | undefined): Promise<Actor> =>
  actAs(core, await getPerson(core.store.db, personId), { via: surface, surface, room });
