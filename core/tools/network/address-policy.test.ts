import { expect, it } from "vitest";
import { mayConnect } from "./address-policy.ts";
import { parseAllowedHosts } from "./allowed-hosts.ts";

const may = (setting, address, hostname = address) =>
  mayConnect(parseAllowedHosts(setting), { hostname, address, port: 80 });

it.each(
  `0.0.0.0 127.9.9.9 10.1.2.3 172.31.255.255 192.168.0.1 169.254.169.254 100.64.0.1 198.18.0.1 224.0.0.1 240.0.0.1
  255.255.255.255 :: ::1 fe80::1 fe80::1%eth0 fec0::1 fd00::1 ff02::1 2001:db8::1 2001::1 ::7f00:1 ::ffff:127.0.0.1
  ::ffff:a00:1 ::ffff:0:a00:1 64:ff9b::a9fe:a9fe 64:ff9b:1::a00:1 2002:7f00:1::`.split(/\s+/),
)("refuses %s", (address) => {
  expect(may("", address)).toBe(false);
});

it.each(["8.8.8.8", "172.32.0.1", "100.128.0.1", "2606:4700::1111", "::ffff:8.8.8.8", "64:ff9b::808:808"])(
  "permits %s",
  (address) => {
    expect(may("", address)).toBe(true);
  },
);

it.each([
  ["10.0.0.0/24", "10.0.0.255", "any.internal", true],
  ["10.0.0.0/24", "10.0.1.0", "any.internal", false],
  ["10.0.0.0/24", "::ffff:10.0.0.1", "any.internal", true],
  ["10.0.0.0/24", "fd00::1", "any.internal", false],
  ["fd00::/8", "fd12::1", "any.internal", true],
  ["10.0.0.1:81", "10.0.0.1", "10.0.0.1", false],
  ["wiki.internal:80", "10.0.0.1", "wiki.internal.", true],
  ["wiki.internal", "10.0.0.1", "other.wiki.internal", false],
])("with %s listed, %s behind %s is permitted: %s", (setting, address, hostname, expected) => {
  expect(may(setting, address, hostname)).toBe(expected);
});
