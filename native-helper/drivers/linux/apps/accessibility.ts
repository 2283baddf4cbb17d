/** Toolkits that stay off the accessibility bus unless they are told otherwise when they start. */
import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { javaEnvironment, wrapperFor } from "../../common/launcher/java.ts";
import { findProgram, ifThere, realPath } from "./entries.ts";

const GTK2_MODULES = ["gail", "atk-bridge"];
const LONGEST_SCRIPT = 100_000;

/** The distribution's own scripts run the system's Java. Any other script may bring its own. */
function javaOf(program: string): string | undefined {
  const path = realPath(findProgram(program) ?? program);
  if (basename(path) === "java") return path;
  const short = /^\/usr\/(?!local\/)/.test(path) && (ifThere(() => statSync(path).size) ?? Infinity) < LONGEST_SCRIPT;
  const script = short ? (ifThere(() => readFileSync(path, "latin1")) ?? "") : "";
  const java = script.startsWith("#!") && /\b(run_)?java\b/i.test(script) ? findProgram("java") : undefined;
  return java && realPath(java);
}

/** What to add to `env` so that this program shows its controls. */
export function accessibleEnvironment(program: string, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const modules = new Set([...(env.GTK_MODULES ?? "").split(":").filter(Boolean), ...GTK2_MODULES]);
  const java = javaOf(program);
  return {
    GTK_MODULES: [...modules].join(":"),
    GTK_A11Y: undefined,
    GNOME_ACCESSIBILITY: "1",
    ...(java && javaEnvironment(java, env)),
  };
}

/** What would give a running app a tree: starting it anew, a package, or nothing. It goes by the libraries that it has loaded. */
function remedyFor(pid: number | undefined): string {
  const maps = ifThere(() => readFileSync(`/proc/${pid}/maps`, "utf8")) ?? "";
  const library = (name: string): string | undefined => new RegExp(`/\\S*/${name}\\S*`).exec(maps)?.[0];
  const again = "quit it and start it with open";
  const install = (packages: string): string => ` For its controls, have the user install ${packages}, then ${again}.`;
  const [gtk2, jvm] = [library("libgtk-x11-2"), library("libjvm")];
  if (jvm && !wrapperFor(join(dirname(jvm), "../../bin/java"))) {
    if (!jvm.startsWith("/usr/lib")) return "";
    return install("libatk-wrapper-java-jni (java-atk-wrapper outside Debian and Ubuntu)");
  }
  if (gtk2 && !jvm) {
    const modules = ifThere(() => readdirSync(join(dirname(gtk2), "gtk-2.0/modules"))) ?? [];
    if (!GTK2_MODULES.every((name) => modules.includes(`lib${name}.so`)))
      return install("libgail-common and libatk-adaptor (at-spi2-atk outside Debian and Ubuntu)");
  }
  // Its toolkit was built without accessibility, if it has been told and still shows nothing.
  if (ifThere(() => readFileSync(`/proc/${pid}/environ`, "latin1"))?.includes("GNOME_ACCESSIBILITY=1")) return "";
  return jvm || library("lib(gtk-|Qt\\dGui|xul)") ? ` For its controls, ${again}.` : "";
}

export function treelessAdvice(pid: number | undefined): string {
  return `This app shows no controls through accessibility. Its text is read from pixels, and input needs foreground.${remedyFor(pid)}`;
}
