import { contains, type Rect } from "../../../../src/protocol/node.ts";
import type { FakeApp } from "./app.ts";
import { Native } from "./library.ts";

export interface Behaviour {
  /** x, y, width and height, from the corner of its window. A window's or an open menu's are the desktop's. */
  frame?: number[];
  actions?: string[];
  settable?: string[];
  /** Runs on AXPress and on a click. It may return the status that the app answers with. */
  press?: (self: FakeElement) => unknown;
  /** Runs on the other actions, by name. */
  on?: Record<string, (self: FakeElement) => unknown>;
  /** What the app makes of text that is written or typed. */
  accept?: (text: string) => string;
  /** A row that the app would have to build to answer for it. */
  unbuilt?: boolean;
  /**
   * Any `AX…` attribute. Some are not the system's: `AXChokesOn` names an attribute that the app fails on, `AXOrphaned`
   * says that its process has died, `AXLeaksValue` that a password is given out, `AXExtras` that a bar holds status
   * items, and `AXCaptured` what a window's picture covers.
   */
  [attribute: `AX${string}`]: unknown;
}

const WINDOWS = ["AXWindow", "AXMenu", "AXMenuBar"];
let count = 0;

export class FakeElement {
  readonly id = ++count;
  props: Behaviour;
  children: FakeElement[];
  parent?: FakeElement;
  app?: FakeApp;
  selection?: number[];

  constructor(role: string, props: Behaviour = {}, children: FakeElement[] = []) {
    this.props = { AXRole: role, ...props };
    this.children = children;
    for (const child of children) child.parent = this;
  }

  get role() {
    return this.props.AXRole as string;
  }

  get value(): any {
    return this.props.AXValue;
  }

  get window(): FakeElement | undefined {
    let at: FakeElement | undefined = this;
    while (at && !WINDOWS.includes(at.role)) at = at.parent;
    return at;
  }

  /** On the desktop. */
  get frame(): Rect | undefined {
    if (!this.props.frame) return undefined;
    const [x, y, width, height] = this.props.frame;
    const [left, top] = WINDOWS.includes(this.role) ? [0, 0] : (this.window?.props.frame ?? [0, 0]);
    return { x: x + left, y: y + top, width, height };
  }

  /** Itself and all below it. */
  all(): FakeElement[] {
    const found = new Set<FakeElement>([this]);
    for (const element of found) for (const child of element.children) found.add(child);
    return [...found];
  }

  find(name: string): FakeElement {
    const found = this.all().find(({ props }) =>
      [props.AXTitle, props.AXDescription, props.AXIdentifier].includes(name),
    );
    if (!found) throw new Error(`the stand-in has no element ${name}`);
    return found;
  }

  at(point: { x: number; y: number }): FakeElement | undefined {
    if (this.frame && !contains(this.frame, point)) return undefined;
    return this.children.map((child) => child.at(point)).findLast(Boolean) ?? (this.frame && this);
  }

  /** Changes attributes, and announces that as an app would. */
  set(props: Behaviour, notification = "AXTitle" in props ? "AXTitleChanged" : "AXValueChanged") {
    Object.assign(this.props, props);
    this.app?.publish(props.frame ? this.all() : [this]);
    if (notification) this.app?.announce(notification, this);
  }

  add(child: FakeElement, index = this.children.length) {
    child.parent = this;
    this.children.splice(index, 0, child);
    this.app?.publish([...child.all(), this]);
    this.app?.announce(
      { AXWindow: "AXWindowCreated", AXMenu: "AXMenuOpened", AXSheet: "AXSheetCreated" }[child.role] ?? "AXCreated",
      child,
    );
    return child;
  }

  remove() {
    const { parent, app } = this;
    if (!parent || !app) return;
    parent.children = parent.children.filter((child) => child !== this);
    app.publish([parent]);
    app.destroy(this.all());
    app.announce(this.role === "AXMenu" ? "AXMenuClosed" : "AXUIElementDestroyed", this);
  }

  toNative() {
    return new Native("element", [this.id, this.app?.pid ?? 0]);
  }

