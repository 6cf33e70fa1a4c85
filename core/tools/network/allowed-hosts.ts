import { isIP, isIPv6 } from "node:net";

/** Without a port, every port is allowed. A single address is a range of one. */
export type AllowedHost =
  { kind: "name"; name: string; port?: number } | { kind: "range"; address: string; prefix: number; port?: number };

/** Reads the setting ERRAND_ALLOW_HOSTS. Throws on the first entry that it cannot read. */
export function parseAllowedHosts(text: string): AllowedHost[] {
  return (text.match(/[^\s,;]+/g) ?? []).map((entry) => {
    const host = parseEntry(entry);
    if (host) return host;
    const withoutPassword = entry.replace(/[^/]*@/g, "");
    throw new Error(
      `ERRAND_ALLOW_HOSTS: cannot read "${withoutPassword}". Write a name, an address or a range, such as wiki.internal, 10.0.0.5:8080 or 10.0.0.0/24.`,
    );
  });
}

/** A URL's hostname without the brackets of an IPv6 address or the final dot of a name. */
export const bareHostname = (hostname: string): string => hostname.replace(/^\[|\]$|\.$/g, "");

export const portOf = (url: { port: string; protocol: string }): number =>
  Number(url.port || (url.protocol === "https:" ? 443 : 80));

function parseEntry(entry: string): AllowedHost | undefined {
  if (/^https?:\/\//i.test(entry)) {
    const url = URL.parse(entry);
    return url ? parseHost(url.hostname, portOf(url)) : undefined;
  }
  const [, network, prefix] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  if (network) return parseRange(bareHostname(network), Number(prefix));
  if (isIPv6(entry)) return parseHost(`[${entry}]`);
  const [, host, port] = /^(\[.+\]|[^:/@?#\\]+)(?::(\d+))?\/?$/.exec(entry) ?? [];
  return host ? parseHost(host, port ? Number(port) : undefined) : undefined;
}

function parseRange(address: string, prefix: number): AllowedHost | undefined {
  return isIP(address) && prefix <= addressBits(address) ? { kind: "range", address, prefix } : undefined;
}

function parseHost(written: string, port?: number): AllowedHost | undefined {
  if (port !== undefined && (port < 1 || port > 65535)) return undefined;
  const host = bareHostname(URL.parse(`http://${written}`)?.hostname ?? "");
  if (!isIP(host)) return /^[\w-]+(\.[\w-]+)*$/.test(host) ? { kind: "name", name: host, port } : undefined;
  // A URL reads "8080" and "10.0.5" as addresses, which nobody who writes them here means.
  if (!isIP(bareHostname(written))) return undefined;
  return { kind: "range", address: host, prefix: addressBits(host), port };
}

const addressBits = (address: string): number => (isIPv6(address) ? 128 : 32);
