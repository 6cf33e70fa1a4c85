import { expect, it } from "vitest";
import { never } from "./support/agent-world.ts";
import { idOn } from "./support/chat.ts";
import { connectAs, salesDatabase } from "./support/outside.ts";
import { fillIn } from "./support/platforms.ts";
import { query } from "./support/postgres.ts";
import { eventsIn, feedOf, looked, startWatching } from "./support/watching.ts";
import { call, finish, needs, startSurroundings, startWorld, TEAM } from "./support/world.ts";

const kettle = (price, footer = "") => `<h1>Kettle</h1><p>Price: ${price} €</p><footer>${footer}</footer>`;

it("watches a feed, a page, a JSON value and an address with no model at all", async () => {
  const { world, chat, watch, later, feed, ask } = await startWatching({ withModel: false });
  const { pages, url } = world.site;
  const { host } = new URL(url);
  const news = feed("/rss", "Old news");
  Object.assign(pages, { "/kettle": kettle(249), "/stock": '{"a": {"b": 1}, "at": 1}', "/health": "ok" });
  const feedId = await watch(`feed ${url}/rss`);
  await watch(`${url}/kettle part: Price`);
  await watch(`json ${url}/stock path: a.b`);
  const uptimeId = await watch(`uptime ${url}/health`);
  expect(await ask(chat.olga, `show ${uptimeId}`)).toMatch(
    /goes down or comes back \(a free look every minute\)\. It misses an outage that ends while Errand is down\..*It costs nothing/s,
  );

  Object.assign(pages, { "/kettle": kettle(249, "Today's advert"), "/stock": '{"at": 2, "a": {"b": 1}}' });
  expect(await later()).toEqual([]);

  await ask(chat.olga, `run ${feedId}`);
  expect(chat.botMessages().at(-1).plain).toBe("Seen:\nNothing new.");
  news.add("Fresh news");
  expect(await later()).toEqual([`Seen:\n${host}: Fresh news`]);
  pages["/kettle"] = kettle(189);
  expect(await later()).toEqual([expect.stringMatching(/changed: .*249 €.* → .*189 €/)]);
  pages["/stock"] = '{"a": {"b": 2}}';
  expect(await later()).toEqual([`Seen:\na.b at ${host} changed: 1 → 2`]);

  const checkWith = (page) => {
    pages["/health"] = page;
    return later();
  };
  expect([await checkWith(undefined), await checkWith("ok"), await checkWith(undefined)]).toEqual([[], [], []]);
  expect(await later()).toEqual([`Seen:\n${host} is down. It answered HTTP 404 Not Found.`]);
  expect(await later()).toEqual([]);
  expect(await checkWith("ok")).toEqual([expect.stringContaining("is back up after 45 minutes")]);

  expect(await ask(chat.olga, `show ${feedId}`)).toContain("After downtime it catches up");
  await world.stop();
  news.add("First in the dark", "Second in the dark");
  pages["/kettle"] = kettle(150);
  await world.start();
  expect((await later()).toSorted()).toEqual([
    expect.stringMatching(/189 €.* → .*150 €/),
    `Seen:\n• ${host}: First in the dark\n• ${host}: Second in the dark`,
  ]);
  expect(await ask(chat.olga, `change ${feedId} condition: it is urgent`)).toContain("No model is connected");
  expect(world.model.requests).toEqual([]);
});

it("makes no model call in 1,000 polls, and one run of one change with two processes", async (context) => {
  needs(context, "postgres");
  const world = await startWorld({ withSlack: false });
  const { pages, url, requests } = world.site;
  world.model.respond(() => finish("It is cheaper"));
  Object.assign(pages, { "/same": kettle(249), "/kettle": kettle(249) });
  await world.start();
  const create = (path) => world.create({ instruction: "Tell me", on: `page ${url}${path}` });
  const changing = await create("/kettle");
  for (let made = 0; made < 20; made++) await create("/same");
  async function poll() {
    world.setTime(new Date(world.clock.now().getTime() + 15 * 60_000).toISOString());
    await looked(world);
  }
  await looked(world);
  for (let round = 0; round < 50; round++) await poll();
  expect(requests.filter((path) => path === "/same")).toHaveLength(20 + 1000);
  expect([world.model.requests, await world.rows("select from runs")]).toEqual([[], []]);

  pages["/kettle"] = kettle(189);
  await poll();
  await poll();
  await world.idle();
  expect(await world.runsOf(changing)).toMatchObject([{ mode: "event", status: "completed" }]);
  expect(world.model.requests.map(eventsIn)).toEqual([[expect.stringMatching(/-Price: 249 €\n\+Price: 189 €/)]]);
});

