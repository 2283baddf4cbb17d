/** Which of an app's windows is in front, is blocked, or answers to a name. */

import { fold } from "../../../src/protocol/text.ts";
import type { App, Driver, Window } from "../../drivers/driver.ts";

/** A window with the driver that serves it. */
export interface WindowHandle {
  window: Window;
  driver: Driver;
}

/** Names one running copy of an app. */
export function instanceOf(app: App): string {
  return `${app.id}#${app.pid ?? ""}`;
}

/** Where a call works, once the gate has let it in. */
export interface AdmittedWindow {
  app: App;
  handle: WindowHandle;
  /** All of the app's windows. */
  handles: WindowHandle[];
  /** The caller named the window, so targets are looked for in no other. */
  pinned: boolean;
}

export interface Address {
  app: string;
  window?: string;
  target?: string;
  /** Input will go to this very window, so no other may stand in for it. */
  takesInput?: boolean;
}

/** The modal window that keeps input from this one, if any. */
export function blockerOf(handle: WindowHandle, handles: WindowHandle[]): WindowHandle | undefined {
  const { window } = handle;
  const owners = new Set<string>();
  for (let id = window.owner; id && !owners.has(id); id = handles.find((each) => each.window.id === id)?.window.owner) {
    owners.add(id);
  }
  return handles.find(({ window: other }) => {
    if (!other.modal || other.id === window.id || owners.has(other.id) || window.kind === "popup") return false;
    if (isEmbedded(handle)) return true;
    return other.owner === undefined ? !window.modal : other.owner === window.id;
  });
}

/** Where a person would work now: a modal dialog, else the front tab, else the front window. */
export function frontOf(handles: WindowHandle[]): WindowHandle | undefined {
  const usable = handles.filter((handle) => handle.window.kind !== "popup" && !blockerOf(handle, handles));
  const tabs = usable.filter(isEmbedded);
  return (
    usable.find(({ window }) => window.modal) ??
    tabs.find(({ window }) => window.active) ??
    tabs[0] ??
    usable.find(({ window }) => !window.minimized) ??
    usable[0] ??
    handles[0]
  );
}

/** The windows that an id or a title means: by id, by whole title or address, and last by a part of the title. */
export function windowsNamed(handles: WindowHandle[], name: string): WindowHandle[] {
  const tests: ((window: Window, embedded: boolean) => boolean)[] = [
    ({ id }) => id === name,
    ({ title, url }, embedded) => title === name || (embedded && url === name),
    ({ title }) => fold(title) === fold(name),
    ({ title }, embedded) => embedded && fold(title).includes(fold(name)),
    ({ title }) => fold(title).includes(fold(name)),
  ];
  return (
    tests
      .map((test) => handles.filter((handle) => test(handle.window, isEmbedded(handle))))
      .find((found) => found.length > 0) ?? []
  );
}

/** Whether the window is shown inside another of its app's, as a browser's tab is. */
export function isEmbedded(handle: WindowHandle | undefined): boolean {
  return handle?.driver.capabilities.embeddedWindows === true;
}

/** Names the windows that take input one action at a time, and whose changes belong together. */
export function queueOf(app: App, handle?: WindowHandle): string {
  return `${instanceOf(app)} ${handle?.driver.capabilities.independentWindows ? handle.window.id : ""}`;
}
