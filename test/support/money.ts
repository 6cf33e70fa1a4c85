import { idOn } from "./chat.ts";
import { startPlatforms } from "./platforms.ts";
import { call, finish } from "./world.ts";

/** Input is free and output $80 a million, so `TWO_CENTS` costs that, and the least that a call reserves is a little more. */
const PRICES = "gpt-6-luna=0/80";
export const TWO_CENTS = { input: 500, output: 250 };

/** Ends a run, or a chat, in one call. */
export const answer = ({ tools }) => ({
  ...(tools.includes("finish") ? finish("Done") : call("reply", { text: "Fine." })),
  usage: TWO_CENTS,
});

/** One platform on Wednesday 13 January, where each model call costs two cents and everybody has the zone UTC. */
export async function startPaying({ platform = "slack", also = [], env, ...options } = {}) {
  const { world, chat, chats } = await startPlatforms([platform, ...also], {
    now: "2027-01-13T15:20:00Z",
    env: { ERRAND_PRICES: PRICES, ...env },
    ...options,
  });
  world.model.respond(answer);
  for (const person of [chat.olga, chat.mia]) await chat.dm(person, "zone UTC");
  const inbox = (user) => chat.botMessages(chat.dmOf(user));

  return {
    world,
    chat,
    chats,
    /** The text of the answer to a direct message. */
    ask: async (user, text) => (await chat.dm(user, text)).plain,
    /** The direct messages to this person that hold these words. */
    told: (user, words) => inbox(user).filter(({ plain }) => plain.includes(words)),

    /** Sets an automation up by command and turns it on. `changes` are such as "max turns: 2". */
    async automate(user, title, when, ...changes) {
      const id = idOn(await chat.dm(user, `new ${when}: ${title}`));
      for (const change of changes) await chat.dm(user, `change ${id} ${change}`);
      await chat.dm(user, `resume ${id}`);
      return id;
    },

    /** The last direct message that a run by hand leads to. */
    async run(user, id) {
      await chat.dm(user, `run ${id}`);
      return inbox(user).at(-1);
    },

    /** Moves the clock to each of these times in 2027, such as "01-14T09:00", and lets what is due finish. */
    async visit(...times) {
      for (const time of times) {
        world.setTime(`2027-${time}:00Z`);
        await world.idle();
      }
    },

    /** How its runs ended, oldest first: the reason, or else the status. */
    endings: async (id) =>
      (
        await world.rows(
          `select coalesce(reason, status) as ending from runs where automation_id = '${id}' order by id`,
        )
      ).map(({ ending }) => ending),
    stateOf: async (id) => (await world.rows(`select state from automations where id = '${id}'`))[0].state,
  };
}
