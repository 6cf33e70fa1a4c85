import type { Change } from "../store/store.ts";
import type { Db } from "../store/tables.ts";
import type { Tokens } from "./prices.ts";

export interface Payer {
  runId: string;
  personId: string;
  automationId: string | null;
}

export interface Charge {
  tokens: Tokens;
  /** Null when the price is unknown. */
  usd: number | null;
  estimated: boolean;
}

export const NO_CHARGE: Charge = { tokens: { input: 0, cached: 0, output: 0 }, usd: 0, estimated: false };

const columnsOf = ({ tokens, usd, estimated }: Charge) => ({
  input_tokens: tokens.input,
  cached_tokens: tokens.cached,
  output_tokens: tokens.output,
  usd,
  estimated,
});

/** Commit this before the call is sent. If it is never settled, the most that the call could cost stays charged. */
export const reserve =
  (id: string, payer: Payer, model: string, most: Charge): Change =>
  async ({ db, now }) => {
    const { runId: run_id, personId: person_id, automationId: automation_id } = payer;
    await db
      .insertInto("spend")
      .values({ id, at: now, run_id, person_id, automation_id, model, ...columnsOf(most) })
      .execute();
  };

export const settle =
  (id: string, charge: Charge): Change =>
  async ({ db }) => {
    await db.updateTable("spend").set(columnsOf(charge)).where("id", "=", id).execute();
  };

export const addCharges = (a: Charge, b: Charge): Charge => ({
  tokens: {
    input: a.tokens.input + b.tokens.input,
    cached: a.tokens.cached + b.tokens.cached,
    output: a.tokens.output + b.tokens.output,
  },
  usd: a.usd === null || b.usd === null ? null : a.usd + b.usd,
  estimated: a.estimated || b.estimated,
});

export async function spentOnRun(db: Db, runId: string): Promise<Charge> {
  const rows = await db.selectFrom("spend").selectAll().where("run_id", "=", runId).execute();
  return rows
    .map(({ input_tokens: input, cached_tokens: cached, output_tokens: output, usd, estimated }) => ({
      tokens: { input, cached, output },
      usd,
      estimated,
    }))
    .reduce(addCharges, NO_CHARGE);
}

export function formatUsd(usd: number): string {
  if (usd > 0 && usd < 0.001) return "under $0.001";
  return `$${usd.toFixed(usd > 0 && usd < 0.01 ? 3 : 2)}`;
}

export function formatCharge({ tokens, usd, estimated }: Charge): string {
  const amount = usd === null ? `${(tokens.input + tokens.output).toLocaleString("en")} tokens` : formatUsd(usd);
  return estimated ? `${amount} (estimated)` : amount;
}
