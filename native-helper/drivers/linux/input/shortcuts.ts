/** A shortcut that belongs to a menu item is delivered by pressing that item, which needs no keyboard. */
import { type Chord, MODIFIERS, type Modifier } from "../../../../src/protocol/keys.ts";
import { LIMITS } from "../../../../src/protocol/limits.ts";
import type { UiNode } from "../../../../src/protocol/node.ts";
import type { Call } from "../../../call.ts";
import type { Delivery, ReadRequest } from "../../driver.ts";
import type { Element } from "../atspi/element.ts";
import { readFrame } from "../atspi/read.ts";
import { ariaRole, ROLE } from "../atspi/roles.ts";
import { action, byBus } from "./message.ts";

// biome-ignore format: a table
const WORDS: Record<string, string> = {
  primary: "ctrl", control: "ctrl", cmd: "ctrl", strg: "ctrl", mod1: "alt", super: "meta", return: "enter", esc: "escape",
  del: "delete", ins: "insert", page_up: "pageup", page_down: "pagedown", pgup: "pageup", pgdown: "pagedown",
  plus: "+", minus: "-", equal: "=", comma: ",", period: ".", slash: "/", question: "?", bracketleft: "[", bracketright: "]",
};

function spell(words: string[]): string {
  const names = words
    .map((word) => word.toLowerCase())
    .map((word) => (Object.hasOwn(WORDS, word) ? WORDS[word] : word));
  const key = names.pop();
  const known = names.every((name) => MODIFIERS.includes(name as Modifier));
  return known ? [...new Set(names.sort()), key].join("+") : "";
}

/** Whether a binding, as GTK (`f;<Alt>f:s;<Primary>s`) or Qt (`Ctrl+S`) writes it, is this chord. */
export function isBoundTo(binding: string, { modifiers, key }: Chord): boolean {
  const parts = binding.split(";");
  const accelerator = parts.length === 3 ? parts[2] : parts.length === 1 ? binding : "";
  if (!accelerator) return false;
  const words = /^<\w+>/.test(accelerator)
    ? accelerator.split(/<(\w+)>/).filter(Boolean)
    : accelerator.split(/\+(?!$)/);
  return spell(words) === spell([...modifiers, key]);
}

/** A menu bar, or a button with a menu. */
function holdsMenus({ role, children = [] }: Element): boolean {
  const button = ariaRole(role) === "button";
  return role === ROLE.menuBar || (button && children.some((child) => ariaRole(child.role).startsWith("menu")));
}

/** The items under a menu or a menu bar that have this shortcut. */
async function boundItems(menu: Element, chord: Chord, seen: Set<Element>): Promise<Element[]> {
  const children = (await menu.readChildren()).filter((child) => !seen.has(child) && seen.add(child));
  const found = children.map(async (child) => {
    child.parent = menu;
    if (!child.role) await child.readRole();
    if (ariaRole(child.role) === "menu") return boundItems(child, chord, seen);
    if (!ariaRole(child.role).startsWith("menuitem")) return [];
    if (isBoundTo((await child.ask<string>("Action.GetKeyBinding", "i", 0)) ?? "", chord)) return [child];
    // In Qt a submenu is the child of its item.
    return child.link.toolkit === "qt" ? boundItems(child, chord, seen) : [];
  });
  return (await Promise.all(found)).flat();
}

/** The item as a node, unless it is hidden or it or a menu that it is in is disabled. */
async function usable(top: Element, { key }: Element, call: Call): Promise<UiNode | undefined> {
  const request: ReadRequest = { scope: "view", seek: { keys: [key] }, limit: LIMITS.nodes, fresh: true };
  top.bulk = false;
  const find = (node: UiNode): UiNode[] =>
    node.disabled ? [] : node.key === key ? [node] : node.children.flatMap(find);
  return find(await readFrame(top, (box) => box, request, call))[0];
}

export async function pressShortcut(frame: Element, chord: Chord, call: Call): Promise<Delivery | undefined> {
  // What a plain key does depends on where the focus is.
  if (!chord.modifiers.some((modifier) => modifier !== "shift") && !/^f\d+$/.test(chord.key)) return undefined;
  const seen = new Set<Element>();
  for (const top of frame.inView().filter(holdsMenus)) {
    for (const item of await boundItems(top, chord, seen)) {
      const node = await usable(top, item, call);
      const press = node && (await action(item, "click", "press"));
      if (press) return { ...byBus("the shortcut's menu item", press), presses: node };
    }
  }
  return undefined;
}
