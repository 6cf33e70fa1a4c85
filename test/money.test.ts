import { describe, expect, it } from "vitest";
import { readSettings } from "../scripts/settings.ts";
import { PIXEL } from "./standins/model/drawings.ts";
import { readPage, startAgentWorld } from "./support/agent-world.ts";
import { idOn } from "./support/chat.ts";
import { answer, startPaying, TWO_CENTS } from "./support/money.ts";
import { call, finish } from "./support/world.ts";

const VOICE = {
  bytes: Buffer.concat([Buffer.from("OggS"), Buffer.alloc(24), Buffer.from("OpusHead"), Buffer.alloc(4000)]),
  seconds: 3,
};

describe("the ledger", () => {
  it("takes runs, chat, pictures and recordings at the operator's prices, and refuses each once the budget is spent", async () => {
    const ERRAND_PRICES = "GPT-6-Luna = $2/0.5/10, gpt-image-2.5-flare=5/40; gpt-transcribe=100/200";
    const { world, chat, ask, automate, run, told } = await startPaying({
      platform: "telegram",
      env: { ERRAND_PRICES },
    });
    const { olga } = chat;
    const usage = { input: 1000, cached: 800, output: 100 };
    world.model.respond((request) => ({
      ...(request.tools.includes("make_image") && request.toolResults.length === 0
        ? call("make_image", { prompt: "A fox" })
        : answer(request)),
      usage,
    }));
    world.model.draw(() => ({ bytes: PIXEL, usage: { input: 10, output: 1000 } }));
    world.model.transcribe(() => ({ text: "How are you?", usage: { input: 60, output: 5 } }));
    const speak = () => chat.write({ user: olga, channel: chat.dmOf(olga), text: "", voice: VOICE });
    const id = await automate(olga, "Draw a fox", "every day at 9:00", "uses: images");
    await run(olga, id);
    await speak();

    const text = ["gpt-6-luna", expect.closeTo((200 * 2 + 800 * 0.5 + 100 * 10) / 1e6, 9)];
    const ledger = async () => (await world.rows("select model, usd from spend order by id")).map(Object.values);
    expect(await ledger()).toEqual([
      text,
      ["gpt-image-2.5-flare", expect.closeTo(0.04005, 9)],
      text,
      ["gpt-transcribe", expect.closeTo(0.007, 9)],
      text,
    ]);

    await ask(olga, "budget 0.10");
    await run(olga, id);
    expect(world.model.requests.at(-1).messages.find(({ role }) => role === "tool").text).toMatch(
      /No image was made.*more than is left of the workspace's monthly budget of \$0.10.*\(over budget\)/,
    );
    await ask(olga, "budget 0.05");
    await speak();
    expect(told(olga, "could not listen")).toMatchObject([
      { plain: expect.stringMatching(/more than is left of the workspace's monthly budget of \$0.05; “usage”/) },
    ]);
    expect([world.model.drawings.length, world.model.transcriptions.length]).toEqual([1, 1]);
  });

  it("bills a failed run for the calls that it made", async () => {
    const world = await startAgentWorld({ env: { ERRAND_PRICES: "gpt-6-luna=0/80" } });
    const run = await world.run([{ ...readPage(world), usage: TWO_CENTS }, { error: { status: 400, message: "No" } }]);
    expect(run).toMatchObject({ status: "failed", cost: { usd: 0.02, estimated: false } });
    expect(await world.rows("select used::float8 from tallies where kind = 'workspace'")).toEqual([{ used: 0.02 }]);
  });

  it("runs a model priced at zero with no budget at all, and holds one with no price to the budget by tokens", async () => {
    const { world, chat, ask, automate, run, endings } = await startPaying({
      env: { ERRAND_PRICES: "gpt-6-luna=0/0", ERRAND_MONTHLY_BUDGET: "0" },
    });
    const { olga } = chat;
    const id = await automate(olga, "Digest", "every day at 9:00");
    expect((await run(olga, id)).plain).toMatch(/^Done.*\$0.00$/s);
    expect(await ask(olga, `change ${id} model: home-made`)).toContain(
      "At most 150,000 tokens a run (I do not know this model's price)",
    );
    await run(olga, id);

    await ask(olga, "budget 0.02");
    world.model.respond((request) => ({ ...answer(request), usage: { input: 500, output: request.maxOutputTokens } }));
    for (let runs = 0; runs < 5; runs++) await run(olga, id);
    const ended = await endings(id);
    expect([...ended.slice(0, 3), ended.at(-1)]).toEqual(["completed", "over_budget", "completed", "over_budget"]);
    const unpriced = world.model.requests.filter(({ model }) => model === "home-made");
    const tokens = unpriced.reduce((sum, { maxOutputTokens }) => sum + 500 + maxOutputTokens, 0);
    expect(tokens).toBeLessThanOrEqual(10_000);
    expect(await ask(olga, "usage")).toContain(`Digest · ${tokens.toLocaleString("en")} tokens at an unknown price`);
  });

  it.for([
    [{ ERRAND_PRICES: "m=1" }, "ERRAND_PRICES must list"],
    [{ ERRAND_PRICES: "m=0,5/1,5" }, "ERRAND_PRICES must list"],
    [{ ERRAND_PRICES: "m=-1/2" }, "ERRAND_PRICES must list"],
    [{ ERRAND_PRICES: "m=/2" }, "ERRAND_PRICES must list"],
    [{ ERRAND_MONTHLY_BUDGET: "plenty" }, "ERRAND_MONTHLY_BUDGET must be an amount in dollars"],
    [{ ERRAND_CHAT_BUDGET: "-2" }, "ERRAND_CHAT_BUDGET must be an amount in dollars"],
    [{ ERRAND_FALLBACK_API_KEY: "sk-2" }, "Set ERRAND_FALLBACK_MODEL too"],
  ])("refuses the settings %j", ([env, message]) => {
    expect(() => readSettings({ OPENAI_API_KEY: "sk-1", ...env })).toThrow(message);
  });
});

describe("what people are shown", () => {
  it("prices a draft before and after Try it now, and charges nothing for commands and buttons", async () => {
    const { world, chat, ask, told } = await startPaying();
    const { mia } = chat;
    const draft = await chat.dm(mia, "new every day at 9:00: Digest");
    const id = idOn(draft);
    expect(draft.plain).toContain("At most $0.30 a run. About 31 runs a month, at most $9.30 in all.");
    expect(await ask(mia, `change ${id} monthly budget: 5`)).toContain("About 31 runs a month, at most $5.00 in all.");

    await chat.press(mia, draft, "Try it now");
    expect(told(mia, "at this cost $0.62 a month, for 31 runs")).toHaveLength(1);
    const tried = await chat.dm(mia, `show ${id}`);
    expect(tried.plain).toContain("Its trial cost $0.02, which comes to $0.62 a month.");

    await chat.press(mia, await chat.press(mia, tried, "Turn on"), "Pause");
    for (const words of ["list", "usage", ...["resume", "skip", "delete", "restore"].map((verb) => `${verb} ${id}`)])
      await ask(mia, words);
    expect(world.model.requests).toHaveLength(1);
    expect(await world.rows("select usd from spend")).toEqual([{ usd: 0.02 }]);
  });

  it("shows each person their own spend by automation, in private, and an admin everyone's totals", async () => {
    const { chat, ask, automate, run, visit } = await startPaying();
    const { olga, mia, sales } = chat;
    const [digest, secret] = [await automate(mia, "Digest", "by hand"), await automate(mia, "Job hunt", "by hand")];
    for (const id of [digest, secret, secret]) await run(mia, id);
    await ask(mia, "How are you?");
    await ask(olga, "How are you?");
    await ask(mia, `delete ${digest}`);

    const own = await chat.command(mia, sales, "usage");
    expect(own.ephemeralTo).toBe(mia);
    expect(own.plain).toMatch(/Your spend in January 2027: \$0.08\n.*Job hunt · \$0.04 · 2 runs\n/);
    for (const words of [
      "Digest · $0.02 · 1 run",
      "Chat and tasks · $0.02",
      "$0.02 of your chat budget of $2.00 a day",
    ])
      expect(own.plain).toContain(words);
    expect(own.plain).not.toContain("olga");
    const admins = await ask(olga, "Show our spending, please");
    expect(admins).toContain("By person: mia_rossi $0.08 · olga_k $0.02");
    expect(admins).toContain("$0.10 of the workspace's monthly budget of $50.00");
    expect(admins).not.toContain("Job hunt");

    await visit("02-01T00:01");
    expect(await ask(mia, "usage")).toContain("Your spend in February 2027: $0.00");
    for (const words of ["usage last month", "usage for 2027-01"])
      expect(await ask(mia, words)).toContain("Your spend in January 2027: $0.08");
    expect(await ask(mia, "usage 2027-13")).toContain("must be a month");
  });
});

describe("a run that is cut short", () => {
  const isLastTurn = ({ lastUser }) => lastUser.includes("last turn");
  const reading = (world) => (request) => ({
    ...(isLastTurn(request) ? finish("Half done", "Pages 1 and 2") : readPage(world, `/${request.messages.length}`)),
    usage: TWO_CENTS,
  });

  it("is continued once, and has its limit doubled once, by its owner alone", async () => {
    const { world, chat, automate, endings } = await startPaying();
    const { mia, noah, sales } = chat;
    const id = await automate(mia, "Digest", "every day at 9:00", "max turns: 2", "to: #sales");
    world.model.respond(reading(world));
    await chat.dm(mia, `run ${id}`);
    const [result] = chat.botMessages(sales);
    expect(result).toMatchObject({ plain: expect.stringContaining("Cut short"), buttons: ["Continue", "Raise limit"] });

    const versions = () =>
      world.rows(
        "select definition->'limits'->'maxTurns' as turns from automation_versions order by version desc limit 1",
      );
    expect((await chat.press(noah, result, "Raise limit")).plain).toMatch(/owner|mia_rossi/);
    expect(await versions()).toEqual([{ turns: 2 }]);
    for (const _twice of [1, 2]) await chat.press(mia, result, "Raise limit");
    expect(await versions()).toEqual([{ turns: 4 }]);

    world.model.respond(answer);
    await chat.press(mia, result, "Continue");
    expect(world.model.requests.at(-1).lastUser).toMatch(/cut short.*Half done.*Pages 1 and 2/);
    expect((await chat.press(mia, result, "Continue")).plain).toContain("continued already");
    expect(await endings(id)).toEqual(["turn_limit", "completed"]);
  });

  it("delivers what it has when a shared budget runs low, and never asks for more output than is left", async () => {
    const { world, chat, automate, run, told } = await startPaying({ env: { ERRAND_MONTHLY_BUDGET: "0.15" } });
    world.model.respond(reading(world));
    await run(chat.olga, await automate(chat.olga, "Digest", "every day at 9:00"));
    expect(told(chat.olga, "Half done")).toMatchObject([
      { plain: expect.stringContaining("Cut short by a budget that is nearly spent") },
    ]);
    expect(world.model.requests.length).toBeGreaterThan(2);
    for (const [made, { maxOutputTokens }] of world.model.requests.entries())
      expect(made * 0.02 + maxOutputTokens * 80e-6).toBeLessThanOrEqual(0.15);
  });
});
