/** What keys press. A key goes to the focus, and the keys before it may have moved that. */

import { type Chord, formatKeys } from "../../../src/protocol/keys.ts";
import { type UiNode, walk } from "../../../src/protocol/node.ts";
import { CHOOSERS, DIALOGS, FIELDS, MENU_PARTS, PRESSABLE, TABLES } from "../../../src/protocol/roles.ts";
import { clip, quote } from "../../../src/protocol/text.ts";
import { controlsUnder, type Hazard, possibleHazard, pressHazard, repeated } from "./hazard.ts";
import { COMPOSER } from "./labels.ts";
import { subjectOfPress } from "./subject.ts";
import { dialogAround } from "./warnings.ts";

const ARROWS = new Set(["up", "down", "left", "right", "home", "end", "pageup", "pagedown"]);
/** With the shortcut modifier, these edit text or move in it, and bring up nothing. */
const EDITING = new Set([..."acvxyz", ...ARROWS, "backspace", "delete"]);
/** In a larger group with no form, Enter in a field submits nothing that can be known. */
const SMALL_GROUP = 30;

function isField(node: UiNode | undefined): boolean {
  return node !== undefined && (node.editable === true || FIELDS.has(node.role) || node.role === "terminal");
}

function isCharacter({ key }: Chord): boolean {
  return [...key].length === 1;
}

function isShortcut({ modifiers }: Chord): boolean {
  return modifiers.some((modifier) => modifier !== "shift");
}

function movesFocus({ key }: Chord, inField: boolean): boolean {
  return key === "tab" || key === "f6" || (ARROWS.has(key) && !inField);
}

function deletes(chord: Chord, inField: boolean): boolean {
  return !inField && (chord.key === "delete" || (chord.key === "backspace" && chord.modifiers.length > 0));
}

/** Whether a key may bring up controls, such as a dialog's or a submenu's, that no reading before it can show. */
function bringsUp(chord: Chord, inField: boolean, inMenu: boolean): boolean {
  if (isShortcut(chord)) return !inField || chord.modifiers.includes("alt") || !EDITING.has(chord.key);
  if (inMenu && (chord.key === "left" || chord.key === "right" || isCharacter(chord))) return true;
  return (
    /^(?:enter|escape|menu|back|f\d+)$/.test(chord.key) ||
    deletes(chord, inField) ||
    (chord.key === "space" && !inField)
  );
}

function mayPress(chord: Chord): boolean {
  return isCharacter(chord) || chord.key === "enter" || chord.key === "space" || deletes(chord, false);
}

/** How many of these keys can be judged from one reading of the window. */
export function foreseeableKeys(chords: Chord[], focus: UiNode | undefined): number {
  const inMenu = MENU_PARTS.has(focus?.role ?? "");
  let inField = isField(focus);
  for (const [index, chord] of chords.entries()) {
    if (bringsUp(chord, inField, inMenu) && chords.slice(index + 1).some(mayPress)) return index + 1;
    inField &&= !movesFocus(chord, inField);
  }
  return chords.length;
}

/** The controls that the focus can be moved among, or may be on if the app does not say. */
function controlsInReach(lineage: UiNode[], keys: Chord[]): UiNode[][] {
  const staysInList =
    keys.length > 0 && keys.every(({ key }) => key !== "tab" && key !== "f6" && key !== "left" && key !== "right");
  const at = lineage.findIndex(
    ({ role, modal }) =>
      role === "menu" ||
      modal ||
      DIALOGS.has(role) ||
      (staysInList && (CHOOSERS.has(role) || TABLES.has(role) || role === "tree")),
  );
  return controlsUnder(lineage.slice(at)).filter(
    ([node]) => !(node?.offscreen && MENU_PARTS.has(node.role)) || at !== -1,
  );
}

/** A page with no focused element has the focus nowhere. A window in the background may just not say where it is. */
function isFocusUnknown([node, parent]: UiNode[]): boolean {
  return node !== undefined && parent === undefined && (node.role === "window" || DIALOGS.has(node.role));
}

