import { zoneOfPlace } from "./places.ts";

const ZONE_NAME = /^[a-z][a-z0-9_+-]*(?:\/[a-z0-9_+-]+){0,2}$/;
const REGIONAL = /^(?:africa|america|antarctica|arctic|asia|atlantic|australia|europe|indian|pacific)\//;
const MAX_NAME_LENGTH = 64;

/** The properly spelled IANA name of a zone or a city. Offsets and abbreviations are not zones: Intl would take "EST" for Panama. */
export function resolveZone(text: string): string | null {
  if (text.length > MAX_NAME_LENGTH) return null;
  const place = zoneOfPlace(text);
  if (place) return place;
  const name = text
    .trim()
    .toLowerCase()
    .replace(/\s*\/\s*/g, "/")
    .replace(/\s+/g, "_");
  if (name === "utc" || name === "gmt") return "UTC";
  if (name.length <= 3 || !ZONE_NAME.test(name)) return null;
  const known = nameInIntl(name) ?? nameInIntl(name.replaceAll("_", "-"));
  if (
    known === null ||
    !REGIONAL.test(name) ||
    known.toLowerCase().replaceAll("-", "_") === name.replaceAll("-", "_")
  ) {
    return known;
  }
  // Intl answers some current names with retired ones (Asia/Calcutta, Europe/Kiev), so keep the person's.
  return name.replace(/(?<![a-z])[a-z]/g, (initial) => initial.toUpperCase());
}

export function nameInIntl(timeZone: string): string | null {
  try {
    return new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone;
  } catch {
    return null;
  }
}
