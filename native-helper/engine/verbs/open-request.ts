/** What `open` is asked to open, and the approvals that this needs. */
import { statSync } from "node:fs";
import { fileURLToPath, pathToFileURL } from "node:url";
import { distance } from "fastest-levenshtein";
import { Problem } from "../../../src/protocol/errors.ts";
import { fold, quote } from "../../../src/protocol/text.ts";
import type { Args } from "../../../src/protocol/verbs.ts";
import type { App, OpenRequest } from "../../drivers/driver.ts";
import { isOffered } from "../apps/admission.ts";
import type { CallContext } from "../context.ts";
import { existingPath } from "./paths.ts";

const SUGGESTIONS = 5;
const RUNNABLE =
  /\.(?:desktop|command|tool|terminal|app|workflow|scpt|sh|appimage|jar|pkg|webloc|fileloc|inetloc)\/?$/i;

function pathOf(url: string): string {
  try {
    return fileURLToPath(url);
  } catch (error) {
    throw new Problem("bad-arguments", `${quote(url)} names no file on this computer`, {
      next: "Give the file as path.",
      cause: error,
    });
  }
}

export function requestOf({ url, path, profile }: Args<"open">, app: App, context: CallContext): OpenRequest {
  if (url !== undefined && path !== undefined)
    throw new Problem("bad-arguments", "url and path cannot both be given", { next: "Leave one out." });
  const file =
    path ??
    (url && /^(?:\/|~\/)/.test(url)
      ? url
      : url && /^file:/i.test(url.trim()) && URL.canParse(url)
        ? pathOf(url)
        : undefined);
  if (file !== undefined) {
    const real = existingPath(file, context);
    return app.traits.includes("browser") && url?.startsWith("file:")
      ? { url, path: real, profile }
      : { path: real, profile };
  }
  if (url === undefined || app.traits.includes("device")) return { url, profile };
  const local = /^(?:localhost|127\.|\[::1\])/.test(url);
  const whole = /^[a-z][a-z\d+.-]*:(?!\d+(?:\/|$))/i.test(url.trim())
    ? url.trim()
    : `${local ? "http" : "https"}://${url.trim()}`;
  if (!URL.canParse(whole))
    throw new Problem("bad-arguments", `${quote(url)} is not a URL`, { next: "Give one such as https://example.com." });
  const { protocol, href } = new URL(whole);
  if (["javascript:", "data:", "view-source:", "file:"].includes(protocol)) {
    throw new Problem("unsupported", `a ${protocol} URL is not opened`, {
      next: "Use script to run code, and path for a file.",
    });
  }
  return { url: href, profile };
}

/** Asks for all that opening needs. A file or a link may start another program, which the app's approval does not cover. */
export async function admitOpening(app: App, { url, path, profile }: OpenRequest, context: CallContext): Promise<void> {
  const { gate, session, call } = context;
  const browser = app.traits.includes("browser");
  const web =
    url !== undefined &&
    /^(?:https?|about|chrome|edge|brave|opera|(?:chrome|moz|safari-web)-extension|devtools):/.test(url);
  await gate.admit(
    session,
    app,
    web && !app.traits.includes("device") ? url : undefined,
    app.running ? "open something in it" : "start it",
    call,
  );
  if (path !== undefined) {
    const stats = statSync(path);
    const runnable = RUNNABLE.test(path) || (stats.isFile() && (stats.mode & 0o111) !== 0);
    if (browser) await gate.admit(session, app, pathToFileURL(path).href, "open a file from this computer", call);
    else if (runnable)
      await gate.confirm(
        session,
        { kind: "file", app, action: "open a file that can run as a program", detail: path, covers: path },
        call,
      );
  } else if (url !== undefined && !web && !app.traits.includes("device")) {
    await gate.confirm(
      session,
      { kind: "file", app, action: "open a link that may start another program", detail: url, covers: url },
      call,
    );
  }
  if (profile === "debug") {
    const detail =
      "A debugging port has no password: any program on this computer can control the app through it until the app quits. If the app is running it is quit first, and unsaved work may be lost.";
    await gate.confirm(
      session,
      { kind: "relaunch", app, action: "start it with a debugging port", detail, covers: "" },
      call,
    );
  }
}

/** The refusal for an app that is not there, with the installed ones whose names come closest. */
export async function notInstalled(name: string, context: CallContext): Promise<Problem> {
  const { registry, call } = context;
  const wanted = fold(name);
  const gap = (other: string): number =>
    Math.min(...[other, ...other.split(" ")].map((part) => distance(fold(part), wanted)));
  const close = ((await call.race(Promise.resolve(registry.desktop.installedNames?.(call)))) ?? [])
    .filter((other) => gap(other) <= wanted.length / 2)
    .sort((a, b) => gap(a) - gap(b))
    .slice(0, SUGGESTIONS);
  const apps = await call.race(Promise.all(close.map((other) => registry.desktop.locate(other, call))));
  const lines = close.filter((_, index) => apps[index] && isOffered(apps[index], context)).map((other) => quote(other));
  const next =
    lines.length > 0 ? "Installed apps with a similar name:" : "Give its name as the system shows it, or its id.";
  return new Problem("no-app", `no installed app is called ${quote(name)}`, { next, lines });
}
