/** Keys and text, as trusted events. */

import { Problem } from "../../../src/protocol/errors.ts";
import type { Chord } from "../../../src/protocol/keys.ts";
import type { UiNode } from "../../../src/protocol/node.ts";
import { quote } from "../../../src/protocol/text.ts";
import type { Call } from "../../call.ts";
import type { Delivery, Input } from "../driver.ts";
import type { Measurement } from "../measurements.ts";
import type { PageDocument } from "./document.ts";
import { type AimedInput, deliver, dispatch, findSpot, pointOf } from "./gesture.ts";
import { type Key, keyFor } from "./keymap.ts";
import type { Entry } from "./page/fields.ts";
import type { Tab } from "./tab.ts";

type Typing = Extract<Input, { kind: "type" }>;

export const KEY_EVENTS = ["keydown", "keypress", "keyup", "beforeinput", "input", "textupdate"];
const MOVING_KEYS = /^(tab|up|down|left|right|home|end|pageup|pagedown)$/;
const SCROLLING_KEYS = /^(up|down|home|end|pageup|pagedown|space)$/;
/** The browser inserts text line by line, with a layout and two events for each, so the time grows with the square. */
const MANY_LINES = 20;
const TO_THE_END: Chord = { modifiers: ["cmd"], key: process.platform === "darwin" ? "down" : "end" };
// biome-ignore format: a table
const FORMATS: Record<string, string> = {
  date: "2027-03-14", time: "15:30", "datetime-local": "2027-03-14T15:30", month: "2027-03", week: "2027-W11",
  color: "#336699",
};

export function stroke(tab: Tab, key: Key, call: Call): Promise<void> {
  const { text, commands: _commands, ...rest } = key;
  return dispatch(tab, call, () =>
    Promise.all([
      tab.session.send("Input.dispatchKeyEvent", {
        ...key,
        unmodifiedText: text,
        type: text ? "keyDown" : "rawKeyDown",
      }),
      tab.session.send("Input.dispatchKeyEvent", { ...rest, type: "keyUp" }),
    ]),
  );
}

interface Entered extends Omit<Entry, "aimed" | "frame"> {
  document: PageDocument;
  moved: boolean;
}

/** Whatever has the focus, in whichever frame. */
async function enterFocused(tab: Tab, document: PageDocument, mode?: Typing["mode"]): Promise<Entered> {
  const { frame, ...entry } = await document.ask("enter", undefined, false, mode);
  return frame
    ? enterFocused(tab, await tab.documentIn(document, frame), mode)
    : { ...entry, document, moved: entry.changed };
}

/** Gives a node the focus as a person could: only if they could reach it, or if it has the focus already. */
export async function takeFocus(
  tab: Tab,
  node: UiNode | undefined,
  { mode, text }: Partial<Typing> = {},
): Promise<Entered> {
  if (!node || node.role === "document") return enterFocused(tab, await tab.document(), mode);
  const document = tab.documentOf(node.key);
  const aims = !node.focused || node.offscreen === true;
  // Inside a frame, the way to the node is tried through each document around it before anything is focused.
  const framed = aims && document.owner ? await findSpot(tab, { node }) : undefined;
  const { aimed, ...entry } = await document.ask("enter", node.key, aims && !framed, mode, text);
  if (aimed) pointOf(aimed);
  if (entry.focused) return { ...entry, document, moved: entry.changed || !!(framed ?? aimed)?.scrolled };
  throw new Problem("unsupported", "the target does not take keyboard focus", {
    next: "Click it, then give the keys without a target.",
  });
}

export function press(tab: Tab, node: UiNode | undefined, chords: Chord[]): Delivery {
  const keys = chords.map((chord) => keyFor(chord));
  const movesCaret = chords.every(
    ({ key, modifiers }) => MOVING_KEYS.test(key) || (key === "a" && modifiers.length > 0),
  );
  const scrolls = !node?.editable && chords.some(({ key }) => SCROLLING_KEYS.test(key));
  const events = movesCaret ? [...KEY_EVENTS, "focus", "focusin", "click"] : [...KEY_EVENTS, "click"];
  async function send(call: Call): Promise<void> {
    for (const key of keys) await stroke(tab, key, call);
  }
  return deliver(tab, { node, following: { events, movesCaret, scrolls } }, async () => ({
    ...(await takeFocus(tab, node)),
    send,
  }));
}

