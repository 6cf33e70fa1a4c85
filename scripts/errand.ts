import { Command } from "commander";
import { Refusal } from "../core/store/refusal.ts";
import manifest from "../package.json" with { type: "json" };
import { environment, readSettings, type Settings } from "./settings.ts";

const settings = (): Settings => readSettings(environment());

const program = new Command("errand")
  .description(`${manifest.description}\nSettings come from the environment and from .env in the current folder.`)
  .version(manifest.version);

program
  .command("start")
  .description("run the scheduler, the bots and the dashboard")
  .action(async () => (await import("./start.ts")).start(settings()));

program
  .command("login")
  .description("print a one-time link that signs the owner in to the dashboard")
  .action(async () => (await import("./login.ts")).login(settings()));

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof Refusal)) throw error;
  console.error(`errand: ${error.message}`);
  process.exit(1);
}
