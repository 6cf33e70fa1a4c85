import { orRefusal, refuse, rethrow, type ScheduleRefusal } from "../refusal.ts";
import type { ScheduleContext } from "../schedule.ts";

/** One way through a phrase's open questions. */
export interface Reading extends ScheduleContext {
  /** One of the options. Offering just one still asks the person to confirm it. */
  choose<T>(question: string, options: T[]): T;
}

const MOST_READINGS = 24;
const MOST_CHOICES = 4;

/** Runs `build` once for each way to answer its questions. With no question, that is the result; else it asks. */
export function settle<T>(context: ScheduleContext, build: (reading: Reading) => T, phrase: (result: T) => string): T {
  const pending: number[][] = [[]];
  const choices = new Set<string>();
  let [question, failure]: [string?, ScheduleRefusal?] = [];
  for (const answers of pending.values().take(MOST_READINGS)) {
    let asked = 0;
    const choose = <Option>(text: string, options: Option[]): Option => {
      question ??= text;
      if (asked === answers.length) {
        for (let other = 1; other < options.length; other++) pending.push([...answers, other]);
        answers.push(0);
      }
      return options[answers[asked++] ?? 0] ?? refuse(text);
    };
    const outcome = orRefusal(() => ({ result: build({ ...context, choose }) }));
    if (!("result" in outcome)) failure ??= outcome;
    else if (question === undefined) return outcome.result;
    else choices.add(phrase(outcome.result));
  }
  if (failure && choices.size === 0) rethrow(failure);
  return refuse(question ?? "", [...choices].slice(0, MOST_CHOICES));
}

/** Asks only when there is more than one. */
export function oneOf<T>(reading: Reading, question: string, options: T[]): T {
  const [only] = options;
  return only !== undefined && options.length === 1 ? only : reading.choose(question, options);
}
