import type { ColumnType, Generated, Kysely } from "kysely";
import type { Chat } from "./shapes.ts";

/** Written as JSON text and read parsed. An `unknown` document gets its type from the folder that owns the table. */
type Json<T = unknown> = ColumnType<T, string, string>;

export type Role = "owner" | "admin" | "member";
export type AutomationState = "draft" | "active" | "paused" | "finished";
export type RunMode = "slot" | "manual" | "trial" | "chat";
export type RunStatus = "queued" | "running" | "waiting" | "completed" | "quiet" | "skipped" | "failed" | "cancelled";
export type DeliveryKind = "result" | "reply" | "notice";
export type DeliveryStatus = "pending" | "delivered" | "failed";

export interface Tables {
  people: {
    id: string;
    name: string;
    role: Role;
    zone: string | null;
    browser_zone: string | null;
    signed_in_at: Date | null;
    created_at: Date;
  };
  identities: {
    surface: string;
    user_id: string;
    /** Null for someone who was refused. */
    person_id: string | null;
    direct_chat: string | null;
    profile_zone: string | null;
    checked_at: Date;
  };
  tokens: { hash: string; kind: "sign_in" | "session"; person_id: string; expires_at: Date };
  audit_log: { id: string; at: Date; person_id: string; via: string; action: string; subject: string; detail: Json };
  automations: {
    id: string;
    owner_id: string;
    state: AutomationState;
    version: number;
    /** The current version's, repeated here for searching. */
    title: string;
    origin: Json<Chat>;
    shared_with: string[];
    next_run_at: Date | null;
    resume_at: Date | null;
    skipped_through: Date | null;
    /** On its busiest day, while it is on or will resume by itself. */
    model_runs_a_day: number;
    /** Null unless its schedule names a holiday calendar. */
    calendar_read_at: Date | null;
    calendar_failing: Generated<boolean>;
    created_at: Date;
    deleted_at: Date | null;
  };
  automation_versions: {
    automation_id: string;
    version: number;
    definition: Json;
    author_id: string;
    created_at: Date;
  };
  proposals: {
    id: string;
    automation_id: string;
    base_version: number;
    definition: Json;
    status: "open" | "applied" | "cancelled";
    created_at: Date;
  };
  runs: {
    id: string;
    mode: RunMode;
    person_id: string;
    automation_id: string | null;
    version: number | null;
    occurrence: string | null;
    parent_id: string | null;
    conversation: string | null;
    input: Json;
    shared_with: string[];
    status: RunStatus;
    reason: string | null;
    explanation: string | null;
    headline: string | null;
    report: string | null;
    /** What the person did with a reminder. */
    answer: "done" | "snoozed" | null;
    late: boolean;
    due_at: Date;
    started_at: Date | null;
    /** Null exactly while the run is live. */
    finished_at: Date | null;
  };
  run_steps: {
    run_id: string;
    position: number;
    step: Json;
    /** When the step ended. */
    at: Date;
    duration_ms: number;
    /** The run's own clock at that moment, which stands still while the run is not being worked on. */
    elapsed_ms: number;
  };
  spend: {
    id: string;
    at: Date;
    run_id: string;
    person_id: string;
    automation_id: string | null;
    model: string;
    estimated: boolean;
    input_tokens: number;
    cached_tokens: number;
    output_tokens: number;
    /** Null when the model's price is unknown, which is not the same as free. */
    usd: number | null;
  };
  inbox: {
    surface: string;
    key: string;
    person_id: string | null;
    /** Sealed, and emptied once handled. The row stays to recognise a repeat. */
    event: string | null;
    received_at: Date;
  };
  questions: { id: string; person_id: string; waiting: Json; asked_at: Date };
  deliveries: {
    id: string;
    kind: DeliveryKind;
    person_id: string | null;
    run_id: string | null;
    automation_id: string | null;
    surface: string;
    chat: string;
    /** The thread that it is in or, once a result is delivered, the one that it began. */
    thread: string | null;
    letter: Json;
    /** Holds the letter instead when that carries a private handle, and with it perhaps a sign-in link. */
    sealed: string | null;
    status: DeliveryStatus;
    /** One for each part sent so far. */
    message_ids: Json<(string | null)[]>;
    /** The next part may have arrived already. */
    uncertain: boolean;
    attempts: number;
    reason: string | null;
    created_at: Date;
    finished_at: Date | null;
  };
  web_messages: {
    id: string;
    key: string;
    person_id: string;
    thread: string | null;
    from_person: boolean;
    message: Json;
    at: Date;
  };
}

export type Db = Kysely<Tables>;
