import { addMonths, LONGEST_SPAN } from "./calendar.ts";
import { describeInstant } from "./describe.ts";
import { duration, isElapsed, roughLength } from "./grammar/durations.ts";
import type { Facts } from "./grammar/facts.ts";
import { moment } from "./grammar/limits.ts";
import { Cursor, tokenize } from "./grammar/tokens.ts";
import { zoneClause } from "./grammar/zones.ts";
import { inNamedZone } from "./meaning/assemble.ts";
import { edgeInstant, todayOf } from "./meaning/moments.ts";
import { type Reading, settle } from "./meaning/reading.ts";
import { checkContext } from "./parse.ts";
import { orRefusal, refuse, refuseAsUnread, type ScheduleRefusal } from "./refusal.ts";
import { MAX_PHRASE_LENGTH, type ScheduleContext } from "./schedule.ts";
import { instantAt, wallClockAt } from "./wall-clock.ts";

/** Reads "until Monday", "for 2 weeks" or "through Friday". A day with no time is the start of that day. */
export function parseResumeTime(words: string, context: ScheduleContext): { ok: true; at: Date } | ScheduleRefusal {
  return orRefusal(() => {
    checkContext(context);
    const cursor = new Cursor(tokenize(words.length > MAX_PHRASE_LENGTH ? "" : words));
    const isInclusive = cursor.take("through", "thru", "until after", "for the rest of");
    cursor.take("until", "till", "til", "up to", "to", "for the next", "for");
    const span = cursor.attempt(() => {
      const length = duration(cursor);
      return cursor.peek() ? null : length;
    });
    const facts = span ? { span } : moment(cursor);
    const zone = cursor.attempt(zoneClause) ?? {};
    if (!facts || cursor.peek()) {
      refuseAsUnread(`I can't read "${words.slice(0, 80)}" as a time to resume. Try "until Monday" or "for 2 weeks".`);
    }
    const build = (reading: Reading): number => resumeInstant(facts, isInclusive, inNamedZone(zone, reading));
    return { ok: true, at: new Date(settle(context, build, (at) => `until ${describeInstant(context.zone, at)}`)) };
  });
}

function resumeInstant(facts: Facts, isInclusive: boolean, reading: Reading): number {
  const { zone, now } = reading;
  const { span, weekdays } = facts;
  const length = span ?? facts.delay;
  if (length && !(roughLength(length) <= LONGEST_SPAN)) refuse("That is more than 100 years. Pick something shorter.");
  const isWholeDay = (isInclusive || Boolean(facts.positions)) && !facts.times;
  // On a Monday, "until Monday" is a week away.
  const base = todayOf(reading) + Number(Boolean(weekdays) && !isInclusive && !facts.times && !facts.dates);
  const clock = wallClockAt(zone, now.getTime());
  const at = !span
    ? edgeInstant(facts, reading, isWholeDay ? 1 : 0, base) + Number(isWholeDay)
    : isElapsed(span)
      ? now.getTime() + roughLength(span)
      : instantAt(zone, addMonths(clock.day, span.months) + span.days, clock.time);
  return at > now.getTime() ? at : refuse(`${describeInstant(zone, at)} is in the past. Pick a later time.`);
}
