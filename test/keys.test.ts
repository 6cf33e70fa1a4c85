import { expect, it } from "vitest";
import { createKey, listKeys, revokeKey } from "../core/operations/keys.ts";
import { actorFor } from "./support/connections.ts";
import { keyFor } from "./support/keys.ts";
import { ANA, startWorld } from "./support/world.ts";

it("lets a key do only what its scopes name, and gives it no secret that would do more", async () => {
  const world = await startWorld({ withSlack: false, beside: ["webhook"] });
  const made = await world.create({ message: "Hi", webhook: true, to: [world.webhook.url] });
  const path = `/automations/${made.id}`;
  const routes = {
    read: [`GET ${path}`, `GET ${path}/events`, "GET /approvals", "GET /workflows", "POST /schedules/preview"],
    write: [`PATCH ${path}`, "POST /automations", "DELETE /workflows/x", "PUT /limits", "DELETE /grants/x"],
    trigger: [`POST ${path}/runs`, `POST ${path}/webhook`, "POST /events/x/run", "POST /tasks/x/run"],
    approve: [
      "POST /approvals/x/approve",
      "POST /%61pprovals/x/approve",
      "POST /approvals/x/reject",
      "PATCH /approvals/x",
    ],
  };
  const keys = {};
  for (const scope of Object.keys(routes)) keys[scope] = await keyFor(world, [scope]);
  for (const [held, key] of Object.entries(keys))
    for (const [needed, list] of Object.entries(routes))
      for (const route of list) {
        const { status, body } = await key(route);
        const refusal = status === 403 ? body.error.message : "";
        expect(refusal, `${held}: ${route}`).toEqual(held === needed ? "" : expect.stringContaining(`“${needed}”`));
      }

  const read = JSON.stringify(await Promise.all([keys.read(`GET ${path}`), keys.read("GET /automations")]));
  for (const secret of [made.webhookSecret, made.signingSecret, world.webhook.url]) expect(read).not.toContain(secret);
  await world.idle();
  const [run] = await world.runsOf(made);
  expect(JSON.stringify(await keys.read(`GET /runs/${run.id}`))).not.toContain(world.webhook.url);
  expect((await keys.write(`POST ${path}/webhook-secret`)).body).not.toHaveProperty("webhookSecret");

  const usual = await keyFor(world);
  const { webhookSecret, signingSecret } = (await usual(`GET ${path}`)).body;
  expect(new Set([webhookSecret, signingSecret, made.webhookSecret, undefined]).size).toBe(4);
  expect((await usual("POST /approvals/x/approve")).status).toBe(403);
  expect((await usual("POST /keys", { name: "More" })).status).toBe(404);
  const program = { ...(await actorFor(world, world.apps[0].ownerId)), via: "api" };
  for (const operation of [createKey, listKeys, revokeKey]) expect(() => operation(program, "x")).toThrow("only at");
  expect(JSON.stringify(await world.rows("select * from api_keys"))).not.toContain(usual.token);
});

it("acts as its person, until it is revoked or they are no longer let in", async () => {
  const world = await startWorld({ withModel: false });
  const account = world.slack.addUser({ id: ANA, name: "ana", tz: "Europe/Berlin" });
  await world.dm(ANA, "list");
  const [ana] = await world.rows("select id from people where name = 'ana'");
  const key = await keyFor(world, undefined, ana.id);
  const owners = await world.create({ message: "The owner's", webhook: true, to: ["slack:C0TEAM"] });
  const hers = (await key("POST /automations", { message: "Hers", webhook: true })).body;
  expect((await world.api(`GET /automations/${hers.id}`)).status).toBe(404);
  expect((await world.api(`POST /automations/${hers.id}/webhook`)).status).toBe(404);
  expect((await key(`POST /automations/${hers.id}/webhook`)).status).toBe(202);

  const shared = await key(`GET /automations/${owners.id}`);
  expect([shared.status, shared.body.webhookSecret]).toEqual([200, undefined]);
  expect((await key(`POST /automations/${owners.id}/webhook`)).status).toBe(404);
  expect((await key(`POST /automations/${owners.id}/webhook-secret`)).status).toBe(403);
  expect((await key(`GET /automations/${owners.id}/events`)).status).toBe(403);

  account.deleted = true;
  world.setTime("2027-01-13T16:00:00Z");
  for (const route of ["GET /automations", `POST /automations/${hers.id}/webhook`])
    expect((await key(route)).status).toBe(401);
  account.deleted = false;
  expect((await key("GET /automations")).status).toBe(200);

  const [actor, owner] = await Promise.all([ana.id, world.apps[0].ownerId].map((id) => actorFor(world, id)));
  const [{ id, usedAt }] = await listKeys(actor);
  expect([usedAt?.getUTCHours(), await listKeys(owner)]).toEqual([16, []]);
  const { transact } = actor.core.store;
  await expect(transact(revokeKey(owner, id))).rejects.toThrow("not yours");
  await transact(revokeKey(actor, id));
  expect((await key("GET /automations")).status).toBe(401);
});
