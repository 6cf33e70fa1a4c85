import { hasRunOut, lockAutomation, updateAutomation } from "../automations/automations.ts";
import { audit } from "../store/audit.ts";
import type { Tx } from "../store/store.ts";

const BATCH = 50;

/** Ends the pauses whose time is up. Slots since then are due like any other, so downtime loses none. Returns how many. */
export async function resumeDue(tx: Tx): Promise<number> {
  const due = await tx.db
    .selectFrom("automations")
    .select("id")
    .where("resume_at", "<=", tx.now)
    .limit(BATCH)
    .forNoKeyUpdate()
    .skipLocked()
    .execute();
  for (const { id } of due) {
    const automation = await lockAutomation(tx, id);
    if (!automation) continue;
    const over = hasRunOut(automation, tx.now);
    await updateAutomation(tx, automation, { state: over ? "finished" : "active" }, automation.ownerId);
    await audit(tx, { personId: automation.ownerId, via: "schedule", action: "automation.turn_on", subject: id });
  }
  return due.length;
}
