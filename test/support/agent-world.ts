import { expect } from "vitest";
import { plainText } from "../../core/delivery/message.ts";
import { call, startWorld } from "./world.ts";

export const MODEL_APIS = ["responses", "chat"];

export const never = () => new Promise(() => {});

/** Puts a page on the site, and gives the reply that reads it. */
export function readPage({ site }, path = "/a", text = `Text of ${path}`) {
  site.pages[path] = `<p>${text}</p>`;
  return call("fetch_page", { url: site.url + path });
}

/** A world, by default without Slack, in which each run follows a script of its own, so that many can run at once. */
export async function startAgentWorld(options) {
  const world = await startWorld({ withSlack: false, ...options });
  const scripts = new Map();
  world.model.respond((request) => {
    const { replies, requests } = scripts.get(/Job \d+/.exec(request.messages[0].text)[0]);
    const reply = replies[Math.min(requests.push(request), replies.length) - 1];
    return typeof reply === "function" ? reply(request) : reply;
  });

  /** Starts a new automation by hand. The model gives `replies` in turn, then repeats the last. One may be a function. */
  async function begin(replies, { task = "", ...fields } = {}) {
    const title = `Job ${scripts.size}`;
    const requests = [];
    scripts.set(title, { replies, requests });
    const automation = await world.create({ title, instruction: `${title}. ${task}`, ...fields });
    const { runId } = (await world.api(`POST /automations/${automation.id}/runs`)).body;
    const read = async () => (await world.api(`GET /runs/${runId}`)).body;

    /** The run, with the model's `requests` and, as text, what was `posted`. */
    async function ended() {
      await expect.poll(async () => (await read()).finishedAt).toBeTruthy();
      const letters = await world.rows(`select kind, letter from deliveries where run_id = '${runId}'`);
      const posted = letters.map(({ kind, letter: { message, thread } }) => ({
        kind,
        message: plainText(message.blocks),
        thread: thread && plainText(thread.blocks),
      }));
      return { ...(await read()), requests, posted };
    }
    return { automation, requests, read, ended };
  }

  return { ...world, begin, run: async (replies, fields) => (await begin(replies, fields)).ended() };
}
