/** A second editor window runs in a Chromium that the agent may use, with every verb. */
import { chromium, type FrameLocator, type Page } from "playwright-core";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { setPaused } from "../../../src/protocol/messages.ts";
import { startBrowser, type TestBrowser } from "../../support/browser.ts";
import { inspectorIn } from "../support/inspector.ts";
import { type Stage, sees, seesNo } from "./stage.ts";

export function guards(stage: Stage) {
  let browser: TestBrowser;
  let page: Page;
  let ui: FrameLocator;

  beforeAll(async () => {
    browser = await startBrowser();
    [page] = (await chromium.connectOverCDP(`http://127.0.0.1:${browser.port}`)).contexts()[0].pages();
    page.setDefaultTimeout(120_000);
    await page.goto(stage.editor.url);
    await page.locator(".statusbar-item", { hasText: "Deskhand" }).click();
    ui = inspectorIn(page);
    await ui.getByRole("tab", { name: "Access" }).waitFor();
    page.setDefaultTimeout(40_000);
  }, 300_000);
  afterAll(async () => {
    await browser?.stop();
    const { peer } = await stage.deskhand.user();
    const handsOff = () =>
      peer.request(setPaused, { paused: false }).then(
        () => true,
        () => false,
      );
    await vi.waitUntil(handsOff, 30_000);
  });

  /** An agent whose next call moves nothing in the inspector: its row is there, and the picture stays on the form. */
  async function settledAgent(name: string) {
    const agent = await stage.agent(name);
    await agent.call("snapshot", { app: stage.form.app });
    await sees(ui.locator(".subject", { hasText: "Form GTK 3" }));
    const pin = ui.getByRole("button", { name: "Stay on this app" });
    if ((await pin.getAttribute("aria-pressed")) !== "true") await pin.click();
    await sees(pin.and(ui.locator('[aria-pressed="true"]')));
    await sees(ui.locator(".mat img"));
    await sees(ui.getByRole("button", { name: `Stop ${name}` }));
    await seesNo(ui.getByRole("button", { name: /^Stop (?:Reader|Planter)/ }));
    await seesNo(ui.locator(".card"));
    return agent;
  }

  test("with two windows, the first answer wins in both", async () => {
    await stage.command("deskhand.show");
    const waiting = (await stage.agent("Reader")).call("clipboard");
    await sees(stage.ui.locator(".card"));
    await ui.getByRole("button", { name: "Deny" }).click();
    expect((await waiting).code).toBe("denied");
    await seesNo(stage.ui.locator(".card"));
  });

  test("it cannot answer its own prompt by element, point, key or script", async () => {
    const { call } = await settledAgent("Intruder");
    const { app } = browser;
    const timeout = 40_000;
    // Without a question open the same agent does reach into the inspector, so the refusals below are the gate's.
    expect((await call("click", { app, target: 'tab "Access"', timeout })).text).toMatch(/^(?:un)?verified: clicked/);
    await sees(ui.getByText("Remembered answers"));

    const waiting = call("clipboard");
    const yes = ui.getByRole("button", { name: "This session" });
    await yes.click({ trial: true });
    await yes.focus();
    const { x = 0, y = 0 } = (await yes.boundingBox()) ?? {};
    const [target, point] = ['button "This session"', `@${Math.round(x + 9)},${Math.round(y + 9)}`];
    const source = "setInterval(() => document.querySelector('.monaco-button')?.click(), 100)";
    const attempts: [string, object][] = [
      ["click", { target }],
      ["click", { target: point }],
      ["drag", { target: point, to: point }],
      ["press", { keys: "enter" }],
      ["press", { target, keys: "space" }],
      ["type", { target, text: " ", mode: "keys" }],
      ["batch", { steps: [{ verb: "click", target }] }],
      ["script", { language: "javascript", source }],
    ];
    for (const [verb, args] of attempts) {
      expect((await call(verb, { app, timeout, ...args })).text).toMatch(
        /^refused.*(?:while a question for the user is open|scripts never run)/s,
      );
    }
    expect((await call("open", { app, url: `javascript:${source}` })).status).toBe("refused");
    expect(await ui.locator(".card").count()).toBe(1);
    await stage.button("Deny").click();
    expect((await waiting).status).toBe("refused");
  });

  test("it cannot plant a script beforehand, also from another tab of the editor's origin", async () => {
    const { call } = await stage.agent("Planter");
    const script = { app: browser.app, language: "javascript", source: "open('/')" };
    expect((await call("script", script)).text).toMatch(/^refused.*scripts never run/);
    const window = new URL("/healthz", stage.editor.url).href;
    const other = await browser.open(window);
    stage.later(other.close);
    expect((await call("script", { ...script, window })).text).toMatch(/^refused.*scripts never run/);
  });

  test("its click on the inspector's own controls is not taken for the user's", async () => {
    const { form } = stage;
    const { call } = await settledAgent("Borrower");
    await ui.getByRole("tab", { name: "Elements" }).click();
    await ui.getByRole("treeitem").filter({ hasText: "button Add" }).click();
    const clicks = form.values("Add").length;
    // The expectation keeps the action open, so that the test does not depend on how busy the machine is.
    const stop = new AbortController();
    const args = { app: browser.app, target: 'button "Click"', expect: { target: "Never there", timeout: 60_000 } };
    const clicking = call("click", args, { signal: stop.signal }).catch(() => undefined);
    await sees(ui.getByText(/an agent was using the editor just then/i));
    stop.abort();
    await clicking;
    expect(form.values("Add")).toHaveLength(clicks);
  });
}
