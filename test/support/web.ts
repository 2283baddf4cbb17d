import { join } from "node:path";
import { build } from "esbuild";
import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { type Deskhand, startDeskhand } from "./agent.ts";
import { type Site, startBrowser, startSite, type TestBrowser, type TestTab } from "./browser.ts";

export const FIXTURES = join(import.meta.dirname, "../fixtures/web");
export const PACKAGES = join(import.meta.dirname, "../../node_modules");

/** One browser, one site and one Deskhand for a test file. Each test's tabs are closed after it. */
export function useWeb(options: { folders?: Record<string, string>; config?: object } = {}) {
  const tabs: TestTab[] = [];
  const web = {
    browser: undefined as unknown as TestBrowser,
    site: undefined as unknown as Site,
    deskhand: undefined as unknown as Deskhand,
    /** Opens an address, and gives the tab with a `call` that is aimed at it. */
    async visit(url: string, how: { background?: boolean } = {}) {
      const tab = await web.browser.open(url, how);
      tabs.push(tab);
      const window = `t${tab.targetId.slice(0, 6).toLowerCase()}`;
      async function call(verb: string, args: object = {}) {
        // A loaded machine must not decide a verdict. For `check` a timeout would mean waiting for the condition.
        const patience = verb === "check" ? {} : { timeout: 50_000 };
        const reply = await web.deskhand.call(verb, { app: web.browser.app, window, ...patience, ...args });
        if (process.env.SHOW_REPLIES) process.stderr.write(`> ${verb} ${JSON.stringify(args)}\n${reply.text}\n`);
        return reply;
      }
      return { ...tab, window, call };
    },
    show: (html: string, how: { background?: boolean } = {}) => web.visit(web.site.page(html), how),
  };
  beforeAll(async () => {
    [web.browser, web.site, web.deskhand] = await Promise.all([
      startBrowser(),
      startSite(options.folders),
      startDeskhand({ config: options.config }),
    ]);
  });
  afterEach(() => Promise.allSettled(tabs.splice(0).map((tab) => tab.close())));
  afterAll(() => Promise.all([web.deskhand?.stop(), web.browser?.stop(), web.site?.stop()]));
  return web;
}

export type Page = Awaited<ReturnType<ReturnType<typeof useWeb>["visit"]>>;

/** A page with the Ant Design fixture in it, bundled as an app's build would. */
export async function bookingPage(): Promise<string> {
  const entryPoints = [join(FIXTURES, "apps/booking.js")];
  const { outputFiles } = await build({ entryPoints, bundle: true, minify: true, write: false });
  return `<title>Trip</title><body><script>${outputFiles[0]?.text}</script>`;
}

export const QUILL_PAGE = `<title>Letter</title><link rel=stylesheet href=/packages/quill/dist/quill.snow.css>
<script src=/packages/quill/dist/quill.js></script><div id=editor></div>
<script>var quill = new Quill("#editor", { theme: "snow", placeholder: "Write here" })</script>`;

/** Does each step in turn, and requires it to be verified. */
export async function verified(page: Page, steps: [verb: string, args: object, shows?: RegExp][]): Promise<void> {
  for (const [verb, args, shows = /./] of steps) {
    const { status, text } = await page.call(verb, { timeout: 40_000, ...args });
    expect(status, text).toBe(verb === "check" ? "ok" : "verified");
    expect(text).toMatch(shows);
  }
}
