/** Which changes can count as an effect at all, and which need no history to be believed. */

import { type UiNode, walk } from "../../../../src/protocol/node.ts";
import { CONTROLS, DIALOGS, ITEMS, MENU_PARTS } from "../../../../src/protocol/roles.ts";
import type { Input } from "../../../drivers/driver.ts";
import type { Change } from "../../tree/diff.ts";

/** A notice may have a button to open it, and one to dismiss it. */
const NOTICE_CONTROLS = 2;
const CLOCK = /\d:\d\d|\d ?(?:s|sec|second|m|min|minute|h|hour)s? ago/i;

/** The same text but for its digits, and it tells the time. */
export function isClockTick({ kind, node, before, fields }: Change): boolean {
  if (kind !== "changed" || !fields.every((field) => field === "name" || field === "value")) return false;
  const [was, is] = [before, node].map((each) => `${each?.name} ${each?.value ?? ""}`) as [string, string];
  return !node.editable && CLOCK.test(is) && was.replace(/\d+/g, "") === is.replace(/\d+/g, "");
}

/** Whether these changes come to no more than numbers that have become other numbers. */
export function onlyNumbersChanged(changes: Change[]): boolean {
  const shape = (node: UiNode | undefined): string => `${node?.name} ${node?.value ?? ""}`.replace(/\d+/g, "0");
  const shapes = (kind: Change["kind"]): string =>
    JSON.stringify(changes.flatMap((change) => (change.kind === kind ? [[...walk(change.node)].map(shape)] : [])));
  const counted = ({ kind, node, before, fields }: Change): boolean =>
    kind !== "changed" ||
    (fields.every((field) => field === "name" || field === "value") && shape(before) === shape(node));
  return changes.length > 0 && changes.every(counted) && shapes("added") === shapes("removed");
}

/** False for what any input brings about whether or not the app acts on it: focus, highlights, tooltips. */
export function canBeEvidence(change: Change, input: Input, target: UiNode | undefined): boolean {
  const { kind, node, fields, tree } = change;
  const isTooltip = node.role === "tooltip" || (node === tree.root && node.children[0]?.role === "tooltip");
  if (isTooltip) return input.kind === "hover" && kind === "added";
  const moving = input.kind === "scroll" || input.kind === "press" || input.kind === "drag" || input.kind === "reveal";
  if (node.role === "scrollbar") return moving && fields.includes("value");
  if (kind !== "changed") return true;
  const navigating = input.kind === "press" && node.key !== target?.key;
  return fields.some((field) => {
    if (field === "focused")
      return navigating && node.focused === true && node !== tree.root && node.role !== "document";
    if (field === "selected") return !MENU_PARTS.has(node.role) || navigating;
    return field !== "busy";
  });
}

/** What comes and goes with the pointer, the view or the reading, and says nothing of what the app does. */
export function isIncidental({ kind, node, tree }: Change): boolean {
  const tooltip = node.role === "tooltip" || (node === tree.root && node.children[0]?.role === "tooltip");
  return tooltip || node.role === "scrollbar" || (kind !== "changed" && node.sheetCell === true && !node.value);
}

/** A menu, or a list that drops down, came or went. No app does that unasked. */
export function isMenu({ kind, node, tree }: Change): boolean {
  if (kind === "changed" || node !== tree.root) return kind !== "changed" && MENU_PARTS.has(node.role);
  return tree.window.kind === "popup" && [...walk(node)].some(({ role }) => MENU_PARTS.has(role) || ITEMS.has(role));
}

/** A window came or went that only tells something, as a toast does. */
export function isNotice(change: Change): boolean {
  const { kind, node, tree } = change;
  const { window, driver } = tree;
  if (kind === "changed" || node !== tree.root || driver.capabilities.tracesEffects) return false;
  if (window.modal || (window.kind !== "window" && window.kind !== "popup") || isIncidental(change) || isMenu(change))
    return false;
  // A window may show before its tree does, or have none.
  if (node.children.length === 0) return window.kind === "window" && !window.active && kind === "added";
  const controls = [...walk(node)].filter(({ role, editable }) => CONTROLS.has(role) || editable || role === "canvas");
  return controls.length <= NOTICE_CONTROLS && controls.every(({ role }) => role === "button" || role === "link");
}

/** The app says that it is at work, so the real effect is still to come. */
export function looksUnfinished({ kind, node, fields }: Change): boolean {
  if (kind === "removed") return false;
  const saysSo = (node.role === "text" || node.role === "status") && /(?:…|\.\.\.)$/.test(node.name);
  return saysSo || node.role === "progressbar" || (fields.includes("busy") && node.busy === true);
}

/** No clock and no news does these: a menu, a dialog or a window to work in comes or goes, or the target changes. */
export function isSelfEvident(change: Change, target: UiNode | undefined): boolean {
  const { kind, node, tree } = change;
  const whole = node === tree.root ? !isNotice(change) : DIALOGS.has(node.role) || MENU_PARTS.has(node.role);
  return (kind !== "changed" && whole) || concernsTarget(change, target);
}

/** The target's own state changed, or it went. */
export function concernsTarget({ kind, node, tree, fields }: Change, target: UiNode | undefined): boolean {
  if (kind === "added" || target === undefined) return false;
  if (kind === "removed") {
    const gone = tree.get(target.key);
    return gone !== undefined && tree.lineage(gone).includes(node) && tree.itemLabel(gone) === undefined;
  }
  return (
    node.key === target.key && fields.some((field) => field !== "name" && field !== "value" && field !== "focused")
  );
}

/** A window, a dialog or a menu has appeared. */
export function isOpening(change: Change): boolean {
  return change.kind === "added" && isSelfEvident(change, undefined);
}

/** A menu that closes, or a control that greys out, tends to be followed by the real effect. */
export function isPrelude({ kind, node, tree, fields }: Change): boolean {
  if (tree.window.kind === "popup" || MENU_PARTS.has(node.role))
    return kind === "removed" || (kind === "changed" && !node.expanded && !fields.includes("checked"));
  return (
    kind === "changed" &&
    fields.every((field) => field === "disabled" || field === "busy" || field === "focused") &&
    node.disabled === true
  );
}
