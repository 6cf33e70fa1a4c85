import { say } from "../delivery/message.ts";
import { findThread } from "../delivery/outbox.ts";
import type { Core } from "../operations/actor.ts";
import { findAdmission } from "../people/admission.ts";
import { orRefusal, Refusal } from "../store/refusal.ts";
import { storable } from "../store/text.ts";
import { firstAskerIn } from "./chat-runs.ts";
import type { InboundEvent, Inbox, PressEvent } from "./events.ts";
import { editForm } from "./forms.ts";
import { identify, MEMBERS_ONLY } from "./identify.ts";
import { actorIn, refusalPlace, roomOf } from "./places.ts";
import { press, readAction } from "./presses.ts";
import { sendReply } from "./replies.ts";

export const MAX_MESSAGE = 10_000;
export const TOO_LONG = `I read at most ${MAX_MESSAGE.toLocaleString("en")} characters a message. Send a shorter one.`;

/** Core's side of every surface. It only stores: what an event means is worked out by its job. */
export function createInbox(core: Core): Inbox {
  const { store } = core;

  /** In a shared thread Errand listens when it is addressed, or when the thread's owner addresses nobody else. */
  async function isForUs(event: InboundEvent): Promise<boolean> {
    if (event.type !== "message" || event.addressed === "errand") return true;
    if (event.addressed === "someone_else" || !event.thread || !event.text.trim()) return false;
    const thread = await findThread(store.db, event.surface, event.chat, event.thread);
    const ownerId = thread ? thread.ownerId : await firstAskerIn(store.db, event);
    return Boolean(ownerId) && ownerId === (await findAdmission(store.db, event))?.personId;
  }

  async function receive(event: InboundEvent): Promise<void> {
    if (!(await isForUs(event))) return;
    const { surface, key, chat, userId } = event;
    // One character too many is kept, so that the job can refuse the message as too long.
    const bounded = "text" in event ? { ...event, text: storable(event.text).slice(0, MAX_MESSAGE + 1) } : event;
    await store.transact(async (tx) => {
      const fresh = await tx.db
        .insertInto("inbox")
        .values({ surface, key, event: tx.secrets.seal(JSON.stringify(bounded)), received_at: tx.now })
        .onConflict((conflict) => conflict.doNothing())
        .returning("key")
        .executeTakeFirst();
      if (fresh) tx.enqueue({ queue: "inbox", data: { surface, key }, key: `${surface} ${chat} ${userId}` });
    });
  }

  async function actorOf(event: PressEvent) {
    const personId = await identify(core, event);
    if (!personId) throw new Refusal("forbidden", MEMBERS_ONLY);
    return actorIn(core, personId, event.surface, roomOf(event));
  }

  return {
    receive,

    async openForm(event) {
      const form = await orRefusal(async () => editForm(await actorOf(event), readAction(event).id));
      if (!(form instanceof Refusal)) return form;
      await store.transact((tx) => sendReply(tx, null, refusalPlace(event), { message: say(form.message) }));
      return null;
    },

    async submitForm(event) {
      // The change is prepared only to see whether it would be refused. The job makes it.
      const checked = await orRefusal(async () => press(await actorOf(event), event));
      if (!(checked instanceof Refusal)) return receive(event).then(() => null);
      const names = Object.keys(event.values ?? {});
      return { [names.find((name) => name === checked.field) ?? names[0] ?? ""]: checked.message };
    },
  };
}
