import { MONTH_NAMES, WEEKDAY_NAMES } from "../calendar.ts";

const SHORTHAND = new Map(
  Object.entries({
    every: "evry evey",
    weekday: "wkday wkdy",
    weekdays: "wkdays wkdys",
    weekend: "wkend wknd",
    weekends: "wkends wknds",
    weekly: "wkly",
    monthly: "mthly",
    hourly: "hrly",
    quarterly: "qtrly",
    today: "2day",
    tomorrow: "2moro 2morrow 2mrw tmrw tmrow tomoz tomo tmr tmw tmoro tomorow tommorow tommorrow",
    tonight: "tonite 2nite",
    morning: "morn",
    afternoon: "arvo",
    night: "nite",
    next: "nxt",
    between: "btwn",
    except: "excl",
    please: "pls plz",
    thanks: "thx",
    tuesday: "teusday",
    wednesday: "wensday wednsday",
    thursday: "thrusday",
  }).flatMap(([word, spellings]) => spellings.split(" ").map((spelling) => [spelling, word] as const)),
);

/** The usual spelling of a word in lower case. */
export const writtenOut = (word: string): string => SHORTHAND.get(word) ?? word;

/** Short words are left out: one slip away from "March" or "night" lie other real words. */
const CORRECTABLE = [
  ...WEEKDAY_NAMES.flatMap((name) => [name, `${name}s`]),
  ...MONTH_NAMES.filter((name) => name.length > 5),
  ..."every daily weekly monthly yearly quarterly annually hourly fortnightly weekday weekdays weekend weekends".split(
    " ",
  ),
  ..."tomorrow tonight morning afternoon evening midnight minutes between starting except".split(" "),
].map((word) => word.toLowerCase());

function isOneSlipFrom(typed: string, word: string): boolean {
  const at = [...typed, ""].findIndex((letter, index) => letter !== word[index]);
  const [rest, wanted] = [typed.slice(at), word.slice(at)];
  const swapped = rest.slice(1, 2) + rest.slice(0, 1) + rest.slice(2);
  return (
    at > 0 &&
    (rest.slice(1) === wanted.slice(1) || rest.slice(1) === wanted || rest === wanted.slice(1) || swapped === wanted)
  );
}

/** The one schedule word that is a letter away, if there is only one: "Thuesday" could be either of two days. */
export function corrected(typed: string): string | null {
  if (typed.length < 5 || CORRECTABLE.includes(typed)) return null;
  const [only, another] = CORRECTABLE.filter((word) => isOneSlipFrom(typed, word));
  return only && !another ? only : null;
}
