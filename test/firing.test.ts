import { describe, expect, it } from "vitest";
import { ANA, DATABASES, finish, needs, startWorld, TEAM } from "./support/world.ts";

const to = [`slack:${TEAM}`];
const summary = (runs) =>
  runs.map(({ dueAt, status, reason, late }) => [dueAt.slice(0, 16), reason ?? status, ...(late ? ["late"] : [])]);
const noticesOf = async (world) =>
  (await world.rows("select message::text from web_messages order by id")).map((row) => row.message);

/** Answers each request only when the test lets it. */
function holdModel(model) {
  const gate = Promise.withResolvers();
  model.respond(() => gate.promise.then(() => finish("All done")));
  return gate.resolve;
}

describe.for(DATABASES)("on %s", (database) => {
  const start = (context, options) => {
    needs(context, database);
    return startWorld({ database, ...options });
  };

  describe("missed and doubled firings", () => {
    it("runs a slow weekly job once and keeps the following week", async (context) => {
      const world = await start(context);
      const release = holdModel(world.model);
      const weekly = await world.create({ instruction: "Sum up the week", when: "every Monday at 06:00", to });
      world.setTime("2027-01-18T06:00:00Z");
      await world.model.waitForRequest();
      world.setTime("2027-01-18T06:40:00Z");
      release();
      await world.idle();
      expect(summary(await world.runsOf(weekly))).toEqual([["2027-01-18T06:00", "completed"]]);
      expect((await world.api(`GET /automations/${weekly.id}`)).body.nextRunAt).toBe("2027-01-25T06:00:00.000Z");
      expect(world.botMessages(TEAM)).toHaveLength(1);
    });

    it("skips slots that overlap a live run, through an edit and a pause, and tells the owner once", async (context) => {
      const world = await start(context);
      const release = holdModel(world.model);
      const hourly = await world.create({ title: "Hourly", instruction: "First wording", when: "0 * * * *", to });
      world.setTime("2027-01-13T16:00:00Z");
      await world.model.waitForRequest();
      await world.api(`PATCH /automations/${hourly.id}`, { instruction: "Second wording", to: ["web"] });
      await world.api(`POST /automations/${hourly.id}/pause`);
      await world.api(`POST /automations/${hourly.id}/resume`);
      expect((await world.api(`POST /automations/${hourly.id}/runs`)).status).toBe(409);
      for (const [index, hour] of ["17", "18"].entries()) {
        world.setTime(`2027-01-13T${hour}:00:00Z`);
        await expect.poll(() => world.runsOf(hourly)).toHaveLength(index + 2);
      }
      release();
      await world.idle();

      const runs = await world.runsOf(hourly);
      expect(summary(runs)).toEqual([
        ["2027-01-13T16:00", "completed"],
        ["2027-01-13T17:00", "overlap"],
        ["2027-01-13T18:00", "overlap"],
      ]);
      // The run kept the version that it was queued with, destination included.
      expect(runs.map(({ version }) => version)).toEqual([1, 2, 2]);
      expect(world.botMessages(TEAM)).toHaveLength(1);
      expect(world.model.requests).toHaveLength(1);
      expect(await noticesOf(world)).toEqual([expect.stringContaining("the one before it had not finished")]);
    });

    it("makes one automation and one reply from a mention that Slack delivers five times", async (context) => {
      const world = await start(context);
      const mention = await world.slack.say({
        user: ANA,
        channel: TEAM,
        text: "@errand remind us tomorrow at 9 to water the plants",
      });
      await world.slack.redeliver(mention, 2);
      await world.idle();
      await world.stop();
      await world.start();
      await world.slack.redeliver(mention, 2);
      await world.idle();
      expect(await world.rows("select title from automations")).toEqual([{ title: "water the plants" }]);
      expect(world.botMessages()).toHaveLength(1);
    });
  });

  describe("restarts", () => {
    async function downUntil(world, instant) {
      await world.stop();
      world.setTime(instant);
      await world.start();
      await world.idle();
    }

    it("runs the slot that fell in a deploy, for that slot and marked late", async (context) => {
      const world = await start(context, { now: "2027-01-14T08:58:00Z" });
      const daily = await world.create({ message: "Stand-up", when: "every day at 09:00", to });
      await downUntil(world, "2027-01-14T09:05:00Z");
      expect(summary(await world.runsOf(daily))).toEqual([["2027-01-14T09:00", "completed", "late"]]);
      expect(world.botMessages(TEAM).map(({ plain }) => plain)).toEqual([
        expect.stringContaining("late, was due Thu 14 Jan 2027, 09:00"),
      ]);
    });

    it("after a long outage runs the morning job, and records the evening job and the gap as skipped", async (context) => {
      const world = await start(context);
      const morning = await world.create({ message: "Morning", when: "every day at 08:00", to });
      const evening = await world.create({ message: "Evening", when: "every day at 19:30", to });
      await downUntil(world, "2027-03-01T11:00:00Z");
      expect(summary(await world.runsOf(morning))).toEqual([
        ["2027-01-14T08:00", "missed"],
        ["2027-03-01T08:00", "completed", "late"],
      ]);
      const [gap] = await world.runsOf(evening);
      expect(gap.explanation).toContain("from Wed 13 Jan 2027, 19:30 to Sun 28 Feb 2027, 19:30 were skipped");
      expect(world.botMessages(TEAM).map(({ plain }) => plain.split("\n")[0])).toEqual(["Morning"]);
      expect(await noticesOf(world)).toHaveLength(2);

      world.setTime("2027-03-01T19:30:00Z");
      await world.idle();
      expect(summary(await world.runsOf(evening))).toEqual([
        ["2027-01-13T19:30", "missed"],
        ["2027-03-01T19:30", "completed"],
      ]);
    });

    it("keeps an interval's rhythm after a missed firing", async (context) => {
      const world = await start(context);
      const { id, nextRunAt } = await world.create({ message: "Water", when: "every 48 hours", to });
      await downUntil(world, "2027-01-16T12:00:00Z");
      expect((await world.runsOf({ id })).map(({ reason }) => reason)).toEqual(["missed"]);
      const { body } = await world.api(`GET /automations/${id}`);
      expect(Date.parse(body.nextRunAt) - Date.parse(nextRunAt)).toBe(48 * 3_600_000);
    });

    it("hears people again after its socket is dropped", async (context) => {
      const world = await start(context);
      world.slack.failNext("apps.connections.open", { status: 500 });
      world.slack.dropSockets();
      const health = async () => (await fetch(`${world.url()}/healthz`)).json();
      await expect.poll(health).toMatchObject({ status: "degraded", connections: { slack: false } });
      await expect.poll(health).toMatchObject({ status: "ok" });
      expect((await world.dm(ANA, "list")).plain).toContain("No automations yet");
    });
  });

  describe("one-time automations", () => {
    it("is used up by its slot, whatever became of the run", async (context) => {
      const world = await start(context);
      world.model.respond(() => ({ error: { status: 429, type: "insufficient_quota", message: "No credit" } }));
      const once = await world.create({ instruction: "Check", when: "2027-01-13T16:00:00Z", to });
      for (const instant of ["2027-01-13T16:00:00Z", "2027-01-14T16:00:00Z", "2028-01-13T16:00:00Z"]) {
        world.setTime(instant);
        await world.idle();
      }
      expect(summary(await world.runsOf(once))).toEqual([["2027-01-13T16:00", "out_of_credit"]]);
      expect((await world.api(`GET /automations/${once.id}`)).body).toMatchObject({
        state: "finished",
        nextRunAt: null,
      });
    });

    it("runs however late, and however far off it was", async (context) => {
      const world = await start(context);
      const far = await world.create({ message: "Renew the domain", when: "2027-06-01T09:00:00Z", to });
      world.setTime("2027-06-01T08:59:00Z");
      await world.idle();
      expect(await world.runsOf(far)).toEqual([]);
      world.setTime("2027-06-20T09:00:00Z");
      await world.idle();
      expect(summary(await world.runsOf(far))).toEqual([["2027-06-01T09:00", "completed", "late"]]);
    });

    it("waits for a run started by hand instead of being skipped", async (context) => {
      const world = await start(context);
      const release = holdModel(world.model);
      const once = await world.create({ instruction: "Check", when: "2027-01-13T16:00:00Z", to });
      await world.api(`POST /automations/${once.id}/runs`);
      await world.model.waitForRequest();
      world.setTime("2027-01-13T16:00:00Z");
      await expect.poll(() => world.rows("select 1 from pgboss.job where state = 'retry'")).toHaveLength(1);
      expect(world.model.requests).toHaveLength(1);
      release();
      await world.idle();
      expect((await world.runsOf(once)).map(({ mode, status }) => `${mode} ${status}`)).toEqual([
        "manual completed",
        "slot completed",
      ]);
    });

    it("refuses a time just past, and confirms with the year and the time left", async (context) => {
      const world = await start(context, { now: "2027-01-13T05:49:00Z" });
      expect((await world.dm(ANA, "remind me today at 06:24 to leave")).plain).toMatch(/passed|past/);
      expect(await world.rows("select id from automations")).toEqual([]);
      const card = await world.dm(ANA, "remind me today at 07:24 to leave");
      expect(card.plain).toContain("Once on Wed 13 Jan 2027 at 07:24 (Europe/Berlin), in 35 minutes");
      expect(world.model.requests).toEqual([]);
    });

    it("refuses to resume once its time has passed, and runs again when given a new one", async (context) => {
      const world = await start(context);
      const { id } = await world.create({ message: "Call Sam", when: "2027-01-13T16:00:00Z", to });
      await world.api(`POST /automations/${id}/pause`);
      world.setTime("2027-01-13T17:00:00Z");
      expect(await world.api(`POST /automations/${id}/resume`)).toMatchObject({
        status: 422,
        body: { error: { code: "bad_schedule" } },
      });
      const { body } = await world.api(`PATCH /automations/${id}`, { when: "2027-01-13T18:00:00Z", active: true });
      expect(body).toMatchObject({ state: "active", version: 2, nextRunAt: "2027-01-13T18:00:00.000Z" });
    });
  });
});

