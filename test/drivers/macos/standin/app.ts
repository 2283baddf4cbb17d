/** An app as the stand-in plays it: a tree, focus, and what it makes of actions, writes and events. */
import { K } from "../../../../native-helper/drivers/macos/native/constants.ts";
import { el, type FakeElement } from "./element.ts";
import type { StandIn } from "./stand-in.ts";

export interface AppSpec {
  name: string;
  id?: string;
  /** "apple", a team id, or undefined for ad hoc code. */
  signer?: string;
  /** Entries of its Info.plist. */
  info?: object;
  /** Paths below Contents, such as "Frameworks/Electron Framework.framework". */
  files?: string[];
  /** 0 has a Dock icon, 1 is an accessory, 2 shows nothing. */
  policy?: number;
  /** Its windows and its menu bar, made at each launch. */
  build: (app: FakeApp) => FakeElement[];
  /** It drops events that are posted to it, as Chromium does. */
  deaf?: boolean;
  /** It runs from a folder that macOS asks about. */
  inDocuments?: boolean;
  /** On another Space it still names its main window, but with nothing in it. Other apps name none. */
  swiftUI?: boolean;
  /** It was opened while it was running. */
  reopened?: (app: FakeApp) => void;
  opened?: (what: string[], app: FakeApp) => void;
  /** Sees each write first, and may answer it with a status. */
  written?: (element: FakeElement, name: string, value: any) => number | undefined;
  /** Sees each key that goes down. */
  key?: (event: any, app: FakeApp) => void;
}

export class FakeApp {
  readonly root: FakeElement;
  /** Every action, write and event that reached it, in order. */
  readonly log: any[][] = [];
  focused?: FakeElement;
  spec: AppSpec;
  readonly pid: number;
  readonly #mac: StandIn;
  #down?: FakeElement;
  #downAt = 0;

  constructor(mac: StandIn, spec: AppSpec, pid: number) {
    this.#mac = mac;
    this.spec = spec;
    this.pid = pid;
    const settable = ["AXFrontmost"];
    this.root = el("AXApplication", { AXTitle: spec.name, settable }, spec.build(this));
    this.hang(false);
  }

  get windows() {
    return this.root.children.filter(({ role }) => role === "AXWindow");
  }

  find(name: string) {
    return this.root.find(name);
  }

  /** How often an element was pressed, by action or by click. */
  presses(name: string) {
    return this.log.filter(([what, element]) => what === "press" && element === name).length;
  }

  hang(hung = true) {
    this.#mac.set(`app ${this.pid}`, { root: this.root.id, hung });
  }

  publish(elements: FakeElement[]) {
    const main = this.windows[0];
    const bars = this.root.children.filter(({ role }) => role === "AXMenuBar");
    Object.assign(this.root.props, {
      AXWindows: this.windows,
      AXMainWindow: main,
      AXFocusedWindow: main,
      AXFocusedUIElement: this.focused,
      AXFrontmost: this.#mac.front === this,
      AXMenuBar: bars.find(({ props }) => !props.AXExtras),
      AXExtrasMenuBar: bars.find(({ props }) => props.AXExtras),
    });
    for (const window of this.windows) window.props.AXMain = window === main;
    const changed = new Set([...elements, ...this.windows, this.root]);
    for (const element of changed) element.app = this;
    for (const element of changed) this.#mac.store(element, { ...element.attributes(), ...this.#withheld(element) });
    this.#mac.publish();
  }

  /** The attributes that an app on another Space gives differently. */
  #withheld(element: FakeElement) {
    if (!this.#mac.isElsewhere(this)) return {};
    if (element.role === "AXWindow")
      return { AXChildren: element.children.filter(({ props }) => props.AXSubrole === "AXCloseButton") };
    if (element !== this.root) return {};
    const none = { AXWindows: [], AXChildren: element.children.filter(({ role }) => role !== "AXWindow") };
    return this.spec.swiftUI ? none : { ...none, AXMainWindow: undefined, AXFocusedWindow: undefined };
  }

  destroy(elements: FakeElement[]) {
    for (const element of elements) this.#mac.store(element, undefined);
    if (this.focused && elements.includes(this.focused)) this.focus(undefined);
  }

  announce(notification: string, element: FakeElement) {
    this.#mac.announce("observer", this.pid, [notification, element]);
  }

  raise(window: FakeElement) {
    this.root.children = [window, ...this.root.children.filter((other) => other !== window)];
    if (this.focused?.window !== window) this.focus(undefined);
    this.publish([]);
  }

