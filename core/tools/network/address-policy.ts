import ipaddr from "ipaddr.js";
import { type AllowedHost, bareHostname } from "./allowed-hosts.ts";

type Address = ipaddr.IPv4 | ipaddr.IPv6;

const GLOBAL_UNICAST = ipaddr.IPv6.parseCIDR("2000::/3");
const NAT64 = ipaddr.IPv6.parseCIDR("64:ff9b::/96");

/** Whether a connection may be opened to `address`, which is what `hostname` resolved to. */
export function mayConnect(
  allowed: AllowedHost[],
  target: { hostname: string; address: string; port: number },
): boolean {
  const address = ipaddr.process(target.address);
  if (isPublic(address)) return true;
  return allowed.some((host) => {
    if (host.port !== undefined && host.port !== target.port) return false;
    if (host.kind === "name") return host.name === bareHostname(target.hostname);
    const network = ipaddr.parse(host.address);
    return [address, ipaddr.parse(target.address)].some(
      (form) => form.kind() === network.kind() && form.match(network, host.prefix),
    );
  });
}

function isPublic(address: Address): boolean {
  if (address instanceof ipaddr.IPv4) return address.range() === "unicast";
  // An IPv6-only network reaches every IPv4 site through NAT64, so the address inside decides.
  if (address.match(NAT64)) return isPublic(new ipaddr.IPv4(address.toByteArray().slice(12)));
  // ipaddr.js calls whatever it has no name for "unicast", "::7f00:1" included.
  return address.match(GLOBAL_UNICAST) && address.range() === "unicast";
}
