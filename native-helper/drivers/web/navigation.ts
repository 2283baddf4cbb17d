/** Input that goes to the browser rather than to a page: addresses and history. */

import { Problem } from "../../../src/protocol/errors.ts";
import { quote } from "../../../src/protocol/text.ts";
import type { Call } from "../../call.ts";
import type { Delivery } from "../driver.ts";
import type { Measurement } from "../measurements.ts";
import { type Browser, tabId } from "./browser.ts";
import { WANTS_LOGIN } from "./departures.ts";
import { releaseTrace } from "./gesture.ts";
import { Blocked, type Tab } from "./tab.ts";
import { TabTrace } from "./trace.ts";

const LOAD_MS = 15_000;

function steer(tab: Tab, from: string, command: (trace: TabTrace) => Promise<unknown>): Delivery {
  const trace = new TabTrace(tab);
  return {
    route: "the browser's navigation",
    presses: "target",
    latency: 0,
    trace,
    async send(call) {
      // A page that hangs must not keep the tab from being sent elsewhere.
      tab.wake().catch(() => {});
      trace.listen(from);
      trace.departures.steering = true;
      trace.departures.expect();
      call.markSent();
      call.step("waiting for the page to load");
      await (tab.crashed ? call.race(command(trace)) : tab.wait(command(trace), call)).catch((error) => {
        if (!(error instanceof Blocked)) throw error;
      });
    },
    release: async () => releaseTrace(tab, trace),
  };
}

export function navigate(tab: Tab, from: string, url: string): Delivery {
  if (/^\s*javascript:/i.test(url))
    throw new Problem("bad-arguments", "a javascript: address is a script", { next: "Use script." });
  return steer(tab, from, async (trace) => {
    trace.destination = url;
    const { errorText, isDownload } = await tab.session.send("Page.navigate", { url });
    // Going is given up when the user answers the page's question by staying.
    const stayed = trace.askedToLeave && errorText === "net::ERR_ABORTED";
    if (errorText === WANTS_LOGIN) trace.add({ of: "browser-asks", about: "login" });
    else if (errorText && !isDownload && !stayed) trace.add({ of: "load-failed", detail: errorText });
  });
}

export function reload(tab: Tab, from: string): Delivery {
  return steer(tab, from, () => tab.session.send("Page.reload", { ignoreCache: true }));
}

export async function traverse(tab: Tab, from: string, way: "back" | "forward", call: Call): Promise<Delivery> {
  const { currentIndex, entries } = await call.race(tab.session.send("Page.getNavigationHistory"));
  const entry = entries[currentIndex + (way === "back" ? -1 : 1)];
  if (!entry)
    throw new Problem("unsupported", `this tab has no page to go ${way} to`, { next: "Use open with a url." });
  return steer(tab, from, () => tab.session.send("Page.navigateToHistoryEntry", { entryId: entry.id }));
}

/** Opens an address in a blank tab, or in a new one behind the user's, and waits for it to load. */
export async function openTab(
  browser: Browser,
  url: string,
  call: Call,
  blank?: string,
): Promise<{ window: string; measurements: Measurement[] }> {
  call.markSent();
  const targetId =
    blank ??
    (await call.race(browser.session.send("Target.createTarget", { url: "about:blank", background: true }))).targetId;
  browser.forgetListing();
  const tab = await browser.tab(targetId, call);
  const delivery = navigate(tab, url, url);
  try {
    await delivery.send(call);
    await delivery.trace?.idle(Math.min(LOAD_MS, call.remaining() * 0.8), call);
    if (!blank) tab.session.post("Page.resetNavigationHistory");
    const measurements = delivery.trace?.measurements() ?? [];
    const failure = measurements.find(({ of, detail }) => of === "load-failed" && !detail?.includes("HTTP_RESPONSE"));
    if (failure)
      throw new Problem(
        "unavailable",
        `the tab opened, but ${quote(url)} could not be loaded: ${quote(failure.detail ?? "")}`,
      );
    return { window: tabId(targetId), measurements };
  } finally {
    await delivery.release?.(call);
  }
}
