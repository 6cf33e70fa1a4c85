import type { Surfaces } from "../../delivery/surface.ts";
import { untilAborted } from "../../store/abort.ts";
import { Refusal } from "../../store/refusal.ts";
import type { Store } from "../../store/store.ts";
import type { MailboxSettings } from "../mailbox/index.ts";
import type { AllowedHost } from "../network/allowed-hosts.ts";
import type { GuardedFetch } from "../network/guarded-fetch.ts";
import { MAX_NOTICED, type Source, type Sources, type Watched } from "./source.ts";

export interface WatchSettings {
  store: Store;
  surfaces: Surfaces;
  allowedHosts: AllowedHost[];
  mailbox: MailboxSettings;
  /** The address that Errand's own mail comes from, which is never an event. */
  ownAddress: string | undefined;
  /** The folders under which files may be watched, as they are now. */
  roots(): Promise<string[]>;
}

export function createSources(settings: WatchSettings): Sources {
  let guarded: Promise<GuardedFetch> | undefined;
  const fetch: GuardedFetch = async (url, options) => {
    guarded ??= import("../network/guarded-fetch.ts").then((module) =>
      module.createGuardedFetch(settings.allowedHosts),
    );
    return (await guarded)(url, options);
  };
  return {
    feed: onFirstUse(async () => (await import("./feed.ts")).feedSource(fetch)),
    page: onFirstUse(async () => (await import("./page.ts")).pageSource(fetch)),
    json: onFirstUse(async () => (await import("./json.ts")).jsonSource(fetch)),
    uptime: onFirstUse(async () => (await import("./uptime.ts")).uptimeSource(fetch)),
    sql: onFirstUse(async () => (await import("./sql.ts")).sqlSource(settings)),
    email: onFirstUse(async () => (await import("./email.ts")).emailSource(settings)),
    folder: onFirstUse(async () => (await import("./folder.ts")).folderSource(settings)),
    channel: onFirstUse(async () => (await import("./channel.ts")).channelSource(settings)),
  };
}

/** Also ends a look as soon as its signal aborts, which a platform's client or a stuck disk would not. */
function onFirstUse<What extends Watched>(load: () => Promise<Source<What>>): Source<What> {
  let loaded: Promise<Source<What>> | undefined;
  function using<Result>(signal: AbortSignal, work: (source: Source<What>) => Promise<Result>): Promise<Result> {
    loaded ??= load();
    return untilAborted(loaded.then(work), signal).catch((error: unknown) => {
      throw signal.aborted ? new Refusal("unavailable", "There was no answer in time. Try again later.") : error;
    });
  }
  return {
    look: (what, memory, looking) => using(looking.signal, (source) => source.look(what, memory ?? undefined, looking)),
    sample: async (what, most, looking) =>
      most < 1 ? [] : using(looking.signal, (source) => source.sample(what, Math.min(most, MAX_NOTICED), looking)),
  };
}
