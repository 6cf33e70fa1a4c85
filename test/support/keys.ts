import { createKey } from "../../core/operations/keys.ts";
import { sendRaw } from "./chat.ts";
import { actorFor } from "./connections.ts";

export const bearer = (token) => ({ authorization: `Bearer ${token}` });

/** Makes a key as the Keys page would. The result is called like `world.api`, and has its `token`. */
export async function keyFor(world, scopes, personId = world.apps[0].ownerId) {
  const actor = await actorFor(world, personId);
  const token = await actor.core.store.transact(createKey(actor, { name: `Can ${scopes ?? "do the usual"}`, scopes }));
  return Object.assign((route, body) => sendRaw(world, route, JSON.stringify(body), bearer(token)), { token });
}
