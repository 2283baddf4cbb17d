/** Remembers where reads have come across passwords, so that a field stays one and only those windows' pictures are searched for one. */

import type { UiNode } from "../../../src/protocol/node.ts";
import type { App, Window } from "../../drivers/driver.ts";
import type { Passwords } from "../../passwords/passwords.ts";
import { instanceOf } from "../apps/windows.ts";
import type { WindowTree } from "./window-tree.ts";

const KEPT = 500;
const TELLING = 6;

/** A password `field` that hides its text, or a password that is `shown`. */
type Sighting = "field" | "shown";

/** By running app, then by window: what the latest read of that window held. */
const apps = new Map<string, Map<string, Sighting>>();

/** The password fields that have been read, each as its running app and its key. */
const fields = new Set<string>();

/** The fields whose text is an agent's own, named in the same way. */
const written = new Set<string>();

const fieldOf = ({ window }: WindowTree, { key }: UiNode): string => `${instanceOf(window.app)} ${key}`;

/** An agent is about to put text into this field. One that shows a part of a password already stays the app's. */
export function noteWriting(tree: WindowTree, node: UiNode | undefined, passwords: Passwords): void {
  if (node?.editable && !passwords.isIn(node.value)) written.add(fieldOf(tree, node));
  if (written.size > KEPT) written.delete(written.values().next().value as string);
}

/** "Show password" turns the field into a plain one, which stays a password field here. */
export function concealRevealed(tree: WindowTree, passwords: Passwords): void {
  for (const node of tree.nodes()) {
    const field = node.editable || node.password ? fieldOf(tree, node) : undefined;
    if (node.maybePassword) continue;
    if (field && node.password) fields.add(field);
    else if (field && fields.has(field)) {
      // The person may be typing it, and its first letters alone would match ordinary words.
      if (node.value && node.value.length >= TELLING) passwords.learn(node.value);
      Object.assign(node, { password: true, revealed: true, value: undefined });
    }
  }
  if (fields.size > KEPT) fields.delete(fields.values().next().value as string);
}

export function noteSightings(tree: WindowTree, passwords: Passwords): void {
  // A tree that hangs does not show that a password has gone.
  if (tree.root.unsearched === "hung") return;
  const { app, id } = tree.window;
  const nodes = [...tree.nodes()];
  const anyKnown = passwords.all().length > 0;
  // An agent may have put a guess together in a field, from pieces that tell nothing alone.
  if (anyKnown)
    passwords.noteWritten(nodes.flatMap((node) => (node.value && written.has(fieldOf(tree, node)) ? node.value : [])));
  const shown = nodes.some(
    ({ revealed, name, value }) => revealed || (anyKnown && (passwords.isIn(name) || passwords.isIn(value))),
  );
  const windows = apps.get(instanceOf(app)) ?? new Map<string, Sighting>();
  if (!shown && !nodes.some(({ password }) => password)) windows.delete(id);
  else apps.set(instanceOf(app), windows.set(id, shown ? "shown" : "field"));
  if (apps.size > KEPT) apps.delete(apps.keys().next().value as string);
}

export function lastSighting({ app, id }: Window): Sighting | undefined {
  return apps.get(instanceOf(app))?.get(id);
}

export function hasHadPassword(app: App): boolean {
  return apps.has(instanceOf(app));
}
