/**
 * What the engine asks of a platform. A driver declares what it can do, reports measurements and delivers input; it never judges, retries or asks the
 * user. It throws `Problem` for anything that goes wrong, and a read that fails never looks like an empty one. Every
 * wait goes through the `Call`, and nothing blocks the main loop.
 */

import type { Chord, Modifier } from "../../src/protocol/keys.ts";
import type { Diagnosis } from "../../src/protocol/messages.ts";
import type { Point, Rect, UiNode } from "../../src/protocol/node.ts";
import type { Call } from "../call.ts";
import type { Emulated, Emulation } from "./common/emulation.ts";
import type { Log, LogKind } from "./common/logs.ts";
import type { Measurement } from "./measurements.ts";

/** Who an app is, whichever driver serves its windows. */
export interface App {
  /** The bundle id, the desktop id or else the executable's name, or `android:<serial>`. */
  id: string;
  name: string;
  /** Other names that it answers to: its executable's, its accessible name, its window class. */
  aliases: string[];
  /** What approvals are tied to besides the id: the signing team, or on Linux the executable's path. */
  signer: string;
  /** Absent for an app that is not running, and for a device. */
  pid?: number;
  running: boolean;
  /** What the platform says of it, as in a desktop entry's categories. The gate has lists of its own as well. */
  traits: Trait[];
  /** A few words on a device or an app that is not ready: "offline", "booting", "not responding". */
  state?: string;
  /** Listed without a look at its files, which would raise a prompt. `identify` gives its signer and traits. */
  unread?: true;
}

export type Trait = "terminal" | "editor" | "settings" | "secrets" | "browser" | "electron" | "device" | "emulator";

export interface Window {
  /** Short, stable, and unique among the app's windows and tabs across all drivers. */
  id: string;
  app: App;
  title: string;
  /** A `popup` is an open menu, a list or a tooltip that is a window of its own. A `screen` is a device's. */
  kind: "window" | "dialog" | "popup" | "tab" | "screen";
  /** On the desktop. The bounds of nodes are relative to its top left corner. */
  bounds?: Rect;
  active?: boolean;
  minimized?: boolean;
  /** It fills its display, but for panels and docks. Where that is costly to learn, it is told only once asked for. */
  maximized?: boolean;
  /** It is there also while the app has no window open: a menu bar, status items, the desktop. */
  permanent?: boolean;
  /** Blocks input to its `owner`, or with no owner to all of the app's other windows. */
  modal?: boolean;
  owner?: string;
  /** The page that it shows. Every driver reports this for a browser's window, since the gate goes by origin. */
  url?: string;
  /** The app in front on a device's screen. */
  guest?: App;
  /** The other apps that show on a device's screen, as in split screen. */
  beside?: App[];
}

/** What a read must reach even where it is out of view. The engine does the matching: too much is harmless. */
export interface Seek {
  /** Nodes whose name, value, description or identifier holds one of these, both compared through `fold`. */
  texts?: string[];
  /** Nodes with one of these roles, for a step that gives no name. */
  roles?: string[];
  keys?: string[];
  /** Marks the matches `hit`. A driver without CSS throws `unsupported`. */
  css?: string;
  /** Marks the topmost node at this point `hit`. */
  point?: Point;
  /** The items of closed menus, marked `offscreen`, and on macOS the app's menu bar. */
  menus?: boolean;
  /** Look everywhere, also where that is slow, as in the unbuilt rows of a long table. Otherwise only where cheap. */
  thorough?: boolean;
  /** With `thorough`: the matches will be counted, so the search does not end with the first ones. */
  every?: boolean;
}

export interface ReadRequest {
  /** `view` is what a person sees now. `all` adds what they could scroll to, marked `offscreen`. Never hidden things. */
  scope: "view" | "all";
  /** With `all`: go beyond the view only under the node with this key. */
  within?: string;
  /** Each node found comes with its ancestors, its descendants, and the whole of the row or item that it is in. */
  seek?: Seek;
  /** Stop after about this many nodes, the visible ones first, and mark what was cut with `more`. */
  limit: number;
  /** Give every node `bounds`. Otherwise a driver gives them only where they cost nothing. */
  bounds?: boolean;
  /** Trust no cache. Otherwise a driver may reuse whatever the app reliably announces changes to. */
  fresh?: boolean;
}

/** Where input goes: an element, a point in the window, or a point with the element that lies under it. */
export type Aim = { node: UiNode; point?: Point } | { node?: undefined; point: Point };

export type Direction = "up" | "down" | "left" | "right";

