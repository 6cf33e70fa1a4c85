import { connectAs } from "./outside.ts";
import { runOnce, startPlatforms } from "./platforms.ts";
import { call, finish, sentenceOf } from "./world.ts";

export const reply = (text) => call("reply", { text });
export const handOff = (agent, mission) => call("hand_off", { agent, mission });
export const READ_SHOP = call("api_shop_get", { path: "/orders" });
export const ORDERS = "42 orders, marker-7d1e";

const wordsOf = (request) => sentenceOf(request).split("Task:\n").at(-1);

export const agentOf = ({ body }) => /You are ([^.]+)\. Your role/.exec(JSON.stringify(body))?.[1];
export const promptOf = ({ body }) => JSON.stringify(body);

/** One platform with outgoing mail, and a model that follows a script for each sentence, instruction or mission. */
export async function startTeam(platform = "slack", options = {}) {
  const { world, chat } = await startPlatforms([platform], { beside: ["smtp"], ...options });
  const scripts = new Map();
  world.model.respond((request) => {
    const turn = request.messages.filter(({ role }) => role === "assistant").length;
    const next = scripts.get(wordsOf(request))?.[turn];
    if (next) return typeof next === "function" ? next(request) : next;
    return request.tools.includes("finish") ? finish("Done") : reply("Fine.");
  });
  const requestsFor = (words) => world.model.requests.filter((request) => wordsOf(request) === words);
  const inDm = (user, text) => chat.botMessages(chat.dmOf(user)).filter(({ plain }) => plain.includes(text));

  return {
    world,
    chat,
    requestsFor,
    inDm,

    /** The model's replies to these words, turn by turn, after which it ends. One may be a function. */
    script: (words, ...replies) => void scripts.set(words, replies),

    /** What its tools told the model, the last time that it worked on these words. */
    resultsFor: (words) =>
      requestsFor(words)
        .at(-1)
        .messages.flatMap(({ role, text }) => (role === "tool" ? text : [])),

    /** Says something in the person's direct chat, under `thread`. */
    under: (user, thread, text) => chat.say(user, chat.dmOf(user), text, thread),

    /** An API of the person's own, which the analyst can use and the researcher cannot. */
    connectShop(user, settings) {
      world.site.pages["/api/orders"] = ORDERS;
      const values = { baseUrl: `${world.site.url}/api`, auth: "bearer", secret: "the-api-secret" };
      return connectAs(world, user, "http", values, { name: "shop", ...settings });
    },

    /** Runs a new automation of the owner's, which posts to sales, to its end and that of all it sets off. */
    run: (instruction, fields) => runOnce(world, { instruction, to: [chat.address(chat.sales)], ...fields }),
  };
}
