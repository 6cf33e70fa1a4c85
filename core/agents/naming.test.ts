import { expect, it } from "vitest";
import { namedIn } from "./naming.ts";

const team = [
  ...["analyst", "inbox", "support"].map((name) => ({ id: name, name, ownerId: null })),
  { id: "own", name: "deal scout", ownerId: "mia" },
];

it.for([
  ["Read it, then give it to the Analyst.", ["analyst"]],
  ["Hand anything that needs to be counted to the analyst\nPost the rest", ["analyst"]],
  ["Ask the analyst for the numbers, and @support checks them", ["analyst", "support"]],
  ["Pass it to my deal scout if it is cheap", ["deal scout"]],
  ["Give it to my inbox agent", ["inbox"]],
  ["Summarise it and pass it to my inbox.", []],
  ["Give a link to the support page", []],
  ["Read what the analyst wrote to the inbox", []],
  ["Mail sam@support.example.com", []],
])("finds whom an instruction calls in: %j", ([text, names]) => {
  expect(namedIn(team, text).map(({ name }) => name)).toEqual(names);
});
