import { expect, it } from "vitest";
import { compare, isComparison } from "./comparisons.ts";

const holds = (text, x) => compare(text, new Map([["x", x]]));

it.for([
  ["{{x}} > 5", "12 open", true],
  ["{{x}}>=1,000", "$1,000.00", true],
  ["{{x}} < 200", "199,99 €", true],
  ["{{x}} > 1000", "1.200,50 €", true],
  ["{{x}} < 0", "−3", true],
  ["{{x}} < 1", ".5", true],
  ["{{x}} <= 4", "5", false],
  ["{{x}} = 5", "5.0", true],
  ["{{x}} != 5", "5.0", false],
  ["{{x}} = 5", "about 5", false],
  ['{{x}} == "All  Good"', " all good\n", true],
  ["{{ X }} contains urgent", "An URGENT mail", true],
  ["{{x}} does not contain “error”", "An error", false],
  ["{{x}} is empty", " \n", true],
  ['{{x}} != ""', "", false],
  ["{{x}} is not empty.", "{{x}} is empty", true],
])("%s, for %j, is %s", ([text, x, expected]) => {
  expect([isComparison(text), holds(text, x)]).toEqual([true, expected]);
});

it.for(["none", "3 of 4", "1.2.3"])("refuses to take %j for a number", (x) => {
  expect(() => holds("{{x}} > 1", x)).toThrow("is not one number");
});

it.for([
  "{{x}} is about money",
  "the total > 5",
  "{{x}} > 5 and {{x}} < 9",
  "{{x}} contains a or {{x}} contains b",
  "{{x}} >",
])("leaves %j to a model", (text) => expect(isComparison(text)).toBe(false));
