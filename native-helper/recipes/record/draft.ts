import type { Chord } from "../../../src/protocol/keys.ts";
import type { UiNode } from "../../../src/protocol/node.ts";
import { type AppSnapshot, findByKey, type TreeNode } from "../../engine/tree/app-snapshot.ts";

/** A reading begun this long after the last key shows all that was typed. */
const CAUGHT_UP_MS = 300;
const MOVES = new Set(["backspace", "delete", "left", "right", "home", "end"]);

export function characterOf({ modifiers, key }: Chord): string | undefined {
  if (modifiers.some((modifier) => modifier !== "shift")) return undefined;
  if (key === "space") return " ";
  return [...key].length > 1 ? undefined : modifiers.length > 0 ? key.toUpperCase() : key;
}

/** Whether this key, in this field, only changes its text or moves its caret. */
export function edits(chord: Chord, { multiline }: UiNode): boolean {
  const { modifiers, key } = chord;
  if (characterOf(chord) !== undefined || MOVES.has(key)) return true;
  if (multiline && (key === "up" || key === "down" || (key === "enter" && modifiers.includes("shift")))) return true;
  return [...key].length === 1 && ("acvxyz".includes(key) || modifiers.includes("alt"));
}

/** A field that the user is changing. What counts is the value that it ends up with, however it got there. */
export class Draft {
  readonly at: TreeNode;
  readonly before: AppSnapshot;
  readonly initial: string;
  #reported: string | undefined;
  /** The characters typed, for as long as nothing but typing and backspace has happened. Never a password's. */
  #typed: string[] | undefined = [];
  #replacing = false;
  #lastKey = 0;

  constructor(at: TreeNode, before: AppSnapshot) {
    this.at = at;
    this.before = before;
    this.initial = findByKey(before, at.node.key)?.node.value ?? "";
  }

  report(value: string | undefined): void {
    this.#reported = value;
  }

  press(chord: Chord, time: number): void {
    const character = chord.key === "enter" ? "\n" : characterOf(chord);
    this.#lastKey = time;
    if (this.at.node.password) return;
    if (character !== undefined) this.#typed?.push(character);
    else if (chord.key === "a" && !chord.modifiers.includes("alt")) [this.#typed, this.#replacing] = [[], true];
    else if (chord.key !== "backspace" || (this.#typed?.pop() === undefined && !this.#replacing))
      this.#typed = undefined;
  }

  /** `scene` is the last reading from before whatever ends the typing, which may clear the field. It may lag by some keys. */
  value(snapshot: AppSnapshot): string {
    if (this.#reported !== undefined) return this.#reported;
    const seen = findByKey(snapshot, this.at.node.key)?.node.value ?? this.initial;
    // An app may move the focus on by itself, and then the last keys were a password's.
    const movedOn = snapshot.trees.some((tree) => tree.focused()?.password);
    if (movedOn || !this.#typed?.length || snapshot.at > this.#lastKey + CAUGHT_UP_MS) return seen;
    const typed = this.#typed.join("");
    const guesses = this.#replacing ? [typed] : [this.initial + typed, typed];
    return guesses.find((guess) => seen === this.initial || guess.startsWith(seen)) ?? seen;
  }
}
