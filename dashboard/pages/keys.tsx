import { type Context, Hono } from "hono";
import type { FC } from "hono/jsx";
import { formatInstant } from "../../core/automations/times.ts";
import { createKey, listKeys, revokeKey } from "../../core/operations/keys.ts";
import { type ApiKey, DEFAULT_SCOPES, SCOPES, type Scope } from "../../core/people/keys.ts";
import { orRefusal, Refusal } from "../../core/store/refusal.ts";
import { committed, formOf, type SignedIn, STATUS_OF } from "../context.ts";
import { Field } from "./field.tsx";
import { Flash, page } from "./layout.tsx";

const SCOPE_WORDS: Record<Scope, string> = {
  read: "See automations, runs and results",
  write: "Create, change, pause and delete",
  trigger: "Start runs and call webhooks",
  approve: "Decide on actions that send or spend, with nobody looking",
};

interface Shown {
  typed?: { name?: string; scopes: Scope[] };
  refusal?: Refusal;
  token?: string;
}

const KeyRow: FC<{ apiKey: ApiKey; zone: string }> = ({ apiKey: { id, name, scopes, createdAt, usedAt }, zone }) => (
  <li>
    <div>
      <span class="title">{name}</span>
      <p class="muted">
        {scopes.join(", ")} · made {formatInstant(createdAt, zone)} ·{" "}
        {usedAt ? `last used ${formatInstant(usedAt, zone)}` : "never used"}
      </p>
    </div>
    <form method="post" action={`/keys/${id}/revoke`} class="aside">
      <button type="submit" class="danger" aria-label={`Revoke ${name}`}>
        Revoke
      </button>
    </form>
  </li>
);

async function showKeys(c: Context<SignedIn>, { typed, refusal, token }: Shown = {}): Promise<Response> {
  const { actor } = c.var;
  const keys = await listKeys(actor);
  const body = (
    <main>
      <h1>API keys</h1>
      <p class="muted">A key lets a program act as you, within its scopes.</p>
      <Flash
        done={c.req.query("done") === "revoked" ? "Revoked." : undefined}
        failure={refusal?.field === "name" ? undefined : refusal?.message.replace('"scopes"', "“Scopes”")}
      />
      {token && (
        <section class="panel attention" role="status">
          <p class="title">Copy your key now. It will not be shown again.</p>
          <pre class="copyable">{token}</pre>
        </section>
      )}
      {keys.length > 0 && (
        <ul class="rows">
          {keys.map((key) => (
            <KeyRow apiKey={key} zone={actor.person.zone ?? "UTC"} />
          ))}
        </ul>
      )}
      <h2>New key</h2>
      <form method="post" action="/keys" class="panel fields">
        <Field name="name" label="Name" value={typed?.name} refusal={refusal} hint="Such as “Deploy script”." />
        <fieldset>
          <legend>Scopes</legend>
          {SCOPES.map((scope) => (
            <label class="tick">
              <input type="checkbox" name={scope} checked={(typed?.scopes ?? DEFAULT_SCOPES).includes(scope)} />
              <span>
                {scope} <span class="note">{SCOPE_WORDS[scope]}</span>
              </span>
            </label>
          ))}
        </fieldset>
        <div class="buttons">
          <button type="submit" class="primary">
            Make key
          </button>
        </div>
      </form>
    </main>
  );
  return page(c, "API keys", body, refusal && STATUS_OF[refusal.code]);
}

export const keyRoutes = new Hono<SignedIn>()
  .get("/", (c) => showKeys(c))
  .post("/", async (c) => {
    const form = await formOf(c);
    const typed = { name: form.name, scopes: SCOPES.filter((scope) => scope in form) };
    const made = await orRefusal(() => committed(c, createKey(c.var.actor, typed)));
    return showKeys(c, made instanceof Refusal ? { typed, refusal: made } : { token: made });
  })
  .post("/:id/revoke", async (c) => {
    await committed(c, revokeKey(c.var.actor, c.req.param("id")));
    return c.redirect("/keys?done=revoked", 303);
  });
