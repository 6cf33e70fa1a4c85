import { nameInIntl } from "./zones.ts";

/** Each name, its usual zone, and the zones whose people mean their own clock by it. */
const CLOCKS: [names: string, usual: string, own?: RegExp][] = [
  ["utc, gmt, z, zulu, universal, coordinated universal, greenwich mean", "UTC"],
  ["et, est, edt, eastern, us eastern", "America/New_York", /Toronto|Detroit|Panama|Jamaica|Cancun/],
  ["ct, cdt, central, us central", "America/Chicago", /Winnipeg|Mexico_City|Regina/],
  ["mt, mst, mdt, mountain, us mountain", "America/Denver", /Phoenix|Edmonton|Boise/],
  ["pt, pst, pdt, pacific, us pacific", "America/Los_Angeles", /Vancouver|Tijuana/],
  ["akst, akdt", "America/Anchorage"],
  ["hst", "Pacific/Honolulu"],
  ["adt, atlantic", "America/Halifax", /Puerto_Rico/],
  ["nst, ndt", "America/St_Johns"],
  ["brt", "America/Sao_Paulo"],
  ["bst, british summer", "Europe/London", /Dhaka/],
  ["wet, western european", "Europe/Lisbon"],
  [
    "cet, cest, central european, central europe",
    "Europe/Berlin",
    /Paris|Madrid|Rome|Amsterdam|Brussels|Vienna|Zurich|Stockholm|Oslo|Copenhagen|Warsaw|Prague|Budapest|Algiers|Tunis/,
  ],
  ["eet, eest, eastern european", "Europe/Athens", /Helsinki|Kyiv|Kiev|Bucharest|Sofia|Riga|Tallinn|Vilnius|Cairo/],
  ["msk", "Europe/Moscow"],
  ["wat", "Africa/Lagos"],
  ["sast", "Africa/Johannesburg"],
  ["gst, gulf", "Asia/Dubai"],
  ["pkt", "Asia/Karachi"],
  ["npt", "Asia/Kathmandu"],
  ["ict", "Asia/Bangkok"],
  ["wib", "Asia/Jakarta"],
  ["sgt", "Asia/Singapore"],
  ["hkt", "Asia/Hong_Kong"],
  ["pht", "Asia/Manila"],
  ["kst", "Asia/Seoul"],
  ["jst", "Asia/Tokyo"],
  ["awst", "Australia/Perth"],
  ["acst, acdt", "Australia/Adelaide", /Darwin/],
  ["aet, aest, aedt, australian eastern", "Australia/Sydney", /Brisbane|Melbourne|Hobart/],
  ["nzt, nzst, nzdt", "Pacific/Auckland"],
];

/** Names of several clocks: each zone, and where a person has to live for it to go without saying. */
const SHARED: Record<string, [zone: string, settledIn: RegExp][]> = {
  ist: [
    ["Asia/Kolkata", /Kolkata|Calcutta/],
    ["Europe/Dublin", /Dublin/],
    ["Asia/Jerusalem", /Jerusalem|Tel_Aviv/],
  ],
  cst: [
    [
      "America/Chicago",
      /^US\/|Chicago|New_York|Denver|Los_Angeles|Phoenix|Detroit|Toronto|Vancouver|Winnipeg|Edmonton/,
    ],
    ["Asia/Shanghai", /Shanghai|Taipei|Macau|Hong_Kong/],
    ["America/Mexico_City", /Mexico_City|Monterrey|Regina|Costa_Rica|Guatemala/],
  ],
  ast: [
    ["America/Halifax", /Halifax|Moncton/],
    ["America/Puerto_Rico", /Puerto_Rico|Santo_Domingo/],
    ["Asia/Riyadh", /Riyadh|Qatar|Kuwait|Baghdad|Bahrain/],
  ],
};

/** Zones that keep these offsets, in minutes, all year. */
const ODD_OFFSETS: Record<number, string> = {
  210: "Asia/Tehran",
  270: "Asia/Kabul",
  330: "Asia/Kolkata",
  345: "Asia/Kathmandu",
  390: "Asia/Yangon",
  525: "Australia/Eucla",
  570: "Australia/Darwin",
};

const CLOCKS_BY_NAME = new Map(CLOCKS.flatMap((clock) => clock[0].split(", ").map((name) => [name, clock] as const)));

export function isClockName(name: string): boolean {
  return CLOCKS_BY_NAME.has(name) || Object.hasOwn(SHARED, name);
}

/** What a name such as "pst" or "eastern" could mean to someone who lives in `ownZone`. */
export function zonesOfClock(name: string, ownZone: string): string[] {
  const [, usual, own] = CLOCKS_BY_NAME.get(name) ?? [];
  if (usual) return [own?.test(ownZone) ? ownZone : usual];
  const rivals = SHARED[name] ?? [];
  const settled = rivals.filter(([, settledIn]) => settledIn.test(ownZone));
  return (settled.length > 0 ? settled : rivals).map(([zone]) => zone);
}

export function zoneOfOffset(minutes: number): string | null {
  if (minutes === 0) return "UTC";
  if (minutes % 60 !== 0) return ODD_OFFSETS[minutes] ?? null;
  // IANA's signs are the reverse of everyone else's.
  return nameInIntl(`Etc/GMT${minutes > 0 ? "-" : "+"}${Math.abs(minutes) / 60}`);
}
