import { isoInstant, LONGEST_SPAN, SECOND } from "../calendar.ts";
import { describeSchedule } from "../describe.ts";
import type { Clause } from "../grammar/clauses.ts";
import { isElapsed, roughLength } from "../grammar/durations.ts";
import type { Duration, Facts } from "../grammar/facts.ts";
import { refuse, refuseAsUnread } from "../refusal.ts";
import type { Schedule, ScheduleContext } from "../schedule.ts";
import { isClockName, zonesOfClock } from "../zone-names.ts";
import { arranged } from "./arrange.ts";
import { factsOf, findClash, groupsOf, repeats, sharedFacts } from "./combine.ts";
import { namesDay, withPlainDate } from "./moments.ts";
import { afterDelay, onDayAtTime } from "./once.ts";
import { oneOf, type Reading, settle } from "./reading.ts";
import { repeating } from "./repeating.ts";

export function assemble(clauses: Clause[], context: ScheduleContext): Schedule {
  if (Object.keys(factsOf(clauses)).every((name) => name === "once" || name === "zone")) {
    refuseAsUnread('Say when, for example "tomorrow at 9am" or "every weekday at 8:30".');
  }
  for (const clause of clauses) checkLengths(clause);
  const { bareDuration } = factsOf(clauses);
  if (bareDuration) askOnceOrEvery(bareDuration, context);
  const phrase = (schedule: Schedule): string =>
    describeSchedule(schedule) + (schedule.zone === context.zone ? "" : ` ${schedule.zone}`);
  return settle(context, (reading) => build(clauses, reading), phrase);
}

export function inNamedZone({ zone }: Facts, reading: Reading): Reading {
  if (!zone || !isClockName(zone)) return { ...reading, zone: zone ?? reading.zone };
  const question = `"${zone.toUpperCase()}" is the name of more than one time zone. Which do you mean?`;
  return { ...reading, zone: oneOf(reading, question, zonesOfClock(zone, reading.zone)) };
}

function build(spoken: Clause[], own: Reading): Schedule {
  const clauses = spoken.map((clause) => {
    const { either } = clause.facts;
    return either ? { ...clause, facts: own.choose(either.question, either.readings) } : clause;
  });
  const clash = findClash(clauses);
  if (clash)
    refuseAsUnread(`I can't combine "${clash[0].words}" with "${clash[1].words}". Keep one, or make two schedules.`);
  const facts = factsOf(clauses);
  const reading = inNamedZone(facts, own);
  if (repeats(facts)) return repeating(...arranged(groupsOf(clauses).map(factsOf), sharedFacts(clauses)), reading);
  const once = (at: number): Schedule => ({ kind: "once", zone: reading.zone, at: isoInstant(at) });
  if (facts.delay && isElapsed(facts.delay)) return once(afterDelay(facts.delay, reading));
  if (facts.times && facts.times.length > 1) {
    const { times, part, ...day } = facts;
    if (namesDay(day)) return repeating([{ times, part }], { start: day, end: day }, reading);
    return repeating(
      [reading.choose("A one-time schedule has one time of day. Pick one, or repeat it.", [{ times, part }])],
      {},
      reading,
    );
  }
  return once(onDayAtTime(withPlainDate(facts, reading), reading));
}

function checkLengths({ facts, words }: Clause): void {
  const lengths = [
    facts.every,
    facts.delay,
    facts.bareDuration,
    facts.span,
    { months: 0, days: facts.daysLater ?? 0, ms: 0 },
    facts.start?.delay,
    facts.end?.delay,
  ];
  if (!lengths.every((length) => !length || roughLength(length) <= LONGEST_SPAN) || (facts.step ?? 0) > LONGEST_SPAN) {
    refuse(`"${words}" is more than 100 years. Pick something shorter.`);
  }
}

function askOnceOrEvery(duration: Duration, { zone, now }: ScheduleContext): never {
  const question = 'Once or repeatedly? Start with "in" or "every".';
  const everyMs = roughLength(duration);
  if (!isElapsed(duration) || duration.months > 0 || everyMs === 0 || everyMs % SECOND !== 0) refuse(question);
  const every = describeSchedule({ kind: "interval", zone, everyMs, anchor: now.toISOString() });
  return refuse(question, [every.replace(/^Every (?=(\d)?)/, (_, digit) => (digit ? "In " : "In 1 ")), every]);
}
