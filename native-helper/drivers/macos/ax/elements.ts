/** One app's accessibility elements, and the messages that can be sent to them. Each message blocks this thread. */
import { Problem } from "../../../../src/protocol/errors.ts";
import type { Point } from "../../../../src/protocol/node.ts";
import type { Ref } from "../native/bind.ts";
import { K } from "../native/constants.ts";
import type { System } from "../native/system.ts";
import { gone, missingGrant } from "../problems.ts";
import { type Attributes, textOf } from "./attributes.ts";

const READ_SECONDS = 2;
/** A press that opens a menu or a modal is not answered until that closes, so the answer is hardly waited for. */
const INPUT_SECONDS = 0.25;
/** Elements that are remembered. Beyond this, those unseen for longest are let go, and their keys become stale. */
const KEPT = 60_000;

export type Written =
  string | number | boolean | { point: Point } | { size: [number, number] } | { range: [number, number] };

export class Element {
  readonly key: string;
  readonly ref: Ref;
  readonly hash: number;
  seen = 0;
  /** As of the last read that came across it. */
  parent: Element | undefined;
  role: string | undefined;
  /** It is an Open or Save panel, which another process draws and takes the input of. */
  filePanel = false;

  constructor(key: string, ref: Ref, hash: number) {
    this.key = key;
    this.ref = ref;
    this.hash = hash;
  }

  /** Itself and then its known ancestors. An app can reparent elements into a ring, so none is given twice. */
  lineage(): Element[] {
    const line = new Set<Element>();
    for (let at: Element | undefined = this; at && !line.has(at); at = at.parent) line.add(at);
    return [...line];
  }
}

export function elementOf(value: unknown): Element | undefined {
  return value instanceof Element ? value : undefined;
}

export function elementsOf(value: unknown): Element[] {
  return Array.isArray(value) ? value.filter((item) => item instanceof Element) : [];
}

/** Throws for the answers that mean "could not read", as opposed to "there is none". */
export function assertAnswered(status: number): void {
  if (status === K.kAXErrorAPIDisabled) throw missingGrant("Accessibility");
  if (status === K.kAXErrorCannotComplete) {
    throw new Problem("timeout", "the app does not answer", { next: "It may be busy, frozen or starting. Try again." });
  }
}

export class Elements {
  readonly app: Element;
  /** Throws once nobody waits for the present request. Asked before each message. */
  checkpoint: () => void = () => {};
  readonly #system: System;
  readonly #prefix: string;
  readonly #byKey = new Map<string, Element>();
  readonly #byHash = new Map<number, Element[]>();
  readonly #nameLists = new Map<string, Ref | null>();
  readonly #elementType: number;
  readonly #valueType: number;
  readonly #pair = new Float64Array(2);
  readonly #status = new Int32Array(1);
  #count = 0;
  #request = 0;

  constructor(system: System, pid: number, prefix: string) {
    const { c } = system;
    this.#system = system;
    this.#prefix = prefix;
    this.#elementType = c.AXUIElementGetTypeID();
    this.#valueType = c.AXValueGetTypeID();
    c.AXUIElementSetMessagingTimeout(system.own(c.AXUIElementCreateSystemWide()), READ_SECONDS);
    this.app = this.intern(system.own(c.AXUIElementCreateApplication(pid)) as Ref);
  }

  /** The one `Element` for a reference. The same element arrives as a different pointer each time. */
  intern(ref: Ref): Element {
    const { c } = this.#system;
    const hash = c.CFHash(ref);
    const alike = this.#byHash.get(hash) ?? [];
    let element = alike.find((known) => c.CFEqual(known.ref, ref));
    if (!element) {
      element = new Element(`${this.#prefix}.${++this.#count}`, c.CFRetain(ref) as Ref, hash);
      this.#byHash.set(hash, [...alike, element]);
      this.#byKey.set(element.key, element);
    }
    element.seen = this.#request;
    return element;
  }

  known(key: string): Element | undefined {
    return this.#byKey.get(key);
  }

  isKept(element: Element): boolean {
    return this.#byKey.has(element.key);
  }

