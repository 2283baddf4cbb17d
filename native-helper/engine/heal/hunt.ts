import type { Target } from "../../../src/protocol/target.ts";
import { instanceOf } from "../directory.ts";
import { label } from "../lines.ts";
import { readScene, type Scene } from "../scene.ts";
import type { Scope } from "../scope.ts";
import { type Look, type SearchOptions, search } from "../search.ts";
import { note } from "../sight/graft.ts";
import { parseKey } from "../sight/text.ts";
import type { Site } from "../site.ts";
import { rebuiltIn } from "./rebuilt.ts";

/** The search for one target, which may take several looks. */
export class Hunt {
  readonly site: Site;
  readonly target: Target;
  readonly #options: SearchOptions;
  #scene: Scene | undefined;

  constructor(site: Site, target: Target, options: SearchOptions) {
    this.site = site;
    this.target = target;
    this.#options = options;
  }

  /** The latest reading. */
  get scene(): Scene {
    return this.#scene as Scene;
  }

  /** Reads the app, and knows a rebuilt element again. */
  async look(scope: Scope): Promise<Look> {
    const { recent, ...given } = this.#options;
    const options = { ...given, after: this.#scene ?? given.after };
    const look = await search(this.site, this.target, { ...options, recent: this.#scene ? undefined : recent }, scope);
    this.#scene = look.scene;
    return (look.matches.length === 0 && (await this.#lookRebuilt(options, scope))) || look;
  }

  async #lookRebuilt(options: SearchOptions, scope: Scope): Promise<Look | undefined> {
    const [step, ...inner] = this.target.kind === "path" ? this.target.steps : [];
    const entry = scope.refs.lookup(step?.ref ?? "");
    if (entry?.instance !== instanceOf(this.site.app)) return undefined;
    const texts = [entry.name, entry.identifier, entry.item].filter((text): text is string => Boolean(text));
    // Every look-alike must be seen, also those out of view, before one can be called the only one.
    const seek = { ...options.seek, texts, roles: entry.name ? undefined : [entry.role], thorough: true };
    const scene = parseKey(entry.key) ? this.scene : await readScene(this.site, { ...options, seek }, scope);
    const view = scene.views.find(({ window }) => window.id === entry.window);
    const node = view && rebuiltIn(view, entry);
    if (!view || !node || (node.key === entry.key && inner.length > 0)) return undefined;
    const ref = scope.refs.of(node, view);
    const look =
      inner.length === 0
        ? { scene, matches: [{ node, view }] }
        : await search(this.site, { kind: "path", steps: [{ ref }, ...inner] }, options, scope);
    const how = node.fromPixels ? "has moved" : "was rebuilt";
    if (look.matches.length > 0) note(`healed: ${entry.ref} ${how}, and is now ${label(node)} ${ref}`, scope);
    return look;
  }
}
