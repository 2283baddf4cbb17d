/** The native app and the page that each verb is tried on. */
import { startBrowser, startSite } from "../../test/support/browser.ts";
import { JOBS, type Job, type PanelState } from "../jobs.ts";
import { closeOthers, type Place, panel } from "../native/apps.ts";
import { PANEL_PAGE } from "./page.ts";

export interface Subject {
  /** What Deskhand is given as `app`. */
  app: string;
  state(): Promise<PanelState>;
  /** Ends the app that `open` starts, or opens the tab that `window` closes. */
  reset(): Promise<unknown>;
}

export interface SubjectJob extends Job {
  needsReset?: boolean;
}

export async function startPanel({ raw, open }: Place, stack: AsyncDisposableStack, sizes = {}): Promise<Subject> {
  const { pid, ask } = await open(stack, panel(sizes));
  return {
    app: String(pid),
    state: async () => ({ ...(await ask()), windows: (await raw.windows()).length }),
    reset: () => closeOthers(raw, pid),
  };
}

export async function startPage(stack: AsyncDisposableStack) {
  const site = stack.adopt(await startSite(), (it) => it.stop());
  const browser = stack.adopt(await startBrowser(), (it) => it.stop());
  const tabs = async (): Promise<any[]> =>
    (await browser.send("Target.getTargets", { filter: [{ type: "page" }] })).targetInfos;
  const tab = await browser.attach((await tabs())[0].targetId);
  const load = (html: string): Promise<void> => tab.goto(site.page(html));
  await load(PANEL_PAGE);
  return {
    app: browser.app,
    state: async () => ({ ...(await tab.evaluate("state()")), tabs: (await tabs()).length }),
    reset: () => browser.open(site.page("<title>Spare</title>"), { background: true }),
    load,
    evaluate: tab.evaluate,
  };
}

const { clipboard, ...IN_BOTH } = JOBS;
const screenshot: Job = { request: () => ["screenshot", {}] };
const nextUrl = ({ url }: { url: string }): string => `${url.split("?")[0]}?${Number(url.split("?")[1] ?? 0) + 1}`;

export const SUBJECT_JOBS: Record<"App" | "Page", Record<string, SubjectJob>> = {
  App: {
    ...IN_BOTH,
    screenshot,
    clipboard,
    open: { needsReset: true, request: () => ["open", { app: "Mousepad" }], done: ({ windows }) => windows === 2 },
  },
  Page: {
    ...IN_BOTH,
    screenshot,
    open: {
      request: (before) => ["open", { window: "Panel", url: nextUrl(before) }],
      done: (now, before) => now.url === nextUrl(before),
    },
    window: {
      needsReset: true,
      request: () => ["window", { window: "Spare", action: "close" }],
      done: (now, before) => now.tabs === before.tabs - 1,
    },
    script: {
      prompts: true,
      request: () => ["script", { language: "javascript", source: "gift.click()" }],
      done: JOBS.set.done,
    },
  },
};
