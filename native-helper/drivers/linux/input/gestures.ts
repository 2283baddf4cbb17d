/** Each kind of input as a person would give it, with the real pointer and keyboard. */
import { Problem } from "../../../../src/protocol/errors.ts";
import type { Chord } from "../../../../src/protocol/keys.ts";
import type { UiNode } from "../../../../src/protocol/node.ts";
import type { Call } from "../../../call.ts";
import { interruption } from "../../common/interruption.ts";
import type { Input } from "../../driver.ts";
import { has } from "../atspi/roles.ts";
import { isSheetCell } from "../atspi/sheet.ts";
import { keysymOf } from "../x11/keyboard.ts";
import { keepingText } from "./caret.ts";
import { editingCell } from "./cell-editor.ts";
import { comboOf } from "./controls.ts";
import { catchUpCursor } from "./cursor.ts";
import { accessible, type Destination, elementOf } from "./destination.ts";
import { action, message, post } from "./message.ts";
import {
  clicking,
  dragging,
  type Gesture,
  plainClick,
  pointing,
  ticking,
  wheeling,
  wheelingTo,
  wheelTo,
} from "./pointing.ts";
import type { RealInput } from "./real-input.ts";
import { goingTo, returnToFormula } from "./sheet-selection.ts";

const FOCUS_MS = 1000;

const key = (name: string, ...modifiers: Chord["modifiers"]): Chord => ({ key: name, modifiers });

/** GTK 4 lets nobody move the focus, so there a field is clicked. */
function keying(destination: Destination, node: UiNode | undefined, chords: Chord[]): Gesture {
  for (const chord of chords) keysymOf(chord.key);
  const element = accessible(destination, node);
  const focused = async (realInput: RealInput, call: Call): Promise<void> => {
    const deadline = performance.now() + FOCUS_MS;
    while (element && !has(await call.race(element.states()), "focused")) {
      if (realInput.interrupted) throw interruption(0, chords.length);
      if (performance.now() > deadline) throw new Problem("unsupported", "the element did not take the keyboard focus");
      await call.sleep(10);
    }
  };
  return {
    route: "real keys",
    chords,
    async aim(realInput: RealInput, call: Call): ReturnType<Gesture["aim"]> {
      const type = (sending: Call): Promise<void> => realInput.type(chords, sending);
      if (!node || (element && element === destination.frame)) return catchUpCursor(destination, call).then(() => type);
      const cell = element && isSheetCell(element);
      if (element && !cell && has(await element.states(), "focused")) return type;
      const caret = element ? await keepingText(element, node) : [];
      if (element && element.link.toolkit !== "gtk4") {
        const moves = cell ? await goingTo(element, node) : [message(element, "Component.GrabFocus"), ...caret];
        await post(moves, call, () => call.signal.throwIfAborted());
        await focused(realInput, call);
        return type;
      }
      if (element && !node.editable) {
        throw new Problem("unsupported", "GTK 4 lets only a click or Tab move the focus", {
          next: "Press tab until it is focused, then press keys without a target.",
        });
      }
      const click = node.role === "window" ? undefined : await plainClick(destination, node).aim(realInput, call);
      return async (sending) => {
        await click?.(sending);
        await focused(realInput, sending);
        if (caret.length > 0) await realInput.drain(sending);
        await post(caret, sending, () => sending.markSent());
        await type(sending);
      };
    },
  };
}

/** Typing into a cell of a spreadsheet replaces it, and counts once Enter has ended the edit. */
function fillingCell(destination: Destination, node: UiNode, chords: Chord[], text: string): Gesture {
  const gesture = keying(destination, node, [...chords, key(chords.length > 0 ? "enter" : "delete")]);
  if (!text.startsWith("=")) return gesture;
  return {
    ...gesture,
    async aim(realInput: RealInput, aiming: Call): ReturnType<Gesture["aim"]> {
      const type = await gesture.aim(realInput, aiming);
      return async (call) => {
        await type(call);
        await realInput.drain(call);
        await returnToFormula(elementOf(destination, node), node, call);
      };
    },
  };
}

