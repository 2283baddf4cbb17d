/** Keeps a listener on every attached tab of a browser, those that are attached later too. */
import { type Call, withCall } from "../../call.ts";
import type { App, Signal, UserInput } from "../driver.ts";
import { type Browser, tabId } from "./browser.ts";
import type { PageDocument } from "./document.ts";
import type { Report } from "./page/report.ts";
import { readTab } from "./read.ts";
import type { Tab } from "./tab.ts";

function onEachTab(browser: Browser, start: (tab: Tab) => () => void): () => void {
  const stops = browser.attached.map(start);
  const added = (tab: Tab): number => stops.push(start(tab));
  browser.on("tab", added);
  return () => {
    browser.off("tab", added);
    for (const stop of stops) stop();
  };
}

/** Each read of a watched tab arms its documents for one more report. */
export function watchBrowser(browser: Browser, listener: (signal: Signal) => void): () => void {
  const changed = (): void => listener({});
  const heard = (report: Report): void => report.changed && changed();
  browser.on("targets", changed);
  const stop = onEachTab(browser, (tab) => {
    const arm = (on: boolean): void => {
      for (const document of tab.lastRead?.documents ?? []) document.tell("watch", on);
    };
    tab.watchers++;
    tab.on("report", heard).on("change", changed);
    arm(true);
    return () => {
      tab.off("report", heard).off("change", changed);
      if (--tab.watchers === 0) arm(false);
    };
  });
  return () => {
    browser.off("targets", changed);
    stop();
  };
}

export async function observeBrowser(
  browser: Browser,
  app: App,
  listener: (input: UserInput) => void,
  call: Call,
): Promise<() => void> {
  const look = (tab: Tab, looking: Call): Promise<unknown> => readTab(tab, { scope: "view", limit: 2000 }, looking);
  const windows = await browser.windows(app, call);
  // The user may turn to any tab, so all are entered. Only those in front are waited for, since others may be asleep.
  const entered = new Set<string>();
  const enterTab = async (id: string, entering: Call): Promise<void> => {
    if (entered.has(id)) return;
    entered.add(id);
    await look(await browser.tab(browser.targetOf(id), entering), entering);
  };
  const enterAll = (): void => {
    const work = async (later: Call): Promise<unknown> =>
      Promise.allSettled((await browser.windows(app, later)).map(({ id }) => enterTab(id, later)));
    withCall(5000, work).catch(() => {});
  };
  await Promise.all(windows.filter(({ active }) => active).map(({ id }) => enterTab(id, call)));
  const stopTargets = browser.session.on("Target.targetCreated", enterAll);
  enterAll();
  const stopTabs = onEachTab(browser, (tab) => {
    const window = tabId(tab.targetId);
    const recording = new Set<PageDocument>();
    let stopped = false;
    const heard = ({ click, drag, scroll, key, edit }: Report): void => {
      if (click) listener({ kind: "click", window, ...click });
      if (drag) listener({ kind: "drag", window, ...drag });
      if (scroll) listener({ kind: "scroll" });
      if (edit) listener({ kind: "edit", window, ...edit });
      if (key) listener({ kind: "key", window, ...key });
    };
    const enter = (): void => {
      for (const document of tab.lastRead?.documents ?? []) {
        if (!stopped && !recording.has(document)) document.tell("record", true);
        recording.add(document);
      }
    };
    // A read is what finds a new document and its frames. If the tab goes meanwhile, there is nothing to record.
    const explore = (): void => void withCall(5000, (later) => look(tab, later)).catch(() => {});
    tab.on("report", heard).on("read", enter);
    const stopLoads = tab.session.on("Page.domContentEventFired", explore);
    enter();
    return () => {
      stopped = true;
      stopLoads();
      tab.off("report", heard).off("read", enter);
      for (const document of recording) document.tell("record", false);
    };
  });
  return () => {
    stopTargets();
    stopTabs();
  };
}
