import { describe, expect, it } from "vitest";
import { startTestServer } from "../core/tools/network/test-server.ts";
import { MODEL_APIS, never, readPage, startAgentWorld } from "./support/agent-world.ts";
import { call, finish, TEAM } from "./support/world.ts";

const DONE = finish("Done");
const isLastTurn = ({ lastUser }) => lastUser.includes("last turn");

/** Reads one new page after another, and gives `wrapUp` when it is told to stop. */
const busy = (world, wrapUp) => (request) =>
  (isLastTurn(request) && wrapUp) || readPage(world, `/${request.messages.length}`);

describe("limits", () => {
  it.for(MODEL_APIS)("asks for a wrap-up on the last turn and marks the result, on the %s API", async (modelApi) => {
    const world = await startAgentWorld({ modelApi });
    const endings = [finish("Half done"), { text: "Half done" }, finish("Half done", undefined, "nothing_to_report")];
    for (const ending of endings) {
      const run = await world.run([busy(world, ending)], { maxTurns: 3 });
      expect(run).toMatchObject({ status: "completed", reason: "turn_limit", headline: "Half done" });
      expect(run.requests.map(isLastTurn)).toEqual([false, false, true]);
      expect(run.posted[0].message).toContain("Cut short by its limit of 3 model turns (max turns)");
    }

    world.site.requests.length = 0;
    const stubborn = await world.run([busy(world)], { maxTurns: 3 });
    expect(stubborn).toMatchObject({ status: "failed", reason: "turn_limit", requests: { length: 3 } });
    expect(stubborn.posted).toMatchObject([{ kind: "notice", message: expect.stringContaining("(max turns)") }]);
    expect(world.site.requests).toHaveLength(2);
  });

  it("ends a hung model at the time limit, and gives up on a slow page in time to report", async () => {
    const world = await startAgentWorld();
    world.site.pages["/slow"] = never;
    const [hung, slow] = await Promise.all([
      world.run([never], { maxSeconds: 1 }),
      world.run([call("fetch_page", { url: `${world.site.url}/slow` }), finish("No answer")], { maxSeconds: 4 }),
    ]);
    expect(hung).toMatchObject({ status: "failed", reason: "time_limit", cost: { estimated: true } });
    expect(hung.posted[0].message).toContain("(max seconds)");
    expect(slow).toMatchObject({ status: "completed", reason: "time_limit" });
    expect(slow.requests[1].messages.at(-2).text).toContain("timed out");
    expect(slow.posted[0].message).toMatch(/Could not read.*\n.*Cut short/);
  });

  /** Uses every output token that it is allowed. */
  async function spendthrift(ERRAND_MODEL, fields) {
    const world = await startAgentWorld({ env: { ERRAND_MODEL } });
    const next = busy(world, finish("Half done"));
    const reply = (request) => ({ ...next(request), usage: { output: request.maxOutputTokens } });
    return world.run([reply], { maxTurns: 50, ...fields });
  }

  it.for([
    ["gpt-6-luna", 0.01],
    ["gpt-6-astra", 0.3],
    ["o1-pro", 5],
  ])("wraps %s up within a cost limit of %d", async ([model, maxCost]) => {
    const { status, reason, cost, posted } = await spendthrift(model, { maxCost });
    expect([status, reason]).toEqual(["completed", "cost_limit"]);
    expect(cost.usd).toBeGreaterThan(maxCost / 2);
    expect(cost.usd).toBeLessThanOrEqual(maxCost);
    expect(posted[0].message).toContain("(max cost)");
  });

  it("sends nothing when the limit does not cover one call", async () => {
    const run = await spendthrift("o1-pro", { maxCost: 0.05 });
    expect(run).toMatchObject({ status: "failed", reason: "cost_limit", requests: [], cost: { usd: 0 } });
  });

  it.for(["brand-new", "deepseek/deepseek-r1:free"])("caps %s, which has no price, by tokens", async (model) => {
    const { status, reason, cost, posted } = await spendthrift(model, { maxCost: 0.05 });
    expect([status, reason, cost.usd]).toEqual(["completed", "cost_limit", null]);
    expect(cost.tokens.input + cost.tokens.output).toBeLessThanOrEqual(25_000);
    expect(posted[0].message).toMatch(/[\d,]+ tokens$/);
  });

  it.for(MODEL_APIS)("records each call as the provider counted it, on the %s API", async (modelApi) => {
    const world = await startAgentWorld({ modelApi, env: { ERRAND_MODEL: "gpt-4o" } });
    const { cost } = await world.run([
      { ...readPage(world), usage: { input: 1000, output: 100 } },
      { ...DONE, usage: { input: 3000, cached: 1000, output: 200 } },
    ]);
    expect(await world.rows("select input_tokens, cached_tokens, output_tokens from spend order by id")).toEqual([
      { input_tokens: 1000, cached_tokens: 0, output_tokens: 100 },
      { input_tokens: 3000, cached_tokens: 1000, output_tokens: 200 },
    ]);
    expect(cost.usd).toBeCloseTo((3000 * 2.5 + 1000 * 1.25 + 300 * 10) / 1e6, 9);
  });

  it("makes an identical call once, or twice if it failed, and stops a model that keeps at it", async () => {
    const world = await startAgentWorld();
    const { calls } = readPage(world);
    const stopped = { status: "failed", reason: "unusable_replies" };
    expect(await world.run([{ calls: [...calls, ...calls, ...calls] }])).toMatchObject(stopped);
    expect(await world.run([call("fetch_page", { url: `${world.site.url}/gone` })])).toMatchObject(stopped);
    expect(world.site.requests).toEqual(["/a", "/gone", "/gone"]);
  });

  it("gives up on an outage after six retries in a row, and tells the owner why", async () => {
    const world = await startAgentWorld();
    const outage = { error: { status: 503, message: "Overloaded" } };
    const started = await world.begin([outage, outage, readPage(world), outage]);
    const { store } = world.apps[0].core;
    await expect
      .poll(async () => {
        await world.rows("update pgboss.job set start_after = created_on where name = 'model_run'");
        store.hints.send("model_run");
        return (await started.read()).status;
      })
      .toBe("failed");
    const { reason, requests, posted } = await started.ended();
    expect([reason, requests.length]).toEqual(["provider_down", 3 + 7]);
    expect(posted).toMatchObject([{ kind: "notice", message: expect.stringMatching(/kept failing.*Overloaded/) }]);
  });
});

