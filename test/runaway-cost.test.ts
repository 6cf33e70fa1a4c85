import { countTokens } from "gpt-tokenizer";
import { describe, expect, it } from "vitest";
import { MODEL_APIS, readPage } from "./support/agent-world.ts";
import { answer, startPaying } from "./support/money.ts";
import { query } from "./support/postgres.ts";
import { finish, needs, startSurroundings, startWorld, TEAM } from "./support/world.ts";

describe("known ways to run up a bill", () => {
  it("pauses each of seven failing five-minute jobs after three runs, with one notice of it", async () => {
    const { world, chat, visit, told } = await startPaying({
      env: { ERRAND_MIN_MODEL_INTERVAL_SECONDS: "300", ERRAND_DAILY_RUNS: "5000" },
    });
    world.model.respond(() => finish("The queue is unreachable", undefined, "failed"));
    const titles = Array.from({ length: 7 }, (_, index) => `Job ${index}`);
    for (const title of titles) await world.create({ title, instruction: title, when: "*/5 * * * *" });
    await visit("01-13T15:25", "01-13T15:30", "01-13T15:35", "01-13T15:40", "01-13T15:45", "01-14T08:00");
    expect(world.model.requests).toHaveLength(7 * 3);
    const notices = told(chat.olga, "paused it").map(({ plain }) => /Job \d/.exec(plain)[0]);
    expect(notices.toSorted()).toEqual(titles);
  });

  it("refuses a five-minute health check, and stops a model that keeps asking after work under way", async () => {
    const { world, chat, ask, automate, run } = await startPaying();
    expect(await ask(chat.olga, "new every 5 minutes: Check the site")).toContain("at most every 30 minutes");
    world.model.respond(() => readPage(world, "/status", "The work is already under way."));
    const notice = await run(chat.olga, await automate(chat.olga, "Export", "by hand", "max turns: 50"));
    expect(notice.plain).toMatch(/Export failed.*repeated tool calls/);
    expect([world.model.requests.length, world.site.requests.length]).toEqual([4, 1]);
  });

  it("runs the agent once when its result takes eleven tries to send", async () => {
    const world = await startWorld({ now: new Date().toISOString() });
    world.model.respond(() => finish("The findings"));
    world.slack.failNext("chat.postMessage", { status: 500 }, 10);
    const { id } = await world.create({ instruction: "Research", to: [`slack:${TEAM}`] });
    await world.api(`POST /automations/${id}/runs`);
    await expect
      .poll(async () => {
        for (const { name } of await world.rows("update pgboss.job set start_after = created_on returning name"))
          world.apps[0].core.store.hints.send(name);
        return world.botMessages(TEAM);
      })
      .toMatchObject([{ plain: expect.stringMatching(/^The findings/) }]);
    expect(world.slack.calls.filter(({ method }) => method === "chat.postMessage")).toHaveLength(11);
    expect(world.model.requests).toHaveLength(1);
  });
});

