import { type Automation, needsAttention } from "../../core/automations/automations.ts";
import { useInWords } from "../../core/automations/uses.ts";
import type { Actor } from "../../core/operations/actor.ts";
import { addressOf } from "../../core/operations/destination-names.ts";
import type { RunRecord, Timeline } from "../../core/operations/history.ts";
import { NO_MODEL } from "../../core/runs/explanations.ts";
import type { StoredStep } from "../../core/runs/steps.ts";
import { describeSchedule } from "../../core/schedule/index.ts";

// The API's shapes are a promise to other people's programs, so nothing stored is passed through as it is.

export function automationDocument({ core: { models }, person }: Actor, automation: Automation): object {
  const { id, state, version, nextRunAt, resumeAt, createdAt, definition } = automation;
  const {
    title,
    task,
    schedule,
    zone,
    destinations,
    notify,
    mentionsMembers,
    subject = null,
    hosts,
    approvers,
    mustProduce = null,
    limits,
  } = definition;
  return {
    id,
    title,
    state,
    version,
    ...(task.kind === "agent"
      ? {
          instruction: task.text,
          agent: task.agentName,
          model: definition.model ?? null,
          uses: task.uses.map(useInWords),
          repositories: task.repositories,
          hosts,
          approvers: approvers.map(({ name }) => name),
          mustProduce,
          monthlyBudget: null,
          dailyRuns: null,
          ...limits,
        }
      : { message: task.text }),
    when: schedule && describeSchedule(schedule),
    zone,
    // An email address, a webhook's URL or a closed chat is its owner's to know.
    to: destinations.map((chat) =>
      chat.kind !== "public" && automation.ownerId !== person.id ? chat.surface : addressOf(chat),
    ),
    notify,
    mentions: mentionsMembers,
    subject,
    needsAttention: needsAttention(automation),
    nextRunAt,
    resumeAt,
    createdAt,
    ...(task.kind === "agent" && !models && { warning: NO_MODEL }),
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
  return step.kind === "model_failure" ? [{ ...common, reason: step.failure.reason }] : [];
}

export const timelineDocument = (run: Timeline): object => ({
  ...runDocument(run),
  cost: { usd: run.spent.usd, tokens: run.spent.tokens, estimated: run.spent.estimated },
  steps: run.steps.flatMap(stepDocuments),
  files: run.files,
  deliveries: run.deliveries.map(
    ({ kind, surface, chat, topic, status, reason, explanation, link, maybeTwice, finishedAt }) => {
      const to = addressOf({ surface, id: chat, topic: topic ?? undefined });
      return { kind, to, status, reason, explanation, link, maybeTwice, finishedAt };
    },
  ),
});
