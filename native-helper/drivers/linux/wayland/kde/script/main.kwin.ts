/** Deskhand's KWin script. A helper loads it for as long as it runs, and nothing of it is installed. */
import {
  INTERFACE,
  KWIN,
  type Methods,
  PATH,
  POLL_MS,
  type Question,
  type Report,
  SCRIPTING,
  type Settings,
} from "../messages.ts";
import { ACTIVE, allWindows, callDBus, connect, QTimer, workspace } from "./kwin.ts";
import { boundsOf, isShowing, surfaceOf, Windows } from "./windows.ts";

function methodsFor(firstId: number, report: (what: Report) => void): Methods {
  /** One signal is enough until the helper has asked for the state again. */
  let told = true;
  const changed = (): void => {
    if (!told) report({ changed: true });
    told = true;
  };
  /** By followed window. */
  const versions = new Map<number, number>();
  let paints = 0;
  const windows = new Windows(firstId, changed, (id) => {
    if (!versions.has(id)) return;
    versions.set(id, ++paints);
    report({ painted: id });
  });
  return {
    hello: () => ({ version: /KWin version: (.*)/.exec(workspace.supportInformation())?.[1] ?? "" }),
    state(): ReturnType<Methods["state"]> {
      told = false;
      return windows.state();
    },
    isSettled(id: number): boolean {
      const window = windows.find(id);
      return Boolean(window) && isShowing(window);
    },
    windowAt: (point) => windows.at(point),
    request: (id, request) => windows.carryOut(id, request),
    follow: (id, on) => void (on ? versions.set(id, ++paints) : versions.delete(id)),
    pointer: () => ({
      position: { x: workspace.cursorPos.x, y: workspace.cursorPos.y },
      dragging: allWindows().some((window) => window.move || window.resize),
      focusPid: workspace[ACTIVE]?.pid,
    }),
    subject(id: number): ReturnType<Methods["subject"]> {
      const [window, version] = [windows.find(id), versions.get(id)];
      if (!window || !version) return null;
      return { handle: String(window.internalId), version, bounds: boundsOf(window), surface: surfaceOf(window) };
    },
  };
}

/** @public The line that channel.ts adds to this file calls it. */
export function serve({ helper, plugin, firstId }: Settings): void {
  const report = (what: Report): void => callDBus(helper, PATH, INTERFACE, "Report", JSON.stringify(what));
  const methods = methodsFor(firstId, report);
  // A helper that has crashed cannot unload its script.
  const abandoned = new QTimer();
  abandoned.interval = 2 * POLL_MS;
  connect(abandoned, ["timeout"], () => callDBus(KWIN, SCRIPTING.path, SCRIPTING.interface, "unloadScript", plugin));
  const answer = ([serial, method, args]: Question): void => {
    try {
      report({ serial, value: (methods[method] as (...all: unknown[]) => unknown)(...args) });
    } catch (error) {
      report({ serial, error: String(error) });
    }
  };
  const poll = (): void => {
    abandoned.start();
    callDBus(helper, PATH, INTERFACE, "Poll", (questions: string) => {
      poll();
      JSON.parse(questions).forEach(answer);
    });
  };
  poll();
}
