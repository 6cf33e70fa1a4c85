import { bullets, code, type Message, note, paragraph } from "../delivery/message.ts";
import type { Actor } from "../operations/actor.ts";
import { NO_MODEL } from "../runs/explanations.ts";

const COMMANDS = [
  ["remind me in 20 minutes to stretch", "on at once"],
  ["new every weekday at 8:30: summarise example.com/news", "a draft for the agent"],
  ["list", "what is set up"],
  ["show | pause | resume | run | delete | restore NAME", "NAME is an id, or words from the title"],
  ["skip NAME", "leaves out the next run"],
  ["pause NAME until Monday", "resumes by itself"],
  [
    "change NAME when: every Monday at 9",
    "also title, instruction, message, to, zone, max cost, max turns, max seconds",
  ],
  ["zone Europe/Berlin", "your time zone, for new automations"],
  ["login", "a link to the dashboard"],
] as const;

export const helpMessage = ({ core }: Actor): Message => ({
  blocks: [
    paragraph(
      core.models
        ? "Tell me what you want done and when, such as “every weekday at 8:30 read example.com/status and tell us what is broken”. These commands are free and need no model:"
        : "These commands need no model:",
    ),
    bullets(COMMANDS.map(([command, meaning]) => [code(command), ` – ${meaning}`])),
    ...(core.models ? [] : [note(`Agent tasks and free sentences are off. ${NO_MODEL}`)]),
  ],
});
