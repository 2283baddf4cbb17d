/** What KWin gives a script, under the names of Plasma 6 and those of Plasma 5. Its engine has ES2016. */

// biome-ignore lint/suspicious/noExplicitAny: Qt makes these objects at run time, by KWin's version.
export type QObject = any;

export const { workspace, KWin, QTimer, callDBus }: Record<"workspace" | "KWin" | "QTimer" | "callDBus", QObject> =
  // Qt's engine has no `globalThis`.
  new Function("return this")();

/** Connects a handler to those of the signals that this version has. */
export function connect(object: QObject, signals: string[], handler: (...args: QObject[]) => void): void {
  for (const name of signals) object[name]?.connect(handler);
}

export function allWindows(): QObject[] {
  return Array.from(workspace.windowList ? workspace.windowList() : workspace.clientList());
}

/** The name of the workspace's property. */
export const ACTIVE: string = "activeWindow" in workspace ? "activeWindow" : "activeClient";

export function currentDesktop(): QObject {
  return workspace.currentVirtualDesktop ?? workspace.currentDesktop;
}
