/** Puts the GNOME Shell extension among the user's own, and switches it on. */
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Problem } from "../../../../../src/protocol/errors.ts";
import { runProgram } from "../../../../../src/shared/programs.ts";
import type { Call } from "../../../../call.ts";
import { cleanEnvironment } from "../../../common/launcher/linux.ts";
import { dataHome } from "../environment.ts";
import source from "./extension/main.gjs.ts?source";

const UUID = "deskhand@deskhand";
const OLDEST = 42;
/** From this version on, an extension is an ES module. */
const MODULES = 45;
const LIBRARIES = ["Clutter", "Gdk", "Gio", "GLib", "Meta", "Shell", "St"];
const SHELL_FILES = { Main: "ui/main", Config: "misc/config", KeyboardManager: "misc/keyboardManager" };

function entryFile(version: number): string {
  const files = Object.entries(SHELL_FILES);
  const create = `exported.create({ ${["Cairo", ...LIBRARIES, ...Object.keys(SHELL_FILES)].join(", ")}, global })`;
  const lines =
    version >= MODULES
      ? [
          'import Cairo from "cairo";',
          ...LIBRARIES.map((name) => `import ${name} from "gi://${name}";`),
          ...files.map(([name, path]) => `import * as ${name} from "resource:///org/gnome/shell/${path}.js";`),
          source,
          `export default class { constructor() { Object.assign(this, ${create}); } }`,
        ]
      : [
          "const Cairo = imports.cairo;",
          `const { ${LIBRARIES.join(", ")} } = imports.gi;`,
          ...files.map(([name, path]) => `const ${name} = imports.${path.replace("/", ".")};`),
          source,
          `function init() { return ${create}; }`,
        ];
  return `${lines.join("\n")}\n`;
}

async function output(program: string, args: string[], { signal }: Call): Promise<string> {
  const { ok, stdout, stderr } = await runProgram(program, args, { env: cleanEnvironment(), signal });
  if (!ok) throw new Problem("unavailable", `${program} failed: ${stderr.trim()}`);
  return stdout.toString().trim();
}

/** Resolves to what the user should do next. */
export async function installExtension(call: Call): Promise<string> {
  const version = Number(/\d+/.exec(await output("gnome-shell", ["--version"], call))?.[0]);
  if (!(version >= OLDEST)) throw new Problem("unsupported", `the extension needs GNOME Shell ${OLDEST} or later`);
  const folder = join(dataHome(), "gnome-shell/extensions", UUID);
  const description = "Tells Deskhand where windows are, takes their pictures, and raises, moves and closes them.";
  const metadata = { uuid: UUID, name: "Deskhand", description, "shell-version": [String(version)] };
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "extension.js"), entryFile(version));
  writeFileSync(join(folder, "metadata.json"), JSON.stringify(metadata, null, 2));

  // `gnome-extensions enable` knows only the extensions that were there at log-in.
  const setting = (...args: string[]): Promise<string> =>
    output("gsettings", [args.length > 1 ? "set" : "get", "org.gnome.shell", ...args], call);
  for (const key of ["enabled-extensions", "disabled-extensions"]) {
    const others = (await setting(key)).match(/'[^']*'/g)?.filter((name) => name !== `'${UUID}'`) ?? [];
    await setting(key, `[${[...others, ...(key === "enabled-extensions" ? [`'${UUID}'`] : [])].join(", ")}]`);
  }
  const off = (await setting("disable-user-extensions")) === "true";
  return `Deskhand's GNOME Shell extension is installed. ${off ? "Switch extensions on in the Extensions app, then log" : "Log"} out and in again to start it.`;
}
