import type { Surface } from "../delivery/surface.ts";
import { directChatOf, directChatOn, identitiesOf, WEB } from "../people/people.ts";
import { circleOf, mayPostAnywhere } from "../people/permissions.ts";
import { Refusal } from "../store/refusal.ts";
import type { Chat } from "../store/shapes.ts";
import type { Actor } from "./actor.ts";

const TO_ONESELF = /^(me|myself|dm|dms|my dms?|dm me|privately|(a )?direct messages?)$/i;
const TO_WEB_CHAT = /^(the )?(web( chat)?|dashboard)$/i;
const TO_HERE = /^(here|this (channel|chat))$/i;

const refusal = (message: string): Refusal => new Refusal("bad_destination", message, "to");

/** The same for a chat that does not exist and one that is closed, so that a private one cannot be found by guessing. */
const outOfReach = (idOrName: string): Refusal =>
  refusal(`I cannot post in ${idOrName} for you. Check the name, and that you and I are both in it.`);

export const ownChat = ({ core, person, surface }: Actor): Promise<Chat> =>
  directChatOf(core.store.db, person.id, surface);

function surfaceFor({ core, surface }: Actor, named: string | undefined): Surface {
  const platforms = [...core.surfaces.values()].filter(({ name }) => name !== WEB);
  const name = named?.toLowerCase() ?? (surface === WEB && platforms.length === 1 ? platforms[0]?.name : surface);
  const found = platforms.find((platform) => platform.name === name);
  if (found) return found;
  const choices = ["web", ...platforms.map((platform) => `${platform.name}:#channel`)].map((choice) => `"${choice}"`);
  throw refusal(
    `${named ? `"${named}" is not connected` : "I cannot tell where that is"}. Use ${choices.join(" or ")}.`,
  );
}

async function findChat(surface: Surface, idOrName: string): Promise<Chat> {
  const chat = await surface.findChat(idOrName).catch(() => {
    throw new Refusal(
      "unavailable",
      `I could not reach ${surface.name} to look that chat up. Try again in a minute.`,
      "to",
    );
  });
  if (chat) return chat;
  throw outOfReach(idOrName);
}

/** The group chat that the request came from, or else the person's own. Being there is proof of membership. */
export async function hereChat(actor: Actor): Promise<Chat> {
  if (!actor.room) return ownChat(actor);
  const chat = await findChat(surfaceFor(actor, actor.room.surface), actor.room.id).catch((error: Refusal) => {
    throw error.code === "unavailable" ? error : refusal('I am not in this chat. Invite me first, or send it to "me".');
  });
  return chat.kind === "direct" ? { ...chat, kind: "private" } : chat;
}

async function resolveDestination(actor: Actor, words: string): Promise<Chat> {
  const { core, person } = actor;
  if (TO_HERE.test(words)) return hereChat(actor);
  if (TO_ONESELF.test(words)) return ownChat(actor);
  if (TO_WEB_CHAT.test(words)) return directChatOn(WEB, person.id);

  const [, named, idOrName = words] = /^([a-z]+)\s*:\s*(.+)$/i.exec(words) ?? [];
  const chat = await findChat(surfaceFor(actor, named), idOrName);
  if (chat.kind === "direct") {
    const own = (await identitiesOf(core.store.db, person.id)).some(({ directChat }) => directChat === chat.id);
    if (own) return directChatOn(chat.surface, chat.id);
  }
  if (!mayPostAnywhere(person) && !(await actor.circles()).includes(circleOf(chat))) throw outOfReach(idOrName);
  // Someone else's direct chat is, to this person, a closed room.
  return chat.kind === "direct" ? { ...chat, kind: "private" } : chat;
}

/** A person can only pick chats where they could post themselves. */
export async function resolveDestinations(actor: Actor, list: string[]): Promise<Chat[]> {
  const chats = await Promise.all(list.map((words) => resolveDestination(actor, words)));
  return [...new Map(chats.map((chat) => [circleOf(chat), chat])).values()];
}

/** The form that `resolveDestinations` reads back. */
export const addressOf = (chat: Pick<Chat, "surface" | "id">): string => (chat.surface === WEB ? WEB : circleOf(chat));
