import { existsSync, mkdirSync, readFileSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { messageOf, Problem } from "../protocol/errors.ts";
import { writeAtomically } from "../shared/atomic.ts";
import type { McpClient } from "./clients.ts";
import type { Entry, Fields } from "./entry.ts";
import { withJsonEntry } from "./json-entry.ts";
import { type Installation, writeLauncher } from "./launcher.ts";
import { withTomlEntry } from "./toml-entry.ts";

/** Rewrites the client's file with Deskhand's entry set or removed. Returns whether anything had to change. */
function edit({ file, format, section }: McpClient, fields: Fields | undefined): boolean {
  try {
    const exists = existsSync(file);
    const whole = exists ? new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(readFileSync(file)) : "";
    const text = whole.replace(/^\ufeff/, "");
    const edited = (format === "json" ? withJsonEntry : withTomlEntry)(text, section, "deskhand", fields);
    if (edited === text) return false;
    mkdirSync(dirname(file), { recursive: true });
    if (exists) writeAtomically(`${file}.bak`, whole, statSync(file).mode);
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

/** Adds Deskhand to a client's configuration, and says what it did. */
export function connectClient(client: McpClient, installation: Installation): string {
  const own = { command: writeLauncher(installation), args: ["mcp"], ...client.extra };
  const changed = edit(client, (old) => ({ ...own, ...tuned(client.defaults ?? {}, old) }));
  return changed
    ? `Added Deskhand to ${client.file}. Restart ${client.title} to use it.`
    : `${client.title} is already connected.`;
}

export function disconnectClient(client: McpClient): string {
  return edit(client, undefined) ? `Removed Deskhand from ${client.file}.` : `${client.title} was not connected.`;
}