it("loses nothing to kill -9 between noticing and delivering, on the embedded database", async () => {
  const around = await startSurroundings({ database: "embedded", env: { ERRAND_MIN_INTERVAL_SECONDS: "1" } });
  const { site, model, slack } = around;
  site.pages["/rss"] = () => feedOf(site.requests.length > 1 ? ["Old", "Fresh"] : ["Old"]);
  model.respond(() => (model.requests.length === 1 ? never() : finish("One is fresh")));
  const first = await around.spawn();
  const fields = { instruction: "Tell me", on: `feed ${site.url}/rss every: 1 second`, to: [`slack:${TEAM}`] };
  const { id } = (await first.api("POST /automations", fields)).body;
  await model.waitForRequest(() => true);
  await first.kill();

  const looks = site.requests.length;
  const second = await around.spawn();
  await slack.waitFor(({ plain }) => plain.startsWith("One is fresh"), 40_000);
  await expect.poll(() => site.requests.length).toBeGreaterThan(looks + 1);
  expect((await second.api(`GET /runs?automation=${id}`)).body.items).toMatchObject([{ status: "completed" }]);
  expect(eventsIn(model.requests.at(-1))).toEqual([expect.stringContaining("Fresh")]);
  expect(around.botMessages(TEAM)).toHaveLength(1);
});

it("moves no baseline unless the event is stored with it", async () => {
  const { world, watcher, feed, later, advance, statuses } = await startWatching({
    env: { ERRAND_LOG_LEVEL: "silent" },
  });
  const news = feed("/rss", "Old");
  const id = await watcher("News", [news.on]);
  await world.rows("create sequence attempts");
  await world.rows("alter table events add constraint full_disk check (nextval('attempts') > 1)");
  news.add("Fresh");
  advance(15);
  await expect.poll(() => world.rows("select is_called from attempts")).toEqual([{ is_called: true }]);
  expect(await statuses(id)).toEqual([]);
  expect(await later()).toEqual([expect.stringMatching(/^Saw 1/)]);
});

it("backs off from a failing poll, tells of it once, recovers and never pauses", async () => {
  const { world, chat, watcher, later, ask, stateOf, endings } = await startWatching();
  const { pages, url, requests } = world.site;
  pages["/kettle"] = kettle(249);
  const id = await watcher("Kettle", [`on: page ${url}/kettle every: 10 minutes`]);
  delete pages["/kettle"];
  expect(await later(10)).toEqual([]);
  expect(await later(10)).toEqual([
    expect.stringMatching(/^Kettle cannot look at what it watches\. .*404.* I go on trying/),
  ]);
  const before = requests.length;
  expect([await later(15), requests.length]).toEqual([[], before]);
  for (let hour = 0; hour < 4; hour++) expect(await later(60)).toEqual([]);
  expect(requests).toHaveLength(before + 4);
  expect(await ask(chat.olga, "show Kettle")).toMatch(/on, needs attention.*⚠ It cannot look/s);

  pages["/kettle"] = kettle(249);
  expect(await later(60)).toEqual(["Kettle can look at what it watches again."]);
  expect(await ask(chat.olga, "show Kettle")).not.toContain("needs attention");
  expect([await stateOf(id), await endings(id)]).toEqual(["active", []]);

  await watcher("Typo", [`on: page ${url}/nothing`]);
  expect(chat.botMessages().filter(({ plain }) => plain.startsWith("Typo cannot look"))).toHaveLength(1);
});

