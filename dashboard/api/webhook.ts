import type { Handler } from "hono";
import type { Core } from "../../core/operations/actor.ts";
import { provesSecret, type WebhookCall, webhookSecretOf } from "../../core/operations/webhook-secrets.ts";
import { createWebhookReceiver, type Sender } from "../../core/operations/webhooks.ts";
import { orRefusal, Refusal } from "../../core/store/refusal.ts";
import { bearerOf, holderOf, type OwnerKey, unauthorized } from "./credentials.ts";

const RETRY_SECONDS = 30;

const NO_CREDENTIAL =
  'Send "Authorization: Bearer KEY" with an API key or this automation\'s webhook secret, or sign the call with that secret.';

export const webhookUrlOf = ({ publicUrl }: Core, id: string): string => `${publicUrl}/api/automations/${id}/webhook`;

/** Those who ask the same thing at the same time share one lookup, so a burst is one query at a time. */
function shared<T>(lookUp: (key: string) => Promise<T>): (key: string) => Promise<T> {
  const pending = new Map<string, Promise<T>>();
  return (key) => {
    const lookup = pending.get(key) ?? lookUp(key).finally(() => pending.delete(key));
    pending.set(key, lookup);
    return lookup;
  };
}

export function webhookHandler(core: Core, ownerKey: OwnerKey): Handler {
  const receive = createWebhookReceiver(core.store);
  const secretOf = shared((id) => webhookSecretOf(core.store, id));
  const holderOfToken = shared((token) => holderOf(core, ownerKey, token));

  async function senderOf(call: WebhookCall): Promise<Sender | undefined> {
    const holder = await holderOfToken(call.bearer);
    if (holder) return holder;
    const secret = await secretOf(call.automationId);
    return secret && provesSecret(call, secret) ? "secret" : undefined;
  }

  return async (c) => {
    const call: WebhookCall = {
      automationId: c.req.param("id") ?? "",
      bearer: bearerOf(c),
      header: (name) => c.req.header(name),
      body: new Uint8Array(await c.req.arrayBuffer()),
    };
    const sender = await senderOf(call);
    if (!sender) throw unauthorized(c, NO_CREDENTIAL);
    const receipt = await orRefusal(() => receive(call, sender));
    if (!(receipt instanceof Refusal)) return c.json(receipt, 202);
    if (receipt.code === "too_many") c.header("Retry-After", String(RETRY_SECONDS));
    throw receipt;
  };
}
