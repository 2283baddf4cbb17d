/** Whether a person could give this input to this element now, and whether it is still the element meant. */

import { Problem } from "../../../src/protocol/errors.ts";
import { walk } from "../../../src/protocol/node.ts";
import { quote } from "../../../src/protocol/text.ts";
import type { Input } from "../../drivers/driver.ts";
import { looksDestructive } from "../../gate/destructive/labels.ts";
import { blockerOf } from "../apps/windows.ts";
import type { CallContext } from "../context.ts";
import { isControl } from "../locate/match.ts";
import type { ResolvedTarget } from "../locate/resolve.ts";
import { isDrawnMenu } from "../pixels/ocr/drawn.ts";
import { type AppSnapshot, findByKey, successorOf } from "../tree/app-snapshot.ts";
import { label, nodeLine } from "../tree/lines.ts";
import type { Refs } from "../tree/refs.ts";
import type { InputPlan } from "./plan.ts";

/** How much of a dialog that is in the way a refusal shows. */
const SHOWN_PARTS = 6;
const PASSIVE = new Set<Input["kind"]>(["hover", "scroll", "reveal"]);

/** Whether the input goes to a window as a whole, and not to what is in it. */
export function isForWindow({ kind }: Input): boolean {
  return kind === "window" || kind === "place" || kind === "navigate";
}

/** The window's pixels do not show a list that is open over them. A press there would choose from it, or only close it. */
function requireClearOfMenus({ snapshot, tree, node, point }: ResolvedTarget, input: Input): void {
  if (tree.window.kind === "popup" || PASSIVE.has(input.kind) || !(point || node?.fromPixels)) return;
  if (!snapshot.trees.some(isDrawnMenu)) return;
  throw new Problem("covered", `${node ? label(node) : "that point"} is behind an open menu or list`, {
    next: "Choose from it, or press escape first.",
  });
}

/** Toolkits accept input that a person could not give, and report success. */
export function requireActionable(found: ResolvedTarget, input: Input, context: CallContext): void {
  const { snapshot, tree, node } = found;
  if (isForWindow(input)) return;
  const blocker = blockerOf(tree, snapshot.handles);
  if (blocker) {
    const { id, title } = blocker.window;
    const name = title && context.access.shows(blocker.window) ? `the dialog ${quote(title)}` : "a dialog";
    const dialog = snapshot.trees.find(({ window }) => window.id === id);
    const parts = [...(dialog?.nodes() ?? [])].filter(({ role }) => role === "text" || role === "button");
    throw new Problem("covered", `the window is blocked by ${name}`, {
      next: "Answer that dialog first.",
      lines: parts.slice(0, SHOWN_PARTS).map((part) => nodeLine(part, dialog ?? tree, context.refs)),
    });
  }
  requireClearOfMenus(found, input);
  if (!node) return;
  const line = tree.lineage(node);
  const modal = tree.modal();
  // A list or a menu that a dialog opens is often built outside it.
  const floats = line.some(({ role }) => role === "menu" || role === "listbox" || role === "dialog");
  if (
    modal &&
    !line.includes(modal) &&
    !tree.lineage(modal).includes(node) &&
    !(floats && tree.driver.capabilities.freeformControls)
  ) {
    const buttons = [...walk(modal)].filter(({ role }) => role === "button").slice(0, SHOWN_PARTS);
    throw new Problem("covered", `${label(node)} is behind ${label(modal)}`, {
      next: "Answer that first.",
      lines: buttons.map((button) => nodeLine(button, tree, context.refs)),
    });
  }
  const off = line.find(
    (each, index) => each.disabled && (index === 0 || /^(?:button|menu.*|combobox)$/.test(each.role)),
  );
  if (off && !PASSIVE.has(input.kind)) {
    throw new Problem("disabled", `${label(off)} is disabled`, {
      next: off.maybeEnabled
        ? "The app updates that only as its menu opens, so click it by a menu: path."
        : "Something else must be done first to enable it.",
    });
  }
  if (node.readonly && ["type", "toggle", "number", "files"].includes(input.kind)) {
    throw new Problem("readonly", `${label(node)} is read-only`, { next: "If it has a picker, click it." });
  }
}

/** A yes is for the element that was there when the user was asked, not for another that now answers to its target. */
export function requireSame({ node: agreed, snapshot }: ResolvedTarget, now: ResolvedTarget): void {
  if (!agreed || agreed.fromPixels || agreed.key === now.node?.key) return;
  if (now.node && successorOf(agreed.key, snapshot, now.snapshot)?.key === now.node.key) return;
  throw new Problem("stale", "the target came to mean another element while the user was asked", {
    next: "Take a new snapshot.",
  });
}

/** An app often enables the next control a moment after the previous input, as Save after a file's name. */
export function awaitsEnabling({ node, tree }: ResolvedTarget, input: Input): boolean {
  const admitWindow = input.kind === "submit" || (input.kind === "press" && input.chords[0]?.key === "enter");
  return node?.disabled === true || (admitWindow && [...tree.nodes()].some((each) => each.default && each.disabled));
}

/** Text with no target is for something that the app only draws. A space would press a button that has the focus. */
function requireNoFocusedControl({ tree: { window } }: ResolvedTarget, latest: AppSnapshot, refs: Refs): void {
  const tree = latest.trees.find((each) => each.window.id === window.id);
  const focus = tree?.focused();
  if (!tree || !focus || !isControl(focus)) return;
  throw new Problem("not-found", `the focus is on ${label(focus)}`, {
    next: "Give a target. This has the focus:",
    lines: [nodeLine(focus, tree, refs)],
  });
}

/** Getting ready takes time, in which the target may have gone, moved to another row or become destructive. */
export function requireStillActionable({ found, input }: InputPlan, latest: AppSnapshot, context: CallContext): void {
  const { node: target, tree } = found;
  if (!target && !found.point && input.kind === "type" && !tree.focused())
    requireNoFocusedControl(found, latest, context.refs);
  if (!target) return;
  // An option of an open list may be in two windows' trees, in another role in each.
  const own = latest.trees.filter(({ window }) => window.id === tree.window.id);
  const now = findByKey({ ...latest, trees: own }, target.key) ?? findByKey(latest, target.key);
  const changed = now
    ? now.tree.itemLabel(now.node) !== tree.itemLabel(target) ||
      (now.node.name !== target.name && looksDestructive(now.node))
    : !target.offscreen;
  if (changed && !target.fromPixels)
    throw new Problem("stale", "the element changed just before the input", { next: "Try again." });
  if (now) requireActionable({ ...now, snapshot: latest }, input, context);
}
