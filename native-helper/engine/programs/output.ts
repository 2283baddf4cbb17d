/** What a started program has printed, and the part of it that is worth a place in a reply. */

import type { Readable } from "node:stream";
import { stripVTControlCharacters } from "node:util";
import { clip, quote } from "../../../src/protocol/text.ts";
import { redact } from "../logs/redact.ts";

const KEPT_LINES = 5_000;
const FLOOD = 16_000;
const LINE_LENGTH = 2_000;
/** Some languages name the error at the start of a stack trace, and others at its end. */
const [HEAD, TAIL] = [4, 6];

export interface OutputLine {
  stream: "stdout" | "stderr";
  text: string;
  /** When it arrived, by `performance.now()`. */
  at: number;
  /** It came during an action, so it is nothing that the program prints by itself. */
  prompted?: true;
}

export class Output {
  #lines: OutputLine[] = [];
  /** How many of the oldest lines have been let go. */
  dropped = 0;

  get lines(): readonly OutputLine[] {
    return this.#lines;
  }

  /** A line counts from its first character, since a prompt or a last message may have no newline. */
  follow(stream: OutputLine["stream"], source: Readable): void {
    let open: { line: OutputLine; raw: string } | undefined;
    source.setEncoding("utf8").on("data", (chunk: string) => {
      const at = performance.now();
      for (const piece of chunk.split(/(?<=\n)/)) {
        if (!open) {
          open = { line: { stream, text: "", at }, raw: "" };
          this.#lines.push(open.line);
        }
        // A progress bar writes its line over and over.
        open.raw = (open.raw + piece).replace(/^.*\r(?=[^\r\n])/s, "").slice(0, 2 * LINE_LENGTH);
        Object.assign(open.line, { text: clip(stripVTControlCharacters(open.raw).trimEnd(), LINE_LENGTH), at });
        if (piece.endsWith("\n")) open = undefined;
      }
      // A program that prints without a pause must leave the helper time for its calls.
      if (chunk.length > FLOOD) {
        source.pause();
        setTimeout(() => source.resume(), 4 * (performance.now() - at));
      }
      if (this.#lines.length < 2 * KEPT_LINES) return;
      this.dropped += this.#lines.length - KEPT_LINES;
      this.#lines = this.#lines.slice(-KEPT_LINES);
    });
  }

  since(time: number, stream?: OutputLine["stream"]): OutputLine[] {
    return this.#lines.filter((line) => line.at >= time && (!stream || line.stream === stream));
  }
}

/** A few lines for a reply. Blank ones, and the rows of carets under a line of code, are left out. */
export function excerpt(lines: readonly OutputLine[]): string[] {
  const worded = lines
    .filter(({ text }) => /[\p{L}\p{N}]/u.test(text))
    .map(({ stream, text }) => `${stream}: ${quote(redact(text.trim()), 300)}`);
  const cut = worded.length - HEAD - TAIL;
  return cut > 1 ? [...worded.slice(0, HEAD), `… ${cut} more lines, which logs shows`, ...worded.slice(-TAIL)] : worded;
}
