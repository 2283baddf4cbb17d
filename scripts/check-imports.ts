// Checks that the product's imports run one way, and that input is sent from one file.
import { globSync, readFileSync } from "node:fs";
import { brokenRules, findCycle, importsOf, sendsInput } from "./import-rules.ts";

const files = globSync("{src,native-helper,webview-ui}/**/*.{ts,tsx}");
const imports = files.flatMap((file) =>
  importsOf(file, readFileSync(file, "utf8")).map((target) => ({ file, target })),
);
const faults = imports.flatMap(({ file, target }) =>
  brokenRules(file, target).map((rule) => `${file} imports ${target}, but ${rule}.`),
);
// Biome looks for cycles too, but passes over imports of types.
const cycle = findCycle(imports.filter(({ file }) => /^native-helper\/(engine|gate)\//.test(file)));
if (cycle) faults.push(`These files import one another in a circle: ${cycle.join(" > ")}.`);
for (const file of files.filter((each) => sendsInput(each, readFileSync(each, "utf8"))))
  faults.push(`${file} sends input, but only the pipeline may.`);
if (imports.length === 0) faults.push("No imports were found. Run this from the project's root.");

for (const fault of faults) console.error(fault);
console.log(`Checked ${imports.length} imports in ${files.length} files.`);
process.exitCode = faults.length > 0 ? 1 : 0;
