import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startPostgres } from "./postgres.ts";
import { PROGRAMS } from "./programs.ts";

export default async function setUp({ provide }) {
  for (const [name, { path, hint }] of Object.entries(PROGRAMS)) {
    if (path) continue;
    if (process.env.CI) throw new Error(`CI needs ${name}: ${hint}.`);
    console.warn(`Skipping the tests that need ${name}: ${hint}.`);
  }
  const scratch = mkdtempSync(join(tmpdir(), "errand-test-"));
  // Builds the product, and makes the embedded database once for every test to copy.
  const template = join(scratch, "template");
  execFileSync(process.execPath, [join(import.meta.dirname, "../../scripts/launcher.mjs"), "login"], {
    cwd: scratch,
    env: { PATH: process.env.PATH, ERRAND_DATA_DIR: template },
  });
  const postgres = PROGRAMS.postgres.path && (await startPostgres(["fsync=off", "max_connections=300"]));
  provide("setUp", { scratch, template, postgresUrl: postgres?.url });
  return async () => {
    await postgres?.stop();
    rmSync(scratch, { recursive: true, force: true });
  };
}
