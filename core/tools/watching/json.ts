import { downloadJson } from "../fetch-page/download.ts";
import type { GuardedFetch } from "../network/guarded-fetch.ts";
import { pollingSource } from "./polling.ts";
import type { Sources } from "./source.ts";

export const jsonSource = (fetch: GuardedFetch): Sources["json"] =>
  pollingSource(fetch, downloadJson, "Watch a smaller document.");
