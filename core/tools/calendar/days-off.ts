import ICAL from "ical.js";
import { DateTime } from "luxon";

/** "YYYY-MM-DD", both included. */
export interface DayRange {
  from: string;
  until: string;
}

type Time = InstanceType<typeof ICAL.Time>;
type Event = InstanceType<typeof ICAL.Event>;
type Component = InstanceType<typeof ICAL.Component>;

// Takes a bare date where the standard demands VALUE=DATE, as hand-written calendars have it.
ICAL.design.strict = false;

/** As it is written, except that a time in UTC which is not the edge of a UTC day is read in `zone`. */
function wallClock(time: Time, zone: string): DateTime {
  const written = DateTime.fromISO(time.toString(), { zone: "utc" });
  const isShifted = time.zone === ICAL.Timezone.utcTimezone && !["00:00", "23:59"].includes(written.toFormat("HH:mm"));
  return isShifted ? written.setZone(zone).setZone("utc", { keepLocalTime: true }) : written;
}

/** The days that an event covers whole. Some programs write a whole day as midnight to midnight, or to 23:59. */
function daysCovered(start: Time, end: Time, zone: string, { from, until }: DayRange): string[] {
  const first = wallClock(start, zone).minus(1).startOf("day").plus({ days: 1 });
  const after = wallClock(end, zone).plus({ minutes: 1 }).startOf("day");
  // An all-day event that ends on its own start date is against the standard, and common.
  const last = start.isDate && after <= first ? first : after.minus({ days: 1 });
  const days: string[] = [];
  const stop = DateTime.min(last, DateTime.fromISO(until, { zone: "utc" }));
  for (
    let day = DateTime.max(first, DateTime.fromISO(from, { zone: "utc" }));
    day <= stop;
    day = day.plus({ days: 1 })
  ) {
    days.push(day.toISODate() ?? "");
  }
  return days;
}

/** Google's holiday calendars also list days such as Valentine's, and mark them so. */
const isDayOff = (event: Event): boolean =>
  String(event.component.getFirstPropertyValue("status")).toUpperCase() !== "CANCELLED" &&
  !/^observance\b/i.test(event.description ?? "");

function* occurrencesOf(event: Event, until: string): Generator<{ item: Event; startDate: Time; endDate: Time }> {
  if (!event.isRecurring()) return yield { item: event, startDate: event.startDate, endDate: event.endDate };
  // With extra dates and no rule, the library leaves the start itself out.
  if (!event.component.hasProperty("rrule")) yield event.getOccurrenceDetails(event.startDate);
  const starts = event.iterator();
  for (let start = starts.next(); start && start.toString().slice(0, 10) <= until; start = starts.next()) {
    yield event.getOccurrenceDetails(start);
  }
}

/** The whole days that an ICS calendar's events cover within `range`, sorted. Throws if the text is no calendar. */
export function daysOff(ics: string, zone: string, range: DayRange): string[] {
  const parsed = ICAL.parse(ics.replace(/(?<![ \t])[ \t]+$/gm, "").trim());
  const calendars = (typeof parsed[0] === "string" ? [parsed] : parsed).map(
    (root: unknown[]) => new ICAL.Component(root),
  );
  const components: Component[] = calendars.flatMap((calendar: Component) => calendar.getAllSubcomponents("vevent"));
  const dated = components.filter((component) => component.hasProperty("dtstart"));
  const series = Map.groupBy(dated, (component) => component.getFirstPropertyValue("uid") ?? component);
  const days = [...series.values()].flatMap((related) => {
    const exceptions = related.filter((component) => component.hasProperty("recurrence-id"));
    const masters = related.filter((component) => !exceptions.includes(component));
    const events =
      masters.length > 0
        ? masters.map((master) => new ICAL.Event(master, { exceptions }))
        : exceptions.map((lone) => new ICAL.Event(lone));
    return events
      .flatMap((event) => [...occurrencesOf(event, range.until)])
      .flatMap(({ item, startDate, endDate }) => (isDayOff(item) ? daysCovered(startDate, endDate, zone, range) : []));
  });
  return [...new Set(days)].sort();
}