  /** What the library answers with. */
  attributes() {
    const { frame, props } = this;
    const secret = props.AXSubrole === "AXSecureTextField";
    return {
      AXChildren: this.children,
      AXParent: this.parent,
      AXPosition: frame && new Native("axvalue", [1, frame.x, frame.y]),
      AXSize: frame && new Native("axvalue", [2, frame.width, frame.height]),
      AXFocused: this.app?.focused === this,
      ...Object.fromEntries(Object.entries(props).filter(([name]) => name.startsWith("AX"))),
      ...(secret && !props.AXLeaksValue && { AXValue: "\uf79a".repeat(this.value.length) }),
      $actions: [...(props.press ? ["AXPress"] : []), ...Object.keys(props.on ?? {}), ...(props.actions ?? [])],
      $settable: props.settable ?? [],
      $window: this.role === "AXWindow" ? this.id : 0,
      $unbuilt: props.unbuilt,
    };
  }
}

export const el = (role: string, props?: Behaviour, children?: FakeElement[]) => new FakeElement(role, props, children);

export const button = (title: string, frame: number[], press: Behaviour["press"] = () => {}, more: Behaviour = {}) =>
  el("AXButton", { AXTitle: title, AXEnabled: true, frame, press, ...more });

export const label = (text: string, frame: number[], more: Behaviour = {}) =>
  el("AXStaticText", { AXValue: text, frame, ...more });

export const checkbox = (title: string, frame: number[], more: Behaviour = {}) =>
  el("AXCheckBox", {
    AXTitle: title,
    AXValue: 0,
    frame,
    press: (self) => self.set({ AXValue: 1 - self.value }),
    ...more,
  });

export const field = (name: string, frame: number[], more: Behaviour = {}) =>
  el("AXTextField", {
    AXDescription: name,
    AXValue: "",
    frame,
    settable: ["AXValue", "AXFocused", "AXSelectedText", "AXSelectedTextRange"],
    ...more,
  });

export const menu = (items: FakeElement[], frame = [0, 900, 0, 0]) =>
  el("AXMenu", { frame, on: { AXCancel: (self) => frame[2] > 0 && self.remove() } }, items);

export const menuItem = (
  title: string,
  press: Behaviour["press"] = () => {},
  more: Behaviour = {},
  children: FakeElement[] = [],
) => el("AXMenuItem", { AXTitle: title, AXEnabled: true, press, ...more }, children);

export const menuBar = (menus: Record<string, FakeElement[]>) =>
  el(
    "AXMenuBar",
    { frame: [0, 0, 1440, 24] },
    Object.entries({ Apple: [menuItem("Shut Down…")], ...menus }).map(([title, items], i) =>
      el("AXMenuBarItem", { AXTitle: title, frame: [i * 60, 0, 60, 24], actions: ["AXPress"] }, [menu(items)]),
    ),
  );

export function window(title: string, frame: number[], children: FakeElement[], more: Behaviour = {}) {
  const close = el("AXButton", {
    AXSubrole: "AXCloseButton",
    frame: [8, 6, 14, 14],
    press: (self) => self.window?.remove(),
  });
  const settable = ["AXPosition", "AXSize", "AXMinimized", "AXMain"];
  const on = { AXRaise: (self: FakeElement) => self.app?.raise(self) };
  return el(
    "AXWindow",
    { AXTitle: title, AXSubrole: "AXStandardWindow", AXCloseButton: close, frame, settable, on, ...more },
    [...children, close],
  );
}

/** A table in a scroll area whose bar works, and whose rows out of view count as unbuilt. */
export function table(name: string, frame: number[], rows: string[], rowHeight = 20) {
  const [x, y, width, height] = frame;
  const fits = Math.floor(height / rowHeight);
  const all = rows.map((text, i) =>
    el("AXRow", { AXIndex: i, AXSelected: false, settable: ["AXSelected"] }, [
      el("AXCell", {}, [el("AXStaticText", { AXValue: text })]),
    ]),
  );
  const body = el("AXTable", { AXDescription: name, AXRows: all }, [...all, el("AXColumn")]);
  const show = (position: number) => {
    const first = Math.round(position * Math.max(0, rows.length - fits));
    for (const [i, row] of all.entries()) {
      for (const part of row.all())
        Object.assign(part.props, {
          frame: [x, y + (i - first) * rowHeight, width, rowHeight],
          unbuilt: i < first || i >= first + fits,
        });
    }
    body.set(
      {
        frame: [x, y - first * rowHeight, width, rows.length * rowHeight],
        AXVisibleRows: all.slice(first, first + fits),
      },
      "",
    );
  };
  show(0);
  const bar = el("AXScrollBar", { AXValue: 0, settable: ["AXValue"], on: { moved: (self) => show(self.value) } });
  return el("AXScrollArea", { frame, AXVerticalScrollBar: bar, AXContents: [body] }, [body, bar]);
}
