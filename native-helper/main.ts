/** The helper's entry point, and the one place that names a concrete driver. */
import { parseArgs } from "node:util";
import { defaultHome, prepareHome } from "../src/shared/home.ts";
import { HELPER_ENV } from "../src/shared/tuning.ts";
import { type Assembly, assemble } from "./assemble.ts";
import { createAndroidDriver } from "./drivers/android/index.ts";
import { createIosDriver } from "./drivers/ios/index.ts";
import { leaveEditorSnap } from "./drivers/linux/apps/sandbox.ts";
import { createLinuxDriver } from "./drivers/linux/index.ts";
import { createMacDriver } from "./drivers/macos/index.ts";
import { createWebDriver } from "./drivers/web/index.ts";
import { configFile } from "./gate/config.ts";
import { serve } from "./server/serve.ts";

function build(home: string): Assembly {
  const desktop = process.platform === "darwin" ? createMacDriver(home) : createLinuxDriver(home);
  const config = configFile(home);
  const android = createAndroidDriver({ adb: () => config.read().adbPath });
  return assemble(home, desktop, [createWebDriver(desktop), android, createIosDriver(desktop)]);
}

// The editor's Node needs this variable, but an Electron app that inherited it would start as bare Node.
delete process.env.ELECTRON_RUN_AS_NODE;
// Nor are these meant for the apps that the helper starts.
for (const name of Object.keys(HELPER_ENV)) delete process.env[name];
leaveEditorSnap(process.env);
// A write that fails, as on a full disk or past a quota, must not end the helper.
process.on("SIGXFSZ", () => undefined);
process.stderr.on("error", () => undefined);
// One driver's stray error must not end every other client's call.
process.on("unhandledRejection", (error) => console.error("Unhandled rejection:", error));
process.on("uncaughtException", (error) => console.error("Uncaught exception:", error));

const { values } = parseArgs({ options: { home: { type: "string" }, stay: { type: "boolean" } }, strict: false });
const home = prepareHome(typeof values.home === "string" ? values.home : defaultHome());
serve(home, () => build(home), values.stay === true).catch((error: unknown) => {
  console.error("The helper could not start:", error);
  process.exit(1);
});
