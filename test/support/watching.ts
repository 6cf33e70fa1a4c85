import { expect } from "vitest";
import { idOn } from "./chat.ts";
import { startPaying, TWO_CENTS } from "./money.ts";
import { call, finish, sentenceOf } from "./world.ts";

const isCheck = ({ tools }) => tools.includes("verdicts");
const isRun = ({ tools }) => tools.includes("finish");

/** The events that a run or a check was given. */
export const eventsIn = ({ messages }) =>
  [...messages[0].text.matchAll(/^\d+\. (".*")$/gm)].map(([, quoted]) => JSON.parse(quoted));

export const FAILURE = finish("It broke", "The reason is private.", "failed");

export const feedOf = (titles) =>
  `<rss version="2.0"><channel><title>News</title>${titles
    .map((title) => `<item><guid>${encodeURIComponent(title)}</guid><title><![CDATA[${title}]]></title></item>`)
    .toReversed()
    .join("")}</channel></rss>`;

/** Resolves once every watcher that is due has looked, and all that this started has ended. */
export async function looked(world) {
  const at = (seconds) => `'${new Date(world.clock.now().getTime() + seconds * 1000).toISOString()}'`;
  // A look that is under way holds its watcher for 45 seconds.
  const pending = () =>
    world.rows(`select key from watchers where next_at <= ${at(0)} or next_at between ${at(20)} and ${at(45.5)}
                union all select id from automations where events_due_at <= ${at(0)}`);
  await expect.poll(pending).toEqual([]);
}

/**
 * A paying world in which a run's headline counts its events, and an event meets any condition if it has "cheap" in it.
 * `script.run` and `script.check` replace those replies, and `script.chat[sentence]` is the chat agent's first.
 */
export async function startWatching(options) {
  const paying = await startPaying(options);
  const { world, chat } = paying;
  const script = { chat: {} };
  const judge = (event, index) => ({
    event: index + 1,
    matches: event.includes("cheap"),
    reason: event.includes("cheap") ? "a low price" : "no low price",
  });
  async function reply(request) {
    const events = eventsIn(request);
    if (isCheck(request)) return (await script.check?.(request)) ?? call("verdicts", { results: events.map(judge) });
    if (isRun(request)) return (await script.run?.(request)) ?? finish(`Saw ${events.length}`);
    if (request.toolResults.length > 0) return call("reply", {});
    return script.chat[sentenceOf(request)] ?? call("reply", { text: "The agent's answer." });
  }
  world.model.respond(async (request) => ({ ...(await reply(request)), usage: TWO_CENTS }));

  const settle = () => looked(world).then(world.idle);
  const advance = (minutes) => world.setTime(new Date(world.clock.now().getTime() + minutes * 60_000).toISOString());

  /** Olga's unless `user` is given, on, and with its baseline. It is an agent's unless a change gives it a message. */
  async function watcher(title, changes, user = chat.olga) {
    const id = await paying.automate(user, title, "by hand", ...changes);
    await settle();
    return id;
  }

  return {
    ...paying,
    script,
    settle,
    advance,
    watcher,
    runs: () => world.model.requests.filter(isRun),
    checks: () => world.model.requests.filter(isCheck),

    /** Lets every watcher look once more, and gives the text of what Errand says because of it. */
    async later(minutes = 15) {
      const before = chat.botMessages().length;
      advance(minutes);
      await settle();
      return chat
        .botMessages()
        .slice(before)
        .map(({ plain }) => plain);
    },

    /** Sets up a fixed message with the `watch` command. */
    async watch(words) {
      const card = await chat.dm(chat.olga, `watch ${words}`);
      await chat.press(chat.olga, card, "Turn on");
      await settle();
      return idOn(card);
    },

    /** A feed on the site. */
    feed(path, ...titles) {
      world.site.pages[path] = () => feedOf(titles);
      return { on: `on: feed ${world.site.url}${path}`, add: (...more) => titles.push(...more) };
    },

    /** Oldest first. */
    statuses: async (id) =>
      (await world.rows(`select status from events where automation_id = '${id}' order by id`)).map(
        ({ status }) => status,
      ),
  };
}