export type Input =
  | { kind: "click"; at: Aim; button: "left" | "right" | "middle"; count: number; modifiers: Modifier[]; hold?: number }
  | { kind: "hover"; at: Aim }
  /** `keys` goes to the caret, or without a node to the focus. A newline is `\n` and never submits. No clipboard. */
  | { kind: "type"; node?: UiNode; text: string; mode: "replace" | "append" | "keys" }
  /** Enter in a field, or the action that does the same. */
  | { kind: "submit"; node?: UiNode }
  /** Only asked for when the node is in the other state. */
  | { kind: "toggle"; node: UiNode; checked: boolean }
  | { kind: "number"; node: UiNode; value: number }
  /** `option` is one of the node's descendants. A list whose options are not in the tree is opened by clicks instead. */
  | { kind: "choose"; node: UiNode; option: UiNode }
  | { kind: "files"; node: UiNode; paths: string[] }
  | { kind: "press"; node?: UiNode; chords: Chord[] }
  /** Scrolls the nearest thing that can, at or around `at`, or else the window's main content. */
  | { kind: "scroll"; at?: Aim; direction: Direction; pages: number }
  | { kind: "reveal"; node: UiNode }
  /** The pointer passes through each of `via` with the button down. */
  | { kind: "drag"; from: Aim; via?: Aim[]; to: Aim; duration: number }
  /** `focus`, `select`, `open`, `expand`, `collapse`, `confirm`, `pick`, `increment`, `decrement`, or one it lists. */
  | { kind: "act"; node: UiNode; action: string }
  | { kind: "navigate"; url: string; reload?: true }
  /** Afterwards the window's `bounds` should equal these. */
  | { kind: "place"; bounds: Rect }
  | { kind: "window"; action: "raise" | "minimize" | "maximize" | "close" | "quit" };

/** Follows one input to its effects, where the platform can tell cause from coincidence. */
export interface Trace {
  /** Resolves once the work that the input started has ended, or after `patience` ms. Says what is still running. */
  idle(patience: number, call: Call): Promise<string[]>;
  /** Of the nodes with these keys, which appeared, went or changed, those that this input accounts for. */
  explain(keys: string[], call: Call): Promise<Set<string>>;
  measurements(): Measurement[];
}

/**
 * `target`: the input's own element and no other, or for keys whatever they reach. `point`: also any control that lies
 * under the pointer at the target's middle. A node: that control as well, such as the menu item for a shortcut.
 */
export type Presses = "target" | "point" | UiNode;

/**
 * One input with its route chosen. The engine calls `ready`, `send` and `release` once each, in that order, and calls
 * `release` whatever happens after `prepare`.
 */
export interface Delivery {
  /** In a few words: "accessibility action", "real pointer". */
  route: string;
  /** It uses the real pointer or keyboard, so the engine holds the desktop's lock from `ready` to `release`. */
  foreground?: boolean;
  /** How long this toolkit takes to start showing an effect, in ms. */
  latency: number;
  /** The app echoes what is written by this route, so reading it back proves nothing. */
  echoes?: boolean;
  /** Why this route may come to nothing, and what to do then. It is said when no effect is seen. */
  caveat?: string;
  /** What it will press, for the gate to judge. `ready` may put the control that its hit test found in its place. */
  presses: Presses;
  /**
   * Whatever must come first and is not the input: scrolling into view, the hit test, waiting for the user to pause,
   * activating the window. Resolves to true if the view may have changed, so that this is not taken for an effect.
   */
  ready?(call: Call): Promise<boolean>;
  /**
   * Puts the pointer where it will press, without pressing and without `markSent`. Called between `ready` and `send`
   * only where the verdict rests on pixels, so that what mere hovering changes is not taken for an effect.
   */
  approach?(call: Call): Promise<void>;
  /**
   * Sends the input by this one route, calling `call.markSent()` just before each piece leaves. It returns without
   * waiting for a handler that blocks, and however it ends it leaves no key or button down.
   */
  send(call: Call): Promise<void>;
  /** The part of `latency` for which the toolkit may show a button pressed before it acts. */
  pressDelay?: number;
  /** When the app took the input, if it has, and if that may be later than `send` ends. */
  takenAt?(): number | undefined;
  /** When the app came back from handling the input, if it has, and if that may be later than `send` does. */
  handledAt?(): number | undefined;
  /** Read after `send`. */
  trace?: Trace;
  /** What only the driver can see, read after settling: a password's length or match, a scroll position. */
  measure?(call: Call): Promise<Measurement[]>;
  /** Puts focus and pointer back and removes all instrumentation. Gets a call of its own. */
  release?(call: Call): Promise<void>;
}

