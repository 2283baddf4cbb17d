// npm run package [-- PLATFORM...]   Writes a .vsix for each platform, or those named, into the project's folder.
import { statSync } from "node:fs";
import { basename, join } from "node:path";
import { macHelperObstacle } from "./packaging/helper/macos-signing.ts";
import { PLATFORMS, platformNamed } from "./packaging/helper/platforms.ts";
import { buildVsix } from "./packaging/vsix.ts";

const names = process.argv.slice(2);
for (const name of names.length > 0 ? names : Object.keys(PLATFORMS)) {
  const obstacle = name === "darwin-arm64" ? macHelperObstacle() : undefined;
  if (obstacle && names.length === 0) {
    console.log(`Skipping ${name}: ${obstacle}`);
    continue;
  }
  try {
    const vsix = await buildVsix(platformNamed(name), join(import.meta.dirname, ".."));
    console.log(`${basename(vsix)} (${Math.round(statSync(vsix).size / 1e6)} MB)`);
  } catch (error) {
    console.error(`No .vsix for ${name}: ${(error as Error).message}`);
    process.exitCode = 1;
  }
}
