import { ROSTER } from "../agents/roster.ts";
import { type Automation, comingRuns, UNDO_DELETE_DAYS } from "../automations/automations.ts";
import { type Definition, isReminder } from "../automations/definition.ts";
import type { Proposal } from "../automations/proposals.ts";
import { formatInstant, formatInstants, formatSpan } from "../automations/times.ts";
import { actionOf, button } from "../delivery/actions.ts";
import {
  type Block,
  type Button,
  bullets,
  code,
  type Message,
  note,
  paragraph,
  quote,
  say,
  strong,
} from "../delivery/message.ts";
import type { Actor } from "../operations/actor.ts";
import { NOT_OF_THIS_CHAT, showsIn } from "../operations/finding.ts";
import { NO_MODEL } from "../runs/explanations.ts";
import { describeSchedule, scheduleNotes } from "../schedule/index.ts";
import { tokenCap } from "../spend/allowance.ts";
import { formatUsd } from "../spend/ledger.ts";
import type { Chat } from "../store/shapes.ts";

// Every card is drawn here, from what is saved. No model writes a confirmation.

export const STATE_WORDS = { draft: "draft", active: "on", paused: "paused", finished: "finished" };

export const scheduleInWords = ({ schedule, zone }: Definition): string =>
  schedule ? `${describeSchedule(schedule)} (${zone})` : "Runs only when you start it";

/** Ends a row about an automation, or is empty when no run is coming. */
export const nextRunInWords = ({ definition, nextRunAt }: Pick<Automation, "definition" | "nextRunAt">): string =>
  nextRunAt ? ` · next ${formatInstant(nextRunAt, definition.zone)}` : "";

export const namesOf = (chats: Chat[]): string => chats.map(({ name }) => name).join(", ");

export const destinationsInWords = ({ destinations }: Definition): string => namesOf(destinations);

const skipsAhead = ({ skippedThrough }: Automation, now: Date): boolean =>
  skippedThrough !== null && skippedThrough > now;

function timing({ core }: Actor, automation: Automation): Block {
  const { state, definition, resumeAt, skippedThrough } = automation;
  const { schedule, zone } = definition;
  const now = core.store.clock.now();
  const next = state === "draft" || state === "active" || resumeAt ? comingRuns(automation, now, 3) : [];
  const lines = [scheduleInWords(definition), ...(schedule ? scheduleNotes(schedule) : [])];
  if (resumeAt) lines.push(`Resumes by itself on ${formatInstant(resumeAt, zone)}`);
  if (skippedThrough && skipsAhead(automation, now))
    lines.push(`Skipping up to and including ${formatInstant(skippedThrough, zone)}`);
  if (next[0]) {
    const wait = `in ${formatSpan(next[0].getTime() - now.getTime())}`;
    if (schedule?.kind === "once") lines[0] += `, ${wait}`;
    else lines.push(`Next, ${wait}: ${formatInstants(next, zone)}`);
  }
  return paragraph(lines.join("\n"));
}

function whatHappens({ core }: Actor, definition: Definition): string {
  const { task, limits } = definition;
  const where = destinationsInWords(definition);
  if (task.kind === "message")
    return `${isReminder(definition) ? "I remind you" : "I post this"} in ${where}. It costs nothing.`;
  if (!core.models) return `It is to post in ${where}, but cannot run. ${NO_MODEL}`;
  const cap =
    core.models.priced === false
      ? `${tokenCap(limits.maxCost).toLocaleString("en")} tokens a run (I do not know this model's price)`
      : `${formatUsd(limits.maxCost)} a run`;
  return `${ROSTER[task.agent].name} does this and posts in ${where}. At most ${cap}.`;
}

function buttonsFor(automation: Automation, now: Date): Button[] {
  const { id, version, state } = automation;
  const edit = { ...button("Edit", actionOf("edit", id)), opensForm: true };
  if (state === "draft") {
    const on = button("Turn on", actionOf("on", id, version), "primary");
    return [on, button("Try it now", actionOf("try", id)), edit, button("Discard", actionOf("discard", id), "danger")];
  }
  const toggles = {
    active: [button("Pause", actionOf("pause", id))],
    paused: [button("Resume", actionOf("resume", id), "primary")],
    finished: [],
  };
  return [
    ...toggles[state],
    ...(skipsAhead(automation, now) ? [button("Undo skip", actionOf("unskip", id))] : []),
    button("Run now", actionOf("run", id)),
    edit,
    button("Delete", actionOf("delete", id), "danger"),
  ];
}

