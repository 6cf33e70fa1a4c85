import { after, MINUTE } from "../store/clock.ts";
import { shortId } from "../store/ids.ts";
import { hashToken, randomToken } from "../store/secrets.ts";
import type { Store, Tx } from "../store/store.ts";
import type { Db } from "../store/tables.ts";
import { PERSON_COLUMNS, type Person } from "./people.ts";

/** None includes another. */
export const SCOPES = ["read", "write", "trigger", "approve"] as const;

export type Scope = (typeof SCOPES)[number];

export const DEFAULT_SCOPES: Scope[] = ["read", "write", "trigger"];

export interface ApiKey {
  id: string;
  name: string;
  scopes: Scope[];
  createdAt: Date;
  /** To the minute. */
  usedAt: Date | null;
}

export interface KeyHolder {
  person: Person;
  scopes: readonly Scope[];
}

const PREFIX = "errand_";

export const lacksScope = (scope: Scope): string =>
  `This key does not have the scope “${scope}”. Make one that has it on the dashboard's Keys page.`;

/** The token is kept only as a hash, so this is the one time that it can be shown. */
export async function issueKey(
  { db, now }: Tx,
  personId: string,
  { name, scopes }: Pick<ApiKey, "name" | "scopes">,
): Promise<{ id: string; token: string }> {
  const [id, token] = [shortId(), PREFIX + randomToken()];
  await db
    .insertInto("api_keys")
    .values({ id, person_id: personId, name, hash: hashToken(token), scopes, created_at: now })
    .execute();
  return { id, token };
}

/** Newest first. */
export const keysOf = (db: Db, personId: string): Promise<ApiKey[]> =>
  db
    .selectFrom("api_keys")
    .select(["id", "name", "scopes", "created_at as createdAt", "used_at as usedAt"])
    .where("person_id", "=", personId)
    .orderBy("created_at", "desc")
    .$castTo<ApiKey>()
    .execute();

/** Notes that the key was used. Whether its person is still let in is for the caller to ask. */
export async function holderOfKey({ db, clock }: Store, token: string): Promise<KeyHolder | undefined> {
  if (!token.startsWith(PREFIX)) return undefined;
  const found = await db
    .selectFrom("api_keys as k")
    .innerJoin("people", "people.id", "k.person_id")
    .select([...PERSON_COLUMNS, "k.id as keyId", "k.scopes", "k.used_at as usedAt"])
    .where("k.hash", "=", hashToken(token))
    .executeTakeFirst();
  if (!found) return undefined;
  const { keyId, scopes, usedAt, ...person } = found;
  const now = clock.now();
  if (!usedAt || usedAt < after(now, -MINUTE))
    await db.updateTable("api_keys").set({ used_at: now }).where("id", "=", keyId).execute();
  return { person, scopes: scopes as Scope[] };
}
