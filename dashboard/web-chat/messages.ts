import { sql } from "kysely";
import type { Message } from "../../core/delivery/message.ts";
import type { Upload } from "../../core/delivery/surface.ts";
import { currentId } from "../../core/people/linking.ts";
import { orderedId } from "../../core/store/ids.ts";
import type { Store } from "../../core/store/store.ts";

export interface Shown extends Message {
  file?: Omit<Upload, "bytes">;
}

export interface WebMessage {
  id: string;
  thread: string | null;
  fromPerson: boolean;
  message: Shown;
  at: Date;
}

export interface WebThread {
  root: WebMessage;
  replies: WebMessage[];
  /** The hand-off or task that `root` opens. */
  missionId: string | null;
}

export interface WebConversation {
  /** Oldest first. */
  threads: WebThread[];
  hasEarlier: boolean;
}

const PAGE = 40;

export const chatTopic = (personId: string): string => `web:${personId}`;

/** Adding the same key again changes nothing, and gives the same id. */
export async function addMessage(
  store: Store,
  personId: string,
  key: string,
  { thread, fromPerson, message }: Omit<WebMessage, "id" | "at">,
): Promise<string> {
  const row = { person_id: currentId(personId), thread, from_person: fromPerson, message: JSON.stringify(message) };
  const { id, person_id } = await store.db
    .insertInto("web_messages")
    .values({ id: orderedId(), key, at: store.clock.now(), ...row })
    .onConflict((conflict) => conflict.column("key").doUpdateSet({ key }))
    .returning(["id", "person_id"])
    .executeTakeFirstOrThrow();
  store.hints.send(chatTopic(person_id));
  return id;
}

/** False when the person has no such message. */
export async function replaceMessage(store: Store, personId: string, id: string, message: Message): Promise<boolean> {
  const replaced = await store.db
    .updateTable("web_messages")
    .set({ message: JSON.stringify(message) })
    .where("id", "=", id)
    .where("person_id", "=", personId)
    .executeTakeFirst();
  store.hints.send(chatTopic(personId));
  return replaced.numUpdatedRows > 0n;
}

const messagesOf = ({ db }: Store, personId: string) =>
  db
    .selectFrom("web_messages")
    .select(["id", "thread", "from_person as fromPerson", "message", "at"])
    .where("person_id", "=", personId)
    .$castTo<WebMessage>();

export const findMessage = (store: Store, personId: string, id: string): Promise<WebMessage | undefined> =>
  messagesOf(store, personId).where("id", "=", id).executeTakeFirst();

/** The sender's key for a message is its delivery's id and the number of the part. */
const MISSION_ID = sql<string | null>`(select r.id from deliveries d join runs r on r.id = d.run_id
  where d.id = regexp_replace(web_messages.key, '-0$', '') and r.mode in ('handoff', 'task'))`;

export async function loadConversation(store: Store, personId: string, before?: string): Promise<WebConversation> {
  const newest = await messagesOf(store, personId)
    .select(MISSION_ID.as("missionId"))
    .where("thread", "is", null)
    .$if(before !== undefined, (query) => query.where("id", "<", before ?? ""))
    .orderBy("id", "desc")
    .limit(PAGE + 1)
    .execute();
  const roots = newest.slice(0, PAGE).reverse();
  const replies = await messagesOf(store, personId)
    .where((where) => where("thread", "=", where.fn.any(where.val(roots.map(({ id }) => id)))))
    .orderBy("id")
    .execute();
  const byThread = Map.groupBy(replies, ({ thread }) => thread);
  return {
    threads: roots.map(({ missionId, ...root }) => ({ root, missionId, replies: byThread.get(root.id) ?? [] })),
    hasEarlier: newest.length > PAGE,
  };
}
