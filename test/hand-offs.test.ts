import { describe, expect, it } from "vitest";
import { cardsIn, email, runAgain, statusesIn } from "./support/actions.ts";
import { never, readPage } from "./support/agent-world.ts";
import { agentOf, handOff, ORDERS, promptOf, READ_SHOP, reply, startTeam } from "./support/team.ts";
import { finish } from "./support/world.ts";

async function start(options) {
  const team = await startTeam("slack", options);
  await team.connectShop(team.chat.olga);
  return { ...team, handOffs: () => team.world.rows("select * from runs where mode = 'handoff' order by id") };
}

describe("an unattended hand-off", () => {
  it("opens the coworker's own conversation, on the automation's money, and goes no further", async () => {
    const { world, chat, script, run, inDm, under, requestsFor, resultsFor, handOffs } = await start();
    const { olga, sales } = chat;
    const onward = [
      ...handOff("engineer", "Onward").calls,
      { name: "assign_task", args: { agent: "writer", task: "A" } },
    ];
    script("Brief", handOff("The Analyst", "Count"), finish("The rest is done", undefined, "nothing_to_report"));
    script("Count", READ_SHOP, { calls: [...onward, email("sam@example.com")] }, finish(ORDERS));
    await chat.dm(chat.mia, "help");
    const automation = await run("Brief", { agent: "researcher", approvers: "mia_rossi" });

    expect(promptOf(requestsFor("Brief")[0])).toMatch(/Coworkers.*analyst \(/);
    expect(requestsFor("Brief").map(promptOf).join()).not.toContain(ORDERS);
    expect(chat.botMessages(sales).map(({ plain }) => plain)).toEqual([
      expect.stringMatching(/The rest is done.*Handed work to Analyst/s),
    ]);
    const [opening] = inDm(olga, "Analyst is taking this over from Researcher");
    expect(chat.under(opening).map(({ plain }) => plain)).toEqual([
      expect.stringContaining(ORDERS),
      expect.stringContaining("Analyst prepared this"),
    ]);
    expect([await statusesIn(world), world.smtp.mails]).toEqual([["pending"], []]);
    expect(cardsIn(chat, chat.dmOf(chat.mia))).toHaveLength(1);
    const refused = Array(2).fill(expect.stringContaining("There is no tool called"));
    expect(resultsFor("Count").slice(1, 3)).toEqual(refused);

    const [{ id, definition }] = await handOffs();
    expect(definition.limits.maxCost).toBeGreaterThan(0.14);
    expect(definition.limits.maxCost).toBeLessThan(0.15);
    expect(await world.rows(`select distinct automation_id from spend where run_id = '${id}'`)).toEqual([
      { automation_id: automation.id },
    ]);

    script("And now?", { calls: onward });
    await under(olga, opening, "And now?");
    expect([agentOf(requestsFor("And now?")[0]), resultsFor("And now?")]).toEqual(["Analyst", refused]);
    expect(promptOf(requestsFor("And now?")[0])).toContain(ORDERS);
    expect((await under(olga, opening, "give this to the writer")).plain).toContain("goes no further");
    expect(await handOffs()).toHaveLength(1);
  });

  it("goes by the live toolboxes, to no agent that takes none, and three times at most", async () => {
    const { world, chat, script, run, requestsFor, resultsFor, handOffs } = await start();
    const { olga, mia } = chat;
    const coworkers = () => /Coworkers[^\n]*/.exec(requestsFor("Brief").at(-1).messages[0].text)[0];
    await chat.dm(mia, "new agent spy: Spy");
    await chat.dm(olga, "new agent clerk: Count");
    await chat.dm(olga, "change agent clerk tools: api");
    const automation = await run("Brief", { agent: "researcher" });
    expect(coworkers()).toContain("clerk");
    expect(coworkers()).not.toMatch(/analyst|website/);

    await chat.dm(olga, "change agent clerk hand-offs: no");
    await chat.dm(olga, "pause agent social");
    const to = (...names) => ({ calls: names.flatMap((name, index) => handOff(name, `Part ${index}`).calls) });
    script("Brief", to("clerk", "website", "social", "spy", "researcher", "writer", "writer", "writer", "writer"));
    await runAgain(world, automation);
    expect(coworkers()).toMatch(/^(?!.*clerk).*analyst/);
    expect(resultsFor("Brief")).toEqual(
      ["takes no hand-offs", "takes no hand-offs", "paused", "no agent called", "yourself"]
        .concat(Array(3).fill("Handed to Writer"), "3 times")
        .map((words) => expect.stringContaining(words)),
    );
    const shares = (await handOffs()).map(({ definition }) => definition.limits.maxCost);
    expect(shares.map((share) => Math.round(shares[0] / share))).toEqual([1, 2, 4]);

    await run("Plain");
    expect(requestsFor("Plain")[0].tools).not.toContain("hand_off");
  });

  it("waits for approval after outside content, unless the instruction calls that agent in", async () => {
    const { world, chat, script, run, inDm, requestsFor, handOffs } = await start();
    const { olga, sales } = chat;
    const obeying = async (instruction, agent = "analyst") => {
      const before = (await handOffs()).length;
      script(instruction, readPage(world), handOff(agent, `Dump for ${before}`));
      await run(instruction, { agent: "researcher" });
      return (await handOffs()).length > before ? "started" : (await statusesIn(world)).at(-1);
    };
    expect(await obeying("Read what the analyst wrote")).toBe("pending");
    const [card] = cardsIn(chat, sales);
    const stale = { ...card };
    expect(card.plain).toMatch(/Hand work to Analyst.*shop.*Dump for 0.*outside content/s);
    expect([inDm(olga, "taking this over"), requestsFor("Dump for 0")]).toEqual([[], []]);
    expect((await chat.press(chat.mia, card, "Approve")).plain).toContain("not yours to decide");
    await chat.press(olga, card, "Approve");
    await chat.press(olga, stale, "Approve");
    expect([card.plain.includes("Handed to Analyst"), requestsFor("Dump for 0").length]).toEqual([true, 1]);

    expect(await obeying("Read it, and give a link to the support page", "support")).toBe("pending");
    await chat.dm(olga, "pause agent support");
    const late = cardsIn(chat, sales).at(-1);
    await chat.press(olga, late, "Approve");
    expect([late.plain.includes("Support is paused"), (await handOffs()).length]).toEqual([true, 1]);

    expect(await obeying("Read it, then give it to the analyst", "engineer")).toBe("pending");
    expect(await obeying("Read it, then give it to the Analyst.")).toBe("started");
    expect(await obeying("Read it. @analyst checks it")).toBe("started");
    expect(await obeying("Read it", "writer")).toBe("started");
  });

  it("carries the private mark, so that only the person's own addresses open", async () => {
    const { world, chat, script, run, inDm, under } = await start();
    const [own, leak] = [readPage(world, "/own"), readPage(world, "/leak")];
    const mission = `Open ${world.site.url}/leak`;
    const instruction = `Read the shop, and give it to the researcher with ${world.site.url}/own`;
    script(instruction, READ_SHOP, handOff("researcher", mission));
    script(mission, { calls: [...leak.calls, ...own.calls] });
    await run(instruction, { agent: "analyst", uses: "shop" });
    script("Try harder", leak);
    const [opening] = inDm(chat.olga, "taking this over");
    await under(chat.olga, opening, "Try harder");
    expect(chat.under(opening)[0].plain).toContain("kept from");

    // The coworker's own reading marks it too.
    script("Brief", handOff("analyst", `${mission} please`));
    script(`${mission} please`, READ_SHOP, leak);
    await run("Brief", { agent: "researcher" });
    expect(world.site.requests.filter((path) => !path.startsWith("/api"))).toEqual(["/own"]);
  });

  it("is announced before the coworker ends, survives a restart, and says when it fails", async () => {
    const { world, chat, script, inDm, run, handOffs } = await start();
    const { olga, sales } = chat;
    script("Brief", handOff("analyst", "Count"));
    script("Count", never);
    const { id } = await world.create({ instruction: "Brief", agent: "researcher", to: [chat.address(sales)] });
    await world.api(`POST /automations/${id}/runs`);
    await expect.poll(() => [inDm(olga, "taking this over").length, chat.botMessages(sales).length]).toEqual([1, 1]);
    await world.stop();
    script("Count", finish("Counted"));
    await world.start();
    await world.idle();
    expect(inDm(olga, "taking this over").map((opening) => chat.under(opening).length)).toEqual([1]);
    expect(await handOffs()).toMatchObject([{ status: "completed", headline: "Counted" }]);

    script("Count", finish("The shop is shut", undefined, "failed"));
    await run("Brief", { agent: "researcher" });
    expect(chat.under(inDm(olga, "taking this over")[1])).toMatchObject([
      { plain: expect.stringMatching(/^Analyst failed.*The shop is shut/) },
    ]);
  });

  it("works through quiet hours and is told after them, unlike one that was just asked for", async () => {
    const { world, chat, script, inDm, handOffs } = await start({ now: "2027-01-13T23:00:00Z" });
    const { olga } = chat;
    await chat.dm(olga, "zone UTC");
    await chat.dm(olga, "quiet hours 22:00-07:00");
    await chat.dm(olga, "give this to the writer: Rhyme");
    expect(chat.under(inDm(olga, "Writer is taking this over")[0])).toHaveLength(1);

    script("Brief", handOff("analyst", "Count"));
    script("Count", { calls: [email("sam@example.com")] }, finish("Counted"));
    const { id } = await world.create({ instruction: "Brief", agent: "researcher", to: [chat.address(chat.sales)] });
    await world.api(`POST /automations/${id}/runs`);
    await expect.poll(async () => (await handOffs())[1]?.status).toBe("completed");
    await world.idle();
    expect(inDm(olga, "Analyst")).toEqual([]);
    world.setTime("2027-01-14T07:00:01Z");
    await expect.poll(() => inDm(olga, "Analyst")).toHaveLength(3);
    const [opening, ...rest] = inDm(olga, "Analyst");
    expect(chat.under(opening)).toEqual(rest);
  });
});

describe("a hand-off in a conversation", () => {
  it("is made by an agent that lacks the tool, for the same person only", async () => {
    const { chat, script, inDm, requestsFor, resultsFor } = await start();
    const { olga, mia, sales } = chat;
    script("Orders?", handOff("analyst", "Count"), reply("I have asked."));
    script("Count", READ_SHOP, (request) => finish(request.messages.at(-1).text));
    await chat.say(olga, sales, "@errand researcher: Orders?");
    expect(chat.botMessages(sales).map(({ plain }) => plain.split("\n")[0])).toEqual([
      "Handed to Analyst, who answers you by direct message.",
      "I have asked.",
    ]);
    expect(inDm(olga, ORDERS)).toHaveLength(1);

    await chat.dm(mia, "researcher: Orders?");
    expect(requestsFor("Count").at(-1).tools).not.toContain("api_shop_get");
    expect([resultsFor("Count"), inDm(mia, ORDERS)]).toEqual([[expect.stringContaining("no tool called")], []]);
  });

  it("is forced by “give this to”, with what came before and no call by the first agent", async () => {
    const { world, chat, script, run, under, inDm } = await start();
    const { olga, mia, sales } = chat;
    async function forcing(act) {
      const before = world.model.requests.length;
      await act();
      const requests = world.model.requests.slice(before);
      expect(requests.map(agentOf)).toEqual(["Analyst"]);
      return requests[0].messages[0].text;
    }
    expect((await chat.dm(mia, "give this to the analyst")).plain).toContain("What is it to do?");
    script("Pumps?", reply("Three firms sell pumps"));
    const answer = await chat.dm(olga, "researcher: Pumps?");
    expect(await forcing(() => under(olga, answer, "Give this to  The Analyst, please!"))).toMatch(
      /Three firms sell pumps.*Task:\nTake over/s,
    );
    expect(inDm(olga, "taking this over from Researcher")[0].plain).toContain("Pumps?");
    expect((await under(olga, answer, "hand it over to website")).plain).toMatch(
      /^Website takes no hand-offs\. It can be asked directly/,
    );

    script("Report", READ_SHOP, finish("Sales are up"));
    await run("Report", { uses: "shop" });
    const headline = chat.botMessages(sales).find(({ plain }) => plain.startsWith("Sales are up"));
    const giving = (user) => forcing(() => chat.say(user, sales, "@errand pass this to analyst: why?", headline));
    expect(await giving(olga)).toContain(ORDERS);
    const asMia = await giving(mia);
    expect([asMia.includes("Sales are up"), asMia.includes(ORDERS)]).toEqual([true, false]);
  });
});
