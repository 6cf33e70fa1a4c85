import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { Refusal } from "./refusal.ts";

const SQLITE_BUSY = 5;

/**
 * Takes the folder for this process and returns the way to let go. SQLite is here only as Node's one portable way to an
 * operating-system file lock, which needs no staleness check: it ends with the process, however that ends.
 */
export function lockFolder(folder: string): () => void {
  const lock = new DatabaseSync(join(folder, "lock"));
  try {
    lock.exec("pragma journal_mode = off; begin exclusive");
  } catch (error) {
    lock.close();
    if ((error as { errcode?: number }).errcode !== SQLITE_BUSY) throw error;
    throw new Refusal(
      "conflict",
      `Another Errand is already using ${folder}. Stop it first, or set ERRAND_DATA_DIR to another folder.`,
    );
  }
  return () => lock.close();
}
