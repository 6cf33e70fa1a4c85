import { expect, it } from "vitest";
import { cardsIn, email } from "../support/actions.ts";
import { fillIn, PLATFORMS } from "../support/platforms.ts";
import { agentOf, handOff, promptOf, reply, startTeam } from "../support/team.ts";
import { finish } from "../support/world.ts";

it.for(PLATFORMS)("makes an agent, talks to it, and has it act, hand off and take a task, on %s", async (platform) => {
  const { world, chat, script, under, inDm, requestsFor } = await startTeam(platform);
  const { mia, sales } = chat;
  const card = await chat.dm(mia, "new agent scout: Find deals");
  const edited = await fillIn(world, chat, mia, card, "Edit", ["tools", "Tools"], "web, email");
  expect(edited.plain).toMatch(/Saved\. Version 2/);

  script("Any deals?", reply("One at Initech"));
  script("Tell Sam", { calls: [email("sam@example.com")] }, reply("It is ready."));
  const answer = await chat.dm(mia, "@scout Any deals?");
  await under(mia, answer, "Tell Sam");
  expect(promptOf(requestsFor("Tell Sam")[0])).toContain("One at Initech");
  await chat.press(mia, cardsIn(chat, chat.dmOf(mia))[0], "Approve");
  expect(world.smtp.mails).toMatchObject([{ to: "sam@example.com" }]);

  script("Chart it", handOff("analyst", "Chart the deals"), reply("I have asked."));
  script("Chart the deals", finish("Charted"));
  await under(mia, answer, "Chart it");
  const [opening] = inDm(mia, "Analyst is taking this over from Scout");
  const [charted] = chat.under(opening);
  await under(mia, charted, "In blue");
  expect(promptOf(requestsFor("In blue")[0])).toContain("Charted");

  await chat.command(mia, sales, "ask researcher: Who sells?");
  expect(agentOf(world.model.requests.at(-1))).toBe("Researcher");

  await chat.press(mia, await chat.dm(mia, "task for scout: Look again"), "Do it now");
  expect(["Tell Sam", "In blue", "Look again"].map((words) => agentOf(requestsFor(words)[0]))).toEqual([
    "Scout",
    "Analyst",
    "Scout",
  ]);
  expect((await chat.dm(mia, "tasks")).plain).toContain("No open tasks");
});
