import { existsSync, lstatSync, mkdirSync, readFileSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { messageOf, Problem } from "../protocol/errors.ts";
import { writeAtomically } from "../shared/atomic.ts";
import type { McpClient } from "./clients.ts";
import type { Entry, Fields } from "./entry.ts";
import { withJsonEntry } from "./json-entry.ts";
import { type Installation, writeLauncher } from "./launcher.ts";
import { withTomlEntry } from "./toml-entry.ts";

/** What describes a server that is reached by its address. A client that finds these may ignore `command`. */
// biome-ignore format: a table
const REMOTE_FIELDS = [
  "url", "httpUrl", "serverUrl", "headers", "headersHelper", "oauth", "auth",
  "bearer_token_env_var", "bearer_token", "http_headers", "env_http_headers", "oauth_resource",
];

/** Saves a copy under the first of `.bak`, `.bak.2` and so on that is free, unless an earlier one holds this text. */
function backUp(file: string, text: string): void {
  for (let number = 1; ; number++) {
    const copy = number === 1 ? `${file}.bak` : `${file}.bak.${number}`;
    const found = lstatSync(copy, { throwIfNoEntry: false });
    if (!found) writeAtomically(copy, text, statSync(file).mode);
    if (!found || (found.isFile() && readFileSync(copy, "utf8") === text)) return;
  }
}

/** Rewrites the client's file with Deskhand's entry set or removed. Returns whether anything had to change. */
function edit({ file, format, section }: McpClient, fields: Fields | undefined): boolean {
  try {
    const exists = existsSync(file);
    const whole = exists ? new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(readFileSync(file)) : "";
    const text = whole.replace(/^\ufeff/, "");
    const edited = (format === "json" ? withJsonEntry : withTomlEntry)(text, section, "deskhand", fields);
    if (edited === text) return false;
    mkdirSync(dirname(file), { recursive: true });
    if (exists) backUp(file, whole);
    writeAtomically(file, whole.slice(0, whole.length - text.length) + edited);
    return true;
  } catch (error) {
    throw new Problem("bad-file", `${file} was left alone: ${messageOf(error)}`, {
      next: "Put that right, then try again.",
    });
  }
}

function tuned(defaults: Entry, old: Entry): Entry {
  const merge = (ours: unknown, theirs: unknown): unknown =>
    Array.isArray(ours) && Array.isArray(theirs) ? [...new Set([...theirs, ...ours])] : (theirs ?? ours);
  return Object.fromEntries(Object.entries(defaults).map(([key, ours]) => [key, merge(ours, old[key])]));
}

/** The fields that keep an entry from being a command, each as undefined. */
function remoteFields(old: Entry): Entry {
  const transports = ["type", "transport"].filter((key) => old[key] !== "stdio");
  return Object.fromEntries(
    [...REMOTE_FIELDS, ...transports].filter((key) => key in old).map((key) => [key, undefined]),
  );
}

/** Adds Deskhand to a client's configuration, and says what it did. */
export function connectClient(client: McpClient, installation: Installation): string {
  const own = { command: writeLauncher(installation), args: ["mcp"], ...client.extra };
  const changed = edit(client, (old) => ({ ...remoteFields(old), ...own, ...tuned(client.defaults ?? {}, old) }));
  return changed
    ? `Added Deskhand to ${client.file}. Restart ${client.title} to use it.`
    : `${client.title} is already connected.`;
}

export function disconnectClient(client: McpClient): string {
  return edit(client, undefined) ? `Removed Deskhand from ${client.file}.` : `${client.title} was not connected.`;
}
