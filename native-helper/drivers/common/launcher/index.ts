import type { Launcher } from "./launcher.ts";
import { linuxLauncher } from "./linux.ts";
import { execDisclaimed, LAUNCH_VARIABLE, macLauncher } from "./macos.ts";

const mac = process.platform === "darwin";

// The copy of the helper that is to become a program does so as it loads, before it has touched anything.
const launch = process.env[LAUNCH_VARIABLE];
if (mac && launch) execDisclaimed(JSON.parse(launch));

export const launcher: Launcher = mac ? macLauncher : linuxLauncher;
