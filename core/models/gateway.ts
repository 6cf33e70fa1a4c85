import OpenAI from "openai";
import { affordableOutput } from "../spend/allowance.ts";
import { type Charge, NO_CHARGE, type Payer, reserve, settle } from "../spend/ledger.ts";
import { findPrice, type Tokens } from "../spend/prices.ts";
import { HOUR } from "../store/clock.ts";
import { orderedId } from "../store/ids.ts";
import type { Change } from "../store/store.ts";
import { createChatWire } from "./chat-wire.ts";
import { estimateRequest, estimateTokens, fitToContext } from "./context.ts";
import { classifyFailure, type ModelFailure } from "./failures.ts";
import { recoverProseCalls } from "./prose-calls.ts";
import { responsesWire } from "./responses-wire.ts";
import type { ModelApi, ModelRequest, Turn } from "./transcript.ts";

export interface ModelSettings {
  model: string;
  api: ModelApi;
  baseUrl: string;
  apiKey: string;
  contextTokens: number;
}

export interface Budget {
  payer: Payer;
  maxUsd: number;
  spent: Charge;
}

interface Asking extends Budget {
  /** Must have committed the reservation when it resolves: the request is sent straight after. */
  commit(reservation: Change): Promise<void>;
  signal: AbortSignal;
}

export type Answer = ({ turn: Turn } | { failure: ModelFailure }) & {
  charge: Charge;
  /** Corrects the ledger. Commit it with whatever records this answer. */
  settlement?: Change;
};

/** The one way to a model. No request leaves without its greatest cost in the ledger. */
export interface ModelGateway {
  model: string;
  priced: boolean;
  /** How many more calls the size of this one the budget allows, counted up to two. */
  callsLeft(request: ModelRequest, budget: Budget): 0 | 1 | 2;
  /** Only when `callsLeft` is not 0. Resolves for every provider failure, and for an abort. */
  ask(request: ModelRequest, asking: Asking): Promise<Answer>;
}

const MOST_OUTPUT_TOKENS = 8192;
const LEAST_OUTPUT_TOKENS = 256;

/** Local reasoning models put their thinking before the answer. Some templates open the tag in the prompt. */
const THINKING = /^\s*<think>[\s\S]*?(?:<\/think>|$)|^(?:(?!<think>)[\s\S])*?\n<\/think>/;

export function createGateway({ model, api, baseUrl, apiKey, contextTokens }: ModelSettings): ModelGateway {
  // The run's own clock ends a call, and its own steps count the retries.
  const client = new OpenAI({ baseURL: baseUrl, apiKey, maxRetries: 0, timeout: HOUR });
  const wire = api === "responses" ? responsesWire : createChatWire();
  const price = findPrice(model, baseUrl);
  const mostOutput = Math.min(MOST_OUTPUT_TOKENS, Math.floor(contextTokens / 4));
  const mostInput = contextTokens - mostOutput;

  const chargeFor = (tokens: Tokens, estimated: boolean): Charge => ({
    tokens,
    usd: price ? price.of({ ...tokens, cached: Math.min(tokens.cached, tokens.input) }) : null,
    estimated,
  });

  return {
    model,
    priced: price !== null,

    callsLeft(request, { maxUsd, spent }) {
      const input = Math.min(estimateRequest(request), mostInput);
      if (affordableOutput(price, maxUsd, spent, input) < LEAST_OUTPUT_TOKENS) return 0;
      return affordableOutput(price, maxUsd, spent, 3 * input) < 4 * LEAST_OUTPUT_TOKENS ? 1 : 2;
    },

    async ask(whole, { payer, maxUsd, spent, commit, signal }) {
      const request = fitToContext(whole, mostInput);
      if (!request) {
        const detail = `the task does not fit in ${contextTokens.toLocaleString("en")} tokens`;
        return { failure: { reason: "context_too_small", detail }, charge: NO_CHARGE };
      }
      const input = estimateRequest(request);
      // Half, so that a call which is cut off and stays charged in full still leaves enough to make it again.
      const half = Math.floor(affordableOutput(price, maxUsd, spent, input) / 2);
      const output = Math.min(mostOutput, Math.max(half, LEAST_OUTPUT_TOKENS));
      const most = chargeFor({ input, cached: 0, output }, true);
      const id = orderedId();
      await commit(reserve(id, payer, model, most));

      try {
        const reply = await wire(client, { ...request, model, maxOutputTokens: output }, signal);
        // A server that does not count sends zeros, or nothing.
        const charge = reply.tokens?.input
          ? chargeFor(reply.tokens, false)
          : chargeFor({ input, cached: 0, output: Math.min(estimateTokens(reply.turn.replay), output) }, true);
        charge.usd = reply.usd ?? charge.usd;
        const billed = { charge, settlement: settle(id, charge) };
        if (reply.filtered) return { failure: { reason: "content_filtered", detail: "" }, ...billed };
        const text = reply.turn.text.replace(THINKING, "").trim();
        return { turn: recoverProseCalls({ ...reply.turn, text }, request), ...billed };
      } catch (error) {
        const failure = classifyFailure(error, apiKey);
        return failure.mayBeBilled
          ? { failure, charge: most }
          : { failure, charge: NO_CHARGE, settlement: settle(id, NO_CHARGE) };
      }
    },
  };
}