describe("the gate", () => {
  it("refuses a tool of a kit that is not switched on", async () => {
    const world = await startAgentWorld();
    const script = [call("run_js", { code: "6 * 7" }), { text: '<function=run_js>{"code":"6 * 8"}</function>' }, DONE];
    const resultsOf = async (fields) =>
      (await world.run(script, fields)).requests[2].toolResults.map(({ text }) => text);
    const refused = expect.stringContaining("no tool");
    expect(await resultsOf({ uses: ["code"] })).toEqual([expect.stringContaining("42"), expect.stringContaining("48")]);
    expect((await world.run([script[0], DONE])).requests[1].toolResults).toMatchObject([{ text: refused }]);
  });

  it("is not quiet after a read that never took place, unless the same read was made later", async () => {
    const world = await startAgentWorld();
    const nothing = finish("Nothing new", undefined, "nothing_to_report");
    const pages = Array.from({ length: 13 }, (_, index) => readPage(world, `/${index}`));
    const tooMany = { calls: pages.flatMap(({ calls }) => calls) };
    const scripts = [
      [tooMany],
      [call("fetch_page", { url: 7, part: "first" })],
      [call("read_feed", { url: world.site.url, since: "whenever" })],
      [{ calls: [...call("fetch_page", { link: "b" }).calls, ...pages[0].calls] }],
      [tooMany, pages[12]],
      [call("read_feed", {}), pages[0]],
      [call("fetch_page", {}), pages[0]],
    ];
    const runs = await Promise.all(scripts.map((script) => world.run([...script, nothing])));
    expect(runs.map(({ status }) => status)).toEqual([...Array(4).fill("completed"), ...Array(3).fill("quiet")]);
  });

  it("refuses a private address that is not listed, and then cannot report all clear", async () => {
    const world = await startAgentWorld();
    const unlisted = await startTestServer((_request, response) => response.end("secret"));
    const calls = [...call("fetch_page", { url: unlisted.url }).calls, ...readPage(world).calls];
    const run = await world.run([{ calls }, finish("All clear", undefined, "nothing_to_report")]);
    expect(unlisted.connections).toBe(0);
    expect(run.requests[1].toolResults[0].text).toContain("ERRAND_ALLOW_HOSTS");
    expect(run.status).toBe("completed");
    expect(run.posted[0].message).toContain(`Could not read: ${unlisted.host}`);
    expect(run.posted[0].message).toContain(`Read: ${new URL(world.site.url).host}`);
  });

  it("leaves one automation after ten firings of a task that reads like a request to schedule", async () => {
    const world = await startAgentWorld();
    const fields = { title: "Tickets", instruction: "On Fridays, go through the open tickets", when: "every Friday" };
    world.model.respond(({ toolResults }) => (toolResults.length > 0 ? DONE : call("create_automation", fields)));
    const automation = await world.create({ ...fields, when: "every Friday at 9:00" });
    for (let week = 0; week < 10; week++) {
      world.setTime(new Date(Date.UTC(2027, 0, 15 + 7 * week, 9)).toISOString());
      await world.idle();
    }
    expect(await world.runsOf(automation)).toMatchObject(Array(10).fill({ status: "completed" }));
    expect((await world.api("GET /automations")).body.items).toMatchObject([{ id: automation.id, version: 1 }]);
    const offered = world.model.requests[0].body.tools.map(({ function: tool }) => tool);
    expect(offered.flatMap(({ name, parameters }) => [name, ...Object.keys(parameters.properties)])).not.toContainEqual(
      expect.stringMatching(/automation|schedule|chat|channel/i),
    );
  });
});

