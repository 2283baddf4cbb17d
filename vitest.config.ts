import { defineConfig } from "vitest/config";
import { inline, SUFFIX } from "./scripts/inline.ts";

export default defineConfig({
  plugins: [{ name: "inline", enforce: "pre", load: (id) => (SUFFIX.test(id) ? inline(id) : undefined) }],
  define: { DESKHAND_BUILD: JSON.stringify({ version: "0.0.0", id: "tests" }) },
  test: {
    // The other suites need a private Linux desktop.
    include:
      process.platform === "linux"
        ? ["test/**/*.test.ts"]
        : ["test/drivers/macos/**/*.test.ts", "test/{protocol,engine,gate,scripts}/**/*.unit.test.ts"],
    globalSetup: "test/support/build.ts",
    testTimeout: 120_000,
    hookTimeout: 180_000,
    expect: { requireAssertions: true, poll: { timeout: 15_000 } },
    maxWorkers: 2,
    // The cache knows only the entry file of a `?source` import, not what that imports.
    fsModuleCache: false,
  },
});
