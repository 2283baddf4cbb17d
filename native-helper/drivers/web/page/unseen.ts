/** Effects of an input that a comparison of two reads would not show. */
import type { Measurement } from "../../measurements.ts";
import { shownPart } from "./aim.ts";
import { isField } from "./describe.ts";
import { focusedElement, isElement, isMuted, isShown, lineage, rangeOver, squeeze } from "./dom.ts";
import type { Ledger } from "./ledger.ts";
import { nameOf } from "./names.ts";
import { roleOf } from "./roles.ts";

const UNDER_WAY = /^(.{1,40}(…|\.\.\.)|\p{L}+ing|Please wait\.?)$/u;

function textIn(nodes: Iterable<Node>): string {
  const spoken = [...nodes].filter((node) => !/^(#comment|SCRIPT|STYLE)$/.test(node.nodeName));
  return squeeze(spoken.map((node) => node.textContent).join(" "));
}

/** A person could scroll to it. What is parked left of or above the page is there to be measured or spoken. */
function isOutOfView(node: Node): boolean {
  const [element] = lineage(node);
  if (
    !element ||
    node instanceof ShadowRoot ||
    !node.isConnected ||
    !isShown(node) ||
    element.closest("[aria-hidden=true]")
  )
    return false;
  const box = (isElement(node) ? node : rangeOver(node)).getBoundingClientRect();
  const shown = shownPart(element, box);
  const isParked = (around: Element): boolean => {
    const { right, bottom } = around.getBoundingClientRect();
    return getComputedStyle(around).position !== "static" && (right + scrollX < 0 || bottom + scrollY < 0);
  };
  const parked = box.width <= 1 || box.height === 0 || lineage(element).some(isParked);
  return !parked && shown.width * shown.height === 0;
}

function isInView(element: Element): boolean {
  const { width, height } = shownPart(element, element.getBoundingClientRect());
  return width > 1 && height > 1 && !isMuted(element) && element.checkVisibility({ opacityProperty: true });
}

/** The text that the input wrote or removed where it does not show at present. */
export function changeOutOfView({ caused, noise }: Ledger): Measurement | undefined {
  const restless = new Set(noise.records.filter(({ type }) => type !== "attributes").map(({ target }) => target));
  const edits = new Map<Node, { added: Set<Node>; removed: string[] }>();
  for (const record of caused.records) {
    const { target, attributeName, oldValue } = record;
    if (attributeName === "hidden" && oldValue !== null && isOutOfView(target)) {
      return { of: "appeared-out-of-view", detail: textIn([target]) };
    }
    if (attributeName || restless.has(target)) continue;
    const edit = edits.get(target) ?? { added: new Set(), removed: [] };
    edits.set(target, edit);
    if (record.type === "characterData" && !edit.added.has(target)) edit.removed.push(oldValue ?? "");
    edit.removed.push(textIn([...record.removedNodes].filter((node) => !edit.added.has(node))));
    for (const node of record.type === "characterData" ? [target] : record.addedNodes) edit.added.add(node);
  }
  for (const [target, edit] of [...edits].slice(0, 200)) {
    const added = [...edit.added].filter((node) => node.isConnected && isShown(node));
    const [before, after] = [squeeze(edit.removed.join(" ")), textIn(added)];
    if (before === after || !(after ? added.some(isOutOfView) : isOutOfView(target))) continue;
    // The rows of a list that came into view tell of those that came beside them.
    if (added.some((node) => isElement(node) && textIn([node]) && isInView(node))) continue;
    return { of: after ? "text-added-out-of-view" : "text-removed-out-of-view", detail: after || before };
  }
  return undefined;
}

/** Whether the input has changed anything that a person could read. */
export function hasSubstance({ caused }: Ledger): boolean {
  return caused.restated.size > 0 || [...caused.moved].some((node) => /\S/.test(node.textContent ?? ""));
}

/** What the input has written so far. `promise` is a "Saving…", or a control that has gone busy: more is to come. */
export function writing({ caused }: Ledger): "none" | "promise" | "outcome" {
  const busy = [...caused.restated].some((node) => isElement(node) && node.matches("[aria-busy=true]"));
  const texts = [...caused.moved]
    .filter((node) => node.isConnected)
    .map((node) => node.textContent?.trim())
    .filter(Boolean);
  if (busy || (texts.length > 0 && texts.every((text) => UNDER_WAY.test(text ?? "")))) return "promise";
  return [...caused.moved].some((node) => /\S/.test(node.textContent ?? "")) ? "outcome" : "none";
}

/** Where keys would go next. For keys that only move focus or the caret, a change here is the effect. */
export function caret(): { element: Element | undefined; place: unknown[] } {
  const element = focusedElement();
  if (isField(element)) return { element, place: [element.selectionStart, element.selectionEnd] };
  const { anchorNode, anchorOffset, focusNode, focusOffset } = getSelection() ?? {};
  return {
    element,
    place: [anchorNode, anchorOffset, focusNode, focusOffset, element?.getAttribute("aria-activedescendant")],
  };
}

export function caretMove(before: ReturnType<typeof caret>): Measurement | undefined {
  const { element, place } = caret();
  if (element === before.element) {
    const same = place.every((part, index) => part === before.place[index]);
    return same ? undefined : { of: "caret-moved" };
  }
  if (!isElement(element) || element === document.body) return undefined;
  const role = roleOf(element);
  return { of: "focus-moved", role, detail: nameOf(element, role) };
}
