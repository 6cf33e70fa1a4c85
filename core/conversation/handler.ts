import { say } from "../delivery/message.ts";
import { findThread, recentSubject, type Subject } from "../delivery/outbox.ts";
import type { Actor, Core } from "../operations/actor.ts";
import { refuse } from "../people/admission.ts";
import { after, HOUR, MINUTE } from "../store/clock.ts";
import type { JobData } from "../store/jobs.ts";
import type { Lease } from "../store/lease.ts";
import { orRefusal, Refusal } from "../store/refusal.ts";
import type { Change, Store } from "../store/store.ts";
import type { JobHandler } from "../store/worker.ts";
import { startChatRun } from "./chat-runs.ts";
import { runCommand } from "./commands.ts";
import type { CommandEvent, InboundEvent, MessageEvent, PressEvent } from "./events.ts";
import { identify, MEMBERS_ONLY } from "./identify.ts";
import { MAX_MESSAGE, TOO_LONG } from "./inbox.ts";
import { actorIn, pressedPlace, refusalPlace, replyPlace, roomOf } from "./places.ts";
import { press } from "./presses.ts";
import { sendReply } from "./replies.ts";
import { NotACommand } from "./typed.ts";

const EVENTS_A_MINUTE = 120;

async function answerPress(actor: Actor, event: PressEvent): Promise<Change> {
  const { change, redraws } = await press(actor, event);
  return async (tx) =>
    sendReply(tx, actor.person.id, redraws ? pressedPlace(event) : replyPlace(event), await change(tx));
}

async function subjectOf({ db, clock }: Store, { surface, chat, thread, direct }: InboundEvent): Promise<Subject> {
  const nothing = { runId: null, automationId: null };
  if (thread) return (await findThread(db, surface, chat, thread)) ?? nothing;
  return direct ? recentSubject(db, { surface, chat }, after(clock.now(), -HOUR)) : nothing;
}

async function answerWords(actor: Actor, event: MessageEvent | CommandEvent): Promise<Change> {
  const { core, person } = actor;
  if (event.text.length > MAX_MESSAGE) throw new Refusal("bad_input", TOO_LONG);
  const place = replyPlace(event);
  const subject = await subjectOf(core.store, event);
  const typed = {
    actor,
    explicit: event.type === "command",
    confidential: place.privateHandle !== undefined,
    topicId: subject.automationId,
    underResult: subject.runId !== null,
  };
  const command = await orRefusal(() => runCommand(typed, event.text));
  if (command instanceof NotACommand && core.models) return startChatRun(actor, event.text, place, subject);
  if (command instanceof Refusal) throw command;
  return async (tx) => sendReply(tx, person.id, place, await command(tx));
}

/** Handles a stored event. What it changes, its reply and its being marked as handled are one transaction. */
export function createEventHandler(core: Core): JobHandler<JobData["inbox"]> {
  const { db, secrets, clock } = core.store;

  async function load({ surface, key }: JobData["inbox"]): Promise<InboundEvent | null> {
    const row = await db
      .selectFrom("inbox")
      .select("event")
      .where("surface", "=", surface)
      .where("key", "=", key)
      .executeTakeFirst();
    return JSON.parse((row?.event && secrets.open(row.event)) || "null");
  }

  const finish = (
    { surface, key }: JobData["inbox"],
    lease: Lease,
    personId: string | null,
    change?: Change,
  ): Promise<void> =>
    lease.finish(async (tx) => {
      await change?.(tx);
      await tx.db
        .updateTable("inbox")
        .set({ event: null, person_id: personId })
        .where("surface", "=", surface)
        .where("key", "=", key)
        .execute();
    });

  const saying =
    (event: InboundEvent, personId: string | null, text: string): Change =>
    (tx) =>
      sendReply(tx, personId, refusalPlace(event), { message: say(text) });

  async function checkRate(personId: string): Promise<void> {
    const { recent } = await db
      .selectFrom("inbox")
      .select((query) => query.fn.countAll().as("recent"))
      .where("person_id", "=", personId)
      .where("received_at", ">", after(clock.now(), -MINUTE))
      .executeTakeFirstOrThrow();
    if (Number(recent) < EVENTS_A_MINUTE) return;
    throw new Refusal(
      "too_many",
      `That is more than ${EVENTS_A_MINUTE} requests in a minute. Wait a minute and send it again.`,
    );
  }

  return {
    async run(data, lease) {
      const event = await load(data);
      if (!event) return finish(data, lease, null);
      const personId = await identify(core, event);
      if (!personId) {
        const refusal = saying(event, null, MEMBERS_ONLY);
        return finish(data, lease, null, async (tx) => ((await refuse(tx, event)) ? refusal(tx) : undefined));
      }
      const actor = await actorIn(core, personId, event.surface, roomOf(event));
      const refusal = await orRefusal(async () => {
        await checkRate(personId);
        await finish(
          data,
          lease,
          personId,
          await (event.type === "press" ? answerPress(actor, event) : answerWords(actor, event)),
        );
      });
      if (refusal) await finish(data, lease, personId, saying(event, personId, refusal.message));
    },

    async giveUp(data, lease) {
      const event = await load(data);
      const apology =
        event && saying(event, null, "Something went wrong on my side, and nothing was changed. Please try again.");
      await finish(data, lease, null, apology ?? undefined);
    },
  };
}
