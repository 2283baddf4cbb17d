/** Routes for keys and shortcuts. */

import { type Chord, isNamedKey } from "../../../../src/protocol/keys.ts";
import type { UiNode } from "../../../../src/protocol/node.ts";
import { quote } from "../../../../src/protocol/text.ts";
import type { Call } from "../../../call.ts";
import type { Delivery, Presses } from "../../driver.ts";
import type { MenuItem } from "../ax/menus.ts";
import type { Probe } from "../ax/service.ts";
import { K } from "../native/constants.ts";
import { needsForeground } from "../problems.ts";
import { accessible, focus, type Job, perform, toolkitFor } from "./job.ts";
import { flagsOf, Layout } from "./layout.ts";
import { keystrokes } from "./strokes.ts";

/** The element that would take keys sent to the app now, if it is in this window. */
export async function focusedElement(job: Job, settable: string[], call: Call): Promise<Probe | undefined> {
  const { thread, window } = job;
  if (!(await thread.ask(call, "hasFocus", { window: window.id }))) return undefined;
  const key = await thread.ask(call, "follow", "app", "AXFocusedUIElement");
  return key ? thread.ask(call, "probe", key, settable) : undefined;
}

async function menuItemFor(job: Job, { key, modifiers }: Chord, call: Call): Promise<MenuItem | undefined> {
  const flags = flagsOf(modifiers);
  if (isNamedKey(key) || !(flags & K.kCGEventFlagMaskCommand)) return undefined;
  const mask =
    (flags & K.kCGEventFlagMaskShift ? K.kAXMenuItemModifierShift : 0) |
    (flags & K.kCGEventFlagMaskAlternate ? K.kAXMenuItemModifierOption : 0) |
    (flags & K.kCGEventFlagMaskControl ? K.kAXMenuItemModifierControl : 0);
  call.step("looking for the shortcut's menu item");
  return job.thread.ask(call, "shortcut", key, mask);
}

export async function press(job: Job, node: UiNode | undefined, chords: Chord[], call: Call): Promise<Delivery> {
  const layout = new Layout(job.mac.system);
  const strokes = chords.map((chord) => layout.press(chord));
  const element = node && (await job.thread.ask(call, "probe", node.key));
  const receiver = element ?? (await focusedElement(job, [], call));
  const item = chords.length === 1 ? await menuItemFor(job, chords[0] as Chord, call) : undefined;
  const presses: Presses = item ? { key: item.key, role: "menuitem", name: item.title, children: [] } : "target";
  if (item?.enabled && !job.foreground) {
    const delivery = accessible(job, "the shortcut's menu item", element, (own) =>
      job.thread.ask(own, "perform", item.key, "AXPress"),
    );
    return { ...delivery, presses, ready: (own) => focus(job, element, own) };
  }
  // Posted keys would reach the same disabled item.
  if (item && !job.foreground && job.mac.workspace.frontmost() !== job.connection.pid) {
    throw needsForeground(
      `the shortcut's menu item, ${quote(item.title)}, is disabled while the app is in the background`,
    );
  }
  return { ...keystrokes(job, element, toolkitFor(job, receiver), strokes), presses };
}

/** Return comes first: confirming a field does not press its dialog's default button, as Return does. */
export async function submit(job: Job, node: UiNode | undefined, call: Call): Promise<Delivery> {
  const element = node && (await job.thread.ask(call, "probe", node.key));
  const toolkit = toolkitFor(job, element ?? (await focusedElement(job, [], call)));
  const keyless = !toolkit.postedKeys && !job.foreground && !element?.filePanel;
  if (keyless && element?.actions.includes("AXConfirm") && !element.web) return perform(job, element, "AXConfirm");
  return keystrokes(job, element, toolkit, [{ code: K.kVK_Return, flags: 0 }]);
}
