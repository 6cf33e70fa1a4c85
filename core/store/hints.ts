import { EventEmitter } from "node:events";
import type { Database } from "./database.ts";

/** "Look now" for whoever waits on a topic, in this process and in others. A hint may be lost, so everyone polls too. */
export interface Hints {
  send(topic: string): void;
  /** Returns the way to stop listening. */
  on(topic: string, listener: () => void): () => void;
}

/** NOTIFY takes a database-wide lock at commit, so hints are sent apart from transactions, and gathered. */
const GATHER_MS = 25;

export function createHints(peers: Database["peers"]): Hints {
  const local = new EventEmitter().setMaxListeners(0);
  const unpublished = new Set<string>();
  peers?.subscribe((topic) => local.emit(topic));

  function publish(): void {
    peers?.publish([...unpublished]).catch(() => {});
    unpublished.clear();
  }

  return {
    send(topic) {
      local.emit(topic);
      if (!peers) return;
      if (unpublished.size === 0) setTimeout(publish, GATHER_MS).unref();
      unpublished.add(topic);
    },
    on(topic, listener) {
      local.on(topic, listener);
      return () => local.off(topic, listener);
    },
  };
}
