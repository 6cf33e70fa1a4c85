import { downloadFeed } from "../fetch-page/download.ts";
import type { GuardedFetch } from "../network/guarded-fetch.ts";
import { pollingSource } from "./polling.ts";
import type { Sources } from "./source.ts";

export const feedSource = (fetch: GuardedFetch): Sources["feed"] =>
  pollingSource(fetch, downloadFeed, "Watch a shorter feed.");
