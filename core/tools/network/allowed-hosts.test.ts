import { expect, it } from "vitest";
import { parseAllowedHosts } from "./allowed-hosts.ts";

it.each([
  ["Wiki.Internal.", { kind: "name", name: "wiki.internal" }],
  ["my_service:80", { kind: "name", name: "my_service", port: 80 }],
  ["bücher.internal", { kind: "name", name: "xn--bcher-kva.internal" }],
  ["HTTPS://Wiki.internal/page?a=1", { kind: "name", name: "wiki.internal", port: 443 }],
  ["http://10.0.0.5:8080/24", { kind: "range", address: "10.0.0.5", prefix: 32, port: 8080 }],
  ["10.0.0.0/8", { kind: "range", address: "10.0.0.0", prefix: 8 }],
  ["::1", { kind: "range", address: "::1", prefix: 128 }],
  ["[FD00::1]:3000", { kind: "range", address: "fd00::1", prefix: 128, port: 3000 }],
  ["fd00::/8", { kind: "range", address: "fd00::", prefix: 8 }],
])("reads %s", (text, host) => {
  expect(parseAllowedHosts(text)).toEqual([host]);
});

it("splits at commas, semicolons and white space", () => {
  expect(parseAllowedHosts(" a, b;c\n d ,")).toHaveLength(4);
  expect(parseAllowedHosts("")).toEqual([]);
});

it.each([
  "*",
  "*.internal",
  "8080",
  "10.0.5",
  "10.0.0.256",
  "10.0.0.0/33",
  "wiki/8",
  "a:0",
  "a:70000",
  "a:b",
  "ftp://a",
])("rejects %s and names it", (entry) => {
  expect(() => parseAllowedHosts(`good, ${entry}`)).toThrow(`ERRAND_ALLOW_HOSTS: cannot read "${entry}".`);
});

it("keeps a password out of its error", () => {
  expect(() => parseAllowedHosts("ann:secret@wiki")).toThrow('cannot read "wiki"');
});
