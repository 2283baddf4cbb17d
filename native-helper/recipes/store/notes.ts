/** Short guides to apps: those that are shipped, and the user's own in `notes/<app>.md`. */
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../../src/protocol/errors.ts";
import { clip, quote } from "../../../src/protocol/text.ts";
import shipped from "./notes.json" with { type: "json" };
import { filesIn } from "./store.ts";

const EXTENSION = /\.(?:md|txt)$/i;
const FILE_BYTES = 100_000;
/** Every character is paid for by each session that meets the app. */
const SHOWN = 2_000;

function usersLines(folder: string, file: string): string[] {
  try {
    const path = join(folder, file);
    if (statSync(path).size > FILE_BYTES) throw new Error(`it is larger than ${FILE_BYTES} bytes`);
    const text = new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
    const lines = clip(text.trim(), SHOWN).split(/[\r\n]+/);
    return lines.filter((line) => line.trim()).map((line) => `user's note: ${quote(line.trim(), SHOWN)}`);
  } catch (error) {
    return [`the user's note ${quote(file)} cannot be read: ${quote(messageOf(error))}`];
  }
}

/** `answersTo` says whether a name is one of the app's. */
export function notesFor(home: string, answersTo: (name: string) => boolean): string[] {
  const folder = join(home, "notes");
  const own = filesIn(folder).filter((file) => EXTENSION.test(file) && answersTo(file.replace(EXTENSION, "")));
  const note = shipped.find(({ apps }) => apps.some(answersTo));
  return [
    ...(note ? [`note${note.ran ? "" : " (not tried in the app)"}: ${note.lines.join(" ")}`] : []),
    ...own.flatMap((file) => usersLines(folder, file)),
  ];
}
