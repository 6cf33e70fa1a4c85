import { describe, expect, it } from "vitest";
import { refreshHolidays } from "../core/triggers/holiday-refresh.ts";
import { idOn, script, setUp, statesIn } from "./support/chat.ts";
import { spawnErrand } from "./support/process.ts";
import { ANA, BEN, call, DATABASES, needs, startWorld, TEAM } from "./support/world.ts";

// Each world starts on Wednesday 13 January 2027 at 15:20 UTC. Ana is in Berlin and Ben in New York.

const slots = async (world) =>
  (
    await world.rows("select due_at, coalesce(reason, status) as outcome from runs where mode = 'slot' order by due_at")
  ).map(({ due_at, outcome }) => `${due_at.toISOString().slice(5, 16)} ${outcome}`);

async function passDays(world, ...days) {
  for (const day of days) {
    world.setTime(`2027-01-${day}T08:00:00Z`);
    await world.idle();
  }
}

describe.for(DATABASES)("on %s", (database) => {
  it("skips the next run, on the record, through a pause and a restart", async (context) => {
    needs(context, database);
    const world = await startWorld({ database, withModel: false });
    await world.dm(ANA, "remind me every day at 9am to stretch");
    const card = await world.dm(ANA, "skip the next one");
    expect(card.plain).toContain("Skipping up to and including Thu 14 Jan 2027, 09:00");
    expect(card.plain).toMatch(/Next, in .*: Fri 15 Jan/);
    await world.press(ANA, card, "Undo skip");
    expect(card.plain).toMatch(/Next, in .*: Thu 14 Jan/);

    await world.dm(ANA, "skip stretch");
    await world.dm(ANA, "Skip next run of stretch.");
    await world.dm(ANA, "pause stretch");
    await world.dm(ANA, "resume stretch");
    await world.idle();
    await world.stop();
    await world.start();
    await passDays(world, 14, 15, 16);
    expect(await slots(world)).toEqual(["01-14T08:00 asked", "01-15T08:00 asked", "01-16T08:00 completed"]);
  });

  it("resumes by itself in time for that day's run, even if it was down then", async (context) => {
    needs(context, database);
    const world = await startWorld({ database, withModel: false });
    await world.dm(ANA, "remind me every day at 9am to plan for the week");
    const card = await world.dm(ANA, "pause plan for the week until Monday");
    expect(card.plain).toMatch(
      /paused.*Resumes by itself on Mon 18 Jan 2027, 00:00.*Next, in 5 days: Mon 18 Jan 2027, 09:00/s,
    );
    expect((await world.dm(ANA, "list")).plain).toContain("paused until Mon 18 Jan");
    await passDays(world, 14, 17);
    await world.stop();
    world.setTime("2027-01-18T08:10:00Z");
    await world.start();
    await expect.poll(() => slots(world)).toEqual(["01-18T08:00 completed"]);
    await world.idle();

    await world.dm(ANA, "pause it for 2 days");
    expect((await world.dm(ANA, "pause plan for the week")).plain).not.toContain("Resumes");
    await passDays(world, 25);
    expect(await statesIn(world)).toEqual({ "plan for the week": "paused" });
  });
});

it("refuses to skip or pause away the only run", async () => {
  const world = await startWorld({ withModel: false });
  await world.dm(ANA, "remind me tomorrow at 9am to call Sam");
  expect((await world.dm(ANA, "skip the next one")).plain).toContain("That is the last run");
  expect((await world.dm(ANA, "pause it until Monday")).plain).toContain("would never run");
  expect(await statesIn(world)).toEqual({ "call Sam": "active" });
});

it("skips and pauses by sentence and by API, and tells the owner when a colleague does", async () => {
  const world = await startWorld();
  const id = await setUp(world, ANA, "Digest", { channel: TEAM });
  script(world, {
    "no digest next week": [call("manage_automation", { automation: id, action: "skip" })],
    "hold it, back on 1 Feb": [
      call("manage_automation", { automation: id, action: "pause", until: "until 1 February" }),
    ],
  });
  await world.dm(BEN, "no digest next week");
  await world.slack.waitFor(({ plain }) => plain.includes("ben skipped the Mon 18 Jan 2027, 09:00 run of Digest"));
  await world.idle();
  expect((await world.dm(ANA, "hold it, back on 1 Feb")).plain).toContain("Resumes by itself on Mon 1 Feb 2027, 00:00");

  const route = `/automations/${id}`;
  expect((await world.api(`POST ${route}/resume`)).body).toMatchObject({
    resumeAt: null,
    nextRunAt: "2027-01-25T08:00:00.000Z",
  });
  expect((await world.api(`DELETE ${route}/skip`)).body.nextRunAt).toBe("2027-01-18T08:00:00.000Z");
  expect((await world.api(`POST ${route}/skip`)).body.nextRunAt).toBe("2027-01-25T08:00:00.000Z");
  const paused = await world.api(`POST ${route}/pause`, { until: "2027-03-01T12:00:00Z" });
  expect(paused.body).toMatchObject({ state: "paused", resumeAt: "2027-03-01T12:00:00.000Z" });
  expect((await world.api(`POST ${route}/pause`, { until: "until the cows come home" })).status).toBe(422);
});

