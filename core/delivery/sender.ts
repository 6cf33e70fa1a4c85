import type { Selectable, Updateable } from "kysely";
import { backoffMs } from "../store/clock.ts";
import type { Lease } from "../store/lease.ts";
import type { Place } from "../store/shapes.ts";
import type { Change, Store } from "../store/store.ts";
import type { Tables } from "../store/tables.ts";
import type { JobHandler } from "../store/worker.ts";
import { type DeliveryFailure, redirect } from "./notices.ts";
import { type Letter, readLetter } from "./outbox.ts";
import type { SendOutcome, Surface, Surfaces } from "./surface.ts";

type Delivery = Selectable<Tables["deliveries"]>;

/** About a day of tries a minute apart. Counted rather than timed, so that Errand's own downtime uses none up. */
const MAX_ATTEMPTS = 1440;

const update =
  (id: string, values: Updateable<Tables["deliveries"]>): Change =>
  async ({ db }) => {
    await db.updateTable("deliveries").set(values).where("id", "=", id).execute();
  };

/** Each part with its place. The thread's parts go under the first, whose id is known only once that is sent. */
function partsOf(surface: Surface, { place, message, thread }: Letter) {
  const below: Place = { ...place, replaces: undefined };
  return [
    ...surface.render(message).map((part, index) => ({ part, placeUnder: () => (index === 0 ? place : below) })),
    ...(thread ? surface.render(thread) : []).map((part) => ({
      part,
      placeUnder: (first?: string | null): Place => ({ ...below, thread: place.thread ?? first ?? undefined }),
    })),
  ];
}

/** The one sender. The queue keeps each chat in order, and a postponed job is the chat's stored "not before". */
export function createSender(store: Store, surfaces: Surfaces): JobHandler<{ deliveryId: string }> {
  const load = (id: string): Promise<Delivery | undefined> =>
    store.db.selectFrom("deliveries").selectAll().where("id", "=", id).executeTakeFirst();

  const fail =
    (delivery: Delivery | undefined, reason: DeliveryFailure): Change =>
    async (tx) => {
      if (!delivery) return;
      const { id, kind, person_id: personId, run_id: runId, automation_id: automationId } = delivery;
      store.log.warn({ delivery: id, run: runId, reason }, "a message could not be delivered");
      await update(id, { status: "failed", reason, sealed: null, finished_at: tx.now })(tx);
      const letter = readLetter(delivery, store.secrets);
      if (letter) await redirect(tx, { ...letter, kind, personId, runId: runId ?? undefined, automationId }, reason);
    };

  async function send(delivery: Delivery, letter: Letter, surface: Surface, lease: Lease): Promise<void> {
    const { id, message_ids: sent, attempts } = delivery;
    const parts = partsOf(surface, letter);
    let uncertain = delivery.uncertain || lease.followsInterruption;
    const progress = () => ({
      message_ids: JSON.stringify(sent),
      uncertain,
      thread: delivery.thread ?? (letter.place.privateHandle ? null : sent[0]),
    });

    for (const { part, placeUnder } of parts.slice(sent.length)) {
      const place = placeUnder(sent[0]);
      const key = `${id}-${sent.length}`;
      let outcome: SendOutcome | { kind: "absent" } = uncertain
        ? await surface.find(place, key, delivery.created_at)
        : { kind: "absent" };
      if (outcome.kind === "absent") {
        await lease.confirm();
        outcome = await surface.send(part, place, key);
        uncertain = outcome.kind === "unconfirmed";
      }
      if (outcome.kind === "undeliverable") return lease.finish(fail(delivery, outcome.reason));
      if (outcome.kind !== "sent") {
        if (attempts >= MAX_ATTEMPTS) return lease.finish(fail(delivery, "kept_failing"));
        store.log.info({ delivery: id, cause: outcome.detail }, "a message has to wait");
        const delayMs = (outcome.kind === "later" ? outcome.afterMs : undefined) ?? backoffMs(attempts);
        return lease.postpone(delayMs, update(id, { ...progress(), attempts: attempts + 1 }));
      }
      sent.push(outcome.messageId);
      uncertain = false;
      if (sent.length < parts.length) await lease.transact(update(id, progress()));
    }
    await lease.finish((tx) =>
      update(id, { ...progress(), status: "delivered", sealed: null, finished_at: tx.now })(tx),
    );
  }

  return {
    async run({ deliveryId }, lease) {
      const delivery = await load(deliveryId);
      const letter = delivery && readLetter(delivery, store.secrets);
      if (!delivery || !letter) return lease.finish(fail(delivery, "expired"));
      const surface = surfaces.get(delivery.surface);
      return surface ? send(delivery, letter, surface, lease) : lease.finish(fail(delivery, "not_connected"));
    },
    giveUp: async ({ deliveryId }, lease) => lease.finish(fail(await load(deliveryId), "kept_failing")),
  };
}
