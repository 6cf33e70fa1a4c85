import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { createAutomation } from "../core/operations/editing.ts";
import { actorFor } from "./support/connections.ts";
import { eventsIn, FAILURE, startWatching } from "./support/watching.ts";
import { agentStep, approvalStep, conditionStep, postStep, startScripted, textOf } from "./support/workflows.ts";
import { call, scratchFolder } from "./support/world.ts";

it("does not take private events along to a new destination, nor name a closed chat to others", async () => {
  const folder = scratchFolder();
  const { chat, watcher, script, later, ask, statuses, runs } = await startWatching({
    env: { ERRAND_WATCH_FOLDERS: folder },
  });
  const id = await watcher("Drops", [`on: folder ${folder}`]);
  script.run = () => FAILURE;
  writeFileSync(join(folder, "pay.txt"), "marker-91k");
  await later();
  await later();
  expect([runs().length, await statuses(id)]).toEqual([1, ["accepted"]]);
  await ask(chat.olga, `change ${id} to: #sales`);
  await ask(chat.olga, `run ${id}`);
  expect([await statuses(id), eventsIn(runs().at(-1))]).toEqual([["failed"], []]);

  expect(await ask(chat.olga, `change ${id} on: channel #ops`)).toContain("posts in #ops");
  expect(await ask(chat.noah, `show ${id}`)).toContain("posts in a closed chat");
});

it("gives a flood to a workflow in whole portions, and starts no step without a place in the day", async () => {
  const { world, chat, own, save, automate, runsOf } = await startScripted();
  await save("Relay", [postStep("start", "Starting"), agentStep("read", "Read {{event}}")]);
  const id = await automate("Relay", { on: "webhook" });
  await world.api(`PATCH /automations/${id}`, { dailyRuns: 2 });
  const calling = (number) => world.api(`POST /automations/${id}/webhook`, { number, filler: "x".repeat(10_000) });
  await calling(0);
  await world.idle();
  for (const number of [1, 2, 3, 4, 5]) await calling(number);
  const statuses = async () => (await runsOf(id)).map(({ status }) => status);
  const hurry = () => world.setTime(new Date(world.clock.now().getTime() + 5000).toISOString());
  await expect.poll(() => statuses().finally(hurry)).toEqual(["completed", "completed", "skipped"]);
  await world.idle();
  expect(chat.botMessages(own).filter(({ plain }) => plain.startsWith("Starting"))).toHaveLength(2);
  const events = await world.rows("select status from events order by id");
  expect(events.map(({ status }) => status).join(" ")).toBe("done done done accepted accepted accepted");
});

it("holds files back until an approval, asks today's approvers, and takes no mumble for a yes", async () => {
  const { world, chat, tasks, play, outcomesOf } = await startScripted();
  await chat.dm(chat.mia, "help");
  tasks.Write = [call("make_document", { name: "plan", markdown: "Secret plan", format: "md" })];
  const steps = [
    agentStep("draft", "Write it", { uses: "documents" }),
    postStep("note", "Waiting"),
    approvalStep("ok"),
  ];
  const { id } = await play("Gate", steps, { to: "#sales", approvers: "mia_rossi" });
  expect(chat.botMessages(chat.sales).flatMap(({ files = [] }) => files)).toEqual([]);
  const card = chat.botMessages(chat.dmOf(chat.mia)).findLast(({ buttons }) => buttons.includes("Approve"));
  await world.api(`PATCH /automations/${id}`, { approvers: [] });
  expect((await chat.press(chat.mia, card, "Approve")).plain).toContain("not yours to decide");
  expect(await outcomesOf(id)).toEqual(["waiting"]);

  tasks.condition = { text: "Hard to say." };
  const { told } = await play("Unsure", [conditionStep("check", "Is it urgent?"), postStep("end", "Urgent")]);
  expect(textOf(told)).toContain("Unsure failed. Step “check”");
});

it("lets neither a member nor a model start a shell command", async () => {
  const { world, chat, ownerId, ask, runsOf } = await startScripted({ env: { ERRAND_ALLOW_COMMANDS: "true" } });
  const actor = await actorFor(world, ownerId);
  const fields = { title: "Job", command: "true", to: [chat.address(chat.sales)] };
  const { id } = await actor.core.store.transact(await createAutomation(actor, fields, "active"));
  expect((await chat.dm(chat.mia, `run ${id}`)).plain).toContain("Only an admin");
  await chat.dm(chat.olga, `pause ${id}`);
  expect((await chat.dm(chat.mia, `resume ${id}`)).plain).toContain("Only an admin");
  for (const action of ["resume", "run"])
    expect((await ask("manage_automation", { automation: id, action })).plain).toContain("Nothing has changed yet");
  expect(await runsOf(id)).toEqual([]);
});
