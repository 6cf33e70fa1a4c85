import { MONTH_NAMES, WEEKDAY_NAMES } from "./calendar.ts";

export function listed(items: string[]): string {
  return items.length > 1 ? `${items.slice(0, -1).join(", ")} and ${items.at(-1)}` : items.join();
}

/** "week" or "2 weeks", to follow "every" */
export function counted(count: number, unit: string): string {
  return count === 1 ? unit : `${count} ${unit}s`;
}

/** "3rd"; and from the end, "last" and "2nd last" */
export function ordinal(nth: number): string {
  if (nth < 0) return nth === -1 ? "last" : `${ordinal(-nth)} last`;
  const isTeen = nth % 100 > 10 && nth % 100 < 14;
  return `${nth}${(!isTeen && ["th", "st", "nd", "rd"][nth % 10]) || "th"}`;
}

export function weekdayName(weekday: number): string {
  return WEEKDAY_NAMES[weekday - 1] ?? "";
}

export function monthName(month: number): string {
  return MONTH_NAMES[month - 1] ?? "";
}
