/** What the editors of the two formats share. */
import { quote } from "../protocol/text.ts";

export type Entry = Record<string, unknown>;
/** The fields to set in a server's entry, given those that it has. One that is undefined is taken out. */
export type Fields = (old: Entry) => Entry;

/** Names the place and the character there, since a stray one is often invisible or looks like another. */
export function syntaxError(what: string, text: string, offset: number): Error {
  const lines = text.slice(0, offset).split(/\r\n?|\n/);
  const point = text.codePointAt(offset);
  const code = `U+${point?.toString(16).toUpperCase().padStart(4, "0")}`;
  const found = point === undefined ? "the end" : point > 32 && point < 127 ? quote(text.charAt(offset)) : code;
  return new Error(`${what}, at ${found} on line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`);
}
