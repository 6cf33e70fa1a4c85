import { type Automation, needsAttention } from "../../core/automations/automations.ts";
import type { Definition } from "../../core/automations/definition.ts";
import { isWatch, takesWebhook, triggerAsTyped } from "../../core/automations/triggers.ts";
import { useInWords } from "../../core/automations/uses.ts";
import type { Actor } from "../../core/operations/actor.ts";
import { addressOf } from "../../core/operations/destination-names.ts";
import type { RunRecord, Timeline } from "../../core/operations/history.ts";
import type { Scope } from "../../core/people/keys.ts";
import { NO_MODEL } from "../../core/runs/explanations.ts";
import type { StoredStep } from "../../core/runs/steps.ts";
import { describeSchedule } from "../../core/schedule/index.ts";
import type { Chat } from "../../core/store/shapes.ts";
import { WEBHOOK } from "../../core/store/surfaces.ts";
import { webhookUrlOf } from "./webhook.ts";

// The API's shapes are a promise to other people's programs, so nothing stored is passed through as it is.

function taskFields(definition: Definition): object {
  const { task, model = null, hosts, approvers, mustProduce = null, limits } = definition;
  if (task.kind === "message") return { message: task.text };
  // Its text can hold a secret, and stays in the dashboard's form.
  if (task.kind === "command") return { maxSeconds: limits.maxSeconds };
  const bounds = {
    model,
    hosts,
    approvers: approvers.map(({ name }) => name),
    monthlyBudget: null,
    dailyRuns: null,
    ...limits,
  };
  if (task.kind === "workflow") return { workflow: task.workflow, inputs: task.inputs, ...bounds };
  const { text: instruction, agentName: agent, uses, repositories } = task;
  return { instruction, agent, uses: uses.map(useInWords), repositories, mustProduce, ...bounds };
}

/** Whoever has a webhook's URL can post to it, which is more than reading. */
const addressFor = (scopes: readonly Scope[], chat: Parameters<typeof addressOf>[0]): string =>
  chat.surface === WEBHOOK && !scopes.includes("write") ? WEBHOOK : addressOf(chat);

export function automationDocument({ core, person }: Actor, scopes: readonly Scope[], automation: Automation): object {
  const { id, state, version, nextRunAt, resumeAt, createdAt, definition } = automation;
  const { title, task, schedule, zone, destinations, notify, mentionsMembers } = definition;
  const { subject = null, triggers = [], condition = null } = definition;
  const webhook = takesWebhook(definition);
  // An email address, a webhook's URL or a closed chat is its owner's to know.
  const isWithheld = ({ kind }: Chat): boolean => kind !== "public" && automation.ownerId !== person.id;
  // So is what it watches, whose address can hold a key.
  const mayChange = automation.ownerId === person.id && scopes.includes("write");
  return {
    id,
    title,
    state,
    version,
    kind: task.kind,
    ...taskFields(definition),
    when: schedule && describeSchedule(schedule),
    on: triggers.map((trigger) =>
      isWatch(trigger) && !mayChange ? `withheld ${trigger.kind}` : triggerAsTyped(trigger),
    ),
    webhook,
    ...(webhook && { webhookUrl: webhookUrlOf(core, id) }),
    condition,
    zone,
    to: destinations.map((chat) => (isWithheld(chat) ? chat.surface : addressFor(scopes, chat))),
    notify,
    mentions: mentionsMembers,
    subject,
    needsAttention: needsAttention(automation),
    nextRunAt,
    resumeAt,
    createdAt,
    ...(task.kind === "agent" && !core.models && { warning: NO_MODEL }),
  };
}

export function runDocument(run: RunRecord): object {
  const { id, automationId, version, mode, status, reason, explanation, headline, report, late } = run;
  const { dueAt, startedAt, finishedAt, agentId, agentVersion, parentId } = run;
  return {
    id,
    automationId,
    version,
    agentId,
    agentVersion,
    parentId,
    mode,
    status,
    reason,
    explanation,
    headline,
    report,
    late,
    dueAt,
    startedAt,
    finishedAt,
  };
}

function stepDocuments({ step, at, durationMs }: StoredStep): object[] {
  const common = { kind: step.kind, at, durationMs };
  if (step.kind === "model") return [{ ...common, text: step.turn.text, calls: step.turn.calls }];
  if (step.kind === "tool") return [{ ...common, callId: step.callId, text: step.text, failed: step.failed ?? false }];
  if (step.kind === "events") return [{ ...common, summaries: step.summaries }];
  if (step.kind === "stage") {
    const { name, output, runId = null, trouble } = step;
    return [{ ...common, kind: "workflow_step", name, text: output, runId, failed: trouble !== undefined }];
  }
  return step.kind === "model_failure" ? [{ ...common, reason: step.failure.reason }] : [];
}

export const timelineDocument = (scopes: readonly Scope[], run: Timeline): object => ({
  ...runDocument(run),
  cost: { usd: run.spent.usd, tokens: run.spent.tokens, estimated: run.spent.estimated },
  steps: run.steps.flatMap(stepDocuments),
  files: run.files,
  deliveries: run.deliveries.map(
    ({ kind, surface, chat, topic, status, reason, explanation, link, maybeTwice, finishedAt }) => {
      const to = addressFor(scopes, { surface, id: chat, topic: topic ?? undefined });
      return { kind, to, status, reason, explanation, link, maybeTwice, finishedAt };
    },
  ),
});