describe("questions", () => {
  it("asks with buttons, takes one answer from the asker, and needs no model", async () => {
    const world = await startWorld();
    const question = await world.say(ANA, TEAM, "@errand remind me on 03/04 at 9am to renew the lease");
    expect(question.buttons).toEqual([expect.stringMatching(/Mar|Apr/), expect.stringMatching(/Mar|Apr/)]);
    const april = question.buttons.find((label) => label.includes("Apr"));
    const stale = structuredClone(question);
    expect((await world.press(BEN, question, april)).plain).toContain("for the person who asked");
    await world.press(ANA, question, april);
    expect(question.plain).toMatch(/renew the lease · on.*Sat 3 Apr 2027 at 09:00/s);
    expect((await world.press(ANA, stale, april)).plain).toContain("answered already");
    expect(await statesIn(world)).toEqual({ "renew the lease": "active" });
    expect(world.model.requests).toEqual([]);
  });

  it.for(["biweekly at 9am", "next Friday at 9am", "every day at 9am IST", "every day at 9am CST"])(
    "puts %j to the person and not to the model",
    async (when) => {
      const world = await startWorld();
      script(world, { "do it": [call("create_automation", { title: "Report", instruction: "Report", when })] });
      const question = await world.dm(ANA, "do it");
      await world.idle();
      expect(await statesIn(world)).toEqual({});
      expect(question.buttons.length).toBeGreaterThan(1);
      await world.press(ANA, question, question.buttons[0]);
      expect(question.plain).toContain("Report · draft");
      expect(
        (await world.api("POST /schedules/preview", { when, zone: "Europe/Berlin" })).body.error.choices.length,
      ).toBeGreaterThan(1);
    },
  );

  it("offers a saner cadence that keeps the window", async () => {
    const world = await startWorld();
    const question = await world.dm(ANA, "new every 5 minutes from 9 to 5 on weekdays: check the queue");
    expect(question.plain).toContain("at most every 30 minutes (ERRAND_MIN_MODEL_INTERVAL_SECONDS)");
    await world.press(ANA, question, question.buttons[0]);
    expect(question.plain).toContain("Wed 13 Jan 2027, 16:30 · Wed 13 Jan, 17:00 · Thu 14 Jan, 09:00");
  });
});

describe("the daily ceiling", () => {
  const agent = (when, more) => ({ instruction: "Check", when, zone: "UTC", ...more });

  it("counts a person's model runs on the days that they really share", async () => {
    const world = await startWorld({ env: { ERRAND_DAILY_RUNS: "26" } });
    const hourly = await world.create(agent("every hour"));
    for (const day of ["Monday", "Tuesday"]) await world.create(agent(`every ${day} at 9am and 5pm`));
    await world.create({ message: "Free", when: "every minute" });
    const tuesday = await world.api("POST /automations", agent("2027-06-01T12:00:00Z"));
    expect(tuesday.body.error.message).toContain("more than 26 model runs in a day for one person (ERRAND_DAILY_RUNS)");
    await world.create(agent("2027-06-02T12:00:00Z"));
    await setUp(world, ANA, "Hers", { when: "every hour" });

    await world.api(`POST /automations/${hourly.id}/pause`);
    const { error } = (await world.api("POST /automations", agent("every 30 minutes"))).body;
    await world.create(agent(error.choices[0]));
    expect((await world.api(`POST /automations/${hourly.id}/resume`)).status).toBe(422);
  });

  it("lets only one of two requests have the last places", async () => {
    const world = await startWorld();
    const answers = await Promise.all([1, 2, 3].map(() => world.api("POST /automations", agent("every 30 minutes"))));
    expect(answers.map(({ status }) => status).sort()).toEqual([201, 422, 422]);
  });
});

