import { defineConfig } from "vitest/config";
import { shellForVitest } from "./scripts/shell-loader.ts";

export default defineConfig({
  plugins: [shellForVitest],
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/real-agents/**", ...(process.env.RELEASED_CREW ? [] : ["test/upgrade/**"])],
    globalSetup: "test/support/build-once.ts",
    setupFiles: "test/support/seed.ts",
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: 3,
    expect: { requireAssertions: true, poll: { timeout: 30_000, interval: 100 } },
  },
});
