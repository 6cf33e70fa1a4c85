import { describe, expect, it } from "vitest";
import { ANA, BEN, call, DATABASES, finish, needs, sentenceOf, startWorld, TEAM } from "./support/world.ts";

const combinations = DATABASES.flatMap((database) =>
  ["socket", "http"].flatMap((slackMode) =>
    ["responses", "chat"].map((modelApi) => ({ database, slackMode, modelApi })),
  ),
);

describe.for(combinations)("on $database, Slack by $slackMode, the $modelApi API", (combination) => {
  it("goes from a mention to a result, a follow-up and a pause", async (context) => {
    needs(context, combination.database);
    const world = await startWorld(combination);
    const { slack, model, site } = world;
    const page = `${site.url}/status`;
    site.pages["/status"] = "<title>Status</title><h1>Status</h1><p>Billing is down since 06:10. Search is fine.</p>";
    const instruction = `Read ${page} and tell us what is broken.`;

    model.respond((request) => {
      const [result] = request.toolResults;
      if (request.tools.includes("finish")) {
        if (!result) return call("fetch_page", { url: page });
        return finish(/Billing is \w+/.exec(result.text)[0], "## Details\n\n- **Billing** has been out since 06:10");
      }
      if (result) return call("reply", {});
      const sentence = sentenceOf(request);
      if (sentence.startsWith("every weekday")) {
        return call("create_automation", { title: "Status check", instruction, when: "every weekday at 8:30" });
      }
      if (sentence.startsWith("and search")) return { text: /Search is \w+/.exec(request.lastUser)[0] };
      return call("manage_automation", {
        automation: /(\w+): Status check/.exec(request.lastUser)[1],
        action: "pause",
      });
    });

    const card = await world.say(ANA, TEAM, `@errand every weekday at 8:30 read ${page} and tell us what is broken`);
    expect(sentenceOf(model.requests[0])).toBe(`every weekday at 8:30 read ${page} and tell us what is broken`);
    expect(card.buttons).toEqual(["Turn on", "Try it now", "Edit", "Discard"]);
    for (const part of [
      "Status check · draft",
      "Every weekday at 08:30 (Europe/Berlin)",
      "Thu 14 Jan 2027, 08:30 · Fri 15 Jan, 08:30 · Mon 18 Jan, 08:30",
      instruction,
      "posts in #team. At most $0.30 a run.",
    ]) {
      expect(card.plain).toContain(part);
    }

    // A draft does not fire.
    world.setTime("2027-01-14T07:30:00Z");
    await world.idle();
    expect(site.requests).toEqual([]);

    await world.press(ANA, card, "Turn on");
    expect(card.plain).toContain("Status check · on");
    expect(card.buttons).toEqual(["Pause", "Run now", "Edit", "Delete"]);

    world.setTime("2027-01-15T07:29:59.800Z");
    const headline = await slack.waitFor((message) => message.plain.startsWith("Billing is down"));
    const report = await slack.waitFor((message) => message.thread_ts === headline.ts);
    expect(headline).toMatchObject({ channel: TEAM, thread_ts: undefined });
    expect(report.plain).toContain("Billing has been out since 06:10");
    expect(report.plain).toContain(`Read: ${new URL(page).host}`);
    expect(site.requests).toEqual(["/status"]);

    // Neither a colleague's chatter nor the owner speaking to that colleague is for Errand.
    await slack.say({ user: BEN, channel: TEAM, thread: headline.ts, text: "ouch" });
    await slack.say({ user: ANA, channel: TEAM, thread: headline.ts, text: "@ben can you look?" });
    const answer = await world.say(ANA, TEAM, "and search?", headline.ts);
    expect(answer).toMatchObject({ thread_ts: headline.ts, plain: "Search is fine" });

    const paused = await world.say(ANA, TEAM, "@errand let's hold off on the status thing for a while");
    expect(paused.plain).toContain("Status check · paused");
    world.setTime("2027-01-18T07:30:00Z");
    await world.idle();
    expect(world.botMessages()).toEqual([card, headline, report, answer, paused]);
    expect(new Set(model.requests.map(({ api }) => api))).toEqual(new Set([combination.modelApi]));
    const [ledger] = await world.rows("select count(*)::int as calls, bool_or(estimated) as estimated from spend");
    expect(ledger).toEqual({ calls: model.requests.length, estimated: false });
  });
});
