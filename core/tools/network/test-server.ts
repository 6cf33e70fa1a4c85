import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { onTestFinished } from "vitest";

interface TestServer {
  url: string;
  host: string;
  port: number;
  connections: number;
}

/** Serves on 127.0.0.1 until the current test ends. */
export async function startTestServer(answer: RequestListener): Promise<TestServer> {
  const server = createServer(answer).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address() as AddressInfo;
  const details = { url: `http://127.0.0.1:${port}`, host: `127.0.0.1:${port}`, port, connections: 0 };
  server.on("connection", () => details.connections++);
  return details;
}
