/** What the helper shows the user. A connection is sent none of it before `openInspector`, or after it closes. */
import { method, notice } from "./messages.ts";
import type { Point, Rect, UiNode } from "./node.ts";
import type { Result } from "./result.ts";

/** What to show. Without `app` it is the window that an agent last worked in. */
export interface Subject {
  app?: string;
  window?: string;
  /** What `app` has turned out to be, by which it is found again after a restart. */
  known?: { id: string; name: string };
  /** Read what is out of view as well. */
  all?: boolean;
  /** Have the app searched for this text, also past where a reading is cut. */
  find?: string;
}

/** The window on show, or why there is none. */
export interface Showing {
  window?: {
    /** An address that means this very copy of the app. */
    app: string;
    appId: string;
    appName: string;
    id: string;
    title: string;
    /** The driver signals changes. Otherwise it is read again only after each call. */
    live: boolean;
  };
  /** The key of the element that was last acted on. */
  acted?: string;
  /** A question is open: the window is the one that it is about, and so is the element with this key. */
  asked?: { key?: string };
  fault?: string;
}

export interface Frame {
  /** A JPEG, in base 64. */
  jpeg: string;
  /** What it covers, in the units of the elements' bounds. */
  area: Rect;
}

/** An element without its children, which follow it in the list at the next `depth`. */
export type Row = Omit<UiNode, "children"> & { depth: number };

export interface Tree {
  rows: Row[];
  /** Some elements were not read. */
  partial: boolean;
}

/** A reading, or why it could not be made. */
export type Reading<T> = { value: T; fault?: undefined } | { value?: undefined; fault: string };

/** One call on the timeline. It holds no password, and no argument but the target and text typed in plain sight. */
export interface Entry {
  id: number;
  /** The batch or recipe run that it is a step of. */
  parent?: number;
  /** Absent for what the user did from the editor. */
  client?: string;
  session: string;
  verb: string;
  app?: string;
  target?: string;
  typed?: string;
  /** Epoch milliseconds. */
  started: number;
  /** Absent while it runs. */
  result?: Pick<Result, "status" | "code" | "summary" | "evidence" | "changes" | "next" | "ms"> & { lines: string[] };
  /** How many pictures of it are held. */
  pictures: number;
}

export interface Pictures {
  before?: Frame;
  after?: Frame;
  /** Where the element was before the input. */
  outline?: Rect;
}

/** The ways to name an element of the window on show. */
export interface Targets {
  /** Means this element or none, with no window given. */
  target: string;
  ref: string;
  /** Arguments that find it again after its app has restarted, if anything tells it apart. */
  lasting?: { app: string; window: string; target: string };
}

export interface OfferedApp {
  address: string;
  id: string;
  name: string;
  signer: string;
  /** It can run commands, and the user has not turned it on. */
  off: boolean;
}

export const TIMELINE_LENGTH = 500;

/** Starts the notices below, and resolves to the timeline so far. */
export const openInspector = method<null, Entry[]>("inspector.open");
export const inspect = method<Subject, null>("inspector.inspect");
export const listApps = method<null, OfferedApp[]>("inspector.apps");
export const listWindows = method<{ app: string }, { id: string; title: string; kind: string }[]>("inspector.windows");
export const targetOf = method<{ key: string }, Targets>("inspector.target");
/** The keys of what the app says is on top at a point, with all inside and around it. Empty if it does not say. */
export const keysAt = method<Point, string[]>("inspector.keysAt");
export const picturesOf = method<{ id: number }, Pictures>("inspector.pictures");
export const clearTimeline = method<null, null>("inspector.clear");

export const showingChanged = notice<Showing>("inspector.showing");
export const frameChanged = notice<Reading<Frame>>("inspector.frame");
export const treeChanged = notice<Reading<Tree>>("inspector.tree");
/** Entries that are new or have changed. */
export const entriesChanged = notice<Entry[]>("inspector.entries");
export const timelineCleared = notice<null>("inspector.cleared");
