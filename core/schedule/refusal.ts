export interface ScheduleRefusal {
  ok: false;
  /** Names the cause and the remedy. */
  message: string;
  /** Whole replacements for the input, each of which is accepted. */
  choices?: string[];
  /** The words were not understood, so other words with the same meaning may do. Absent when the meaning is at fault. */
  unread?: true;
}

class Refused extends Error {
  readonly refusal: ScheduleRefusal;

  constructor(refusal: ScheduleRefusal) {
    super(refusal.message);
    this.refusal = refusal;
  }
}

/** Abandons the reading; the nearest `orRefusal` returns the refusal. */
export function refuse(message: string, choices: string[] = []): never {
  throw new Refused(choices.length > 0 ? { ok: false, message, choices } : { ok: false, message });
}

export function refuseAsUnread(message: string): never {
  throw new Refused({ ok: false, message, unread: true });
}

export function rethrow(refusal: ScheduleRefusal): never {
  throw new Refused(refusal);
}

export function orRefusal<T>(read: () => T): T | ScheduleRefusal {
  try {
    return read();
  } catch (error) {
    if (error instanceof Refused) return error.refusal;
    throw error;
  }
}
