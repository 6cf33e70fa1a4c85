import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    globalSetup: "test/support/global-setup.ts",
    testTimeout: 60_000,
    hookTimeout: 60_000,
    // Most of the time goes on waiting for real timers and sockets, so more files at once than cores pays.
    maxWorkers: 3,
    silent: "passed-only",
    expect: { poll: { timeout: 15_000, interval: 25 } },
  },
});
