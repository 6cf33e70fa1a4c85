import type { Subject } from "../delivery/outbox.ts";
import type { Actor, Room } from "../operations/actor.ts";
import type { LiveRun } from "../runs/runs.ts";
import { after, HOUR } from "../store/clock.ts";
import { orderedId } from "../store/ids.ts";
import { Refusal } from "../store/refusal.ts";
import type { Place } from "../store/shapes.ts";
import type { Change, Store } from "../store/store.ts";
import type { Db } from "../store/tables.ts";
import { shorten } from "../store/text.ts";

interface ChatInput {
  text: string;
  /** Where the answer goes, with any private handle sealed. */
  place: Place;
  room?: Room;
  /** The automation that "it" means. */
  topicId: string | null;
}

export type ChatRun = LiveRun<ChatInput> & { conversation: string };

const MOST_WAITING = 10;
const REMEMBERED_EXCHANGES = 8;
const REMEMBERED_CHARACTERS = 3000;

/** A thread stays one conversation for good. Outside one, a long silence starts afresh. */
const REMEMBERED_OUTSIDE_THREADS_MS = 12 * HOUR;

const conversationAt = ({ surface, chat, thread }: Place): string => [surface, chat, thread].join(" ");

/** Who began a thread that Errand is still working on its first answer in. */
export async function firstAskerIn(db: Db, place: Place): Promise<string | undefined> {
  const runs = db.selectFrom("runs").select("person_id").where("conversation", "=", conversationAt(place));
  return (await runs.orderBy("id").limit(1).executeTakeFirst())?.person_id;
}

/** A sentence is a run like any other, so it is stored, limited, billed and resumed in the same way. */
export function startChatRun({ person, room }: Actor, text: string, place: Place, about: Subject): Change {
  const { privateHandle } = place;
  const conversation = conversationAt(privateHandle ? { ...place, thread: `only ${person.id}` } : place);
  return async (tx) => {
    const waiting = await tx.db
      .selectFrom("runs")
      .select("id")
      .where("automation_id", "is", null)
      .where("finished_at", "is", null)
      .where("person_id", "=", person.id)
      .execute();
    if (waiting.length >= MOST_WAITING) {
      throw new Refusal(
        "too_many",
        `I am still working on ${MOST_WAITING} of your messages. Send this again when I have answered them.`,
      );
    }
    const id = orderedId();
    const sealed = { ...place, privateHandle: privateHandle && tx.secrets.seal(privateHandle) };
    const input: ChatInput = { text, place: sealed, room, topicId: about.automationId };
    await tx.db
      .insertInto("runs")
      .values({
        id,
        mode: "chat",
        person_id: person.id,
        parent_id: about.runId,
        conversation,
        input: JSON.stringify(input),
        shared_with: [],
        status: "queued",
        late: false,
        due_at: tx.now,
      })
      .execute();
    tx.enqueue({ queue: "chat_run", data: { runId: id }, key: conversation });
  };
}

export function answerPlace({ secrets }: Store, { input: { place } }: ChatRun): Place {
  // A handle that cannot be opened must stay a handle, and fail as one, or the answer would be posted in the open.
  return { ...place, privateHandle: place.privateHandle && (secrets.open(place.privateHandle) ?? "unreadable") };
}

/** What was said and answered before, as everyone in the conversation saw it. Tool results are not part of it. */
export async function earlierExchanges({ db, clock }: Store, run: ChatRun): Promise<string[]> {
  const earlier = await db
    .selectFrom("runs")
    .innerJoin("people", "people.id", "runs.person_id")
    .select(["runs.input", "runs.report", "runs.explanation", "people.name"])
    .where("runs.conversation", "=", run.conversation)
    .where("runs.id", "<", run.id)
    .$if(!run.input.place.thread, (query) =>
      query.where("runs.due_at", ">", after(clock.now(), -REMEMBERED_OUTSIDE_THREADS_MS)),
    )
    .orderBy("runs.id", "desc")
    .limit(REMEMBERED_EXCHANGES)
    .execute();
  return earlier
    .reverse()
    .flatMap(({ input, report, explanation, name }) => [
      `${name}: ${shorten((input as ChatInput).text, REMEMBERED_CHARACTERS)}`,
      `Errand: ${shorten(report || explanation || "(no answer)", REMEMBERED_CHARACTERS)}`,
    ]);
}
