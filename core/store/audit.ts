import { orderedId } from "./ids.ts";
import type { Tx } from "./store.ts";

interface AuditEntry {
  personId: string;
  /** The surface or interface that the person used. */
  via: string;
  action: string;
  subject: string;
  detail?: Record<string, string | number>;
}

/** Written in the transaction that makes the change, so that the log holds exactly what happened. */
export async function audit(tx: Tx, { personId, detail = {}, ...entry }: AuditEntry): Promise<void> {
  await tx.db
    .insertInto("audit_log")
    .values({ id: orderedId(), at: tx.now, person_id: personId, detail: JSON.stringify(detail), ...entry })
    .execute();
}