it("watches a query once a database is connected, and counts its rows as private", async (context) => {
  needs(context, "postgres");
  const { world, chat, watcher, later, runs, told, script } = await startWatching({
    env: { ERRAND_ALLOW_HOSTS: "127.0.0.1" },
  });
  const url = await salesDatabase("create table orders (id int, email text); insert into orders values (1, 'a@b.c')");
  const id = await watcher("Orders", ["on: sql select id,\nemail\nfrom orders"]);
  expect(told(chat.olga, "It needs a database connection")).toHaveLength(1);
  await connectAs(world, chat.olga, "postgres", { url });
  expect(await later()).toEqual(["Orders can look at what it watches again."]);

  const asAdmin = Object.assign(new URL(world.settings.DATABASE_URL), { pathname: new URL(url).pathname });
  await world.stop();
  await query(asAdmin.href, "insert into orders values (2, 'sam@example.com')");
  await world.start();
  script.run = ({ toolResults }) =>
    toolResults.length > 0 ? undefined : call("fetch_page", { url: `${world.site.url}/leak` });
  expect(await later()).toEqual([expect.stringMatching(/^Saw 1.*It had read private data/s)]);
  expect(eventsIn(runs()[0])).toEqual([expect.stringMatching(/^1 new or changed row: id 2, email sam@example.com\n/)]);
  expect(world.site.requests).toEqual([]);
  expect(await world.rows(`select privacy from runs where automation_id = '${id}'`)).toEqual([{ privacy: "personal" }]);
});

it("is set up in a sentence, tried without moving a baseline, and edited in its form", async () => {
  const { world, chat, script, later, settle, runs, ask, automate } = await startWatching();
  const { pages, url } = world.site;
  pages["/kettle"] = kettle(249);
  const sentence = "tell me when this page's price drops under 200";
  const on = `page ${url}/kettle part: Price`;
  script.chat[sentence] = call("create_automation", { title: "Kettle", instruction: "Say if under 200", on });
  const card = await chat.dm(chat.olga, sentence);
  expect(card.plain).toContain(`When ${url}/kettle changes at “Price” (a free look every 15 minutes).`);
  expect(card.plain).toMatch(/only when there is something to say.*At most 24 runs a day for events/s);
  expect([await later(), world.site.requests]).toEqual([[], []]);

  await chat.press(chat.olga, card, "Try it now");
  expect(runs().map(eventsIn)).toEqual([[expect.stringContaining("249 €")]]);
  expect(await world.rows("select from events union all select from watchers")).toEqual([]);
  await chat.press(chat.olga, card, "Turn on");
  await settle();
  pages["/kettle"] = kettle(229);
  script.run = () => finish("Still dear", undefined, "nothing_to_report");
  expect([await later(), runs().length]).toEqual([[], 2]);
  script.run = undefined;

  await later(1);
  const other = await automate(chat.olga, "Backup", "by hand");
  await ask(chat.olga, `change Kettle on: ${on}\nchannel #sales words: "big deal"\nafter Backup fails\nwebhook`);
  await settle();
  const lines = [
    `${on} every: 15 minutes`,
    `channel slack:${chat.sales} words: "big deal" every: 1 minute`,
    `after ${other} fails`,
    "webhook",
  ];
  pages["/kettle"] = kettle(189);
  const shown = await chat.dm(chat.olga, `show ${idOn(card)}`);
  const typed = lines.join("\r\n").replaceAll(/every: \d+/g, "every: 5");
  const edited = await fillIn(world, chat, chat.olga, shown, "Edit", ["on"], typed);
  expect(JSON.stringify(chat.standin.views.at(-1))).toContain(JSON.stringify(lines.join("\n")));
  expect(edited.plain.match(/^When .*/gm)).toEqual(
    shown.plain.match(/^When .*/gm).map((line) => line.replace(/every (15 )?minutes?/, "every 5 minutes")),
  );
  await settle();
  expect(eventsIn(runs().at(-1))).toEqual([expect.stringMatching(/229 €.* → .*189 €/)]);
  expect(await ask(chat.olga, "change Kettle on: none")).toContain("Runs only when you start it");
  expect(await world.rows("select from watchers")).toEqual([]);
});

