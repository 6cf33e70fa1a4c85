import { HOUR, MINUTE, SECOND, sortedUnique } from "../calendar.ts";
import { refuse } from "../refusal.ts";

const FREQUENCIES = ["YEARLY", "MONTHLY", "WEEKLY", "DAILY", "HOURLY", "MINUTELY", "SECONDLY"] as const;
const WEEKDAY_CODES = ["MO", "TU", "WE", "TH", "FR", "SA", "SU"];
const RANGES = {
  BYSECOND: [0, 59],
  BYMINUTE: [0, 59],
  BYHOUR: [0, 23],
  BYMONTH: [1, 12],
  BYMONTHDAY: [-31, 31],
  BYYEARDAY: [-366, 366],
  BYWEEKNO: [-53, 53],
  BYSETPOS: [-366, 366],
} as const;

export const RRULE_EXAMPLE = 'For 09:00 on Mondays, write "FREQ=WEEKLY;BYDAY=MO;BYHOUR=9".';
export const STEPS: Partial<Record<RuleParts["freq"], number>> = { HOURLY: HOUR, MINUTELY: MINUTE, SECONDLY: SECOND };

/** An RRULE without its COUNT and UNTIL. */
export interface RuleParts extends Partial<Record<keyof typeof RANGES, number[]>> {
  freq: (typeof FREQUENCIES)[number];
  interval: number;
  weekStart: number;
  /** `nth` is 0 for every such weekday. */
  BYDAY?: { weekday: number; nth: number }[];
}

export function refusePart(part: string): never {
  return refuse(`"${part}" is not valid in an RRULE. ${RRULE_EXAMPLE}`);
}

export function readParts(rule: string): RuleParts {
  const values = new Map<string, string>();
  for (const part of rule.split(";")) {
    const [, name = "", value = ""] = /^([A-Z]+)=([^=]+)$/.exec(part) ?? refusePart(part);
    if (values.has(name)) refuse(`${name} appears twice in the RRULE. Keep one.`);
    values.set(name, value);
  }
  const freq = FREQUENCIES.find((each) => each === values.get("FREQ"));
  const parts: RuleParts = { freq: freq ?? refusePart(`FREQ=${values.get("FREQ") ?? ""}`), interval: 1, weekStart: 1 };
  for (const [name, value] of values) {
    const invalid = (): never => refusePart(`${name}=${value}`);
    const weekday = (code: string): number => WEEKDAY_CODES.indexOf(code) + 1 || invalid();
    const within = (text: string, least: number, most: number): number => {
      const number = /^[+-]?\d+$/.test(text) ? Number(text) : Number.NaN;
      return number >= least && number <= most && (number !== 0 || least === 0) ? number : invalid();
    };
    if (name === "INTERVAL") parts.interval = within(value, 1, 100_000);
    else if (name === "WKST") parts.weekStart = weekday(value);
    else if (name === "BYDAY") {
      parts.BYDAY = value.split(",").map((item) => {
        const nth = item.slice(0, -2);
        if (nth && freq !== "MONTHLY" && freq !== "YEARLY") invalid();
        return { weekday: weekday(item.slice(-2)), nth: nth ? within(nth, -53, 53) : 0 };
      });
    } else if (name in RANGES) {
      const list = name as keyof typeof RANGES;
      parts[list] = sortedUnique(value.split(",").map((item) => within(item, RANGES[list][0], RANGES[list][1])));
    } else if (name !== "FREQ") invalid();
  }
  return parts;
}

/** Refuses what RFC 5545 forbids, to which each program gives a meaning of its own. */
export function checkCombination({ freq, BYDAY, BYMONTHDAY, BYWEEKNO, BYYEARDAY }: RuleParts): void {
  const clash = (one: string, other = `FREQ=${freq}`): never =>
    refuse(`An RRULE cannot have ${one} with ${other}. Change one of them.`);
  if (BYWEEKNO && freq !== "YEARLY") refuse("BYWEEKNO needs FREQ=YEARLY. Change one of them.");
  if (BYWEEKNO && BYDAY?.some(({ nth }) => nth !== 0)) clash("a numbered BYDAY", "BYWEEKNO");
  if (BYMONTHDAY && freq === "WEEKLY") clash("BYMONTHDAY");
  if (BYYEARDAY && freq !== "YEARLY" && !STEPS[freq]) clash("BYYEARDAY");
}
