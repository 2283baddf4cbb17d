/** Knows the passwords that have gone through the helper, and masks them in whatever leaves it. In memory only. */

import type { Result } from "../../src/protocol/result.ts";
import type { Input } from "../drivers/driver.ts";
import { maskAddresses, passwordsInAddress, Spellings } from "./spellings.ts";

const KEPT = 200;
/** Masking anything shorter would garble ordinary text, and so give it away. */
const SHORTEST = 3;
const LONG_LINE = 1_000;
/** No quoted line holds this. */
const BREAK = "\n";
/** Fields that hold an id or a picture, and no text of an app's. */
const OPAQUE = new Set(["id", "key", "role", "picture", "address"]);

/** What a field holds after these keys, as far as typing and backspace tell. */
function afterKeys(before: string, { chords }: Input & { kind: "press" }): string {
  const chars = [...before];
  for (const { modifiers, key } of chords.filter((chord) => chord.modifiers.every((each) => each === "shift"))) {
    if (key === "backspace") chars.pop();
    else if (key === "space") chars.push(" ");
    else if ([...key].length === 1) chars.push(modifiers.length > 0 ? key.toUpperCase() : key);
  }
  return chars.join("");
}

export class Passwords {
  /** The longest first, so that one which is a part of another does not leave the rest of that one showing. */
  #sorted: Spellings[] = [];
  readonly #known = new Map<string, Spellings>();
  /** What has been entered into the latest password field so far, which may take several inputs. */
  #draft = { key: "", text: "", byKeys: false };

  all(): string[] {
    return [...this.#known.keys()];
  }

  learn(password: string): void {
    if ([...password].length < SHORTEST || password.trim() === "") return;
    const spellings = this.#known.get(password) ?? new Spellings(password);
    this.#known.delete(password);
    this.#known.set(password, spellings);
    for (const oldest of this.all().slice(0, -KEPT)) this.#known.delete(oldest);
    this.#sorted = [...this.#known].sort(([a], [b]) => b.length - a.length).map(([, each]) => each);
  }

  learnFromAddress(url: string): void {
    for (const password of passwordsInAddress(url)) this.learn(password);
  }

  /** Notes what an input is about to put into a password field. */
  learnFromInput(input: Input): void {
    if (input.kind !== "type" && input.kind !== "press") return;
    const { key = this.#draft.key } = input.node ?? {};
    const goesOn = this.#draft.key === key && (input.kind === "press" || input.mode !== "replace");
    const before = goesOn ? this.#draft.text : "";
    const text = input.kind === "press" ? afterKeys(before, input) : before + input.text;
    const ends = input.kind === "press" && input.chords.some((chord) => chord.key === "enter" || chord.key === "tab");
    // Keys that are pressed one call at a time would otherwise leave every start of the password known.
    if (goesOn && this.#draft.byKeys && text !== before && text.startsWith(before)) this.#known.delete(before);
    this.#draft = { key, text: ends ? "" : text, byKeys: input.kind === "press" && input.chords.length < SHORTEST };
    if (input.kind === "type") this.learn(input.text);
    // Keys with no target may begin another field's password.
    else if (!input.node && input.chords.length >= SHORTEST) this.learn(afterKeys("", input));
    this.learn(text);
  }

  /** Notes plain data that an agent has written: a call's arguments, or the text of a field. */
  noteWritten(data: unknown): void {
    const pending = this.#sorted.length > 0 ? [data] : [];
    for (const next of pending) {
      if (typeof next === "string") for (const each of this.#sorted) each.noteWritten(next);
      else if (typeof next === "object" && next) for (const value of Object.values(next)) pending.push(value);
    }
  }

  /** For an app's own text, such as a title. */
  mask(text: string): string {
    return maskAddresses(this.#sorted.reduce((masked, each) => each.mask(masked), text));
  }

  isIn(text: string | undefined): boolean {
    return text !== undefined && this.mask(text) !== text;
  }

  /** Whether a text holds what is sought, also with its passwords masked. Else a search would give one away, guess by guess. */
  holds(text: string, sought: string, test: (text: string, sought: string) => boolean): boolean {
    return test(text, sought) && (!this.isIn(text) || test(this.mask(text), this.mask(sought)));
  }

  /** A copy of plain data, with each of its texts masked. */
  maskData<T>(data: T): T {
    if (typeof data === "string") return this.mask(data) as T;
    if (Array.isArray(data)) return data.map((each: unknown) => this.maskData(each)) as T;
    if (typeof data !== "object" || data === null) return data;
    const fields = Object.entries(data).map(([name, value]) => [name, OPAQUE.has(name) ? value : this.maskData(value)]);
    return Object.fromEntries(fields) as T;
  }

  /** A long text comes as several quoted lines, and the break may fall inside a password. */
  #maskBreaks(lines: string[]): string[] {
    const masked = [...lines];
    for (let at = 1; at < masked.length && this.#sorted.length > 0; at++) {
      const [before = "", after = ""] = [masked[at - 1], masked[at]];
      if (before.length < LONG_LINE || !before.endsWith('"') || !after.startsWith('"')) continue;
      const [head = "", tail = ""] = this.mask(`${before.slice(0, -1)}…${BREAK}…${after.slice(1)}`).split(`…${BREAK}…`);
      masked.splice(at - 1, 2, `${head}"`, `"${tail}`);
    }
    return masked;
  }

  maskResult(result: Result): Result {
    const line = (text: string): string =>
      maskAddresses(this.#sorted.reduce((masked, each) => each.maskLine(masked), text));
    const { summary, evidence, changes, next, data } = result;
    const { lines, window, ...fields } = data ?? {};
    return {
      ...result,
      summary: line(summary),
      evidence: evidence.map(line),
      changes: changes.map(line),
      next: next && line(next),
      data: data && { ...data, ...this.maskData(fields), ...(lines && { lines: this.#maskBreaks(lines).map(line) }) },
    };
  }
}