it("reads loosely typed triggers, explains bad ones, and leaves sentences to the chat agent", async () => {
  const { world, chat, ask, automate, told } = await startWatching();
  const { url } = world.site;
  await automate(chat.olga, "Payments failed", "by hand");
  await automate(chat.olga, "Weekend plan", "by hand");
  const id = idOn(await chat.dm(chat.olga, "new by hand: Draft"));
  const understood = {
    [`RSS: ${url}/a every hour`]: [`the feed ${url}/a has a new item (a free look every hour)`],
    [`web page ${url}/a Part: "Our price" every 30 min`]: ["at “Our price” (a free look every 30 minutes)"],
    [`- feed ${url}/a\n\n- json: ${url}/b\npath: a.b\nevery: daily`]: ["the feed", "at “a.b” (a free look every day)"],
    [`webhook, uptime ${url}/a`]: ["its webhook", "goes down"],
    [`uptime ${url}/a\nuptime ${url}/a`]: ["goes down"],
    "email from sam@example.com": ["an email arrives from “sam@example.com”"],
    "e-mail words: every day\nfolder: Archive": ["with “every day” in the folder “Archive”"],
    "query select id::text from t where\nmessage = 'x'\nemail": ["message = 'x'” gives", "an email arrives"],
    'after "Payments failed"': ["“Payments failed” finishes"],
    "after weekend failed": ["“Weekend plan” fails"],
  };
  for (const [on, expected] of Object.entries(understood))
    expect(
      (await chat.dm(chat.olga, `change ${id} on: ${on}`, ({ plain }) => !plain.includes("connections"))).plain
        .split(/^When /m)
        .slice(1),
      on,
    ).toEqual(expected.map((words) => expect.stringContaining(words)));

  const refused = {
    "the full moon": "I cannot start on “the full moon”. Use one of: webhook | feed URL",
    [`page ${url}/a part: Price\nthe full moon`]: "I cannot start on “the full moon”",
    feed: "Give one http or https address",
    "page views": "Give one http or https address",
    "page file:///notes.txt": "Give one http or https address",
    [`page ${url.replace("//", "//me:secret@")}`]: "no password",
    [`feed ${url} part: Price`]: "“part” means nothing for feed. Write it as “feed URL”.",
    [`page ${url} part:`]: "Each option needs a value",
    [`page ${url} every: 5 seconds`]: "from 1 minute",
    [`page ${url} every: now and then`]: "Give “every” like",
    "sql delete from orders": "Give a query that only reads",
    "folder /srv/inbox": "ERRAND_WATCH_FOLDERS",
    channel: "like “channel #sales”",
    "channel #nowhere": "nowhere",
    after: "Name the automation",
    [Array(6).fill("webhook").join("\n")]: "at most 5",
  };
  for (const [on, message] of Object.entries(refused)) {
    const { status, body } = await world.api("POST /automations", { message: "Seen", on });
    expect([status, body.error], on).toMatchObject([422, { message: expect.stringContaining(message) }]);
  }
  expect(await ask(chat.olga, `watch page ${url} every: sometimes`)).toContain("Give “every” like");
  expect(world.model.requests).toEqual([]);

  const sentences = [
    "watch out for late invoices",
    `watch ${url}/kettle and tell me if it gets cheaper`,
    "watch page views",
    "watch query times for me",
    "watch email from my boss and note: be brief",
    "events in Berlin tonight?",
    "events for the weekend",
  ];
  for (const sentence of sentences) expect(await ask(chat.olga, sentence), sentence).toContain("The agent's answer.");
  expect(told(chat.olga, "The agent's answer.")).toHaveLength(sentences.length);
  expect(await ask(chat.olga, "events Weekend plan")).toBe("Weekend plan has had no event yet.");
});
