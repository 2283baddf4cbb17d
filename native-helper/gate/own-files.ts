import { existsSync, renameSync } from "node:fs";
import { homedir } from "node:os";
import { basename } from "node:path";
import { Problem } from "../../src/protocol/errors.ts";
import type { StoredFile } from "../store.ts";

/** Keeps an agent from widening its own rights by having an allowed app edit Deskhand's files. */
export class OwnFiles {
  readonly #mention: RegExp;
  readonly #files: StoredFile<unknown>[];
  #guards = 0;
  #restore: (() => boolean)[] = [];

  constructor(home: string, files: StoredFile<unknown>[]) {
    const name = basename(home);
    const spellings = [home, home.replace(homedir(), "~"), encodeURI(home), ...(name.startsWith(".") ? [name] : [])];
    const escaped = spellings.map((each) => each.replace(/[^\w/]/g, (char) => (char < "\x7f" ? `\\${char}` : char)));
    this.#mention = new RegExp(`(?:${escaped.join("|")})(?![\\w-]|\\.\\w)`, "i");
    this.#files = files;
  }

  /** Whether a path, a title or typed text names the home. */
  mentionedIn(text: string): boolean {
    return this.#mention.test(text);
  }

  requireUnmentioned(...texts: string[]): void {
    if (!texts.some((text) => this.mentionedIn(text))) return;
    throw new Problem("denied", "Deskhand's own files are never offered to agents", { next: "Ask the user." });
  }

  /**
   * Starts watching for as long as input is under way. The returned function sets aside, as `.rejected`, any of the
   * files that was written meanwhile, puts back what it held, and says whether it had to.
   */
  guard(): () => boolean {
    if (this.#guards++ === 0) this.#remember();
    return () => {
      this.#guards--;
      return this.#undo();
    };
  }

  /** Runs one of the helper's own writes, which a guard must not undo. */
  write<T>(change: () => T): T {
    this.#undo();
    try {
      return change();
    } finally {
      if (this.#guards > 0) this.#remember();
    }
  }

  #undo(): boolean {
    const undone = this.#restore.map((restore) => restore()).includes(true);
    if (this.#guards === 0) this.#restore = [];
    else if (undone) this.#remember();
    return undone;
  }

  #remember(): void {
    this.#restore = this.#files.map((file) => {
      const { stamp, bytes } = file.contents();
      return () => {
        if (file.stamp() === stamp) return false;
        if (existsSync(file.path)) renameSync(file.path, `${file.path}.rejected`);
        if (bytes) file.restore(bytes);
        return true;
      };
    });
  }
}
