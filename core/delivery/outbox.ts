import { orderedId } from "../store/ids.ts";
import type { Secrets } from "../store/secrets.ts";
import type { Chat, Place } from "../store/shapes.ts";
import type { Tx } from "../store/store.ts";
import type { Db, DeliveryKind } from "../store/tables.ts";
import type { Message } from "./message.ts";

export interface Letter {
  place: Place;
  message: Message;
  /** Goes in the thread under `message`. */
  thread?: Message;
  /** What this is the result of, and where it goes, for the notice if it cannot be delivered. */
  about?: { title: string; chatName: string };
}

export interface Posting extends Letter {
  kind: DeliveryKind;
  /** Who is told if it cannot be delivered, and who owns the thread that it starts. */
  personId: string | null;
  runId?: string;
  automationId?: string | null;
}

export const placeOf = (chat: Chat): Place => ({ surface: chat.surface, chat: chat.id });

/** The only way to send anything: one row and one job for each destination, in the caller's transaction. */
export async function post(tx: Tx, { kind, personId, runId, automationId, ...letter }: Posting): Promise<void> {
  const id = orderedId();
  const { surface, chat, thread, privateHandle } = letter.place;
  await tx.db
    .insertInto("deliveries")
    .values({
      id,
      kind,
      person_id: personId,
      run_id: runId,
      automation_id: automationId,
      surface,
      chat,
      thread: privateHandle ? null : thread,
      letter: JSON.stringify(privateHandle ? null : letter),
      sealed: privateHandle ? tx.secrets.seal(JSON.stringify(letter)) : null,
      status: "pending",
      message_ids: "[]",
      uncertain: false,
      attempts: 0,
      created_at: tx.now,
    })
    .execute();
  // A private reply does not count against the chat's rate limit, so it need not wait behind what does.
  tx.enqueue({
    queue: `deliver_${surface}`,
    data: { deliveryId: id },
    key: privateHandle ? `${chat} ${personId}` : chat,
  });
}

/** Null when it was sealed with another key. */
export function readLetter(row: { letter: unknown; sealed: string | null }, secrets: Secrets): Letter | null {
  return (row.sealed ? JSON.parse(secrets.open(row.sealed) ?? "null") : row.letter) as Letter | null;
}

/** What a conversation is about. */
export interface Subject {
  /** The run whose result began the thread, or whose failure did. */
  runId: string | null;
  /** The automation that Errand last spoke of there. */
  automationId: string | null;
}

interface OurThread extends Subject {
  ownerId: string | null;
}

/** The automation that Errand last spoke of in a direct chat, if that was after `since`. */
export async function recentSubject(db: Db, { surface, chat }: Place, since: Date): Promise<Subject> {
  const last = await db
    .selectFrom("deliveries")
    .select(["automation_id", "created_at"])
    .where("surface", "=", surface)
    .where("chat", "=", chat)
    .where("automation_id", "is not", null)
    .orderBy("id", "desc")
    .limit(1)
    .executeTakeFirst();
  return { runId: null, automationId: last && last.created_at > since ? last.automation_id : null };
}

/** Undefined when Errand has never written in the thread. */
export async function findThread(
  db: Db,
  surface: string,
  chat: string,
  thread: string,
): Promise<OurThread | undefined> {
  const posts = db
    .selectFrom("deliveries")
    .where("surface", "=", surface)
    .where("chat", "=", chat)
    .where("thread", "=", thread);
  const first = await posts
    .select(["kind", "person_id", "run_id"])
    .select(
      posts.select("automation_id").where("automation_id", "is not", null).orderBy("id", "desc").limit(1).as("latest"),
    )
    .orderBy("id")
    .limit(1)
    .executeTakeFirst();
  return (
    first && {
      ownerId: first.person_id,
      runId: first.kind === "reply" ? null : first.run_id,
      automationId: first.latest,
    }
  );
}
