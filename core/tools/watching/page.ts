import { download } from "../fetch-page/download.ts";
import type { GuardedFetch } from "../network/guarded-fetch.ts";
import { pollingSource } from "./polling.ts";
import type { Sources } from "./source.ts";

export const pageSource = (fetch: GuardedFetch): Sources["page"] =>
  pollingSource(fetch, download, "Watch a simpler page, or a feed.");