  forget(element: Element): void {
    if (element === this.app || !this.#byKey.delete(element.key)) return;
    const others = this.#byHash.get(element.hash)?.filter((other) => other !== element) ?? [];
    if (others.length > 0) this.#byHash.set(element.hash, others);
    else this.#byHash.delete(element.hash);
    this.#system.c.CFRelease(element.ref);
  }

  /** To be called between requests, when no element is in use. */
  sweep(): void {
    this.#request++;
    if (this.#byKey.size <= KEPT) return;
    const byAge = [...this.#byKey.values()].sort((a, b) => b.seen - a.seen);
    for (const element of byAge.slice(KEPT * 0.75)) this.forget(element);
  }

  /** All of these attributes in one message, or undefined if the element is gone. */
  get(element: Element, names: string[]): Attributes | undefined {
    if (!this.isKept(element)) return undefined;
    const system = this.#system;
    const { c } = system;
    return system.scoped(() => {
      const list = this.#nameList(names);
      const batch = this.#copy(element, (of, out) => c.AXUIElementCopyMultipleAttributeValues(of, list, 0, out));
      if (batch.status === K.kAXErrorInvalidUIElement) return undefined;
      if (batch.status === K.kAXErrorNotImplemented && element === this.app) {
        throw new Problem("unavailable", "the app does not support accessibility");
      }
      const slots = system.items(batch.ref);
      const attributes: Attributes = {};
      for (const [i, name] of names.entries()) {
        // One attribute that an app chokes on makes it refuse the batch, while it still answers for the others.
        const { status, ref } =
          slots.length === names.length
            ? { status: 0, ref: slots[i] as Ref }
            : this.#copy(element, (of, out) => c.AXUIElementCopyAttributeValue(of, system.string(name), out));
        this.#status[0] = status;
        attributes[name] = system.decode(ref, this.#decode);
        const [error] = this.#status;
        if (error === K.kAXErrorInvalidUIElement && i === 0) return undefined;
        if (error === K.kAXErrorFailure || error === K.kAXErrorCannotComplete)
          attributes.failed = [...(attributes.failed ?? []), name];
      }
      if (attributes.AXRole) element.role = textOf(attributes.AXRole);
      element.filePanel ||= attributes.AXIdentifier === "open-panel" || attributes.AXIdentifier === "save-panel";
      return attributes;
    });
  }

  require(element: Element, names: string[]): Attributes {
    const attributes = this.get(element, names);
    if (!attributes) throw gone();
    return attributes;
  }

  count(element: Element, name: string): number {
    const { c } = this.#system;
    const count = new BigInt64Array(1);
    this.#ask(element, (ref) => c.AXUIElementGetAttributeValueCount(ref, this.#system.string(name), count));
    return Number(count[0]);
  }

  slice(element: Element, name: string, start: number, length: number): Element[] {
    const system = this.#system;
    return system.scoped(() => {
      const attribute = system.string(name);
      const { ref } = this.#copy(element, (of, out) =>
        system.c.AXUIElementCopyAttributeValues(of, attribute, start, length, out),
      );
      return elementsOf(system.decode(ref, this.#decode));
    });
  }

  actions(element: Element): string[] {
    const system = this.#system;
    const { ref } = this.#copy(element, system.c.AXUIElementCopyActionNames);
    return system.items(ref).flatMap((name) => system.text(name) ?? []);
  }

  settable(element: Element, name: string): boolean {
    const answer = new Uint8Array(1);
    this.#ask(element, (ref) => this.#system.c.AXUIElementIsAttributeSettable(ref, this.#system.string(name), answer));
    return answer[0] !== 0;
  }

  /** The app's topmost element at a point of the desktop, whatever other apps lie above it. */
  at({ x, y }: Point): Element | undefined {
    const { ref } = this.#copy(this.app, (of, out) => this.#system.c.AXUIElementCopyElementAtPosition(of, x, y, out));
    return ref ? this.intern(ref) : undefined;
  }

  /** Whether the system's own hit test, over all apps, ends on what this app has at that point. */
  isTopmostAt({ x, y }: Point): boolean {
    const system = this.#system;
    const { c } = system;
    const own = this.at({ x, y });
    const everything = system.own(c.AXUIElementCreateSystemWide());
    const { ref } = system.copy((out) => c.AXUIElementCopyElementAtPosition(everything, x, y, out));
    return !!own && !!ref && c.CFEqual(own.ref, ref);
  }

  windowNumber(element: Element): number | undefined {
    if (!this.#system.has("_AXUIElementGetWindow")) return undefined;
    const number = new Uint32Array(1);
    this.#ask(element, (ref) => this.#system.c._AXUIElementGetWindow(ref, number));
    return number[0] || undefined;
  }

  /** Returns the app's status, which proves nothing either way. */
  perform(element: Element, action: string): number {
    return this.#input(element, (ref) => this.#system.c.AXUIElementPerformAction(ref, this.#system.string(action)));
  }

  set(element: Element, name: string, value: Written): number {
    const system = this.#system;
    return this.#input(element, (ref) =>
      system.c.AXUIElementSetAttributeValue(ref, system.string(name), this.#encode(value)),
    );
  }

  close(): void {
    const refs = [...this.#nameLists.values(), ...[...this.#byKey.values()].map(({ ref }) => ref)];
    for (const ref of refs) this.#system.own(ref);
    for (const map of [this.#nameLists, this.#byKey, this.#byHash]) map.clear();
  }

  #address(element: Element): Ref {
    this.checkpoint();
    if (!this.isKept(element)) throw gone();
    return element.ref;
  }

  /** A part of a window can belong to another process. Once that has died, messages to it fail without any wait. */
  #ask(element: Element, message: (ref: Ref) => number): number {
    const asked = performance.now();
    const status = message(this.#address(element));
    const atOnce = performance.now() - asked < (READ_SECONDS * 1000) / 2;
    if (status === K.kAXErrorCannotComplete && atOnce && element !== this.app) return K.kAXErrorInvalidUIElement;
    assertAnswered(status);
    return status;
  }

  #copy(element: Element, message: (ref: Ref, out: BigUint64Array) => number): { status: number; ref: Ref | null } {
    return this.#system.copy((out) => this.#ask(element, (ref) => message(ref, out)));
  }

  #input(element: Element, message: (ref: Ref) => number): number {
    const { c } = this.#system;
    const ref = this.#address(element);
    c.AXUIElementSetMessagingTimeout(ref, INPUT_SECONDS);
    const status = message(ref);
    c.AXUIElementSetMessagingTimeout(ref, 0);
    if (status === K.kAXErrorAPIDisabled) assertAnswered(status);
    return status;
  }

  #nameList(names: string[]): Ref | null {
    const id = names.join();
    const system = this.#system;
    if (!this.#nameLists.has(id))
      this.#nameLists.set(id, system.c.CFRetain(system.array(names.map((name) => system.string(name)))));
    return this.#nameLists.get(id) ?? null;
  }

  readonly #decode = (ref: Ref, type: number): unknown => {
    const { c } = this.#system;
    if (type === this.#elementType) return this.intern(ref);
    if (type !== this.#valueType) return undefined;
    const kind = c.AXValueGetType(ref);
    if (kind === K.kAXValueTypeCGPoint || kind === K.kAXValueTypeCGSize) {
      return c.AXValueGetValue(ref, kind, this.#pair) ? [this.#pair[0], this.#pair[1]] : undefined;
    }
    if (kind === K.kAXValueTypeAXError) c.AXValueGetValue(ref, kind, this.#status);
    return undefined;
  };

  #encode(value: Written): Ref | null {
    const system = this.#system;
    const { c, symbols } = system;
    if (typeof value === "string") return system.string(value);
    if (typeof value === "boolean") return value ? symbols.kCFBooleanTrue : symbols.kCFBooleanFalse;
    if (typeof value === "number")
      return system.own(c.CFNumberCreate(null, K.kCFNumberDoubleType, Float64Array.of(value)));
    if ("point" in value)
      return system.own(c.AXValueCreate(K.kAXValueTypeCGPoint, Float64Array.of(value.point.x, value.point.y)));
    if ("size" in value) return system.own(c.AXValueCreate(K.kAXValueTypeCGSize, Float64Array.from(value.size)));
    return system.own(c.AXValueCreate(K.kAXValueTypeCFRange, BigInt64Array.from(value.range, BigInt)));
  }
}
