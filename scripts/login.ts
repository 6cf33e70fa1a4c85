import { ensureOwner } from "../core/people/people.ts";
import { createSignInLink } from "../core/people/sessions.ts";
import { systemClock } from "../core/store/clock.ts";
import { askForSignInLink } from "./control.ts";
import { publicUrlOf, type Settings } from "./settings.ts";

async function linkFromDatabase(settings: Settings): Promise<string> {
  const { createLog, openStorage } = await import("./storage.ts");
  const store = await openStorage(settings, systemClock, createLog(settings));
  try {
    return await store.transact(async (tx) =>
      createSignInLink(tx, publicUrlOf(settings, settings.port), (await ensureOwner(tx)).id),
    );
  } finally {
    await store.close();
  }
}

export async function login(settings: Settings): Promise<void> {
  const fromRunning = settings.databaseUrl ? null : await askForSignInLink(settings.dataFolder);
  console.log(fromRunning ?? (await linkFromDatabase(settings)));
}
