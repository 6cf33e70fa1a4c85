import type { Context, MiddlewareHandler } from "hono";
import { HTTPException } from "hono/http-exception";
import { isStillAdmitted } from "../../core/conversation/identify.ts";
import { actAs, type Core } from "../../core/operations/actor.ts";
import { isSameSecret } from "../../core/operations/webhook-secrets.ts";
import { holderOfKey, type KeyHolder, lacksScope, SCOPES, type Scope } from "../../core/people/keys.ts";
import { getPerson } from "../../core/people/people.ts";
import { Refusal } from "../../core/store/refusal.ts";
import { WEB } from "../../core/store/surfaces.ts";
import type { SignedIn } from "../context.ts";

export interface OwnerKey {
  key: string | undefined;
  ownerId: string;
}

export const bearerOf = (c: Context): string => /^bearer\s+(.+)$/i.exec(c.req.header("authorization") ?? "")?.[1] ?? "";

export function unauthorized(c: Context, message: string): HTTPException {
  c.header("WWW-Authenticate", "Bearer");
  return new HTTPException(401, { message });
}

export async function holderOf(core: Core, { key, ownerId }: OwnerKey, token: string): Promise<KeyHolder | undefined> {
  if (key && isSameSecret(token, key)) return { person: await getPerson(core.store.db, ownerId), scopes: SCOPES };
  const holder = await holderOfKey(core.store, token);
  return holder && (await isStillAdmitted(core, holder.person)) ? holder : undefined;
}

/** A route that is not named here needs `write`, unless it is a GET. */
function scopeFor(method: string, path: string): Scope {
  if (method === "GET" || method === "HEAD" || path === "/api/schedules/preview") return "read";
  if (path.startsWith("/api/approvals/")) return "approve";
  return /^\/api\/(automations\/[^/]+\/runs|(events|tasks)\/[^/]+\/run)$/.test(path) ? "trigger" : "write";
}

export const requireKey =
  (core: Core, ownerKey: OwnerKey): MiddlewareHandler<SignedIn> =>
  async (c, next) => {
    const holder = await holderOf(core, ownerKey, bearerOf(c));
    if (!holder)
      throw unauthorized(
        c,
        `Send "Authorization: Bearer KEY" with a key from ${core.publicUrl}/keys, or ERRAND_API_KEY.`,
      );
    const scope = scopeFor(c.req.method, c.req.path);
    if (!holder.scopes.includes(scope)) throw new Refusal("forbidden", lacksScope(scope));
    c.set("actor", actAs(core, holder.person, { via: "api", surface: WEB }));
    c.set("scopes", holder.scopes);
    return next();
  };
