import { DUE_TIMES_CHANGED } from "../delivery/outbox.ts";
import type { Tx } from "../store/store.ts";
import type { Automation } from "./automations.ts";
import { followerKey, isWatch, keyOf } from "./triggers.ts";

/**
 * Brings an automation's watchers into line with it. A person's pause ends the baselines, so that nothing from the
 * pause is reported. When Errand itself has paused it they are kept, since nobody chose to miss anything.
 */
export async function syncWatchers(tx: Tx, saved: Automation, before: Automation | undefined): Promise<void> {
  const { id: automation_id, state, deletedAt, suspendedFor, failures, definition } = saved;
  if (!definition.triggers && !before?.definition.triggers) return;
  const isOn = state === "active" && !deletedAt;
  const isKept = isOn || (!deletedAt && (suspendedFor !== null || failures > 0));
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
  // Events that were taken in before a pause are still owed their run.
  const owed = isOn && (before?.state !== "active" || before.deletedAt) ? tx.now : isOn ? undefined : null;
  if (owed !== undefined)
    await tx.db.updateTable("automations").set({ events_due_at: owed }).where("id", "=", automation_id).execute();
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
