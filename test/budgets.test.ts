import { describe, expect, it } from "vitest";
import { answer, startPaying } from "./support/money.ts";
import { PLATFORMS } from "./support/platforms.ts";

const DAILY = "every day at 9:00";
const mornings = (...days) => days.map((day) => `01-${day}T09:00`);
const times = (count, ending) => Array(count).fill(ending);

describe("a monthly budget", () => {
  it("warns at 80%, then skips without pausing, tells everyone once, and starts afresh on the 1st", async () => {
    const { world, chat, automate, visit, endings, told, stateOf } = await startPaying({
      env: { ERRAND_MONTHLY_BUDGET: "$0.09" },
    });
    const { olga, mia } = chat;
    const id = await automate(mia, "Digest", DAILY);
    await visit(...mornings(14, 15, 16));
    expect(told(olga, "budget")).toEqual([]);
    await visit(...mornings(17));
    await expect
      .poll(() => told(olga, "$0.08 of the workspace's monthly budget of $0.09 is spent"))
      .toMatchObject([{ buttons: ["Raise to $2.00"] }]);

    await visit(...mornings(18, 19, 20, 21));
    expect(await endings(id)).toEqual([...times(4, "completed"), ...times(4, "over_budget")]);
    expect(await world.rows("select status from runs where reason is not null group by 1")).toEqual([
      { status: "skipped" },
    ]);
    expect(world.model.requests).toHaveLength(4);
    expect(await stateOf(id)).toBe("active");
    expect(told(mia, "budget")).toMatchObject([
      {
        plain: expect.stringMatching(/Digest was skipped.*budget of \$0.09.*An admin can raise it/s),
        buttons: ["Run again"],
      },
    ]);
    expect(told(olga, "budget").map(({ buttons }) => buttons)).toEqual(times(2, ["Raise to $2.00"]));

    await visit("02-01T09:00");
    expect((await endings(id)).at(-1)).toBe("completed");
  });

  it.for(PLATFORMS)("of an automation is raised by its owner's button, once, on %s", async (platform) => {
    const { chat, automate, visit, endings, told } = await startPaying({ platform });
    const { olga, mia } = chat;
    const id = await automate(mia, "Digest", DAILY, "monthly budget: 0.045");
    const other = await automate(mia, "Other", DAILY);
    await visit(...mornings(14, 15));
    await expect.poll(() => told(mia, "Digest: $0.04 of the automation's monthly budget")).toHaveLength(1);
    await visit(...mornings(16, 17));
    const [skip, ...more] = told(mia, "was skipped");
    expect([skip.buttons, more, told(olga, "budget")]).toEqual([["Raise to $2.00", "Run again"], [], []]);

    for (const _twice of [1, 2])
      expect((await chat.press(mia, skip, "Raise to $2.00")).plain).toContain(
        "the automation's monthly budget of $2.00",
      );
    await chat.press(mia, skip, "Run again");
    expect(await endings(id)).toEqual([...times(2, "completed"), ...times(2, "over_budget"), "completed"]);
    expect(await endings(other)).toEqual(times(4, "completed"));
  });

  it("of a person stops only them, and is raised only by an admin, past what is spent and never down", async () => {
    const { world, chat, ask, automate, run } = await startPaying({ env: { ERRAND_PRICES: "gpt-6-luna=0/800" } });
    const { olga, mia, sales } = chat;
    const id = await automate(mia, "Digest", "by hand", "max cost: 5");
    world.model.respond((request) => ({ ...answer(request), usage: { input: 500, output: 2500 } }));
    for (const _twice of [1, 2]) await run(mia, id);
    world.model.respond(answer);
    expect(await ask(olga, "budget for mia_rossi 1")).toContain("mia_rossi's monthly budget of $1.00");
    expect((await run(mia, id)).plain).toContain("your monthly budget of $1.00");
    expect(await ask(olga, "How are you?")).toBe("Fine.");

    await ask(olga, "chat budget 0");
    const refusal = await chat.say(olga, sales, "@errand how are you?");
    expect((await chat.press(mia, refusal, refusal.buttons[0])).plain).toContain("Only an admin");
    expect(await ask(mia, "budget for me 100")).toContain("Only an admin");

    const notice = chat.botMessages(chat.dmOf(olga)).find(({ plain }) => plain.includes("left of mia_rossi's"));
    expect(notice.buttons).toEqual(["Raise to $6.00"]);
    await chat.press(olga, notice, "Raise to $6.00");
    expect((await run(mia, id)).plain).toMatch(/^Done/);
    await ask(olga, "budget for mia_rossi 30");
    expect((await chat.press(olga, notice, "Raise to $6.00")).plain).toContain("monthly budget of $30.00");
  });
});

