import { type Receiver, SocketModeReceiver } from "@slack/bolt";
import { type Api, silentLogger } from "./api.ts";

export interface Socket {
  /** Resolves on Slack's hello. Rejects when Slack refuses or hangs up first, and may never settle. */
  ready: Promise<unknown>;
  /** Slack is about to close this socket and asks for another. Until then it still works. */
  wornOut: Promise<void>;
  closed: Promise<void>;
  close(): Promise<void>;
}

interface SocketOptions {
  appToken: string;
  api: Api;
  listen(receiver: Receiver): void;
  onFailure(error: unknown): void;
}

/** One Socket Mode connection, used once. The SDK's own reconnection ends in an unhandled rejection, so it is off. */
export function openSocket({ appToken, api, listen, onFailure }: SocketOptions): Socket {
  const receiver = new SocketModeReceiver({
    appToken,
    autoReconnectEnabled: false,
    logger: silentLogger,
    installerOptions: { clientOptions: api.clientOptions() },
    processEventErrorHandler: async ({ error }) => {
      onFailure(error);
      return false;
    },
  });
  listen(receiver);
  const { client } = receiver;

  // With reconnection off, the SDK would hang up at Slack's warning, and presses made before the next hello are lost.
  const wornOut = Promise.withResolvers<void>();
  const sdkListeners = client.listeners("ws_message");
  client.removeAllListeners("ws_message");
  client.on("ws_message", async (frame: unknown, ...rest: unknown[]) => {
    try {
      if (asksForNewSocket(frame)) wornOut.resolve();
      else await Promise.all(sdkListeners.map((listener) => listener(frame, ...rest)));
    } catch {
      onFailure(new Error("Slack sent a frame that could not be read"));
    }
  });

  const closed = new Promise<void>((resolve) => client.once("disconnected", () => resolve()));
  return { ready: client.start(), wornOut: wornOut.promise, closed, close: () => client.disconnect() };
}

function asksForNewSocket(frame: unknown): boolean {
  if (typeof frame !== "string" || !frame.includes('"disconnect"')) return false;
  const { type, reason } = JSON.parse(frame);
  return type === "disconnect" && (reason === "warning" || reason === "refresh_requested");
}
