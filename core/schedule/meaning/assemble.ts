import { DAY, isoInstant, LONGEST_SPAN, SECOND } from "../calendar.ts";
import { describeSchedule } from "../describe.ts";
import type { Clause } from "../grammar/clauses.ts";
import { isElapsed, roughLength } from "../grammar/durations.ts";
import type { Duration, Facts } from "../grammar/facts.ts";
import { refuse, refuseAsUnread } from "../refusal.ts";
import type { Schedule, ScheduleContext } from "../schedule.ts";
import { isClockName, zonesOfClock } from "../zone-names.ts";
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

/** Moves each fact to where it has its effect, and lets groups borrow the days or times that they leave out. */
function arranged(spoken: Facts[], limits: Facts): [Facts[], Facts] {
  const shared = { ...limits };
  const groups = spoken.map(({ daysAhead, period, year, dayCount, ...group }) => {
    if (dayCount !== undefined) {
      if (spoken[1] || shared.runs || group.step || group.minutes || (group.times?.length ?? 1) > 1)
        refuse('Give the last day instead of a number of days, as in "every Monday until 1 March".');
      shared.runs = dayCount;
    }
    const stretch =
      daysAhead !== undefined ? { daysAhead } : period ? { period } : year ? { year, months: group.months } : null;
    if (daysAhead !== undefined && group.step === undefined && !group.minutes)
      refuse('Say "starting" before the day on which the repeat begins.');
    if (stretch && (shared.start ?? shared.end ?? spoken[1]))
      refuse("That says twice when it starts or ends. Keep one.");
    if (stretch)
      Object.assign(shared, { end: stretch }, daysAhead === 0 || period?.ahead === 0 ? {} : { start: stretch });
    const isListOfDates =
      group.moreDates && group.dates?.[0]?.month && !(group.recurs ?? group.every ?? group.timesPer);
    if (isListOfDates && !shared.end) shared.span ??= { months: 0, days: 364, ms: 0 };
    if (group.step && group.times && group.times.length > 1 && group.step * group.times.length === DAY)
      delete group.step;
    if (group.weekdays?.which) refuse('Say "starting" before the day on which the repeat begins.');
    return group;
  });
  const [first = {}, last = {}] = [groups[0], groups.at(-1)];
  if (first.step !== undefined && first.times?.length === 1 && !first.window && !shared.start?.times) {
    shared.start = { ...shared.start, times: first.times };
    delete first.times;
  }
  const isHourly = first.step !== undefined || first.minutes;
  for (const edge of ["start", "end"] as const) {
    const { times, part, ...day } = shared[edge] ?? {};
    if (!(times ?? part) || day.utcOffsetMinutes !== undefined) continue;
    if (isHourly && !namesDay(day) && (Object.keys(first).length > 1 || shared.exceptions))
      refuse('Give both ends of the hours, as in "every hour from 9 to 5".');
    if (isHourly || last.times || last.part) continue;
    Object.assign(last, times && { times }, part && { part });
    shared[edge] = namesDay(day) ? day : undefined;
  }
  for (const [index, group] of groups.entries()) {
    const hasTime = ({ times, part, step, minutes }: Facts): boolean =>
      (times ?? part ?? step ?? minutes) !== undefined;
    if (!hasTime(group) && groups.slice(0, index).some(hasTime)) refuse("Give a time for each of those days.");
    if (!hasTime(group)) Object.assign(group, { times: last.times, part: last.part });
    const [time, otherTime] = group.times ?? [];
    // Beside "Mon at 9", the 4 of "Fri at 4" is in the same working day.
    const isAfternoon = time && !otherTime && !time.clock && !time.part && !group.part && time.hour <= 5;
    if (isAfternoon && (first.times?.[0]?.hour ?? 0) >= 8) group.times = [{ ...time, clock: "pm" }];
    const hasDay = group.weekdays ?? group.positions ?? group.dates;
    if (!hasDay && !group.every && index > 0)
      Object.assign(group, {
        weekdays: first.weekdays,
        positions: first.positions,
        dates: first.dates,
        within: first.within,
        months: first.months,
        every: first.every,
      });
    else if (
      index > 0 &&
      !group.every &&
      first.every &&
      (first.every.days > 7 ? group.weekdays : first.every.months > 1)
    )
      refuse("Say how often for each of those days.");
  }
  return [groups, shared];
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