describe("a daily cap", () => {
  it("on an automation skips its later slots, leaves out runs by hand, and starts afresh at its own midnight", async () => {
    const { chat, automate, visit, run, endings, told } = await startPaying({ platform: "telegram" });
    const { mia } = chat;
    const id = await automate(mia, "Digest", "every hour", "zone: Europe/Berlin", "daily runs: 2");
    await visit("01-13T19:21", "01-13T20:21", "01-13T21:21", "01-13T22:21");
    await run(mia, id);
    await visit("01-13T23:21");
    expect((await endings(id)).filter((ending) => ending !== "missed")).toEqual([
      ...times(2, "completed"),
      ...times(2, "daily_limit"),
      ...times(2, "completed"),
    ]);
    const [skip, ...more] = told(mia, "limit of 2 model runs a day");
    expect(more).toEqual([]);
    expect((await chat.press(mia, skip, "Raise to 3")).plain).toContain("limit of 3 model runs a day");
  });

  it("on a person's runs covers all their automations, and an admin raises it", async () => {
    const { world, chat, ask, automate, visit, told } = await startPaying({ env: { ERRAND_DAILY_RUNS: "3" } });
    const { olga, mia } = chat;
    for (const title of ["One", "Two", "Three"]) await automate(mia, title, DAILY);
    expect(await ask(mia, `new ${DAILY}: Four`)).toContain("more than 3 model runs in a day");
    await ask(olga, "daily runs for mia_rossi 1");
    await visit(...mornings(14));
    expect(world.model.requests).toHaveLength(1);
    expect(told(mia, "your limit of 1 model run a day")).toHaveLength(1);

    await chat.press(olga, told(olga, "No run is left of mia_rossi's limit")[0], "Raise to 2");
    await visit(...mornings(15));
    expect(world.model.requests).toHaveLength(1 + 2);
    await ask(olga, "daily runs for mia_rossi 80");
    expect(await ask(mia, `new ${DAILY}: Four`)).toContain("draft");
  });

  it("on chat leaves commands and automations working, and survives linking two accounts until midnight", async () => {
    const { world, chat, chats, ask, automate, run, visit, told } = await startPaying({
      also: ["telegram"],
      env: { ERRAND_CHAT_BUDGET: "0.05" },
    });
    const { olga, mia } = chat;
    const telegram = chats[1];
    expect(await ask(mia, "How are you?")).toBe("Fine.");
    await telegram.say(telegram.mia, telegram.sales, "@errand how are you?");
    const offer = await telegram.dm(telegram.mia, /link \S+/.exec(await ask(mia, "link"))[0]);
    await telegram.press(telegram.mia, offer, offer.buttons[0]);
    expect(await ask(mia, "usage")).toMatch(/January 2027: \$0.04.*\$0.04 of your chat budget/s);

    for (const _twice of [1, 2])
      expect(await ask(mia, "And now?")).toMatch(/your chat budget of \$0.05 a day.*Commands and buttons still work/);
    expect(world.model.requests).toHaveLength(2);
    const toAdmin = [...told(olga, "chat budget"), ...telegram.botMessages(telegram.dmOf(telegram.olga))];
    expect(toAdmin.filter(({ plain }) => plain.includes("mia_rossi's chat budget"))).toHaveLength(1);
    expect((await run(mia, await automate(mia, "Digest", "by hand"))).plain).toMatch(/^Done/);
    await visit("01-14T00:01");
    expect(await ask(mia, "And now?")).toBe("Fine.");
  });
});

it("skips while the provider is out of credit, and tells each owner and the admins once", async () => {
  const { world, chat, ask, automate, visit, endings, told, stateOf } = await startPaying();
  const { olga, mia } = chat;
  const ids = [await automate(mia, "One", DAILY), await automate(mia, "Two", DAILY)];
  await ask(olga, "budget 0");
  await visit(...mornings(14));
  await ask(olga, "budget 50");
  world.model.respond(() => ({ error: { status: 429, code: "insufficient_quota", message: "No credit" } }));
  await visit(...mornings(15, 16, 17, 18));
  for (const id of ids)
    expect([await stateOf(id), ...(await endings(id))]).toEqual([
      "active",
      "over_budget",
      ...times(4, "out_of_credit"),
    ]);
  expect([mia, olga].map((person) => told(person, "out of credit").length)).toEqual([1, 1]);
});

it("takes amounts as people type them, and refuses bad ones with no model call", async () => {
  const { world, chat, ask } = await startPaying();
  const { olga, mia, sales } = chat;
  for (const [typed, inForce] of [
    ["budget $1,000", "the workspace's monthly budget of $1,000.00"],
    ["Budget  100.", "the workspace's monthly budget of $100.00"],
    ["please set our monthly budget to 75 dollars a month", "the workspace's monthly budget of $75.00"],
    ["set budget: 60", "the workspace's monthly budget of $60.00"],
    ["chat budget 2,50", "each person's chat budget of $2.50 a day"],
    ["chat budget for @Mia_Rossi: 5$", "mia_rossi's chat budget of $5.00 a day"],
    ["chat budget for mia_rossi default", "mia_rossi's chat budget of $2.50 a day"],
    ["budget for everyone 20", "each person's monthly budget of $20.00"],
    ["budget for everyone off", "That limit is off"],
    ["budget off", "the workspace's monthly budget of $50.00. That is the default"],
    ["daily runs 80", "each person's limit of 80 model runs a day"],
  ])
    expect(await ask(olga, typed), typed).toContain(inForce);

  const caps = () => world.rows("select * from caps order by kind");
  const before = await caps();
  for (const typed of [
    "budget -5",
    "budget 1.2.3",
    "budget 99999999",
    "budget 5k",
    "budget €50",
    "chat budget 5 euros",
  ])
    expect(await ask(olga, typed), typed).toContain("Give an amount in dollars");
  for (const typed of ["daily runs 0", "daily runs 2.5"])
    expect(await ask(olga, typed), typed).toContain("whole number");
  expect(await ask(olga, "budget for zed 5")).toContain("I do not know zed");
  expect(await ask(mia, "budget 500")).toContain("Only an admin");

  const card = await chat.say(olga, sales, `@errand new ${DAILY}: Digest`);
  const inThread = async (text) => (await chat.say(olga, sales, `@errand ${text}`, card.under ?? card)).plain;
  expect(await inThread("change monthly budget: 5")).toContain("at most $5.00 in all");
  expect(await inThread("set daily runs: 2")).toContain("At most 2 scheduled runs a day");
  expect(await caps()).toEqual(before);
  expect(world.model.requests).toEqual([]);
});
