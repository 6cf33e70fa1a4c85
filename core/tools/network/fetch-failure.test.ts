import { expect, it } from "vitest";
import { explainFetchError } from "./fetch-failure.ts";

it.each([
  ["ENOTFOUND", "not found in DNS"],
  ["EAI_AGAIN", "DNS did not answer"],
  ["ECONNREFUSED", "refused the connection"],
  ["UND_ERR_CONNECT_TIMEOUT", "could not be reached"],
  ["CERT_HAS_EXPIRED", "certificate of wiki is not trusted"],
])("explains %s", (code, words) => {
  const error = new TypeError("fetch failed", { cause: Object.assign(new Error(), { code }) });
  expect(explainFetchError(error, "wiki")).toContain(words);
});
