import { once } from "node:events";
import { copyFile, mkdtemp, rm, writeFile } from "node:fs/promises";
import { request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { createVSIX } from "@vscode/vsce";

/** `kept` is an object that lasts from one function to the next. */
type InEditor = (host: { vscode: any; context: any; kept: any }, ...args: any[]) => unknown;

/** Packs an extension that runs test code in the editor. `contributes` goes into its manifest. */
export async function makeProbe(contributes: object = {}) {
  const folder = await mkdtemp(join(tmpdir(), "probe-"));
  const [vsix, socketPath] = [join(folder, "probe.vsix"), join(folder, "probe.sock")];
  await copyFile(join(import.meta.dirname, "probe.cjs"), join(folder, "probe.cjs"));
  const manifest = {
    name: "probe",
    publisher: "tests",
    version: "1.0.0",
    engines: { vscode: "^1.104.0" },
    main: "probe.cjs",
    files: ["probe.cjs"],
    activationEvents: ["onStartupFinished"],
    contributes,
  };
  await writeFile(join(folder, "package.json"), JSON.stringify(manifest));
  await createVSIX({
    cwd: folder,
    packagePath: vsix,
    dependencies: false,
    skipLicense: true,
    allowMissingRepository: true,
  });

  /** Runs `work` in the editor. It travels as source, so it sees only its arguments, which are JSON like its result. */
  async function run(work: InEditor, ...args: unknown[]): Promise<any> {
    const sent = request({ socketPath, method: "POST", agent: false });
    sent.end(JSON.stringify({ source: String(work), args }));
    const [response] = await once(sent, "response");
    const { value, error }: any = await json(response);
    if (error) throw new Error(`In the editor: ${error}`);
    return value;
  }

  async function ready() {
    for (const deadline = Date.now() + 120_000; ; await delay(250)) {
      try {
        return await run(({ vscode }) => vscode.extensions.getExtension("deskhand.deskhand").activate().then(Boolean));
      } catch (error) {
        if (Date.now() > deadline || !(error as NodeJS.ErrnoException).code) throw error;
      }
    }
  }

  const remove = () => rm(folder, { recursive: true, force: true });
  return { vsix, env: { PROBE_SOCKET: socketPath }, run, ready, remove };
}
