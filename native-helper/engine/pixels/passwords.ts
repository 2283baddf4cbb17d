/** Where a password shows in a window, so that its picture can be blacked out there. */

import { hasCode } from "../../../src/protocol/errors.ts";
import type { Rect, UiNode } from "../../../src/protocol/node.ts";
import { PAGE_HOLDERS } from "../../../src/protocol/roles.ts";
import type { WindowHandle } from "../apps/windows.ts";
import type { CallContext } from "../context.ts";
import { hasHadPassword, lastSighting } from "../tree/password-sightings.ts";
import { readTree } from "../tree/read.ts";

/** Finding passwords takes two reads of the tree, which most pictures are spared. */
export function mayShowPassword(handle: WindowHandle, { passwords }: CallContext): boolean {
  if (lastSighting(handle.window)) return true;
  return !handle.driver.capabilities.readsWhole && passwords.all().length > 0 && hasHadPassword(handle.window.app);
}

/** Undefined stands for a password whose place is not known. */
export async function passwordPlaces(handle: WindowHandle, context: CallContext): Promise<(Rect | undefined)[]> {
  const { passwords } = context;
  const shows = (node: UiNode): boolean =>
    node.revealed === true ||
    passwords.isIn(node.value) ||
    (!PAGE_HOLDERS.has(node.role) &&
      !node.children.some(({ name }) => passwords.isIn(name)) &&
      passwords.isIn(node.name));
  try {
    const tree = await readTree(handle, { bounds: true, fresh: true }, context);
    if (tree.root.unsearched === "hung") return [undefined];
    return [...tree.nodes()].filter((node) => !node.offscreen && shows(node)).map(({ bounds }) => bounds);
  } catch (error) {
    // A screen that has come to have no tree, such as a video's, is no longer the form that had the password field.
    if (
      handle.driver.capabilities.treeMayBeMissing &&
      hasCode(error, "unavailable") &&
      lastSighting(handle.window) !== "shown"
    )
      return [];
    throw error;
  }
}