describe("endings", () => {
  it("posts one line for nothing to report, and tells only the owner of a task that failed", async () => {
    const world = await startAgentWorld();
    const quiet = await world.run([readPage(world), finish("No news", "I looked", "nothing_to_report")]);
    expect(quiet).toMatchObject({ status: "quiet", posted: [{ kind: "result", thread: undefined }] });
    expect(await world.run([finish("It needs a login", "I tried twice", "failed")])).toMatchObject({
      status: "failed",
      reason: "task_failed",
      posted: [{ kind: "notice", message: "Job 1 failed. It needs a login", thread: "I tried twice" }],
    });
  });

  it("takes plain text as the result, and marks it when the output limit cut it", async () => {
    const world = await startAgentWorld();
    const text = "# Two are down\n\nBilling and";
    const result = { status: "completed", headline: "Two are down", report: "Billing and" };
    expect(await world.run([{ text }])).toMatchObject({ ...result, reason: null });
    const cut = await world.run([{ text, cutOff: true }]);
    expect(cut).toMatchObject({ ...result, reason: "output_limit" });
    expect(cut.posted[0].message).toContain("Cut short by the model's output limit");
  });

  it("takes an ending that is written twice, but not one written before its page was read", async () => {
    const world = await startAgentWorld();
    const twice = [...finish("Guess").calls, ...finish("Guess").calls];
    expect(await world.run([{ calls: twice }])).toMatchObject({ headline: "Guess", requests: [{}] });
    expect(await world.run([{ calls: [...readPage(world).calls, ...twice] }, DONE])).toMatchObject({
      headline: "Done",
    });
  });

  it("shortens a very long headline and loses nothing of it or of a long report", async () => {
    const world = await startAgentWorld();
    const [headline, report] = [`${"long ".repeat(500)}tail`, `${"A line of the report.\n\n".repeat(1500)}The end.`];
    const run = await world.run([finish(headline, report)]);
    expect(run.headline).toHaveLength(200);
    expect(run.report).toBe(`${headline}\n\n${report}`);
    expect(run.posted[0].thread).toMatch(/tail\n.*The end\./s);
  });

  it.for(MODEL_APIS)("neither replays nor posts NUL or half a surrogate pair, on the %s API", async (modelApi) => {
    const world = await startAgentWorld({ modelApi });
    const text = "a\0b \ud83d c";
    const run = await world.run([{ ...call("browse", { text }), text }, finish(text, text)]);
    expect(run).toMatchObject({ headline: "ab � c", report: "ab � c" });
    expect(JSON.stringify([run.requests[1].body, run.posted])).not.toMatch(/\\u0000|\\ud83d/);
  });

  it("shows HTML, script links and mass mentions in Slack as text, and embeds no image", async () => {
    const world = await startAgentWorld({ withSlack: true });
    const text = "<!channel> <@U0BEN> <b>bold</b> [x](javascript:alert(1))";
    await world.run([finish(text, `${text} ![chart](https://a.example/c.png)`)], { to: [`slack:${TEAM}`] });
    await world.idle();
    const messages = world.botMessages(TEAM);
    expect(messages).toMatchObject(Array(2).fill({ plain: expect.stringContaining(text) }));
    for (const { text: fallback, blocks } of messages) {
      expect(fallback).not.toMatch(/<[!@]/);
      expect(JSON.stringify(blocks)).not.toMatch(/"type":"(broadcast|user|image)"|"url":"javascript/);
    }
  });
});
