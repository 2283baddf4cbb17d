// npm's `prepare`: builds dist/. It is JavaScript because it may run on Node 20, before anything is installed.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, realpathSync, renameSync, unlinkSync } from "node:fs";
import { join } from "node:path";

const root = realpathSync(".");
const { npm_config_global_prefix: prefix = "", npm_package_name: name, _PACOTE_NO_PREPARE_: cloning } = process.env;
const globals = join(prefix, "lib/node_modules");
const place = join(globals, name);

function npm(...args) {
  execFileSync("npm", [...args, "--global=false", "--location=project", `--prefix=${root}`], {
    stdio: ["ignore", 2, 2],
  });
}

/**
 * For a git URL, npm makes a clone and runs `npm install` in it. Under `--global` that install is global as well: it
 * fetches nothing that the build needs, and swaps the folder being filled for a link to the clone, which is then deleted.
 */
if (cloning && existsSync(place) && realpathSync(place) === root) {
  const setAside = readdirSync(globals).find((entry) => new RegExp(`^\\.${name}-\\w{8}$`).test(entry));
  unlinkSync(place);
  if (setAside) renameSync(join(globals, setAside), place);
  else mkdirSync(place);
  npm("ci", "--ignore-scripts", "--include=dev", "--no-audit");
  // A dependency that was being unpacked during the swap has lost files, so the package brings its own.
  npm("pkg", "set", "--json", "bundleDependencies=true");
}
// npm has put node_modules/.bin on the PATH, and with it the project's own Node.
execFileSync("node", ["esbuild.mjs"], { stdio: "inherit" });
