import { createRequire } from "node:module";
import type Holidays from "date-holidays";
import { DAY, type Day, dateOf, isoDay } from "./calendar.ts";
import { plainName } from "./places.ts";
import type { HolidaySource, Region } from "./schedule.ts";
import { nameInIntl } from "./zones.ts";

/** The library's list for the whole United Kingdom lacks the August bank holiday, so England stands in for it. */
const OTHER_NAMES = `GB-ENG uk,u k,gb,united kingdom,britain,great britain,british,english,england and wales,london
GB-SCT scottish;GB-WLS welsh;US us,u s,usa,america,american,united states;US-NY nyc,new york city;CA canadian
DE german,deutschland;DE-BY bavaria,bavarian,munich;DE-HE hesse;DE-NI lower saxony;DE-SN saxony;DE-TH thuringia
DE-NW nrw,north rhine westphalia;DE-RP rhineland palatinate;DE-ST saxony anhalt;DE-HH hamburg;DE-HB bremen
FR french;ES spanish;ES-CT catalonia;IT italian;NL dutch,holland;BE belgian;CH swiss;AT austrian;IE irish;PL polish
SE swedish;NO norwegian;DK danish;FI finnish;PT portuguese;GR greek;CZ czech,czech republic;TR turkish,turkey
JP japanese;CN chinese;KR korea,korean;IN indian;AU australian;AU-NSW nsw;NZ nz;BR brazilian;MX mexican;AE uae
HK hong kong;ZA south african;IL israeli;UA ukrainian;RU russian`;

let library: typeof Holidays | undefined;
let regionsByName: Map<string, Region[]> | undefined;
let countriesByZone: Map<string, string[]> | undefined;
const daysByRegionAndYear = new Map<string, Set<Day>>();

/** Loading takes a tenth of a second, which only schedules with holidays should pay. */
function loadLibrary(): typeof Holidays {
  library ??= createRequire(import.meta.url)("date-holidays") as typeof Holidays;
  return library;
}

function listRegions(): Map<string, Region[]> {
  const catalogue = new (loadLibrary())();
  const english = new Intl.DisplayNames("en", { type: "region" });
  const names = new Map<string, Region[]>();
  const add = (name: string, region: Region): void => {
    names.set(plainName(name), [...new Set(names.get(plainName(name))).add(region)]);
  };
  const byCode = new Map<string, Region>();
  for (const [country, listedName] of Object.entries(catalogue.getCountries("en"))) {
    const whole = { country, name: (english.of(country) ?? listedName).replace(/ \(.*/, "") };
    byCode.set(country, whole);
    for (const name of [whole.name, listedName, `${whole.name} ${country}`]) add(name, whole);
    for (const [state, name] of Object.entries(catalogue.getStates(country, "en") ?? {})) {
      const part = { country, state, name: name.replace(/^(?:Canton|Kanton) (?:of )?| ?[(/].*/g, "") };
      byCode.set(`${country}-${state}`, part);
      for (const suffix of ["", whole.name, country]) add(`${part.name} ${suffix}`, part);
      add(`${country} ${state}`, part);
    }
  }
  for (const region of byCode.values()) {
    if (names.get(plainName(region.name))?.length !== 1) region.name += `, ${region.country}`;
  }
  for (const entry of OTHER_NAMES.split(/[;\n]/)) {
    const [code = "", ...words] = entry.split(" ");
    const region = byCode.get(code);
    if (region) for (const name of words.join(" ").split(",")) names.set(name, [region]);
  }
  return names;
}

/** More than one for a name such as Georgia. */
export function regionsNamed(name: string): Region[] {
  regionsByName ??= listRegions();
  return regionsByName.get(plainName(name)) ?? [];
}

function listCountriesByZone(): Map<string, string[]> {
  const countries = new Map<string, string[]>();
  for (const country of Object.keys(new (loadLibrary())().getCountries("en"))) {
    const locale = new Intl.Locale(`und-${country}`) as Intl.Locale & { getTimeZones(): string[] | undefined };
    for (const zone of locale.getTimeZones() ?? []) countries.set(zone, [...(countries.get(zone) ?? []), country]);
  }
  return countries;
}

/** Null unless the zone belongs to exactly one country. */
export function regionOfZone(zone: string): Region | null {
  countriesByZone ??= listCountriesByZone();
  const [country, rival] = countriesByZone.get(zone) ?? countriesByZone.get(nameInIntl(zone) ?? "") ?? [];
  if (!country || rival) return null;
  if (country === "GB") return regionsNamed("uk")[0] ?? null;
  const name = new Intl.DisplayNames("en", { type: "region" }).of(country)?.replace(/ \(.*/, "");
  return regionsNamed(`${name} ${country}`)[0] ?? null;
}

function publicHolidays({ country, state }: Region, year: number): Set<Day> {
  const key = `${country}-${state}-${year}`;
  let days = daysByRegionAndYear.get(key);
  if (days) return days;
  days = new Set();
  for (const { type, date, start, end } of new (loadLibrary())({ country, state }).getHolidays(year)) {
    // A holiday that begins in the afternoon leaves a working day.
    if (type !== "public" || Number(date.slice(11, 13)) >= 12) continue;
    const length = Math.max(1, Math.round((end.getTime() - start.getTime()) / DAY));
    for (let index = 0; index < length; index++) days.add(Date.parse(date.slice(0, 10)) / DAY + index);
  }
  daysByRegionAndYear.set(key, days);
  return days;
}

export function holidayTest(source: HolidaySource | undefined): (day: Day) => boolean {
  if (!source) return () => false;
  if ("url" in source) return (day) => source.dates.includes(isoDay(day));
  return (day) => {
    const { year, month } = dateOf(day);
    const years = month === 1 ? [year, year - 1] : [year];
    return years.some((each) => publicHolidays(source.region, each).has(day));
  };
}
