/** The presses of the user's keys and buttons, from the RECORD extension. */

import x11 from "x11";
import { type Chord, type Modifier, NAMED_KEYS } from "../../../../src/protocol/keys.ts";
import type { Press } from "../window-system.ts";
import { KEYSYMS } from "./keyboard.ts";
import { Server } from "./server.ts";

const KEY_PRESS = 2;
const BUTTON_RELEASE = 5;
const KINDS: Record<number, Press["kind"]> = { [KEY_PRESS]: "key", 4: "button", [BUTTON_RELEASE]: "release" };
const EVENT_BYTES = 32;
const ALL_CLIENTS = 3;
const [FROM_SERVER, FROM_CLIENT] = [0, 1];
/** XTEST's request for an input, and its length. */
const [FAKE_INPUT, FAKE_INPUT_BYTES] = [2, 36];
const MASK = { shift: 1, lock: 2, ctrl: 4, alt: 8, numLock: 16, meta: 64, level3: 128 } as const;
/** The keypad's Enter, and what Shift makes of Tab. */
const TWINS: Record<number, string> = { 65421: "enter", 65056: "tab" };

let characters: Map<number, string> | undefined;

/** The older keysyms, such as the Cyrillic ones, are known by the package's table, which shows each one's character. */
export function characterOf(keysym: number): string | undefined {
  if (keysym >= 0x20 && keysym < 0x100) return String.fromCodePoint(keysym);
  if (keysym >> 24 === 1) return String.fromCodePoint(keysym & 0xffffff);
  if (keysym >= 0xffaa && keysym <= 0xffb9) return String.fromCodePoint(keysym - 0xff80);
  characters ??= new Map(
    Object.values(x11.keySyms).flatMap(({ code, description }) => {
      const [, character] = /^\((.)\)/u.exec(description ?? "") ?? [];
      return character ? [[code, character] as const] : [];
    }),
  );
  return characters.get(keysym);
}

export function modifiersIn(state: number): Modifier[] {
  return (["ctrl", "alt", "shift", "meta"] as const).filter((name) => state & MASK[name]);
}

/** `row` is the key's row of the key map. Undefined for a modifier or a dead key. */
export function chordOf(row: number[], state: number): Chord | undefined {
  const held = modifiersIn(state);
  const base = state & MASK.level3 ? 4 : (state >> 13) & 3 ? 2 : 0;
  const keypad = state & MASK.numLock && (row[1] ?? 0) >= 0xffac && (row[1] ?? 0) <= 0xffb9;
  const keysym = (state & MASK.shift || keypad ? row[base + 1] : 0) || row[base] || row[0] || 0;
  const named = TWINS[keysym] ?? NAMED_KEYS.find((name) => keysym !== 0 && KEYSYMS[name] === keysym);
  if (named) return { modifiers: held, key: named };
  const character = characterOf(keysym);
  if (!character) return undefined;
  const key = character.toLowerCase();
  const letter = key !== character.toUpperCase();
  const capital =
    letter && Boolean(state & MASK.shift) !== Boolean(state & MASK.lock && !(state & (MASK.ctrl | MASK.alt)));
  const modifiers: Modifier[] = (["ctrl", "alt", "shift", "meta"] as const).filter((name) =>
    name === "shift" ? capital : held.includes(name),
  );
  return { modifiers, key };
}

/** A client whose requests for presses are reported, each just before the press that it makes. */
interface Faker {
  client: number;
  listener(kind: Press["kind"], detail: number): void;
}

/** Recording takes over a connection, so it gets one of its own, and ends with it. */
export async function recordPresses(listener: (press: Press) => void, faker?: Faker): Promise<() => void> {
  const x = await Server.connect();
  try {
    const record = await x.require("record");
    const context = x.display.client.AllocID();
    const only = (value = 0): object => ({ first: value, last: value });
    const xtest = faker && (await x.core.ask<{ majorOpcode: number }>("QueryExtension", "XTEST"));
    const range = {
      deviceEvents: { first: KEY_PRESS, last: BUTTON_RELEASE },
      extRequests: xtest && { major: only(xtest.majorOpcode), minor: only(FAKE_INPUT) },
    };
    record.send("CreateContext", context, 0, [faker?.client ?? ALL_CLIENTS], [range]);
    await new Promise<void>((started, failed) => {
      const hear = ({ category, data }: { category: number; data: Buffer }): void => {
        started();
        for (let at = 0; category === FROM_CLIENT && at + FAKE_INPUT_BYTES <= data.length; at += FAKE_INPUT_BYTES) {
          const kind = KINDS[data.readUInt8(at + 4)];
          if (kind) faker?.listener(kind, data.readUInt8(at + 5));
        }
        for (let at = 0; category === FROM_SERVER && at + EVENT_BYTES <= data.length; at += EVENT_BYTES) {
          const kind = KINDS[data.readUInt8(at) & 0x7f];
          if (!kind) continue;
          listener({
            kind,
            detail: data.readUInt8(at + 1),
            time: data.readUInt32LE(at + 4),
            point: { x: data.readInt16LE(at + 20), y: data.readInt16LE(at + 22) },
            state: data.readUInt16LE(at + 28),
          });
        }
        // The package keeps every reply until the end, and these hold what is typed into other apps.
        data.fill(0);
      };
      record.ask("EnableContext", context, hear).then(() => started(), failed);
    });
    return () => x.close();
  } catch (error) {
    x.close();
    throw error;
  }
}