describe("holidays", () => {
  const ics = (...dates) =>
    `\ufeffBEGIN:VCALENDAR\r\n${dates.map((date) => `BEGIN:VEVENT\r\nDTSTART;VALUE=DATE:${date}\r\nEND:VEVENT\r\n`).join("")}END:VCALENDAR\r\n`;

  it("leaves out a country's public holidays", async () => {
    const world = await startWorld({ now: "2027-03-25T12:00:00Z", withModel: false });
    const card = await world.dm(ANA, "remind me every weekday at 9am except public holidays in Germany to check in");
    expect(card.plain).toContain("Tue 30 Mar 2027, 09:00 · Wed 31 Mar, 09:00");
  });

  it("follows a calendar, reads it again daily, and says once when it cannot", async () => {
    const world = await startWorld();
    const { site } = world;
    const { core } = world.apps[0];
    const refreshOn = async (day) => {
      world.setTime(`2027-01-${day}T16:00:00Z`);
      await world.idle();
      await refreshHolidays(core.store, core.fillHolidays);
      await world.idle();
    };
    site.pages["/Closed.ics"] = ics("20270129");
    const when = `last working day of the month at 9am except holidays in ${site.url}/Closed.ics`;
    const { id, nextRunAt } = await world.create({ message: "Invoices", when });
    expect(nextRunAt).toBe("2027-01-28T09:00:00.000Z");
    const current = async () => (await world.api(`GET /automations/${id}`)).body;

    await refreshOn(13);
    expect(site.requests).toHaveLength(1);
    await refreshOn(14);
    expect([site.requests.length, (await current()).version]).toEqual([2, 1]);
    site.pages["/Closed.ics"] = ics("20270128", "20270129");
    await refreshOn(16);
    expect(await current()).toMatchObject({ version: 2, nextRunAt: "2027-01-27T09:00:00.000Z" });

    delete site.pages["/Closed.ics"];
    await refreshOn(18);
    await refreshOn(20);
    expect(await world.rows("select message::text from web_messages")).toEqual([
      { message: expect.stringContaining("HTTP 404") },
    ]);
    expect((await current()).nextRunAt).toBe("2027-01-27T09:00:00.000Z");
  });

  it("refuses a calendar that is no calendar, has no days off, never ends or is private", async () => {
    const world = await startWorld();
    const endless = ics("20270129").replace("END:VEVENT", "RRULE:FREQ=SECONDLY\r\nEND:VEVENT");
    Object.assign(world.site.pages, { "/page": "<p>Sign in</p>", "/empty": ics(), "/endless": endless });
    const messageFor = async (url) =>
      (await world.api("POST /schedules/preview", { when: `every weekday except holidays in ${url}`, zone: "UTC" }))
        .body.error.message;
    expect(await messageFor(`${world.site.url}/page`)).toContain("not an ICS calendar");
    expect(await messageFor(`${world.site.url}/empty`)).toContain("no all-day event");
    expect(await messageFor(`${world.site.url}/endless`)).toContain("not an ICS calendar that I can read");
    expect(await messageFor(`${world.url()}/healthz`)).toContain("ERRAND_ALLOW_HOSTS");
  });
});

describe("a change of zone", () => {
  const offered = ({ buttons }) => buttons.includes("Move them");

  it("is noticed in the Slack profile, and moves what keeps the old clock only on a yes", async () => {
    const world = await startWorld({ withModel: false });
    const daily = idOn(await world.dm(ANA, "remind me every day at 9am to stretch"));
    for (const text of [
      "every 2 hours to drink",
      "tomorrow at 9am to call",
      "every day at 9am Tokyo time to check Tokyo",
    ])
      await world.dm(ANA, `remind me ${text}`);
    world.slack.addUser({ id: ANA, name: "ana", tz: "America/Los_Angeles" });
    world.setTime("2027-01-13T15:40:00Z");
    const offer = await world.say(ANA, TEAM, "@errand help", undefined, offered);
    expect(offer.channel).toBe(world.slack.dmOf(ANA));
    expect(offer.plain.match(/stretch|drink|call|Tokyo/g)).toEqual(["stretch"]);
    await world.idle();
    expect((await world.dm(ANA, `show ${daily}`)).plain).toContain("09:00 (Europe/Berlin)");
    await world.press(ANA, offer, "Move them");
    expect(offer.plain).toContain("Every day at 09:00 (America/Los_Angeles) · next Wed 13 Jan 2027, 09:00");
  });

  it("is offered after the zone command, and not acted on once the zone has changed again", async () => {
    const world = await startWorld({ withModel: false });
    await world.dm(ANA, "remind me every day at 9am to stretch");
    const offer = await world.dm(ANA, "zone Lisbon", offered);
    await world.idle();
    await world.dm(ANA, "zone Asia/Tokyo");
    expect((await world.press(ANA, offer, "Move them")).plain).toContain("Nothing was moved");
    await world.press(ANA, offer, "Leave them");
    expect((await world.dm(ANA, "show stretch")).plain).toContain("(Europe/Berlin)");
  });
});

it("gives one description and one list of firings in chat, on the API and on the command line", async () => {
  const world = await startWorld();
  const when = "monthly on the 31st at 9am";
  const { body } = await world.api("POST /schedules/preview", { when, zone: "Europe/Berlin", count: 3 });
  expect(body.next).toEqual(["2027-01-31T08:00:00.000Z", "2027-02-28T08:00:00.000Z", "2027-03-31T07:00:00.000Z"]);
  expect(body.notes).toEqual([expect.stringContaining("last day")]);
  const heading = `${body.description} (Europe/Berlin)\n${body.notes[0]}\n`;
  const card = await world.dm(ANA, `remind me ${when} to pay the rent`);
  expect(card.plain).toContain(
    `${heading}Next, in 18 days: Sun 31 Jan 2027, 09:00 · Sun 28 Feb, 09:00 · Wed 31 Mar, 09:00`,
  );

  const printed = await spawnErrand(["when", when, "--from", "2027-01-13T15:20:00Z", "-n", "2"], {
    TZ: "Europe/Berlin",
  }).exited;
  expect(printed.stdout).toBe(
    `${heading}  Sun 31 Jan 2027, 09:00  2027-01-31T08:00:00Z\n  Sun 28 Feb 2027, 09:00  2027-02-28T08:00:00Z\n`,
  );
  expect(await spawnErrand(["when", "every blorpday"], {}).exited).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("blorpday"),
  });
});
