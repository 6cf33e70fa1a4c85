import type { Message } from "../../core/delivery/message.ts";
import type { Surface } from "../../core/delivery/surface.ts";
import { getPerson, WEB } from "../../core/people/people.ts";
import type { Store } from "../../core/store/store.ts";
import { addMessage, replaceMessage } from "./messages.ts";

/** The web chat as a surface. Each person has one chat, under their own id, and there are no groups. */
export const createWebSurface = (store: Store): Surface<Message> => ({
  name: WEB,
  render: (message) => [message],

  async send(message, { chat, thread = null, replaces }, key) {
    if (replaces && (await replaceMessage(store, chat, replaces, message)))
      return { kind: "sent", messageId: replaces };
    return { kind: "sent", messageId: await addMessage(store, chat, key, { thread, fromPerson: false, message }) };
  },

  // Sending one key twice stores one message, so there is never anything to look for.
  find: async () => ({ kind: "absent" }),
  profile: async (userId) => ({ ...(await getPerson(store.db, userId)), fullMember: true }),
  directChat: async (userId) => userId,
  findChat: async () => null,
  chatsOf: async () => [],
  health: () => ({ connected: true, detail: "ready" }),
});
