import { SIGN_IN_MINUTES } from "../core/people/sessions.ts";
import { systemClock } from "../core/store/clock.ts";
import { type App, startApp } from "./app.ts";
import type { Settings } from "./settings.ts";

function whatIsConnected({ databaseUrl, dataFolder, model, apiKey }: Settings, { core }: App): string[] {
  const price = core.models?.priced === false ? " (price unknown, so runs are capped by tokens)" : "";
  const parts = {
    Database: databaseUrl ? "Postgres, from DATABASE_URL" : `embedded, in ${dataFolder}`,
    "Web chat": "ready",
    Model: model
      ? `${model.model} at ${new URL(model.baseUrl).host}${price}`
      : "not connected: set OPENAI_API_KEY. Reminders work without one.",
    Slack:
      core.surfaces.get("slack")?.health().detail ??
      "not connected: set SLACK_BOT_TOKEN and SLACK_APP_TOKEN (docs/slack.md)",
    API: apiKey ? "on" : "off: set ERRAND_API_KEY",
  };
  return Object.entries(parts).map(([name, state]) => `  ${name.padEnd(9)} ${state}`);
}

export async function start(settings: Settings): Promise<void> {
  const app = await startApp(settings, systemClock);
  // Ctrl-C can arrive twice, from the terminal and from the launcher, so the listeners stay on.
  const asked = new Promise((resolve) => process.on("SIGINT", resolve).on("SIGTERM", resolve));
  asked.then(app.stop).finally(() => process.exit());

  // Once there is an owner, their link is shown only to someone at the terminal, and stays out of collected logs.
  const signIn =
    !app.claimed || process.stdout.isTTY
      ? `Sign in (works once, for ${SIGN_IN_MINUTES} minutes):\n  ${await app.ownerSignInLink()}`
      : "For a sign-in link, run `errand login` (`npm run login` in a checkout).";
  console.log([`Errand is running at ${app.core.publicUrl}`, ...whatIsConnected(settings, app), signIn].join("\n"));
}
