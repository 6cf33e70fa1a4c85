import { once } from "node:events";
import { readFile, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { SECOND } from "../core/store/clock.ts";
import { hashToken, randomToken } from "../core/store/secrets.ts";

// A running Errand has the embedded database locked, so other commands ask it. Being able to read its data folder is
// their proof of right: the port and the token are in a private file there.

const fileIn = (dataFolder: string): string => join(dataFolder, "control.json");

/** Returns the way to stop. */
export async function serveControl(
  dataFolder: string,
  signInLink: () => Promise<string>,
): Promise<() => Promise<void>> {
  const token = randomToken();
  const server = createServer((request, response) => {
    if (hashToken(request.headers.authorization ?? "") !== hashToken(token)) return void response.writeHead(401).end();
    signInLink().then(
      (link) => response.end(link),
      () => response.writeHead(500).end(),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  await writeFile(fileIn(dataFolder), JSON.stringify({ port, token }), { mode: 0o600 });
  return async () => {
    server.close().closeAllConnections();
    await rm(fileIn(dataFolder), { force: true });
  };
}

/** Null when no running Errand answers for this folder. */
export async function askForSignInLink(dataFolder: string): Promise<string | null> {
  try {
    const { port, token } = JSON.parse(await readFile(fileIn(dataFolder), "utf8"));
    const request = { method: "POST", headers: { authorization: token }, signal: AbortSignal.timeout(10 * SECOND) };
    const response = await fetch(`http://127.0.0.1:${Number(port)}/login`, request);
    return response.ok ? await response.text() : null;
  } catch {
    return null;
  }
}
