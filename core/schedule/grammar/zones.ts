import { zoneOfPlace } from "../places.ts";
import { isClockName, zoneOfOffset } from "../zone-names.ts";
import { resolveZone } from "../zones.ts";
import type { Facts } from "./facts.ts";
import type { Cursor } from "./tokens.ts";

/** "UTC+2", "GMT-05:00" */
function offset(cursor: Cursor): string | null {
  if (!cursor.take("utc", "gmt")) return null;
  const sign = cursor.take("+") ? 1 : cursor.take("-") ? -1 : 0;
  const digits = cursor.takeKind("clock") ?? cursor.takeKind("number") ?? "";
  const [, hours, minutes = 0] = /^(\d\d?)(?::?(\d\d))?$/.exec(digits) ?? [];
  return sign && hours ? zoneOfOffset(sign * (Number(hours) * 60 + Number(minutes))) : null;
}

/** "Europe/Berlin", "PST", "Tokyo time", "in London", "UTC+2" */
export function zoneClause(cursor: Cursor): Facts | null {
  cursor.take("in");
  const iana = cursor.takeKind("zone");
  const zone = iana
    ? resolveZone(iana)
    : (cursor.attempt(offset) ?? cursor.takeName(4, (name) => (isClockName(name) ? name : zoneOfPlace(name))));
  cursor.take("standard time", "daylight time", "time zone", "timezone", "time");
  return zone === null ? null : { zone };
}
