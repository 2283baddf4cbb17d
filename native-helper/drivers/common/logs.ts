/** What a page, a program or a device has logged, as any source supplies it to the `logs` verb. */

import { clip } from "../../../src/protocol/text.ts";

export type LogKind = "console" | "network" | "output";

/** Characters kept of one text. */
export const LOG_TEXT = 16_000;
const MOST_ENTRIES = 1_000;

/** Texts are the app's own, as they came. The engine takes credentials out of them, searches them and quotes them. */
export interface LogEntry {
  kind: LogKind;
  /** By `Date.now()`. */
  at: number;
  /** In Deskhand's words, and never the app's: "error", "stderr", "422 in 12 ms". */
  label: string;
  text: string;
  /** It tells of something that went wrong, so it is the last to be left out. */
  error?: boolean;
  /** Further texts, by a word of Deskhand's for each: `at`, `sent`, `received`. */
  parts?: Record<string, string | undefined>;
  /** The address of the page or frame that logged it. It is shown only if that is approved. */
  page?: string;
}

export interface Log {
  entries: LogEntry[];
  /** What the entries leave out, in Deskhand's words. */
  gaps?: string[];
}

/** The latest entries of one source. When it is full, the oldest entry that is no error goes first. */
export class LogBuffer<Entry extends LogEntry = LogEntry> {
  #entries: Entry[] = [];
  #dropped = 0;

  get entries(): readonly Entry[] {
    return this.#entries;
  }

  get gaps(): string[] {
    return this.#dropped > 0 ? [`${this.#dropped} older entries were not kept`] : [];
  }

  add(entry: Entry): void {
    entry.text = clip(entry.text, LOG_TEXT);
    if (this.#entries.push(entry) <= MOST_ENTRIES) return;
    const plain = this.#entries.findIndex(({ error }) => !error);
    this.#entries.splice(plain >= 0 && plain < MOST_ENTRIES / 2 ? plain : 0, 1);
    this.#dropped++;
  }

  /** Starts afresh, with only the entries that pass `keeps`. */
  reset(keeps: (entry: Entry) => boolean = (): boolean => false): void {
    this.#entries = this.#entries.filter(keeps);
    this.#dropped = 0;
  }
}
