/** Stored as JSON: instants are ISO strings, times are sorted "HH:mm", weekdays run from 1 (Monday) to 7. */
export type Schedule =
  | { kind: "once"; zone: string; at: string }
  | { kind: "interval"; zone: string; everyMs: number; anchor: string }
  | { kind: "daily"; zone: string; times: string[] }
  | { kind: "weekly"; zone: string; weekdays: number[]; times: string[] }
  | { kind: "cron"; zone: string; expression: string };

export interface ScheduleContext {
  zone: string;
  now: Date;
}

export const MAX_PHRASE_LENGTH = 300;