/** A reason to read again. */
export interface Signal {
  /** The node that changed, or whose children did. Absent when windows came or went, or when it is not known. */
  key?: string;
  /** Reports no change, but the `performance.now()` at which the user pressed a key or a button in the app. */
  userInputAt?: number;
}

export type Pixels =
  | { format: "bgrx"; data: Buffer; width: number; height: number }
  | { format: "rgb"; data: Buffer; width: number; height: number }
  | { format: "png" | "jpeg"; data: Buffer };

export interface CaptureHint {
  format: "png" | "jpeg";
  quality: number;
  /** All of a web page, also what is scrolled out of view. Only a driver that can `emulate` is asked for it. */
  full?: boolean;
}

export interface Capture {
  pixels: Pixels;
  /** What the pixels cover, in the units of input: relative to the window, or for a display to the desktop. */
  area: Rect;
  /** The address of a tab's page and of every frame in it once the picture was taken. It spares the gate a read. */
  pages?: string[];
  /** Where something shows that is not the window's own, such as a phone's notification. The engine blacks it out. */
  foreign?: Rect[];
}

export interface OpenRequest {
  url?: string;
  /** Absolute, and known to exist. */
  path?: string;
  profile?: "throwaway" | "debug";
  /** What is started for it stays after the last agent has gone, since a person or a shell asked for it. */
  outlivesClients?: boolean;
}

export interface Opened {
  app: App;
  window?: string;
  /** What was seen while it loaded. */
  measurements?: Measurement[];
}

export interface ScriptRequest {
  language: "javascript" | "applescript" | "shortcut";
  source: string;
  args: string[];
}

export type { Diagnosis };

/** Something the user did, seen while recording. Typing comes as `edit` where the driver can tell, else as keys. */
export type UserInput =
  | {
      kind: "click";
      window: string;
      key?: string;
      point: Point;
      button: "left" | "right" | "middle";
      count: number;
      modifiers: Modifier[];
    }
  /** The button of the last `click` was let go here, well away from where it went down. */
  | { kind: "drag"; window: string; key?: string; point: Point }
  | { kind: "scroll" }
  /** Input that went to the app, but to no place that could be told. */
  | { kind: "missed" }
  /** A command of a menu bar that is in no window's tree. */
  | { kind: "menu"; window: string; path: string[] }
  | { kind: "key"; window: string; key?: string; chord: Chord }
  /** The user changed a field, a select or a slider. `value` is all of it now, and never a password. */
  | { kind: "edit"; window: string; key: string; value?: string };

/** How a driver's windows differ from a desktop's. The engine goes by these, and never by which driver it is. */
export interface Capabilities {
  /** Its deliveries have a `trace`, so its apps need not be monitored between calls. */
  tracesEffects?: true;
  /** Input to one window shows in no other, and need not wait for theirs. */
  independentWindows?: true;
  /** Its windows are shown inside the app's own, as tabs are. Any modal dialog blocks them, and a session stays with one. */
  embeddedWindows?: true;
  /** Its controls are each site's own making: a list may lie outside its dialog, and a field may hide its value. */
  freeformControls?: true;
  /** Its trees leave out what is inert or covered. */
  omitsCovered?: true;
  /** Every read takes the whole window, slowly, so a second one finds no more. */
  readsWhole?: true;
  /** A window may have no tree at all, as while a video plays, and still take input. */
  treeMayBeMissing?: true;
  /** An empty field may report its placeholder as its value. */
  placeholderAsValue?: true;
  /** It has no pointer: nothing hovers, and each page of scrolling is a swipe. */
  touch?: true;
  /** It is the desktop's slower way to an app whose accessibility is broken. */
  fallback?: true;
}