/** `text` is what the field will hold by then. */
export function enterHazard(lineage: UiNode[], text: string | undefined): Hazard | undefined {
  const [node] = lineage;
  if (!node) return undefined;
  if (PRESSABLE.has(node.role) && !node.editable) return pressHazard(lineage);
  const label = node.name || node.description || "";
  const typing = node.editable && node.role !== "searchbox";
  if (typing && COMPOSER.test(`${label} ${node.description ?? ""}`)) {
    const detail = node.password ? undefined : clip(text ?? node.value ?? "", 2_000);
    return {
      action: `send what is in ${quote(label)}`,
      detail,
      key: `enter in ${node.role} ${quote(label)}`,
      covers: "every message from this field",
    };
  }
  if (isFocusUnknown(lineage)) return possibleHazard("press Enter", controlsInReach(lineage, []));
  // Enter presses the default button, or in a form or a small group its submit button.
  const form = lineage.findIndex(({ role }) => role === "form" || DIALOGS.has(role));
  const group = lineage.slice(form === -1 ? 1 : form);
  const buttons = controlsUnder(group).filter(([button]) => button?.role === "button");
  const chosen = buttons.filter(([button]) => button?.default);
  const near =
    typing && group[0] !== undefined && (group[0].role === "form" || [...walk(group[0])].length < SMALL_GROUP);
  const hazard = possibleHazard("press Enter", chosen.length > 0 ? chosen : near || form === 0 ? buttons : []);
  return hazard && text && !node.password ? { ...hazard, detail: clip(text, 2_000) } : hazard;
}

/** A mnemonic is one of a label's letters, and no tree says which. A page says its access keys. */
function mnemonicHazard({ key }: Chord, doing: string, candidates: UiNode[][]): Hazard | undefined {
  const answers = ({ name, accessKey, offscreen }: UiNode): boolean =>
    accessKey === key || (!offscreen && name.toLowerCase().includes(key));
  return possibleHazard(
    doing,
    candidates.filter(([node]) => node && answers(node)),
  );
}

function chordHazard(chords: Chord[], index: number, lineage: UiNode[]): Hazard | undefined {
  const chord = chords[index] as Chord;
  const [node] = lineage;
  const moves = chords.slice(0, index).filter((earlier) => movesFocus(earlier, isField(node)));
  const inField = isField(node) && moves.length === 0;
  const doing = `press ${chords.length > 8 ? "keys" : formatKeys(chords)}`;
  if (deletes(chord, inField)) {
    const keys = formatKeys([chord]);
    const detail = moves.length === 0 ? subjectOfPress([node as UiNode, ...lineage], "loss") : undefined;
    return { action: `press ${keys}, which deletes`, detail, key: keys, covers: `every press of ${keys}` };
  }
  if (isCharacter(chord)) {
    // In a menu, and in a dialog while a button has the focus, a mnemonic needs no Alt.
    const bare = !isShortcut(chord) && !inField && lineage.some(({ role }) => role === "menu" || DIALOGS.has(role));
    const command =
      chord.modifiers.includes("alt") || (isShortcut(chord) && !inField && dialogAround(lineage) !== undefined);
    return bare || command ? mnemonicHazard(chord, doing, controlsInReach(lineage, [])) : undefined;
  }
  if (chord.key !== "enter" && chord.key !== "space") return undefined;
  if (moves.length > 0) return possibleHazard(doing, controlsInReach(lineage, moves));
  if (chord.key === "enter")
    return chord.modifiers.includes("shift") && inField ? undefined : enterHazard(lineage, undefined);
  if (inField) return undefined;
  return isFocusUnknown(lineage) ? possibleHazard(doing, controlsInReach(lineage, [])) : pressHazard(lineage);
}

/** `lineage` is the element with the focus and then its ancestors. Keys that press one thing again say how often. */
export function keyHazards(chords: Chord[], lineage: UiNode[]): Hazard[] {
  const known = new Map<string, Hazard | undefined>();
  const counts = new Map<Hazard, number>();
  const moves = new Set<string>();
  for (const [index, chord] of chords.entries()) {
    const state = `${[...moves]} ${formatKeys([chord])}`;
    if (!known.has(state)) known.set(state, chordHazard(chords, index, lineage));
    const hazard = known.get(state);
    if (hazard) counts.set(hazard, (counts.get(hazard) ?? 0) + 1);
    if (movesFocus(chord, isField(lineage[0]))) moves.add(chord.key);
  }
  return [...counts].map(([hazard, count]) => repeated(hazard, count));
}