/** `remark` is small print at the foot: what was assumed, or what has just happened. */
export function automationCard(actor: Actor, automation: Automation, remark?: string): Message {
  const { id, state, definition, deletedAt } = automation;
  if (!showsIn(actor.room, automation)) return say(NOT_OF_THIS_CHAT);
  if (deletedAt) {
    const verb = state === "draft" ? "discarded" : "deleted";
    return {
      ...say(strong(definition.title), ` is ${verb}. You can undo that for ${UNDO_DELETE_DAYS} days.`),
      buttons: [button("Undo", actionOf("restore", id))],
    };
  }
  return {
    blocks: [
      paragraph(strong(definition.title), ` · ${STATE_WORDS[state]}`),
      timing(actor, automation),
      ...(definition.task.text === definition.title ? [] : [quote(definition.task.text)]),
      note(`${whatHappens(actor, definition)} Id: `, code(id)),
      ...(remark ? [note(remark)] : []),
    ],
    buttons: buttonsFor(automation, actor.core.store.clock.now()),
  };
}

const ASPECTS: Record<string, (definition: Definition) => string> = {
  Title: ({ title }) => title,
  Task: ({ task }) => `${task.kind === "message" ? "Send this message: " : ""}${task.text}`,
  Schedule: scheduleInWords,
  Destination: destinationsInWords,
  Limits: ({ limits }) =>
    `${formatUsd(limits.maxCost)}, ${limits.maxTurns} turns and ${limits.maxSeconds} seconds a run`,
};

/** Shows everything that differs, in full, before and after. */
export function proposalCard(actor: Actor, automation: Automation, { id, definition: after }: Proposal): Message {
  const before = automation.definition;
  const changes = Object.entries(ASPECTS)
    .filter(([, show]) => show(before) !== show(after))
    .flatMap(([aspect, show]) => [
      note(`${aspect} now:`),
      quote(show(before)),
      note("It would become:"),
      aspect === "Schedule"
        ? timing(actor, { ...automation, state: "active", definition: after, skippedThrough: null })
        : quote(show(after)),
    ]);
  return {
    blocks: [paragraph("Change ", strong(before.title), "?"), ...changes, note(whatHappens(actor, after))],
    buttons: [button("Apply", actionOf("apply", id), "primary"), button("Cancel", actionOf("cancel", id))],
  };
}

export const LIST_LENGTH = 40;

/** `found` may hold one more than `LIST_LENGTH`, as the sign that there are more. Past reminders are left out. */
export function listCard({ core, room }: Actor, found: Automation[]): Message {
  const automations = found.filter(({ state, definition }) => state !== "finished" || !isReminder(definition));
  const scope = room?.inTheOpen
    ? [note("These belong to this chat. /errand list shows you all of yours, privately.")]
    : [];
  if (automations.length === 0) {
    const none = found.length === 0 ? "No automations yet." : "Nothing is scheduled.";
    return {
      blocks: [paragraph(`${none} Try “remind me in 10 minutes to stretch”, or say “help”.`), ...scope],
    };
  }
  const rows = automations.slice(0, LIST_LENGTH).map(({ id, state, definition, nextRunAt, resumeAt }) => {
    const next = definition.schedule?.kind === "once" ? "" : nextRunInWords({ definition, nextRunAt });
    const until = resumeAt ? ` until ${formatInstant(resumeAt, definition.zone)}` : "";
    return [
      strong(definition.title),
      ` · ${STATE_WORDS[state]}${until} · ${scheduleInWords(definition)}${next} · `,
      code(id),
    ];
  });
  const more =
    automations.length > LIST_LENGTH
      ? [note(`These are the first ${LIST_LENGTH}. All are at ${core.publicUrl}/automations`)]
      : [];
  return { blocks: [bullets(rows), ...more, ...scope] };
}
