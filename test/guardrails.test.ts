import { describe, expect, it, onTestFinished } from "vitest";
import { readSettings } from "../scripts/settings.ts";
import { startModel } from "./standins/model.ts";
import { never, readPage, startAgentWorld } from "./support/agent-world.ts";
import { answer, startPaying } from "./support/money.ts";
import { PLATFORMS } from "./support/platforms.ts";
import { call, finish } from "./support/world.ts";

const DONE = finish("Done");
const BROKEN = finish("The price list is gone", undefined, "failed");
const OUTAGE = { error: { status: 503, message: "Overloaded" } };
const mornings = (...days) => days.map((day) => `01-${day}T09:00`);

it("repeats a call once something else has been written, and not otherwise", async () => {
  const world = await startAgentWorld();
  const [read, write] = [readPage(world), call("write_file", { name: "seen.txt", content: "a" })];
  const run = await world.run([read, read, write, write, read, read, DONE], { uses: ["web", "files"] });
  const results = run.requests.at(-1).messages.filter(({ role }) => role === "tool");
  expect(results.map(({ text }) => text.includes("exact call already"))).toEqual([
    false,
    true,
    false,
    true,
    false,
    true,
  ]);
  expect([run.status, ...world.site.requests]).toEqual(["completed", "/a", "/a"]);
});

describe("failures in a row", () => {
  it.for(PLATFORMS)("pause an automation, which only a person turns on again, on %s", async (platform) => {
    const { world, chat, automate, visit, endings, told, stateOf } = await startPaying({ platform });
    const { mia } = chat;
    const id = await automate(mia, "Prices", "every day at 9:00");
    world.model.respond(() => BROKEN);
    await visit(...mornings(14, 15, 16, 17, 18));
    expect(await endings(id)).toEqual(Array(3).fill("task_failed"));
    const [notice, ...more] = told(mia, "paused it");
    expect([notice.buttons, more]).toEqual([["Fix with chat", "Resume", "Run again"], []]);
    expect(notice.plain).toMatch(/The price list is gone.*3 failures in a row/s);

    world.model.respond(answer);
    await chat.press(mia, notice, "Fix with chat");
    expect(world.model.requests.at(-1).lastUser).toMatch(/The price list is gone.*Why does this keep failing/s);
    expect(told(mia, "Fine.")).toHaveLength(1);
    await chat.press(mia, notice, "Run again");
    await visit(...mornings(19));
    expect([await stateOf(id), ...(await endings(id)).slice(3)]).toEqual(["paused", "completed"]);

    await chat.press(mia, notice, "Resume");
    await visit(...mornings(20));
    expect([await stateOf(id), ...(await endings(id)).slice(3)]).toEqual(["active", "completed", "completed"]);
  });

  it("are counted afresh after a success or a resume, and leave out outages and skips", async () => {
    const { world, chat, ask, automate, run, stateOf, endings } = await startPaying({
      env: { ERRAND_FAILURES_TO_PAUSE: "2" },
    });
    const { olga } = chat;
    const id = await automate(olga, "Prices", "every day at 9:00");
    async function stateAfter(...replies) {
      for (const reply of replies) {
        world.model.respond(() => reply);
        await run(olga, id);
      }
      return stateOf(id);
    }
    const noCredit = { error: { status: 402, message: "Pay first" } };
    const longOutage = { error: { ...OUTAGE.error, retryAfter: 3600 } };
    expect(await stateAfter(BROKEN, DONE, BROKEN, longOutage, noCredit)).toBe("active");
    expect((await endings(id)).slice(3)).toEqual(["provider_down", "out_of_credit"]);
    expect(await stateAfter(BROKEN)).toBe("paused");
    await ask(olga, `resume ${id}`);
    expect(await stateAfter(BROKEN)).toBe("active");

    await ask(olga, `change ${id} max seconds: 1`);
    expect(await stateAfter(never(), never())).toBe("active");
    expect((await endings(id)).slice(-2)).toEqual(["time_limit", "time_limit"]);
  });
});

describe("an outage", () => {
  async function startWithFallback(env) {
    const spare = await startModel();
    onTestFinished(async () => {
      await spare.close();
      expect(spare.violations).toEqual([]);
    });
    const world = await startAgentWorld({
      modelApi: "responses",
      env: {
        ERRAND_FALLBACK_MODEL: "spare",
        ERRAND_FALLBACK_BASE_URL: spare.url,
        ERRAND_FALLBACK_API_KEY: spare.apiKey,
        ERRAND_PRICES: "gpt-6-luna=0/10,spare=0/20",
        ERRAND_FAILURES_TO_PAUSE: "1",
        ...env,
      },
    });
    return { world, spare };
  }

  it("is retried within the run's window, and then the fallback model goes on from there", async () => {
    const { world, spare } = await startWithFallback();
    const usage = { input: 500, output: 1000 };
    spare.respond(() => ({ ...finish("From the spare"), usage }));
    const [down, hung, mended, rejected] = await Promise.all([
      world.run([{ ...readPage(world), usage }, OUTAGE], { maxSeconds: 6 }),
      world.run([never], { maxSeconds: 9 }),
      world.run([OUTAGE, DONE]),
      world.run([{ error: { status: 400, message: "No" } }]),
    ]);
    // Pauses of 1 and 2 seconds fit in 6, and one more of 4 does not.
    expect(down).toMatchObject({ headline: "From the spare", requests: { length: 1 + 3 } });
    expect(down.cost.usd).toBeCloseTo(0.01 + 0.02, 9);
    expect(down.posted[0].message).toContain("by the fallback model");
    expect([hung.headline, mended.headline, rejected.reason]).toEqual(["From the spare", "Done", "request_rejected"]);
    expect(spare.requests.map(({ model }) => model)).toEqual(["spare", "spare"]);
    expect(spare.requests.flatMap(({ toolResults }) => toolResults)).toHaveLength(1);
    expect(world.site.requests).toEqual(["/a"]);
  });

  it("pauses nothing when the fallback fails too, and never gives it the first provider's key", async () => {
    const { world, spare } = await startWithFallback({ ERRAND_FALLBACK_API_KEY: "" });
    const run = await world.run([{ error: { status: 429, message: "Slow down", retryAfter: 3600 } }]);
    // The two stand-ins take the same key, so this one would have accepted it.
    expect([spare.requests, spare.refusals]).toEqual([[], [expect.stringContaining("Incorrect API key")]]);
    expect(run).toMatchObject({ status: "failed", reason: "rate_limited" });
    expect(run.posted[0].message).toMatch(/slow down.*fallback model.*ERRAND_FALLBACK_API_KEY/);
    expect((await world.api(`GET /automations/${run.automationId}`)).body.state).toBe("active");
  });

  it("falls back on the same provider, with its key, when no other address is set", () => {
    const { model } = readSettings({ OPENAI_API_KEY: "sk-1", ERRAND_FALLBACK_MODEL: "spare" });
    expect(model.fallback).toMatchObject({ model: "spare", baseUrl: model.baseUrl, apiKey: "sk-1" });
  });
});
