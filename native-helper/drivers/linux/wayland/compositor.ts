/** What differs between GNOME and KDE. Everything else in this folder serves both. */
import type { Point, Rect } from "../../../../src/protocol/node.ts";
import type { Call } from "../../../call.ts";
import type { Pixels } from "../../driver.ts";
import type { Press, WindowRequest } from "../window-system.ts";
import type { DesktopState, Remote, SeatState, WindowMethods } from "./messages.ts";

/** As the portal names them. */
export type Switch = "PointerButton" | "KeyboardKeycode";

export interface Picture {
  /** Changes with each repaint of the window. */
  version: number;
  area: Rect;
  pixels: Pixels;
}

export abstract class Compositor implements Remote<WindowMethods> {
  readonly changeListeners = new Set<() => void>();
  onPaint: (id: number) => void = () => {};
  /** A press of the user's: a button with its place, or with none anything that goes where the focus is. */
  onPress: (point: Point | undefined) => void = () => {};
  name = "";
  #state: Promise<DesktopState> | undefined;

  abstract readonly open: boolean;
  abstract readonly deafWhileSending: boolean;
  abstract close(): void;
  abstract seat(): Promise<SeatState>;
  /** The part of `seat` that is needed more often. */
  abstract pointer(): Promise<Pick<SeatState, "position" | "focusPid">>;
  abstract tellPresses(on: boolean): Promise<void>;
  /** As a seat's. */
  catchUpWithUser?(): Promise<void>;
  /** As a seat's, where the compositor tells of presses. */
  record?(pid: number | undefined, listener: (press: Press) => void): Promise<() => void>;
  /** Resolves to whether the pointer got there. */
  abstract movePointer(point: Point): Promise<boolean>;
  abstract press(kind: Switch, code: number, down: boolean): Promise<void>;
  abstract turnWheel(axis: number, notches: number): Promise<void>;
  /** Resolves to whether a field took the text. */
  abstract commitText(text: string): Promise<boolean>;
  /** Resolves once the compositor has had all input sent so far. */
  abstract flush(): Promise<void>;
  /** Of a followed window. Gives `known` back if that is still right, and nothing while the window has no pixels. */
  abstract capture(id: number, known: Picture | undefined): Promise<Picture | undefined>;
  abstract readClipboard(call: Call): Promise<{ text: string; secret: boolean }>;
  abstract writeClipboard(text: string, call: Call): Promise<void>;
  protected abstract send<T>(method: keyof WindowMethods, ...args: unknown[]): Promise<T>;

  /** Asked once between two changes. */
  state(): Promise<DesktopState> {
    this.#state ??= this.readState();
    return this.#state;
  }

  isSettled(id: number): Promise<boolean> {
    return this.send("isSettled", id);
  }

  windowAt(point: Point): Promise<number | null> {
    return this.send("windowAt", point);
  }

  request(id: number, request: WindowRequest): Promise<void> {
    return this.send("request", id, request);
  }

  follow(id: number, on: boolean): Promise<void> {
    return this.send("follow", id, on);
  }

  protected readState(): Promise<DesktopState> {
    return this.send("state");
  }

  protected changed(): void {
    this.#state = undefined;
    // The next change is signalled only once the state has been asked for.
    if (this.changeListeners.size > 0) this.state().catch(() => {});
    for (const listener of this.changeListeners) listener();
  }
}
