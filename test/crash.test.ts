import { describe, expect, it } from "vitest";
import { query } from "./support/postgres.ts";
import { spawnErrand } from "./support/process.ts";
import { ANA, call, DATABASES, finish, needs, startSurroundings, TEAM } from "./support/world.ts";

const never = new Promise(() => {});
const RECOVERY_MS = 40_000;

/** An agent that reads a page and finishes. Its first try at the second turn gets `firstAnswer`. */
async function startRunAndReachSecondTurn({ model, site }, errand, firstAnswer = never) {
  site.pages["/news"] = "<p>It rained.</p>";
  let held = false;
  model.respond(({ toolResults }) => {
    if (toolResults.length === 0) return call("fetch_page", { url: `${site.url}/news` });
    if (held) return finish("It rained", "All day.");
    held = true;
    return firstAnswer;
  });
  const { body } = await errand.api("POST /automations", {
    instruction: "News",
    when: "in 1 second",
    to: [`slack:${TEAM}`],
  });
  await model.waitForRequest(({ toolResults }) => toolResults.length > 0);
  return body.id;
}

async function expectOneResult(around, errand, automationId) {
  await around.slack.waitFor(({ thread_ts }) => thread_ts, RECOVERY_MS);
  const { items } = (await errand.api(`GET /runs?automation=${automationId}`)).body;
  expect(items).toMatchObject([{ status: "completed", headline: "It rained" }]);
  const timeline = async () => (await errand.api(`GET /runs/${items[0].id}`)).body;
  await expect.poll(timeline).toMatchObject({ deliveries: [{ status: "delivered" }] });
  expect(around.botMessages().map(({ plain }) => plain.split("\n")[0])).toEqual(["It rained", "All day."]);
  // The first turn and the page were finished, so only the turn that was in flight is asked for again.
  expect(around.model.requests.map(({ toolResults }) => toolResults.length)).toEqual([0, 1, 1]);
  expect(around.site.requests).toEqual(["/news"]);
  expect(await timeline()).toMatchObject({
    cost: { estimated: true },
    steps: [{ kind: "model" }, { kind: "tool" }, { kind: "model" }],
  });
}

describe.for([
  { database: "postgres", modelApi: "responses" },
  { database: "embedded", modelApi: "responses" },
  { database: "embedded", modelApi: "chat" },
])("on $database with the $modelApi API", (options) => {
  it("gives exactly one result after kill -9 in the middle of a run", async (context) => {
    needs(context, options.database);
    const around = await startSurroundings(options);
    const first = await around.spawn();
    const id = await startRunAndReachSecondTurn(around, first);
    await first.kill();
    await expectOneResult(around, await around.spawn(), id);
  });
});

it.for(DATABASES)("hands a run over at once on SIGTERM, on %s", async (database, context) => {
  needs(context, database);
  const around = await startSurroundings({ database });
  const first = await around.spawn();
  const id = await startRunAndReachSecondTurn(around, first);
  expect(await first.kill("SIGTERM")).toMatchObject({ code: 0, stderr: "" });
  if (database === "postgres")
    expect(await query(around.settings.DATABASE_URL, "select state from pgboss.job")).toEqual([{ state: "retry" }]);
  await expectOneResult(around, await around.spawn(), id);
});

it("does not let a process that was frozen past its lease write or send", async (context) => {
  needs(context, "postgres");
  const around = await startSurroundings({ database: "postgres", env: { ERRAND_LOG_LEVEL: "warn" } });
  const frozen = await around.spawn();
  const stale = Promise.withResolvers();
  const id = await startRunAndReachSecondTurn(around, frozen, stale.promise);
  frozen.signal("SIGSTOP");
  stale.resolve(finish("From the stale attempt"));
  const second = await around.spawn();
  await around.slack.waitFor(({ thread_ts }) => thread_ts, RECOVERY_MS);
  frozen.signal("SIGCONT");
  await expect.poll(() => frozen.output.stderr).toContain("lost a lease");
  await expectOneResult(around, second, id);
});

it("does not post twice after kill -9 between Slack storing a message and answering", async () => {
  const around = await startSurroundings({ database: "embedded" });
  const first = await around.spawn();
  around.model.respond(() => finish("The headline", "The report"));
  around.slack.failNext("chat.postMessage", "stored_then_hang");
  await first.api("POST /automations", { instruction: "Report", when: "in 1 second", to: [`slack:${TEAM}`] });
  const headline = await around.slack.waitFor(() => true);
  await first.kill();
  await around.spawn();
  const report = await around.slack.waitFor(({ thread_ts }) => thread_ts === headline.ts);
  expect(around.botMessages()).toEqual([headline, report]);
});

it("makes one automation from a sentence when killed after the tool call, and loses no acknowledged message", async () => {
  const around = await startSurroundings({ database: "embedded" });
  const { slack, model } = around;
  const first = await around.spawn();
  const create = call("create_automation", { title: "Poem", instruction: "Write a poem", when: "every day at 9am" });
  model.respond(({ toolResults }) => (toolResults.length === 0 ? create : never));
  await around.dm(ANA, "a poem each morning please");
  await model.waitForRequest(({ toolResults }) => toolResults.length > 0);
  await slack.say({ user: ANA, channel: slack.dmOf(ANA), text: "remind me in 2 hours to stretch" });
  await first.kill();

  model.respond(({ toolResults }) => (toolResults.length === 0 ? create : call("reply", { text: "Anything else?" })));
  await around.spawn();
  await Promise.all(["Anything else?", "stretch"].map((text) => slack.waitFor(({ plain }) => plain.includes(text))));
  expect((await around.dm(ANA, "list")).plain.match(/Poem|stretch/g)).toEqual(["stretch", "Poem"]);
});

it("refuses a second process on the same data folder, and leaves the first running", async () => {
  const around = await startSurroundings({ database: "embedded", withSlack: false });
  const first = await around.spawn();
  const { code, stderr } = await spawnErrand(["start"], around.settings).exited;
  expect(code).toBe(1);
  expect(stderr).toMatch(/^errand: Another Errand is already using .*ERRAND_DATA_DIR.*\n$/);
  expect((await first.api("POST /automations", { message: "Still here" })).status).toBe(201);
  expect((await spawnErrand(["login"], around.settings).exited).stdout).toContain(`${first.url}/login?token=`);
});

it("carries on when Postgres cuts every connection", async (context) => {
  needs(context, "postgres");
  const around = await startSurroundings({ database: "postgres" });
  const errand = await around.spawn();
  await errand.api("POST /automations", { message: "Still on time", when: "in 2 seconds", to: [`slack:${TEAM}`] });
  await query(
    around.settings.DATABASE_URL,
    "select pg_terminate_backend(pid) from pg_stat_activity where datname = current_database() and pid <> pg_backend_pid()",
  );
  expect((await around.slack.waitFor(() => true, RECOVERY_MS)).plain).toBe("Still on time");
});
