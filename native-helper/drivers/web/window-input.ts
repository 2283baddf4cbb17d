/** Input to a tab as a whole, or to the browser's window around it. */
import { once } from "node:events";
import type { Protocol } from "devtools-protocol";
import { messageOf, Problem } from "../../../src/protocol/errors.ts";
import type { Call } from "../../call.ts";
import type { Delivery, Input, Trace, Window } from "../driver.ts";
import type { Browser } from "./browser.ts";
import { documentIdOf } from "./document.ts";

/** The browser says when a tab has gone. That another is in front it only says when asked. */
const ASK_MS = 10;
const RAISE_MS = 1000;

/** Waits until the tab is in front or has closed, or until its page asks whether to leave. */
function tabTrace(browser: Browser, window: Window, action: "raise" | "close"): Trace {
  const targetId = browser.targetOf(window.id);
  const isDone = async (call: Call): Promise<boolean> => {
    browser.forgetListing();
    const now = (await browser.windows(window.app, call)).find(({ id }) => id === window.id);
    if (action === "raise") return !now || now.active === true;
    return !now || browser.attached.some((tab) => tab.targetId === targetId && tab.dialog);
  };
  return {
    async idle(patience, call) {
      const deadline = performance.now() + (action === "raise" ? Math.min(patience, RAISE_MS) : patience);
      while (performance.now() < deadline) {
        const waiting = new AbortController();
        const heard = once(browser, "targets", waiting).catch(() => {});
        try {
          if (await isDone(call)) break;
          await Promise.race([heard, call.sleep(ASK_MS)]);
        } catch (error) {
          // The browser leaves with its last tab.
          if (!browser.session.closed) throw error;
          break;
        } finally {
          waiting.abort();
        }
      }
      return [];
    },
    explain: async (keys) =>
      new Set(keys.filter((key) => browser.attached.some(({ dialog }) => dialog?.key === documentIdOf(key)))),
    measurements: () => [],
  };
}

/** Electron leaves out the part of the protocol that is about windows. */
function noWindowDomain(cause: unknown): never {
  if (!/wasn't found/.test(messageOf(cause))) throw cause;
  throw new Problem("unsupported", "this app does not let a page move or resize its window", {
    next: "Name the window that holds it, which apps lists.",
    cause,
  });
}

export function windowInput(
  browser: Browser,
  window: Window,
  input: Extract<Input, { kind: "window" | "place" }>,
): Delivery {
  const { session } = browser;
  const targetId = browser.targetOf(window.id);
  const tab = browser.attached.find((attached) => attached.targetId === targetId);
  async function command(call: Call): Promise<unknown> {
    if (input.kind === "place" || input.action === "minimize" || input.action === "maximize") {
      const { windowId, bounds: now } = await call.race(
        session.send("Browser.getWindowForTarget", { targetId }).catch(noWindowDomain),
      );
      const set = (bounds: Protocol.Browser.Bounds): Promise<unknown> =>
        session.send("Browser.setWindowBounds", { windowId, bounds });
      call.markSent();
      if (input.kind === "place") {
        const { x: left, y: top, width, height } = input.bounds;
        return set({ left, top, width, height });
      }
      browser.followFrame(targetId);
      // The browser refuses to maximize a window that is minimized or in full screen.
      if (input.action === "maximize" && (now.windowState === "minimized" || now.windowState === "fullscreen"))
        await set({ windowState: "normal" });
      return set({ windowState: input.action === "maximize" ? "maximized" : "minimized" });
    }
    call.markSent();
    if (input.action === "raise") return session.send("Target.activateTarget", { targetId });
    if (input.action === "quit") return session.post("Browser.close");
    // A page that has been worked in gets the chance to ask about unsaved changes.
    return tab?.lastRead && !tab.dialog && !tab.crashed
      ? tab.session.post("Page.close")
      : session.send("Target.closeTarget", { targetId });
  }
  const followed = input.kind === "window" && (input.action === "raise" || input.action === "close") && input.action;
  return {
    route: "the browser",
    presses: "target",
    latency: 1000,
    trace: followed ? tabTrace(browser, window, followed) : undefined,
    send: (call) => call.race(command(call)).then(() => browser.forgetListing()),
  };
}
