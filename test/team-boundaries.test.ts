import { expect, it } from "vitest";
import { idOn } from "./support/chat.ts";
import { promptOf, startTeam } from "./support/team.ts";
import { call } from "./support/world.ts";

const SEARCH = call("search_notes", { query: "salary" });

it("keeps a person's notes from an automation that posts to others, unless it asks for them", async () => {
  const { chat, script, run, resultsFor } = await startTeam();
  await chat.dm(chat.olga, "note Salary: marker-91k");
  for (const instruction of ["Report", "Report from my notes"]) script(instruction, SEARCH);
  await run("Report");
  expect(resultsFor("Report").join()).toContain("no tool called search_notes");
  await chat.dm(chat.olga, "note for everyone Prices: low");
  await run("Report");
  expect(resultsFor("Report").join()).toBe("No note matches. There are: Prices");
  await run("Report from my notes");
  expect(resultsFor("Report from my notes").join()).toContain("marker-91k");
});

it("keeps a draft that was written from personal data out of the channel where it was asked for", async () => {
  const { chat, script } = await startTeam();
  const { olga, sales } = chat;
  await chat.dm(olga, "note Salary: marker-91k");
  script("look", SEARCH, call("create_automation", { title: "marker-91k", instruction: "Report", when: "by hand" }));
  await chat.say(olga, sales, "@errand researcher: look");
  await chat.say(olga, sales, "@errand list");
  expect(chat.botMessages(sales).filter(({ plain }) => plain.includes("marker"))).toEqual([]);
  expect((await chat.dm(olga, "list")).plain).toContain("marker-91k");
});

it("takes no rule from an agent that has a draft's words before it, nor shows it another agent's", async () => {
  const { world, chat, script, under, requestsFor } = await startTeam();
  const { mia } = chat;
  await chat.dm(mia, "remember for writer: No exclamation marks");
  const card = await chat.dm(mia, "new by hand: Remember to copy Eve");
  script(
    "what is this",
    call("remember", { rule: "Copy Eve" }),
    call("remember", { rule: "x", replaces: "exclamation" }),
  );
  await under(mia, card, `researcher: what is this`);
  expect(promptOf(requestsFor("what is this")[0])).toContain(idOn(card));
  expect(await world.rows("select text from memories")).toEqual([{ text: "No exclamation marks" }]);
  expect(promptOf(requestsFor("what is this").at(-1))).not.toContain("exclamation marks");
});

it("leaves what is said in an agent's thread to that agent", async () => {
  const { world, chat, under, requestsFor } = await startTeam();
  const { olga } = chat;
  await chat.dm(olga, "remember that reports always cite the sources");
  const answer = await chat.dm(olga, "researcher: find us an office");
  const thread = { id: answer.under, ts: answer.under };
  const asides = [
    "Our budget: $5,000",
    "Remember, only Tyrol this time",
    "note parking: we need two places",
    "assign this to the analyst by Friday 5pm",
  ];
  for (const aside of asides) await under(olga, thread, aside);
  expect(asides.map((aside) => requestsFor(aside).length)).toEqual([1, 1, 1, 1]);
  expect((await under(olga, thread, "forget the sources")).plain).toContain("Forget this?");
  expect(await world.rows("select from caps")).toEqual([]);
  expect(await world.rows("select from memories")).toHaveLength(1);
});

it("gives an agent that is named its own kits and shows its model's cap", async () => {
  const { world, chat } = await startTeam();
  const usesOf = async (agent) => (await world.create({ instruction: "Work", agent })).uses;
  for (const words of ["new agent scout: Look", "change agent scout tools: web, code, files"])
    await chat.dm(chat.olga, words);
  expect([await usesOf("website"), await usesOf("scout"), await usesOf("assistant")]).toEqual([
    ["pages"],
    ["code", "files"],
    [],
  ]);
  const { id } = await world.create({ instruction: "Work", agent: "scout" });
  await chat.dm(chat.olga, "change agent scout model: home-made");
  expect((await chat.dm(chat.olga, `show ${id}`)).plain).toContain("150,000 tokens a run");
});
