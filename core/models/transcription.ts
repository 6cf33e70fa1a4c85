import type { OpenAI } from "openai";
import { z } from "zod";
import type { Charge } from "../spend/ledger.ts";
import { type AudioPrice, findAudioPrice, type Price } from "../spend/prices.ts";
import { type Audio, prepareRecording } from "./audio.ts";
import { type Asking, type Billed, callAndBill, overBudget, refused } from "./billing.ts";
import { estimateText } from "./context.ts";
import { classifyAtEndpoint, type ModelFailure, readReply } from "./failures.ts";
import { tokenCount } from "./transcript.ts";

export type Transcribe = (audio: Audio, asking: Asking) => Promise<Billed<{ text: string }>>;

/** Both on the high side: a second of sound as input, and of fast speech as text. */
const HEARD_TOKENS_PER_SECOND = 20;
const WRITTEN_TOKENS_PER_SECOND = 8;
/** Keeps the tokens that stand for a reported duration within the ledger's columns. */
const LONGEST_BELIEVED_SECONDS = 1_000_000;

const Transcription = z.object({
  text: z.string(),
  usage: z
    .object({
      seconds: z.number().nonnegative().max(LONGEST_BELIEVED_SECONDS).nullish(),
      input_tokens: tokenCount.nullish(),
      output_tokens: tokenCount.nullish(),
      cost: z.number().nonnegative().nullish(),
    })
    .nullish()
    .catch(null),
});

const heardTokens = (seconds: number): number => Math.ceil(seconds * HEARD_TOKENS_PER_SECOND);

export function createTranscriber(client: OpenAI, model: string, apiKey: string, given?: Price): Transcribe {
  const price: AudioPrice | null = given
    ? { per: "token", of: (_seconds, tokens) => given.of(tokens) }
    : findAudioPrice(model, client.baseURL);

  function chargeFor(seconds: number, input: number, output: number, estimated: boolean): Charge {
    const tokens = { input, cached: 0, output };
    return { tokens, usd: price ? price.of(seconds, tokens) : null, estimated };
  }

  /** What the provider did not count is estimated. A server that does not count sends zeros, or nothing. */
  function chargeOf({ text, usage }: z.output<typeof Transcription>, likelySeconds: number): Charge {
    const seconds = usage?.seconds || likelySeconds;
    const input = usage?.input_tokens ?? 0;
    const output = usage?.output_tokens ?? 0;
    const charge =
      price?.per === "second" || input > 0
        ? chargeFor(seconds, input, output, price?.per === "second" && !usage?.seconds)
        : chargeFor(seconds, heardTokens(seconds), estimateText(text), true);
    return { ...charge, usd: usage?.cost ?? charge.usd };
  }

  const explain = (error: unknown): ModelFailure =>
    classifyAtEndpoint(error, apiKey, model, {
      noModel: `the provider has no transcription model called ${model}; check ERRAND_TRANSCRIPTION_MODEL`,
      noEndpoint: "the server at OPENAI_BASE_URL does not transcribe audio; type the message instead",
    });

  return async (audio, asking) => {
    const recording = await prepareRecording(audio);
    if ("problem" in recording) return refused(recording.problem);
    const { file, mostSeconds, likelySeconds } = recording;
    const most = chargeFor(mostSeconds, heardTokens(mostSeconds), mostSeconds * WRITTEN_TOKENS_PER_SECOND, true);
    const tooDear = overBudget("the recording", most, asking, "send a shorter one");
    if (tooDear) return tooDear;
    return callAndBill<{ text: string }>(asking, {
      model,
      most,
      explain,
      async send() {
        const request = { file, model, response_format: "json" } as const;
        const body = await client.audio.transcriptions.create(request, { signal: asking.signal });
        const reply = readReply(Transcription, body);
        return { text: reply.text.trim(), charge: chargeOf(reply, likelySeconds) };
      },
    });
  };
}
