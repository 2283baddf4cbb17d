/** What a read looks for out of view, and which of the nodes that it passes on the way are worth keeping. */

import { type UiNode, walk } from "../../../../src/protocol/node.ts";
import { ROWS } from "../../../../src/protocol/roles.ts";
import { fold } from "../../../../src/protocol/text.ts";
import type { Seek } from "../../driver.ts";

export class Seeking {
  readonly #texts: string[];
  readonly #roles: string[];
  readonly #keys: string[];
  /** The texts and roles that no node has matched in full so far. */
  readonly #missing: Set<string>;

  constructor({ texts = [], roles = [], keys = [] }: Seek = {}) {
    this.#texts = texts.map(fold);
    this.#roles = roles;
    this.#keys = keys;
    this.#missing = new Set([...this.#texts, ...roles.map((role) => `role ${role}`)]);
  }

  get active(): boolean {
    return this.#texts.length + this.#roles.length > 0;
  }

  get satisfied(): boolean {
    return this.#missing.size === 0;
  }

  /** Whether the node is exactly one of the things sought. */
  note(node: UiNode): boolean {
    if (this.#keys.includes(node.key)) return true;
    if (!this.active) return false;
    this.#missing.delete(`role ${node.role}`);
    const exact = words(node).filter((word) => this.#texts.includes(word));
    for (const word of exact) this.#missing.delete(word);
    return exact.length > 0;
  }

  isNamed(name: string): boolean {
    return this.#texts.includes(fold(name));
  }

  /** Drops what is out of view and has nothing to do with a match. Returns whether anything of the node is left. */
  prune(node: UiNode): boolean {
    if (node.role === "menu" || node.role === "menubar") return true;
    const whole = ROWS.has(node.role)
      ? !node.offscreen || [...walk(node)].some(this.#matches)
      : node.offscreen && this.#matches(node);
    if (whole) return true;
    const kept = node.children.filter((child) => this.prune(child));
    if (kept.length < node.children.length) node.more = true;
    node.children = kept;
    return !node.offscreen || kept.length > 0;
  }

  readonly #matches = (node: UiNode): boolean =>
    this.#keys.includes(node.key) ||
    this.#roles.includes(node.role) ||
    words(node).some((word) => this.#texts.some((text) => word.includes(text)));
}

function words({ name, value, description, identifier }: UiNode): string[] {
  return [name, value, description, identifier].flatMap((word) => (word ? [fold(word)] : []));
}
