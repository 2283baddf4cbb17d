/** The toolkits that fixtures run on: Debian's, and the newer ones that scripts/setup.sh installs with micromamba. */
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

export interface Toolkit {
  name: string;
  /** The fixture that shows the form in it. */
  form: "gtk3" | "gtk4" | "qt";
  python: string;
  env?: Record<string, string>;
}

const fromCondaForge = (name: string, form: Toolkit["form"]): Toolkit => ({
  name,
  form,
  python: join(homedir(), ".cache/deskhand-dev", name, "bin/python"),
});

const WANTED = [fromCondaForge("gtk-4.14", "gtk4"), fromCondaForge("gtk-4.22", "gtk4")];

export const CURRENT: Toolkit[] = [...WANTED.filter(({ python }) => existsSync(python))];

const fromDebian = (form: Toolkit["form"]): Toolkit => ({ name: form, form, python: "/usr/bin/python3" });

export const GTK3 = fromDebian("gtk3");
export const ALL_TOOLKITS: Toolkit[] = [GTK3, fromDebian("gtk4"), fromDebian("qt"), ...CURRENT];

const missing = WANTED.filter((toolkit) => !CURRENT.includes(toolkit)).map(({ name }) => name);
if (missing.length > 0) console.log(`The suites on ${missing.join(", ")} were left out: they need micromamba.`);

/** The arguments with which a stage's `fixture` starts a script on this toolkit. */
export function on(toolkit: Toolkit, args: string[] = [], env = {}, script: string = toolkit.form) {
  return ["within", args, { ...env, ...toolkit.env, FIXTURE: script, FIXTURE_PYTHON: toolkit.python }] as const;
}
