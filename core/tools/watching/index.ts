import type { Surfaces } from "../../delivery/surface.ts";
import type { Store } from "../../store/store.ts";
import type { MailboxSettings } from "../mailbox/index.ts";
import type { AllowedHost } from "../network/allowed-hosts.ts";
import type { Sources } from "./source.ts";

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

export declare function createSources(settings: WatchSettings): Sources;
