import { defineConfig } from "vitest/config";
import { shellForVitest } from "./scripts/shell-loader.ts";

// Run through scripts/test-agents.sh, whose user may not be able to write in the checkout.
export default defineConfig({
  plugins: [shellForVitest],
  cacheDir: `${process.env.HOME}/vite`,
  test: {
    include: ["test/real-agents/**/*.test.ts"],
    setupFiles: "test/real-agents/require-isolation.ts",
    testTimeout: 300_000,
    hookTimeout: 120_000,
    maxWorkers: 1,
    expect: { requireAssertions: true, poll: { timeout: 90_000, interval: 250 } },
  },
});
