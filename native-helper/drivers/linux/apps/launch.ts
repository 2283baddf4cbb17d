import { homedir } from "node:os";
import { basename, isAbsolute } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { Problem } from "../../../../src/protocol/errors.ts";
import { quote } from "../../../../src/protocol/text.ts";
import { type StartedProgram, startProgram } from "../../../../src/shared/programs.ts";
import { cleanEnvironment } from "../../common/launcher/linux.ts";
import type { App, OpenRequest } from "../../driver.ts";
import { accessibleEnvironment } from "./accessibility.ts";
import type { Entry } from "./entries.ts";

const FILE_CODE = /%[fFuU]/;
/** Programs that run what they are given. */
const RUNNERS = /^((ba|da|z|k|c|fi)?sh|python[\d.]*|perl|ruby|node|java|wine|xdg-open|gio|exo-open)$/;

/** Always starts with a slash or a scheme, so that no program takes it for a flag. */
function argumentFor(code: string, { url, path }: OpenRequest, name: string): string {
  if (path !== undefined && isAbsolute(path)) return path;
  const parsed = url !== undefined && URL.canParse(url) ? new URL(url) : undefined;
  if (!parsed) throw new Problem("bad-arguments", `${quote(url ?? path ?? "")} is not a URL or an absolute path`);
  if (parsed.protocol === "file:" && !parsed.host)
    return /u/i.test(code) ? pathToFileURL(fileURLToPath(parsed)).href : fileURLToPath(parsed);
  if (/u/i.test(code) && !/^(javascript|data|vbscript):$/.test(parsed.protocol)) return parsed.href;
  throw new Problem("unsupported", `${quote(name)} does not open that kind of URL`, { next: "Give a path instead." });
}

/** The entry's command with the file or URL as one whole argument, in the place that the entry gives it. */
export function commandFor(entry: Entry, app: App, request: OpenRequest): string[] {
  if (entry.terminal) {
    throw new Problem("unsupported", `${quote(entry.name)} has no window of its own: it runs inside a terminal`);
  }
  const opening = request.url !== undefined || request.path !== undefined;
  const place = entry.command.findIndex((word) => FILE_CODE.test(word));
  if (opening) {
    const before = entry.command.slice(0, place).filter((word) => !word.startsWith("-") && !word.includes("="));
    // A code inside a longer word would put the name of a file into a script.
    const whole = /^(--[\w-]+=)?%[fFuU]$/.test(entry.command[place] ?? "");
    if (
      !whole ||
      RUNNERS.test(basename(before.at(-1) ?? "")) ||
      app.traits.includes("terminal") ||
      (request.path?.endsWith(".desktop") && entry.categories.includes("FileManager"))
    ) {
      throw new Problem("unsupported", `${quote(entry.name)} cannot be started with a file or a URL`, {
        next: "Open the app alone, and use its own Open command.",
      });
    }
  }
  return entry.command.flatMap((word, at) => {
    if (at === place && opening) return word.slice(0, -2) + argumentFor(word.slice(-2), request, entry.name);
    if (/^(--[\w-]+=)?%[a-zA-Z]$/.test(word) && !word.endsWith("%c")) return [];
    return word.replace(/%(.)/g, (_, code: string) => (code === "%" ? "%" : code === "c" ? entry.name : ""));
  });
}

/** The app gets a session of its own, so it outlives the helper. */
export function start([program = "", ...args]: string[], directory: string | undefined): StartedProgram {
  const clean = cleanEnvironment();
  const env = { ...clean, ...accessibleEnvironment(program, clean) };
  return startProgram(program, args, { cwd: directory ?? homedir(), env });
}
