import { isDeepStrictEqual } from "node:util";
import type { Clause } from "../grammar/clauses.ts";
import { isElapsed } from "../grammar/durations.ts";
import type { Facts } from "../grammar/facts.ts";

type FactName = keyof Facts;

const SHARED: FactName[] = ["start", "end", "span", "runs", "exceptions", "holidays", "zone"];
const DAYS: FactName[] = ["every", "step", "weekdays", "positions", "dates"];
const NOT_REPEATING: FactName[] = ["once", "delay", "daysLater", "utcOffsetMinutes", "secondPass"];
const DELAYED: FactName[] = ["once", "delay", "zone"];
const SINGLE: FactName[] = [
  ...DELAYED,
  "weekdays",
  "times",
  "part",
  "utcOffsetMinutes",
  "secondPass",
  "dates",
  "daysAhead",
  "daysLater",
  "period",
  "months",
  "year",
  "positions",
];
/** At most one of these settles a day. */
const RIVALS: FactName[] = ["dates", "delay", "daysAhead", "positions"];

const namesOf = (facts: Facts): FactName[] => Object.keys(facts) as FactName[];
const isShared = ({ facts }: Clause): boolean => namesOf(facts).every((name) => SHARED.includes(name));

export function factsOf(clauses: Clause[]): Facts {
  const facts: Facts = Object.assign({}, ...clauses.map((clause) => clause.facts));
  if (facts.exceptions) facts.exceptions = clauses.flatMap((clause) => clause.facts.exceptions ?? []);
  if (clauses.filter((clause) => clause.facts.weekdays).length > 1 && !facts.dates) facts.recurs = true;
  return facts;
}

export function sharedFacts(clauses: Clause[]): Facts {
  return Object.fromEntries(Object.entries(factsOf(clauses)).filter(([name]) => SHARED.includes(name as FactName)));
}

export function repeats(facts: Facts): boolean {
  const { every, step, recurs, timesPer, either, minutes, moreDates, positions = [], months = [], weekdays } = facts;
  const isStated = (every ?? step ?? recurs ?? timesPer ?? either ?? minutes ?? moreDates) !== undefined;
  return isStated || Boolean(weekdays?.repeats) || positions.length > 1 || months.length > 1;
}

function restates(first: Facts, second: Facts): boolean {
  return namesOf(first).some(
    (name) => name !== "exceptions" && name in second && !isDeepStrictEqual(first[name], second[name]),
  );
}

/** Splits "Mon at 9 and Fri at 4" at each "and" that brings other days or times. */
export function groupsOf(clauses: Clause[]): Clause[][] {
  const groups: Clause[][] = [[]];
  const own = clauses.filter((each) => !isShared(each));
  for (const [index, clause] of own.entries()) {
    const group = groups.at(-1) ?? [];
    const [held, names] = [factsOf(group), namesOf(clause.facts)];
    const bringsDays = [namesOf(held), names].every((each) => each.some((name) => DAYS.includes(name)));
    // "Mon at 9, Fri at 4" or "9 on Mon, 4 on Fri": a pair is complete, and another begins in the same way.
    const opening = group[0]?.facts;
    const opensAlike = clause.facts.weekdays
      ? opening?.weekdays
      : clause.facts.times && opening?.times && own[index + 1]?.facts.weekdays;
    const isNextInList = held.times && held.weekdays && opensAlike && !clause.facts.weekdays?.which;
    if (isNextInList || (clause.isJoined && (bringsDays || restates(held, clause.facts)))) groups.push([clause]);
    else group.push(clause);
  }
  return groups;
}

/** Two clauses that contradict each other, or that no sort of schedule takes together. No fact is ever dropped. */
export function findClash(clauses: Clause[]): [Clause, Clause] | null {
  const facts = factsOf(clauses);
  const isRepeat = repeats(facts);
  const allowed = facts.delay && isElapsed(facts.delay) ? DELAYED : SINGLE;
  const misfit = clauses.find((clause) =>
    namesOf(clause.facts).some((name) => (isRepeat ? NOT_REPEATING.includes(name) : !allowed.includes(name))),
  );
  if (misfit) return [clauses.find((clause) => clause !== misfit) ?? { ...misfit, words: "no repeat" }, misfit];
  for (const group of isRepeat ? [...groupsOf(clauses), clauses.filter(isShared)] : [clauses]) {
    for (const [index, second] of group.entries()) {
      const first = group.slice(0, index).find(({ facts: earlier }) => {
        const merged = { ...earlier, ...second.facts };
        return restates(earlier, second.facts) || RIVALS.filter((name) => name in merged).length > 1;
      });
      if (first) return [first, second];
    }
  }
  return null;
}
