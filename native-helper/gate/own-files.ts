import { existsSync, readFileSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { basename } from "node:path";
import { applyEdits, modify } from "jsonc-parser";
import { type StoredFile, writeBytes } from "../store.ts";
import { type Config, DEFAULTS, loosenedSettings } from "./config.ts";

/** What was kept from taking effect, for the user to decide on. */
export interface HeldBack {
  /** The file's name. */
  name: string;
  detail: string;
  /** Puts the file back as it was saved, unless it has been changed again since. */
  apply(): void;
}

/** A file as it was when no agent could have written it. */
interface Trusted {
  stamp: string;
  bytes: Buffer | undefined;
}

function contentsOf({ path }: StoredFile<unknown>): Buffer | undefined {
  return existsSync(path) ? readFileSync(path) : undefined;
}

function replace({ path }: StoredFile<unknown>, bytes: Buffer | string | undefined): void {
  if (bytes === undefined) rmSync(path, { force: true });
  else writeBytes(path, bytes);
}

/** Keeps an agent from widening its own rights by having an allowed app edit Deskhand's files. */
export class OwnFiles {
  readonly #mention: RegExp;
  readonly #config: StoredFile<Config>;
  readonly #files: StoredFile<unknown>[];
  readonly #onHeldBack: (held: HeldBack) => void;
  readonly #trusted = new Map<StoredFile<unknown>, Trusted>();
  #trustedConfig: Config = DEFAULTS;
  #guards = 0;
  #heldBack = 0;

  constructor(
    home: string,
    config: StoredFile<Config>,
    others: StoredFile<unknown>[],
    onHeldBack: (held: HeldBack) => void,
  ) {
    const name = basename(home);
    const spellings = [home, home.replace(homedir(), "~"), encodeURI(home), ...(name.startsWith(".") ? [name] : [])];
    const escaped = spellings.map((each) => each.replace(/[^\w/]/g, (char) => (char < "\x7f" ? `\\${char}` : char)));
    this.#mention = new RegExp(`(?:${escaped.join("|")})(?![\\w-]|\\.\\w)`, "i");
    this.#config = config;
    this.#files = [config as StoredFile<unknown>, ...others];
    this.#onHeldBack = onHeldBack;
  }

  /** Whether a path, a title or typed text names the home. */
  mentionedIn(text: string): boolean {
    return this.#mention.test(text);
  }

  /** Watches the files for as long as input is under way. The returned function says whether anything was held back. */
  guard(): () => boolean {
    if (this.#guards === 0) for (const file of this.#files) this.#trust(file);
    this.#guards++;
    const before = this.#heldBack;
    return () => {
      try {
        this.review();
      } finally {
        this.#guards--;
      }
      return this.#heldBack > before;
    };
  }

  /** While input is under way: lets what has been saved take effect as far as it is stricter, and holds back the rest. */
  review(): void {
    if (this.#guards === 0) return;
    for (const [file, { stamp, bytes }] of this.#trusted) {
      if (file.stamp() === stamp) continue;
      if (file === this.#config) this.#reviewConfig(bytes);
      else this.#holdBack(file, bytes, contentsOf(file)?.toString() ?? "The file was deleted.");
    }
  }

  /** Runs one of the helper's own writes, which a guard must not hold back. */
  write<T>(change: () => T): T {
    this.review();
    const stamps = this.#files.map((file) => file.stamp());
    try {
      return change();
    } finally {
      for (const [index, file] of this.#files.entries()) {
        if (this.#guards > 0 && file.stamp() !== stamps[index]) this.#trust(file);
      }
    }
  }

  #reviewConfig(trusted: Buffer | undefined): void {
    const file = this.#config as StoredFile<unknown>;
    let saved: Config;
    try {
      saved = this.#config.read();
    } catch {
      // Every app is refused while it cannot be read, and it is reviewed again once it can.
      return;
    }
    const loosened = loosenedSettings(this.#trustedConfig, saved);
    if (loosened.length === 0) {
      this.#trust(file);
      return;
    }
    const bytes = contentsOf(file);
    const tightened =
      bytes &&
      loosened.reduce(
        (text, [name, value]) => applyEdits(text, modify(text, [name], value, {})),
        new TextDecoder().decode(bytes),
      );
    const detail = loosened.map(([name]) => `${name}: ${JSON.stringify(saved[name] ?? null)}`).join("\n");
    this.#holdBack(file, tightened ?? trusted, detail);
  }

  /** Sets the file aside as `.rejected`, and puts `safe` in its place. */
  #holdBack(file: StoredFile<unknown>, safe: Buffer | string | undefined, detail: string): void {
    const saved = contentsOf(file);
    const aside = `${file.path}.rejected`;
    replace(file, safe);
    this.#trust(file);
    this.#heldBack++;
    if (saved) writeBytes(aside, saved);
    const stamp = file.stamp();
    const apply = (): void => {
      if (file.stamp() !== stamp) return;
      this.write(() => replace(file, saved));
      rmSync(aside, { force: true });
    };
    this.#onHeldBack({ name: basename(file.path), detail, apply });
  }

  #trust(file: StoredFile<unknown>): void {
    const stamp = file.stamp();
    if (this.#trusted.get(file)?.stamp === stamp) return;
    if (file === this.#config) this.#trustedConfig = this.#config.read();
    this.#trusted.set(file, { stamp, bytes: contentsOf(file) });
  }
}
