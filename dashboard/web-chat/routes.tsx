import { randomUUID } from "node:crypto";
import { type Context, Hono } from "hono";
import { streamSSE } from "hono/streaming";
import type { Inbox, PressEvent } from "../../core/conversation/events.ts";
import { MAX_MESSAGE, TOO_LONG } from "../../core/conversation/inbox.ts";
import { followBrowserZone } from "../../core/conversation/zone-offers.ts";
import { say } from "../../core/delivery/message.ts";
import { STARTERS } from "../../core/operations/starters.ts";
import { SECOND } from "../../core/store/clock.ts";
import { Refusal } from "../../core/store/refusal.ts";
import { WEB } from "../../core/store/surfaces.ts";
import { storable } from "../../core/store/text.ts";
import { formOf, type SignedIn } from "../context.ts";
import { page } from "../pages/layout.tsx";
import { addMessage, chatTopic, findMessage, loadConversation, type WebMessage } from "./messages.ts";
import { ChatPage, Conversation, FormPage } from "./views.tsx";

/** Also keeps proxies from closing the stream, and covers a lost hint. */
const REFRESH_MS = 15 * SECOND;

type ChatContext = Context<SignedIn>;

/** The page's script sends a key of its own, so that sending again after a lost answer is harmless. */
function eventBase(c: ChatContext, key: string = randomUUID()) {
  const { id } = c.var.actor.person;
  return { surface: WEB, key: `${id} ${key.slice(0, 64)}`, userId: id, chat: id, direct: true };
}

async function ownMessage(c: ChatContext, id = ""): Promise<WebMessage> {
  const { core, person } = c.var.actor;
  const found = await findMessage(core.store, person.id, storable(id));
  if (!found) throw new Refusal("not_found", "That message is not in your chat. Reload the page.");
  return found;
}

async function pressOf(
  c: ChatContext,
  { message, action = "", key }: Record<string, string | undefined>,
): Promise<PressEvent> {
  const { id, thread } = await ownMessage(c, message);
  return {
    ...eventBase(c, key),
    type: "press",
    action: action.slice(0, 64),
    messageId: id,
    thread: thread ?? undefined,
  };
}

const accepted = (c: ChatContext): Response =>
  c.req.header("accept") === "text/plain" ? c.body(null, 204) : c.redirect("/chat", 303);

export function chatRoutes(inbox: Inbox): Hono<SignedIn> {
  const conversationOf = async ({ var: { actor } }: ChatContext, before?: string) => ({
    ...(await loadConversation(actor.core.store, actor.person.id, before && storable(before))),
    zone: actor.person.zone ?? "UTC",
  });

  return new Hono<SignedIn>()
    .get("/", async (c) => {
      const before = c.req.query("before");
      const draft = STARTERS.find(({ id }) => id === c.req.query("starter"))?.sentence;
      return page(c, "Chat", <ChatPage {...(await conversationOf(c, before))} live={!before} draft={draft} />);
    })
    .get("/conversation", async (c) => c.html(<Conversation {...(await conversationOf(c))} />))
    .get("/changes", (c) =>
      streamSSE(c, async (stream) => {
        const { core, person } = c.var.actor;
        const nudge = (): void => void stream.writeSSE({ data: "changed" });
        const stopListening = core.store.hints.on(chatTopic(person.id), nudge);
        const timer = setInterval(nudge, REFRESH_MS);
        nudge();
        await new Promise<void>((resolve) => stream.onAbort(resolve));
        stopListening();
        clearInterval(timer);
      }),
    )
    .post("/messages", async (c) => {
      const { core, person } = c.var.actor;
      const form = await formOf(c);
      const text = (form.text ?? "").replaceAll("\r\n", "\n").trim();
      if (!text) return accepted(c);
      if (text.length > MAX_MESSAGE) throw new Refusal("bad_input", TOO_LONG);
      await followBrowserZone(core.store, person.id, form.zone);
      const thread = form.thread ? (await ownMessage(c, form.thread)).id : null;
      const base = eventBase(c, form.key);
      const messageId = await addMessage(core.store, person.id, base.key, {
        thread,
        fromPerson: true,
        message: say(text),
      });
      await inbox.receive({
        ...base,
        type: "message",
        messageId,
        text,
        addressed: "errand",
        thread: thread ?? undefined,
      });
      return accepted(c);
    })
    .post("/press", async (c) => {
      await inbox.receive(await pressOf(c, await formOf(c)));
      return accepted(c);
    })
    .on(["GET", "POST"], "/form", async (c) => {
      const press = await pressOf(c, c.req.query());
      const typed = c.req.method === "POST" ? await formOf(c) : undefined;
      const errors = typed && (await inbox.submitForm({ ...press, values: typed }));
      const form = errors !== null && (await inbox.openForm(press));
      if (!form) return c.redirect("/chat", 303);
      const view = (
        <FormPage form={form} messageId={press.messageId ?? ""} typed={typed} errors={errors ?? undefined} />
      );
      return page(c, form.title, view, errors ? 422 : 200);
    });
}
