import { type Block, note, paragraph, quote, strong } from "../delivery/message.ts";
import type { Kit } from "../tools/kit.ts";
import { type Autonomy, agentName, type Profile } from "./agents.ts";

export const AUTONOMY_WORDS: Record<Autonomy, string> = {
  1: "a person signs each action",
  2: "one yes covers a run's actions",
  3: "acts alone, and holds no tool that sends",
};

/** Only those that this installation has. */
export const toolsInWords = (kits: Kit[], { toolbox }: Profile): string =>
  kits.flatMap(({ name, label }) => (toolbox.includes(name) ? label : [])).join(", ") || "none, so it writes reports";

const aspectsOf = (kits: Kit[], profile: Profile): Record<string, string> => ({
  Name: agentName(profile.name),
  Role: profile.role,
  "Called in when": profile.callWhen || "it is asked",
  Job: profile.job || "none given",
  Tools: toolsInWords(kits, profile),
  Autonomy: `${profile.autonomy}, ${AUTONOMY_WORDS[profile.autonomy]}`,
  Model: profile.model ?? "the default",
  "Hand-offs": profile.takesHandOffs ? "takes them" : "takes none",
});

/** All of it but the name. */
export function profileBlocks(kits: Kit[], profile: Profile): Block[] {
  const { Name: _name, Job: _job, ...facts } = aspectsOf(kits, profile);
  const lines = Object.entries(facts).flatMap(([label, value]) => ["\n", strong(`${label}:`), ` ${value}`]);
  return [paragraph(...lines.slice(1)), ...(profile.job ? [quote(profile.job)] : [])];
}

/** Everything that differs, in full, before and after. */
export function changeBlocks(kits: Kit[], before: Profile, after: Profile): Block[] {
  const was = aspectsOf(kits, before);
  return Object.entries(aspectsOf(kits, after))
    .filter(([label, value]) => value !== was[label])
    .flatMap(([label, value]) => [note(`${label}, before:`), quote(was[label] ?? ""), note("After:"), quote(value)]);
}
