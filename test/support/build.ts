import { execFileSync } from "node:child_process";
import { join } from "node:path";

export default function setup() {
  execFileSync(process.execPath, [join(import.meta.dirname, "../../esbuild.mjs")], { stdio: "inherit" });
}
