import { z } from "zod";
import { type ApiKey, DEFAULT_SCOPES, issueKey, keysOf, SCOPES } from "../people/keys.ts";
import { Refusal } from "../store/refusal.ts";
import type { Change } from "../store/store.ts";
import { oneLine, storable } from "../store/text.ts";
import { type Actor, record } from "./actor.ts";
import { parseInput, text } from "./input.ts";

const MAX_KEYS = 50;

const KeyFields = z.strictObject({
  name: text(60).overwrite(oneLine),
  scopes: z
    .array(z.enum(SCOPES, `must be from: ${SCOPES.join(", ")}`))
    .min(1, "needs at least one")
    .default(DEFAULT_SCOPES),
});

/** A key that could make keys would outlive its own revocation, and a chat would keep the token in its history. */
function checkSignedIn({ via, core }: Actor): void {
  if (via !== "dashboard") throw new Refusal("forbidden", `API keys are managed only at ${core.publicUrl}/keys.`);
}

export function listKeys(actor: Actor): Promise<ApiKey[]> {
  checkSignedIn(actor);
  return keysOf(actor.core.store.db, actor.person.id);
}

/** Returns the token. */
export function createKey(actor: Actor, fields: unknown): Change<string> {
  checkSignedIn(actor);
  const { name, scopes } = parseInput(KeyFields, fields);
  const personId = actor.person.id;
  return async (tx) => {
    await tx.db.selectFrom("people").select("id").where("id", "=", personId).forNoKeyUpdate().execute();
    const others = await keysOf(tx.db, personId);
    if (others.some((other) => other.name === name))
      throw new Refusal(
        "conflict",
        `You have a key called “${name}” already. Revoke it, or pick another name.`,
        "name",
      );
    if (others.length >= MAX_KEYS)
      throw new Refusal("too_many", `A person can have ${MAX_KEYS} keys. Revoke one first.`);
    const { id, token } = await issueKey(tx, personId, { name, scopes });
    await record(tx, actor, "key.create", id, { scopes: scopes.join() });
    return token;
  };
}

export function revokeKey(actor: Actor, id: string): Change {
  checkSignedIn(actor);
  return async (tx) => {
    const own = tx.db.deleteFrom("api_keys").where("person_id", "=", actor.person.id);
    const { numDeletedRows } = await own.where("id", "=", storable(id)).executeTakeFirst();
    if (numDeletedRows === 0n) throw new Refusal("not_found", "That key does not exist, or is not yours.");
    await record(tx, actor, "key.revoke", id);
  };
}
