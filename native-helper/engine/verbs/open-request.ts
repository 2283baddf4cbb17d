/** What `open` is asked to open. */

import { fileURLToPath } from "node:url";
import { distance } from "fastest-levenshtein";
import { Problem } from "../../../src/protocol/errors.ts";
import { fold, quote } from "../../../src/protocol/text.ts";
import type { Args } from "../../../src/protocol/verbs.ts";
import type { App, OpenRequest } from "../../drivers/driver.ts";
import type { Access } from "../../gate/access.ts";
import type { CallContext } from "../context.ts";
import { existingPath } from "./paths.ts";

const SUGGESTIONS = 5;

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

/** The whole of an address that may lack its scheme. */
export function webAddressOf(url: string): string {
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
  return href;
}

export function requestOf({ url, path, profile }: Args<"open">, app: App, access: Access): OpenRequest {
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
    const real = existingPath(file, access);
    return app.traits.includes("browser") && url?.startsWith("file:")
      ? { url, path: real, profile }
      : { path: real, profile };
  }
  if (url === undefined || app.traits.includes("device")) return { url, profile };
  return { url: webAddressOf(url), profile };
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
  const lines = close
    .filter((_, index) => apps[index] && context.access.isOffered(apps[index]))
    .map((other) => quote(other));
  const next =
    lines.length > 0 ? "Installed apps with a similar name:" : "Give its name as the system shows it, or its id.";
  return new Problem("no-app", `no installed app is called ${quote(name)}`, { next, lines });
}
