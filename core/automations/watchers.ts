import { isDeepStrictEqual } from "node:util";
import { DUE_TIMES_CHANGED } from "../delivery/outbox.ts";
import type { Tx } from "../store/store.ts";
import type { Automation } from "./automations.ts";
import { followerKey, isWatch, keyOf } from "./triggers.ts";

/** After its owner's pause nothing from the pause is reported. Any other misses nothing, since they did not choose that. */
export async function endBaselines({ db }: Tx, automationId: string): Promise<void> {
  await db.deleteFrom("watchers").where("automation_id", "=", automationId).execute();
}

/** Brings an automation's watchers into line with it. While it is paused they keep what they know, and do not look. */
export async function syncWatchers(tx: Tx, saved: Automation, before: Automation | undefined): Promise<void> {
  const { id: automation_id, state, deletedAt, definition } = saved;
  if (!definition.triggers && !before?.definition.triggers) return;
  const isOn = state === "active" && !deletedAt;
  const isKept = isOn || (state === "paused" && !deletedAt);
  const rows = (isKept ? (definition.triggers ?? []) : []).flatMap((trigger) =>
    trigger.kind === "webhook"
      ? []
      : { automation_id, key: keyOf(trigger), next_at: isOn && isWatch(trigger) ? tx.now : null },
  );
  const keys = ["", ...rows.map(({ key }) => key)];
  await tx.db.deleteFrom("watchers").where("automation_id", "=", automation_id).where("key", "not in", keys).execute();
  for (const row of rows)
    await tx.db
      .insertInto("watchers")
      .values(row)
      .onConflict((conflict) => conflict.columns(["automation_id", "key"]).doUpdateSet({ next_at: row.next_at }))
      .execute();
  // Events that a pause or a limit has held back are still owed their run.
  const goesOnAlike =
    isOn &&
    before?.state === "active" &&
    !before.deletedAt &&
    isDeepStrictEqual(before.definition.limits, definition.limits);
  const owed = { events_due_at: isOn ? tx.now : null };
  if (!goesOnAlike) await tx.db.updateTable("automations").set(owed).where("id", "=", automation_id).execute();
  tx.hint(DUE_TIMES_CHANGED);
}

/** In one order, so that two runs which end at once cannot each hold what the other needs. */
export async function lockWithFollowers({ db }: Tx, id: string): Promise<void> {
  const followers = await db
    .selectFrom("watchers")
    .select("automation_id")
    .where("key", "=", followerKey(id))
    .execute();
  const ids = [id, ...followers.map(({ automation_id }) => automation_id)];
  await db.selectFrom("automations").select("id").where("id", "in", ids).orderBy("id").forNoKeyUpdate().execute();
}
