import type { RequestListener } from "node:http";
import type { Receiver } from "@slack/bolt";
import type { Logger } from "pino";
import type { Inbox } from "../../core/conversation/events.ts";
import type { Surface } from "../../core/delivery/surface.ts";
import { Refusal } from "../../core/store/refusal.ts";
import { createApi } from "./api.ts";
import { Connection } from "./connection.ts";
import { Directory, SURFACE } from "./directory.ts";
import { createRequestListener } from "./http.ts";
import { listen as listenOn } from "./inbound.ts";
import { find, send } from "./outbound.ts";
import { type Part, render } from "./render.ts";
import { openSocket } from "./socket.ts";

export interface SlackSettings {
  botToken: string;
  /** Chooses Socket Mode. Without it, Slack calls `requestListener` and `signingSecret` is needed. */
  appToken?: string;
  signingSecret?: string;
  apiUrl?: string;
}

export interface SlackBot {
  surface: Surface;
  /** In HTTP mode, to be mounted at /slack/events with the request's body unread. */
  requestListener?: RequestListener;
  /** Rejects only when Slack refuses a token. If Slack is slow or away, resolves in under 3 s and keeps trying. */
  start(): Promise<void>;
  stop(): Promise<void>;
}

/** Touches no network. The surface can send and look things up without `start`. */
export function createSlackBot(settings: SlackSettings, inbox: Inbox, log: Logger): SlackBot {
  const { botToken, appToken, signingSecret, apiUrl } = settings;
  if (!appToken && !signingSecret) {
    throw new Refusal("bad_setting", "Slack needs SLACK_APP_TOKEN for Socket Mode, or SLACK_SIGNING_SECRET for HTTP.");
  }
  const api = createApi(botToken, apiUrl);
  const directory = new Directory(api.client);

  const listen = (receiver: Receiver) => listenOn(receiver, api, directory, inbox);
  // Only the message: the other fields of a database or SDK error can quote what a person wrote.
  const onFailure = (error: unknown) =>
    log.error({ reason: error instanceof Error ? error.message : "unknown" }, "A Slack event was not acknowledged");

  const connection = new Connection({
    checkBotToken: () => directory.identity(),
    openSocket: appToken ? () => openSocket({ appToken, api, listen, onFailure }) : undefined,
    log,
  });

  const surface: Surface<Part> = {
    name: SURFACE,
    render,
    async send(part, place, key) {
      const outcome = await send(api, part, place, key);
      if (!place.privateHandle) connection.noteOutcome(outcome);
      return outcome;
    },
    find: (place, key, since) => find(api, place, key, since),
    profile: (userId) => directory.profile(userId),
    directChat: (userId) => directory.directChat(userId),
    findChat: (idOrName) => directory.findChat(idOrName),
    chatsOf: (userId) => directory.chatsOf(userId),
    health: () => connection.health(),
  };

  return {
    surface,
    requestListener:
      signingSecret && !appToken
        ? createRequestListener({ signingSecret, listen, onFailure, isStopped: () => connection.stopped, log })
        : undefined,
    start: () => connection.start(),
    async stop() {
      await connection.stop();
      await api.close();
    },
  };
}
