/** On Linux, Java shows its controls only if it is told to load a wrapper as it starts. */
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";

const WRAPPER_JARS = ["/usr/share/java", "/usr/lib64/java-atk-wrapper", "/usr/lib/java-atk-wrapper"].map((folder) =>
  join(folder, "java-atk-wrapper.jar"),
);
const WRAPPER_CLASS = "org.GNOME.Accessibility.AtkWrapper";

/** A Java that is told to load the wrapper, and lacks its library, does not start. */
export function wrapperFor(java: string): string | undefined {
  return existsSync(join(dirname(java), "../lib/libatk-wrapper.so")) ? WRAPPER_JARS.find(existsSync) : undefined;
}

/** What to add to `env` for the Java at this real path. */
export function javaEnvironment(java: string, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const jar = wrapperFor(java);
  const options = [`-Xbootclasspath/a:${jar}`, `-Djavax.accessibility.assistive_technologies=${WRAPPER_CLASS}`];
  return jar ? { JAVA_TOOL_OPTIONS: [env.JAVA_TOOL_OPTIONS ?? [], ...options].flat().join(" ") } : {};
}