function typing(destination: Destination, { node, text, mode }: Extract<Input, { kind: "type" }>): Gesture {
  // In a page, Tab leaves a multi-line field too, and a space after it would press the next button.
  const leaves = text.includes("\t") && accessible(destination, node)?.link.toolkit === "web";
  if (leaves || (!node?.multiline && /[\r\n\t]/.test(text))) {
    throw new Problem("bad-arguments", "a line break or a tab would submit or leave this field", {
      next: "Type each part alone, with submit or press between them.",
    });
  }
  const keys = [...text].map((char) => (char === "\n" ? key("enter", "shift") : key(char === "\t" ? "tab" : char)));
  const first = {
    replace: [key("a", "ctrl"), ...(text ? [] : [key("backspace")])],
    append: [key("end", "ctrl")],
    keys: [],
  }[mode];
  // A cell's editor passes Ctrl+End on to its view, which goes to the last cell.
  if (node?.opensEditor && mode !== "keys")
    return editingCell(destination, node, [...(mode === "append" ? [key("end")] : first), ...keys]);
  const element = accessible(destination, node);
  if (node && element && isSheetCell(element))
    return fillingCell(destination, node, [...(mode === "append" ? [key("f2")] : []), ...keys], text);
  // Without a field that is known, Ctrl+A could mean anything.
  return keying(destination, node, [...(node?.editable ? first : []), ...keys]);
}

/** Qt's comboboxes choose only through their open list. */
function choosing(destination: Destination, option: UiNode): Gesture {
  const combo = comboOf(elementOf(destination, option));
  const click = plainClick(destination, option);
  if (!combo || !option.offscreen) return click;
  return {
    route: "real pointer",
    async aim(realInput: RealInput): ReturnType<Gesture["aim"]> {
      const open = await action(combo, "showmenu", "press", "open");
      if (!open) throw new Problem("unsupported", "the list cannot be opened");
      return async (call) => {
        await post([open], call, () => call.markSent());
        await realInput.awaitMenu(call);
        await wheelTo(destination, option, realInput, call, () => call.markSent());
        await (await click.aim(realInput, call))(call);
      };
    },
  };
}

function acting(destination: Destination, node: UiNode, name: string): Gesture | undefined {
  if (name === "focus" || (name === "select" && node.sheetRange)) return keying(destination, node, []);
  if (name === "select" || name === "pick")
    return node.role === "option" ? choosing(destination, node) : plainClick(destination, node);
  if (name === "toggle" && node.checked !== undefined) return ticking(destination, node);
  if (name === "open") return plainClick(destination, node, 2);
  if (name === "confirm") return keying(destination, node, [key("enter")]);
  if (name !== "expand" && name !== "collapse") return undefined;
  if (node.expanded === (name === "expand")) return undefined;
  const inTree = node.role === "row" || node.role === "treeitem";
  return inTree ? keying(destination, node, [key(name === "expand" ? "+" : "-")]) : plainClick(destination, node);
}

export function gestureFor(destination: Destination, input: Input): Gesture | undefined {
  switch (input.kind) {
    case "click":
      if (input.at.node?.sheetRange && input.button === "left" && input.count === 1 && input.modifiers.length === 0)
        return keying(destination, input.at.node, []);
      return input.at.node?.role === "option" && input.at.node.offscreen
        ? choosing(destination, input.at.node)
        : clicking(destination, input);
    case "hover":
      return { ...pointing(destination, input.at, async () => {}), latency: 900 };
    case "drag":
      return dragging(destination, input);
    case "toggle":
      return ticking(destination, input.node);
    case "choose":
      return choosing(destination, input.option);
    case "scroll":
      return wheeling(destination, input);
    case "reveal":
      return wheelingTo(destination, input.node);
    case "type":
      return typing(destination, input);
    case "submit":
      return keying(destination, input.node, [key("enter")]);
    case "press":
      return keying(destination, input.node, input.chords);
    case "act":
      return acting(destination, input.node, input.action);
    default:
      return undefined;
  }
}