it("fires each slot once with three processes on one Postgres", async (context) => {
  needs(context, "postgres");
  const world = await startWorld({ database: "postgres" });
  await Promise.all([world.start(), world.start()]);
  const texts = Array.from({ length: 250 }, (_, n) => `Message ${n}`);
  for (const message of texts) await world.create({ message, when: "every day at 16:00", to });
  world.setTime("2027-01-13T16:00:00Z");
  await expect.poll(() => world.botMessages().length, { timeout: 40_000 }).toBe(texts.length);
  await world.idle();
  expect(
    world
      .botMessages()
      .map(({ plain }) => plain)
      .sort(),
  ).toEqual(texts.sort());
});

it("ends a live run when its automation is deleted, and delivers nothing", async () => {
  const world = await startWorld();
  const release = holdModel(world.model);
  const { id } = await world.create({ instruction: "Check", to });
  const { runId } = (await world.api(`POST /automations/${id}/runs`)).body;
  await world.model.waitForRequest();
  await world.api(`DELETE /automations/${id}`);
  release();
  await world.idle();
  expect((await world.api(`GET /runs/${runId}`)).body).toMatchObject({
    status: "cancelled",
    reason: "deleted",
    deliveries: [],
  });
  expect(world.botMessages()).toEqual([]);
});