/** For inputs whose value is picked from a panel of the browser's own, which no event reaches. */
export async function planValue(
  tab: Tab,
  { document, moved, kind }: Entered,
  key: string,
  value: string,
): Promise<AimedInput> {
  const { picked = "" } = kind;
  if (await document.ask("accepts", picked, value)) {
    return { document, moved, send: (call) => dispatch(tab, call, () => document.ask("setValue", key, value)) };
  }
  throw new Problem("bad-arguments", `${quote(value)} is not a value for a ${picked} field`, {
    next: `Write it like ${FORMATS[picked]}.`,
  });
}

async function planTyping(tab: Tab, input: Typing): Promise<AimedInput> {
  const { node, text, mode } = input;
  const entered = await takeFocus(tab, node, input);
  const { document, moved, placed, kind, keyed, pieces } = entered;
  if (kind.picked && node && mode !== "keys") return planValue(tab, entered, node.key, text);
  if (!kind.takesLines && /[\r\n]/.test(text)) {
    throw new Problem("bad-arguments", "a one-line field cannot hold a line break", {
      next: "Leave it out. To press Enter, give submit.",
    });
  }
  const insert = (piece: string, call: Call): Promise<void> =>
    dispatch(tab, call, () => tab.session.send("Input.insertText", { text: piece }));
  // Some editors take a new paragraph that comes alone for Enter, which is how a message is sent.
  const put = (piece: string, call: Call): Promise<void> =>
    piece === "\n" && kind.rich
      ? stroke(tab, { key: "Unidentified", commands: ["insertLineBreak"] }, call)
      : insert(piece, call);
  return {
    document,
    moved,
    async send(call, trace) {
      const strike = async (chars: string): Promise<void> => {
        for (const char of chars) {
          if (trace.astray) return;
          await (char < " " || char.length > 1
            ? put(char, call)
            : stroke(tab, keyFor({ modifiers: [], key: char }), call));
        }
      };
      if (mode === "keys" || (kind.isSegment && /^\d+$/.test(text))) return strike(text);
      if (node && pieces) {
        for (const [index, piece] of pieces.entries()) {
          if (index > 0) await tab.wait(document.ask("selectPart", node.key, index), call);
          await strike(piece);
        }
        return;
      }
      // An editor keeps a selection of its own, which only keys are sure to move.
      if (!placed) await stroke(tab, keyFor(mode === "replace" ? { modifiers: ["cmd"], key: "a" } : TO_THE_END), call);
      if (node && kind.isTextArea && text.split("\n", MANY_LINES).length === MANY_LINES) {
        call.markSent();
        if (await tab.wait(document.ask("insertLines", node.key, text), call)) return;
      }
      const inserted = text.slice(0, text.length - keyed);
      if (inserted) await put(inserted, call);
      else if (!text && mode === "replace") await stroke(tab, keyFor({ modifiers: [], key: "backspace" }), call);
      await strike(text.slice(inserted.length));
    },
  };
}

async function measurePassword(tab: Tab, node: UiNode, { text, mode }: Typing, call: Call): Promise<Measurement[]> {
  const asked = tab.findDocument(node.key)?.ask("compareSecret", node.key, text, mode === "replace");
  const compared = asked && (await tab.wait(asked, call).catch(() => undefined));
  return compared ? [{ of: "password", matches: compared.matches, length: compared.length }] : [];
}

export function type(tab: Tab, input: Typing): Delivery {
  const { node } = input;
  const delivery = deliver(tab, { node, following: { events: KEY_EVENTS, target: node?.key } }, () =>
    planTyping(tab, input),
  );
  return node?.password ? { ...delivery, measure: (call) => measurePassword(tab, node, input, call) } : delivery;
}
