import type { Target } from "../../../src/protocol/target.ts";
import { type AdmittedWindow, instanceOf } from "../apps/windows.ts";
import type { CallContext } from "../context.ts";
import { parseKey } from "../pixels/ocr/text.ts";
import type { AppSnapshot } from "../tree/app-snapshot.ts";
import { label } from "../tree/lines.ts";
import { readApp } from "../tree/read.ts";
import { rebuiltIn } from "./recover/rebuilt.ts";
import { type SearchOptions, type SearchResult, search } from "./search.ts";

/** The search for one target, which may take several looks. */
export class Locator {
  readonly admitted: AdmittedWindow;
  readonly target: Target;
  readonly #options: SearchOptions;
  #snapshot: AppSnapshot | undefined;

  constructor(admitted: AdmittedWindow, target: Target, options: SearchOptions) {
    this.admitted = admitted;
    this.target = target;
    this.#options = options;
  }

  /** The latest reading. */
  get snapshot(): AppSnapshot {
    return this.#snapshot as AppSnapshot;
  }

  /** Reads the app, and knows a rebuilt element again. */
  async look(context: CallContext): Promise<SearchResult> {
    const { recent, ...given } = this.#options;
    const options = { ...given, after: this.#snapshot ?? given.after };
    const look = await search(
      this.admitted,
      this.target,
      { ...options, recent: this.#snapshot ? undefined : recent },
      context,
    );
    this.#snapshot = look.snapshot;
    return (look.matches.length === 0 && (await this.#lookRebuilt(options, context))) || look;
  }

  async #lookRebuilt(options: SearchOptions, context: CallContext): Promise<SearchResult | undefined> {
    const [step, ...inner] = this.target.kind === "path" ? this.target.steps : [];
    const entry = context.refs.lookup(step?.ref ?? "");
    if (entry?.instance !== instanceOf(this.admitted.app)) return undefined;
    const texts = [entry.name, entry.identifier, entry.item].filter((text): text is string => Boolean(text));
    // Every look-alike must be seen, also those out of view, before one can be called the only one.
    const seek = { ...options.seek, texts, roles: entry.name ? undefined : [entry.role], thorough: true };
    const snapshot = parseKey(entry.key) ? this.snapshot : await readApp(this.admitted, { ...options, seek }, context);
    const tree = snapshot.trees.find(({ window }) => window.id === entry.window);
    const node = tree && rebuiltIn(tree, entry);
    if (!tree || !node || (node.key === entry.key && inner.length > 0)) return undefined;
    const ref = context.refs.of(node, tree);
    const look =
      inner.length === 0
        ? { snapshot, matches: [{ node, tree }] }
        : await search(this.admitted, { kind: "path", steps: [{ ref }, ...inner] }, options, context);
    const how = node.fromPixels ? "has moved" : "was rebuilt";
    if (look.matches.length > 0) context.note(`healed: ${entry.ref} ${how}, and is now ${label(node)} ${ref}`);
    return look;
  }
}