it("lets neither a hung model nor one person's backlog delay anyone else", async () => {
  const world = await startWorld({ env: { ERRAND_CONCURRENCY: "4" } });
  const gate = Promise.withResolvers();
  world.model.respond((request) => (request.lastUser.includes("Slow") ? gate.promise : finish("Ana's result")));
  for (let n = 0; n < 10; n++) await world.create({ instruction: `Slow ${n}`, when: "2027-01-13T16:00:00Z" });
  world.setTime("2027-01-13T16:00:00Z");
  await expect.poll(() => world.model.requests).toHaveLength(3);

  await world.dm(ANA, "remind me in 1 minute to stretch");
  await world.press(ANA, await world.dm(ANA, "new every day at 9am: Quick"), "Try it now", ({ plain }) =>
    plain.startsWith("Ana's result"),
  );
  world.setTime("2027-01-13T16:02:00Z");
  await world.slack.waitFor(({ buttons }) => buttons.includes("Done"));
  expect(world.model.requests).toHaveLength(4);
  gate.resolve(finish("Slow result"));
  await world.idle();
});

it("stops an automation whose schedule cannot be worked out, says so, and fires the others", async () => {
  const world = await startWorld();
  const [broken] = await Promise.all(
    ["Broken", "Sound"].map((message) => world.create({ message, when: "0 16 * * *", to })),
  );
  await world.rows(`update automation_versions set definition = jsonb_set(definition::jsonb, '{schedule}', 'null')::json
                    where automation_id = '${broken.id}'`);
  world.setTime("2027-01-13T16:00:00Z");
  await world.idle();
  expect(world.botMessages().map(({ plain }) => plain)).toEqual(["Sound"]);
  expect(await noticesOf(world)).toEqual([expect.stringContaining("can no longer work out its schedule")]);
});
