import { API_KEY } from "./process.ts";
import { call, finish, sentenceOf, TEAM } from "./world.ts";

export const idOn = (card) => /Id: (\w+)/.exec(card.plain)[1];

/** Of everything that is not deleted, by title. */
export async function statesIn(world) {
  const rows = await world.rows("select title, state from automations where deleted_at is null");
  return Object.fromEntries(rows.map(({ title, state }) => [title, state]));
}

/** Resolves with the id of an automation that is on, set up with commands alone. */
export async function setUp(world, user, title, { channel = world.slack.dmOf(user), task = title, when } = {}) {
  const card = await world.say(user, channel, `@errand new ${when ?? "every Monday at 9am"}: ${task}`);
  const id = idOn(card);
  if (task !== title) await world.command(user, channel, `change ${id} title: ${title}`);
  await world.command(user, channel, `resume ${id}`);
  return id;
}

/**
 * Scripts the model. `sentences[text]` lists the chat agent's replies to that sentence, turn by turn, after which it ends
 * its turn. An automation's run reads `page`, if there is one, and reports.
 */
export function script(world, sentences, page) {
  world.model.respond((request) => {
    const turn = request.messages.filter(({ role }) => role === "assistant").length;
    if (request.tools.includes("finish"))
      return page && turn === 0 ? call("fetch_page", { url: page }) : finish("Two are stuck", "One is by a bot.");
    const replies = sentences[sentenceOf(request)] ?? [{ text: "The agent's answer." }];
    return replies[turn] ?? call("reply", {});
  });
}

/** Runs an automation and resolves with its headline, once the report is in the thread too. */
export async function resultOf(world, user, id, channel = TEAM) {
  const headline = world.next((message) => message.channel === channel && message.plain.startsWith("Two are stuck"));
  await world.command(user, channel, `run ${id}`);
  await world.idle();
  return headline;
}

/** Sends a body exactly as it is given. */
export async function sendRaw(world, route, body, headers = { authorization: `Bearer ${API_KEY}` }) {
  const [method, path] = route.split(" ");
  const response = await fetch(`${world.url()}/api${path}`, { method, headers, body });
  return { status: response.status, body: await response.json() };
}