describe("simultaneous runs against a nearly spent budget", () => {
  const BUDGET = 1;
  const costOf = ({ input, cached, output }) => ((input - cached) * 2 + cached * 0.5 + output * 10) / 1e6;
  const env = { ERRAND_MONTHLY_BUDGET: String(BUDGET), ERRAND_PRICES: "gpt-6-luna=2/0.5/10" };

  /** Spends 85% of the budget, then starts `count` runs at once, by turns through each of `apis`. Each reads a page. */
  async function expectNoOvershoot(around, apis, rows, { count, mostOutput }) {
    const counted = [];
    const page = readPage(around);
    around.model.respond(({ lastUser, toolResults, maxOutputTokens }) => {
      const isFirst = lastUser.includes("Spend");
      const usage = { input: 600, cached: 200, output: isFirst ? 8410 : Math.min(maxOutputTokens, mostOutput) };
      counted.push(usage);
      return { ...(isFirst || toolResults.length > 0 ? finish("Done") : page), usage };
    });
    const create = async (instruction, index = 0) =>
      (await apis[index % apis.length]("POST /automations", { instruction })).body.id;
    const start = (id, index = 0) => apis[index % apis.length](`POST /automations/${id}/runs`);
    const settled = () =>
      expect.poll(() => rows("select name from pgboss.job"), { timeout: 45_000, interval: 100 }).toEqual([]);
    const spender = await create("Spend");
    for (let runs = 0; runs < 10; runs++) await start(spender).then(settled);

    const ids = await Promise.all(Array.from({ length: count }, (_, index) => create(`Job ${index}`, index)));
    await Promise.all(ids.map(start));
    await settled();

    const sum = (of) => counted.reduce((total, usage) => total + of(usage), 0);
    const spent = sum(costOf);
    expect(spent).toBeLessThanOrEqual(BUDGET);
    expect(spent).toBeGreaterThan(BUDGET - 0.01);
    const [ledger] =
      await rows(`select count(*)::int as calls, sum(usd) as usd, bool_and(settled and not estimated) as exact,
      sum(input_tokens)::int as input, sum(cached_tokens)::int as cached, sum(output_tokens)::int as output from spend`);
    const tokens = Object.fromEntries(["input", "cached", "output"].map((kind) => [kind, sum((usage) => usage[kind])]));
    const used = expect.closeTo(spent, 9);
    expect(ledger).toEqual({ calls: around.model.requests.length, usd: used, exact: true, ...tokens });
    expect(await rows("select kind, sum(used)::float8 as used from tallies group by 1 order by 1")).toEqual(
      ["automation", "person", "workspace"].map((kind) => ({ kind, used })),
    );
    expect(await rows("select distinct status from runs order by 1")).toEqual([
      { status: "completed" },
      { status: "skipped" },
    ]);
    expect(await rows("select from runs")).toHaveLength(10 + count);
    const notices = await rows("select letter::text from deliveries where kind = 'notice' order by id");
    expect(notices).toEqual([
      { letter: expect.stringContaining("is spent") },
      { letter: expect.stringContaining("was skipped") },
    ]);
  }

  it("do not overshoot it, as 200 in two processes", async (context) => {
    needs(context, "postgres");
    const around = await startSurroundings({ database: "postgres", withSlack: false, env });
    const processes = await Promise.all([around.spawn(), around.spawn()]);
    const apis = processes.map(({ api }) => api);
    await expectNoOvershoot(around, apis, (text) => query(around.settings.DATABASE_URL, text), {
      count: 200,
      mostOutput: 300,
    });
    expect(processes.map(({ output }) => output.stderr)).toEqual(["", ""]);
  });

  it("do not overshoot it, as 30 on the embedded database", async () => {
    const world = await startWorld({ database: "embedded", withSlack: false, env });
    await expectNoOvershoot(world, [world.api], world.rows, { count: 30, mostOutput: Infinity });
  });
});

it("makes no model call in an idle week", async () => {
  const { world, chat, ask, automate, visit, told } = await startPaying();
  const { olga, mia, sales } = chat;
  await ask(mia, "remind me every day at 9:00 to stretch");
  await ask(mia, "new every day at 9:00: Only a draft");
  await ask(mia, `pause ${await automate(mia, "Paused", "every day at 9:00")}`);
  await automate(olga, "Monthly", "on the 1st of every month at 9:00");
  await ask(olga, "remember We are Acme");
  for (let day = 14; day <= 20; day++) {
    await visit(`01-${day}T09:00`, `01-${day}T23:59`);
    await chat.standin.say({ user: mia, channel: sales, text: "Morning, all. What is for lunch?" });
  }
  await world.stop();
  await world.start();
  await world.idle();
  expect(told(mia, "Reminder: stretch")).toHaveLength(7);
  expect([world.model.requests, await world.rows("select from spend")]).toEqual([[], []]);
});

it.for(MODEL_APIS)("keeps prompts small and their beginnings the same, on the %s API", async (modelApi) => {
  const { world, chat, ask, automate, run, visit } = await startPaying({ modelApi });
  const { olga, mia } = chat;
  const { requests } = world.model;
  await ask(olga, "new agent poet: Writes short verse for the team");
  const task = "Write a short motivating note for the team about the week ahead";
  await run(olga, await automate(olga, task, "by hand", "agent: poet"));
  expect(requests[0].tools).toEqual(["finish"]);
  // The whole body, so the tool schemas and every mark of JSON are counted too.
  expect(countTokens(JSON.stringify(requests[0].body))).toBeLessThanOrEqual(650);

  world.model.respond((request) =>
    request.tools.includes("finish") && request.toolResults.length < 2
      ? readPage(world, `/${request.toolResults.length}`)
      : answer(request),
  );
  await automate(olga, "Read the news", "every day at 9:00");
  await automate(mia, "Check the prices", "every day at 10:00", "zone: Europe/Berlin");
  requests.length = 0;
  await visit("01-14T09:00", "01-15T09:00");
  const prefixOf = ({ system, body }) => JSON.stringify([body.tools, system]);
  expect([requests.length, new Set(requests.map(prefixOf)).size]).toEqual([12, 1]);
  const turns = requests.filter(({ messages }) =>
    /14 Jan.*Read the news/s.test(messages[0].text.replace(/Last.*/, "")),
  );
  const [first, second, third] = turns.map(({ body }) => JSON.stringify(body.input ?? body.messages).slice(0, -1));
  expect([second.startsWith(first), third.startsWith(second)]).toEqual([true, true]);

  requests.length = 0;
  await ask(olga, "How are you?");
  await visit("01-15T12:34");
  await ask(mia, "What is new?");
  expect([requests.length, new Set(requests.map(prefixOf)).size]).toEqual([2, 1]);
});