  focus(element: FakeElement | undefined) {
    const before = this.focused;
    this.focused = element;
    this.publish([before, element].filter((each) => each !== undefined && this.#mac.has(each)) as FakeElement[]);
  }

  perform(element: FakeElement, action: string): number {
    const { AXTitle, AXDescription, AXSubrole, AXEnabled, press, on } = element.props;
    this.log.push([action === "AXPress" ? "press" : action, AXTitle ?? AXDescription ?? AXSubrole ?? element.role]);
    const status = AXEnabled === false ? 0 : (action === "AXPress" ? press : on?.[action])?.(element);
    return typeof status === "number" && status < 0 ? status : 0;
  }

  write(element: FakeElement, name: string, value: any): number {
    this.log.push(["set", name, value]);
    const status = this.spec.written?.(element, name, value);
    if (status !== undefined) return status;
    if (!element.props.settable?.includes(name)) return K.kAXErrorAttributeUnsupported;
    const frame = element.props.frame ?? [];
    if (name === "AXFrontmost") this.#mac.activate(this);
    else if (name === "AXMain") this.raise(element);
    else if (name === "AXFocused") this.focus(element);
    else if (name === "AXSelectedTextRange") element.selection = value;
    else if (name === "AXSelectedText") this.#insert(element, value);
    else if (name === "AXPosition") element.set({ frame: [...value, ...frame.slice(2)] }, "AXWindowMoved");
    else if (name === "AXSize") element.set({ frame: [...frame.slice(0, 2), ...value] }, "AXWindowResized");
    else element.set({ [name]: name === "AXValue" ? (element.props.accept?.(value) ?? value) : value });
    element.props.on?.moved?.(element);
    return 0;
  }

  /** `posted` events are aimed by their window and their point in it, as AppKit does. */
  receive(event: any, posted: boolean) {
    if (posted && this.spec.deaf) return;
    this.log.push(["event", event]);
    if (event.type === K.kCGEventKeyDown) return this.#key(event);
    const window = this.windows.find(({ id }) => id === event[51]);
    const aimed =
      window?.frame &&
      event.inWindow &&
      window.at({ x: window.frame.x + event.inWindow.x, y: window.frame.y + event.inWindow.y });
    const element = posted ? aimed : this.at(event);
    // A view of an app's own making takes no click while its window is inactive, unless it says otherwise.
    const inactive = posted && this.#mac.front !== this && ["AXImage", "AXGroup"].includes(element?.role ?? "");
    if (inactive && [K.kCGEventLeftMouseDown, K.kCGEventLeftMouseUp].includes(event.type)) return;
    if (event.type === K.kCGEventLeftMouseDown) [this.#down, this.#downAt] = [element, performance.now()];
    // A control's tracking loop misses a release that comes sooner.
    if (event.type === K.kCGEventLeftMouseUp && performance.now() - this.#downAt < 25) return;
    if (event.type === K.kCGEventRightMouseDown && element?.props.on?.context) this.perform(element, "context");
    if (event.type === K.kCGEventMouseMoved && !posted) element?.props.on?.hover?.(element);
    if (event.type !== K.kCGEventLeftMouseUp || !element) return;
    if (element !== this.#down) element.props.on?.drop?.(this.#down as FakeElement);
    else if (element.props.settable?.includes("AXFocused")) this.focus(element);
    else if (element.props.press || element.props.on?.click)
      this.perform(element, element.props.press ? "AXPress" : "click");
  }

  at(point: { x: number; y: number }) {
    const menus = this.root.children.filter(({ role }) => role === "AXMenu");
    return [...menus, ...this.windows].map((top) => top.at(point)).find(Boolean);
  }

  #key(event: any) {
    this.spec.key?.(event, this);
    const { focused } = this;
    const lines = focused?.role === "AXTextArea";
    if (typeof focused?.value !== "string") return;
    if (event.flags & K.kCGEventFlagMaskCommand) {
      if (event[9] === 0) focused.selection = [0, focused.value.length];
    } else if (event[9] === K.kVK_Return) {
      if (lines && (event.flags || !focused.props.on?.submit)) this.#insert(focused, "\n");
      else this.perform(focused, "submit");
    } else if (event[9] === K.kVK_Delete) this.#insert(focused, "");
    else if (event[9] === K.kVK_Tab && lines) this.#insert(focused, "\t");
    else if (event.text) this.#insert(focused, event.text);
  }

  #insert(element: FakeElement, text: string) {
    const [start, length] = element.selection ?? [element.value.length, 0];
    const whole = element.value.slice(0, start) + text + element.value.slice(start + length);
    element.selection = [start + text.length, 0];
    element.set({ AXValue: element.props.accept?.(whole) ?? whole });
  }
}
