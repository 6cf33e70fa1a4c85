import { describe, expect, it } from "vitest";
import { describeSchedule, extractSchedule } from "./index.ts";

const extract = (sentence) =>
  extractSchedule(sentence, { zone: "America/New_York", now: new Date("2027-01-13T15:20:00Z") });
const today = (time) => `Once on Wed 13 Jan 2027 at ${time}`;
const tomorrow = (time) => `Once on Thu 14 Jan 2027 at ${time}`;

describe("splitting timing from text", () => {
  it.each([
    ["in 1 minute to stretch", today("10:21"), "stretch"],
    ["in 5 minutes, Check  THE oven!", today("10:25"), "Check  THE oven!"],
    ["in 5 minutes that the tea is ready.", today("10:25"), "the tea is ready."],
    ["to call mum tomorrow at 9", tomorrow("09:00"), "call mum"],
    ["tomorrow to call Bob at 5pm", tomorrow("17:00"), "call Bob"],
    ["every weekday at 9 to check in", "Every weekday at 09:00", "check in"],
    ["at 9am to stretch every day", "Every day at 09:00", "stretch"],
    ["to check in in 5 minutes", today("10:25"), "check in"],
    ["in 5 min :tada: party", today("10:25"), ":tada: party"],
    ["to do that tomorrow", tomorrow("09:00"), "do that"],
    ["to stretch for 5 minutes every hour", "Every hour", "stretch for 5 minutes"],
    ["about the 3pm meeting at 2:45pm", today("14:45"), "about the 3pm meeting"],
    ["in 10 minutes to join the call at 3pm", today("10:30"), "join the call at 3pm"],
    ["at 5pm to prepare for tomorrow", today("17:00"), "prepare for tomorrow"],
    ["tomorrow at 9am to book dinner in the evening", tomorrow("09:00"), "book dinner in the evening"],
    ["tomorrow to enjoy the sun", tomorrow("09:00"), "enjoy the sun"],
    ["tomorrow to review PR 12", tomorrow("09:00"), "review PR 12"],
    ["to open example.com/today in 1 hour", today("11:20"), "open example.com/today"],
    ["every Monday to plan this week", "Every Monday at 09:00", "plan this week"],
    ["every Monday to send the weekly report", "Every Monday at 09:00", "send the weekly report"],
    ['tomorrow to "call Bob at 5pm"', tomorrow("09:00"), '"call Bob at 5pm"'],
    ["0 9 * * * to stretch", "At 09:00 (cron 0 9 * * *)", "stretch"],
    ["every day at 9 except Sundays and Saturdays to run", "Every weekday at 09:00", "run"],
    ["to pay rent on the first of every month at 9", "Every month on the 1st at 09:00", "pay rent"],
    ["at 5pm to pay rent on the first", "Once on Mon 1 Feb 2027 at 17:00", "pay rent"],
    ["tomorrow to call at 5pm EST", tomorrow("17:00"), "call"],
    ["tomorrow at 9 to book a hotel in Tokyo", tomorrow("09:00"), "book a hotel in Tokyo"],
    ["every day at 9 to plan today", "Every day at 09:00", "plan today"],
    ["to pay a week on Friday", "Once on Fri 22 Jan 2027 at 09:00", "pay"],
    [
      "Monday at 9 to prepare the talk on Friday at 3pm",
      "Once on Mon 18 Jan 2027 at 09:00",
      "prepare the talk on Friday at 3pm",
    ],
    ["tomorrow", tomorrow("09:00"), ""],
  ])("%s", (sentence, description, rest) => {
    const result = extract(sentence);
    expect(result).toMatchObject({ ok: true, rest });
    expect(describeSchedule(result.schedule)).toBe(description);
  });

  it("gives the timing words from both ends", () => {
    expect(extract("Tomorrow to call Bob at 5pm").when).toBe("Tomorrow at 5pm");
  });

  it("keeps a long text whole", () => {
    const text = "water the plants\nand feed the cat; ".repeat(110).trim();
    expect(extract(`in 1 hour to ${text}`).rest).toBe(text);
  });

  it("offers whole sentences as choices", () => {
    expect(extract("to call Bob tomorrow at 5").choices.map(extract)).toMatchObject([
      { rest: "call Bob", schedule: { at: "2027-01-14T10:00:00.000Z" } },
      { rest: "call Bob", schedule: { at: "2027-01-14T22:00:00.000Z" } },
    ]);
  });
});

describe("timing that would be lost in the text", () => {
  it.each([
    "to buy milk",
    "tomorrow at 9 Sofia is coming",
    "every day at 9 to do push-ups 10 times",
    "today at 06:24 to stretch",
    "at 5 to 6pm to be free",
    "to call at 5 or 6pm",
    "tomorrow after lunch to call",
    "tomorrow to call mum at half 5",
    "tomorrow to call Bob at 5pm about the party",
    "tomorrow at 9 to book dinner in the evening",
    "tomorrow at 9 to call Bob and again at 5pm",
    "tomorrow at 9 to stretch every day",
    "every day at 9 to stretch until Friday",
    "every day at 9 to take pills for 2 weeks",
    "every day at 9 to take pills this week",
    "every 2 hours to drink water today",
    "0 9 * * * to stretch until Friday",
    "at 5pm to call mum next week",
    "to leave 10 minutes before 5pm",
  ])("refuses %s", (sentence) => {
    expect(extract(sentence).ok).toBe(false);
  });
});
