import { calcPrice } from "@pydantic/genai-prices";

export interface Tokens {
  /** Includes the cached ones. */
  input: number;
  cached: number;
  output: number;
}

export interface Price {
  /** Dollars for what was really used. */
  of(tokens: Tokens): number;
  /** Dollars a token with no discount, for reserving. */
  perInputToken: number;
  perOutputToken: number;
}

const SAMPLE_TOKENS = 100_000;

/** Null when the model is not in the price list. */
export function findPrice(model: string, apiUrl: string): Price | null {
  const priced = (tokens: Tokens, options?: { providerApiUrl: string }): number | undefined =>
    calcPrice(
      { input_tokens: tokens.input, cache_read_tokens: tokens.cached, output_tokens: tokens.output },
      model,
      options,
    )?.total_price;
  const sample = { input: SAMPLE_TOKENS, cached: 0, output: 0 };
  // Behind a proxy the address says nothing, and the model's name has to do.
  const options = priced(sample, { providerApiUrl: apiUrl }) === undefined ? undefined : { providerApiUrl: apiUrl };
  if (!priced(sample, options)) return null;
  const of = (tokens: Tokens): number => priced(tokens, options) ?? 0;
  return {
    of,
    perInputToken: of(sample) / SAMPLE_TOKENS,
    perOutputToken: (of({ ...sample, output: SAMPLE_TOKENS }) - of(sample)) / SAMPLE_TOKENS,
  };
}