export interface Driver {
  readonly name: string;
  readonly capabilities: Capabilities;
  /** Its apps are devices. Listing them runs their tools, so it is not asked for a name that the desktop knows. */
  readonly devices?: true;
  /** Running apps or attached devices. A driver that only serves other drivers' apps has none. */
  apps(call: Call): Promise<App[]>;
  /** The app behind an address of this driver's (`cdp:9222`), or an installed app by name or id. Starts nothing. */
  locate(name: string, call: Call): Promise<App | undefined>;
  /** This driver's windows of any app, front first. Asked on every call, so it is quick when there are none. */
  windows(app: App, call: Call): Promise<Window[]>;
  /** The tree under the window's own node, in reading order. The engine never changes it and drops what is noise. */
  read(window: Window, request: ReadRequest, call: Call): Promise<UiNode>;
  /** Chooses the route and touches nothing. Throws `needs-foreground` or `unsupported` if there is none. */
  prepare(window: Window, input: Input, foreground: boolean, call: Call): Promise<Delivery>;
  /** Resolves once changes to the app are being reported. Without it, and without a trace, the engine polls. */
  watch?(app: App, listener: (signal: Signal) => void, call: Call): Promise<() => void>;
  /** Reports that a window's pixels changed, where the platform says so. */
  watchPixels?(window: Window, listener: () => void, call: Call): Promise<() => void>;
  /** The window's own pixels, also when it is behind others. `hint` is given when the picture itself is wanted, with the best encoding for it. */
  capture(window: Window, call: Call, hint?: CaptureHint): Promise<Capture>;
  /** Shows a web page as another screen would, calling `call.markSent()` first. An empty emulation ends that. */
  emulate?(window: Window, emulation: Emulation, call: Call): Promise<Emulated>;
  /**
   * Launches the app in the background, opens something in it or boots a device, calling `call.markSent()` first.
   * Resolves to undefined, having done nothing, if the request is not for this driver. Drivers are asked in turn.
   */
  open(app: App, request: OpenRequest, call: Call): Promise<Opened | undefined>;
  /** A line that the user should hear about this app, such as how to switch on a browser's debugging. */
  advice?(app: App): string | undefined;
  html?(window: Window, key: string | undefined, call: Call): Promise<string>;
  /** What a window's page or device has logged, or undefined if it keeps no log of this kind. Other kinds are harmless. */
  logs?(window: Window, kind: LogKind | undefined, call: Call): Promise<Log | undefined>;
  /** Resolves to the script's result as text, or to undefined, having done nothing, if it is not for this driver. */
  script?(app: App, window: Window | undefined, request: ScriptRequest, call: Call): Promise<string | undefined>;
  /** Resolves to what checking the installed app showed, or to undefined, having done nothing, if not for this driver. */
  install?(device: App | undefined, path: string, replace: boolean, call: Call): Promise<Measurement[] | undefined>;
  /** Reports the user's own input to this app, and to no other. */
  observe?(app: App, listener: (input: UserInput) => void, call: Call): Promise<() => void>;
  diagnose(call: Call): Promise<Diagnosis[]>;
  /** Something the user consented to would be lost if the helper left now. */
  mustStay?(): boolean;
  /** The last agent has gone: ends what was started for agents, such as throwaway browsers. */
  unused?(): Promise<void>;
  dispose(): Promise<void>;
}

export interface Display {
  bounds: Rect;
  /** Pixels per unit of input. */
  scale: number;
}

/** A window of any app as it lies on the desktop, known without asking that app. */
export interface Surface {
  /** The `Window.id`, where the driver lists it. */
  id?: string;
  app?: App;
  bounds: Rect;
}

/** A line or a word read from pixels, with its place in the picture's pixels. */
export interface RecognizedText {
  text: string;
  bounds: Rect;
  /** From 0 to 1. */
  confidence: number;
}

/** The driver of the desktop that the helper runs on. */
export interface DesktopDriver extends Driver {
  /** The app that a process belongs to. */
  identify(pid: number, call: Call): Promise<App | undefined>;
  /** The names of the installed apps, each as `locate` takes it. */
  installedNames?(call: Call): Promise<string[]>;
  /** The primary display first. */
  displays(call: Call): Promise<Display[]>;
  /** A part of the desktop as a person sees it. Undefined where that may show more than `surfaces` tells. */
  captureArea(area: Rect, call: Call): Promise<Capture | undefined>;
  /** Everything that shows on the desktop, popups included, front first. */
  surfaces(call: Call): Promise<Surface[]>;
  readClipboard(call: Call): Promise<string>;
  writeClipboard(text: string, call: Call): Promise<void>;
  /** The system's own OCR, on a PNG. */
  recognize?(png: Buffer, call: Call): Promise<RecognizedText[]>;
  /** A slower way to the same app for when accessibility is broken, such as System Events. */
  fallback?: Pick<Driver, "name" | "windows" | "read" | "prepare">;
  /** Shows a system dialog and resolves to the button chosen, or to undefined if it cannot be shown. */
  ask?(title: string, message: string, buttons: string[], signal: AbortSignal): Promise<string | undefined>;
  /** The names of the diagnoses that `repair` can do something about. */
  readonly repairs?: string[];
  /** Takes the user to where a failed `Diagnosis` of this name is put right. */
  repair?(name: string, call: Call): Promise<string>;
}
