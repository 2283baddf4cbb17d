import { join } from "node:path";
import type { Locator } from "playwright-core";
import { expect } from "vitest";
import { setPaused } from "../../../src/protocol/messages.ts";
import { inspectorIn, setSideBarWidth, setTheme, startForm } from "../support/inspector.ts";
import { startWorkbench } from "../support/workbench.ts";

/** Passes once the element is in sight. */
export async function sees(locator: Locator): Promise<void> {
  await expect(locator.first().waitFor()).resolves.toBeUndefined();
}

/** Passes once no such element is in sight. */
export async function seesNo(locator: Locator): Promise<void> {
  await expect(locator.first().waitFor({ state: "hidden" })).resolves.toBeUndefined();
}

export async function startStage() {
  const bench = await startWorkbench();
  const { page, deskhand } = bench;
  page.setDefaultTimeout(40_000);
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  const form = await startForm(bench.desktop);
  const ui = inspectorIn(page);
  const cleanUps: (() => unknown)[] = [];
  return {
    ...bench,
    form,
    ui,
    status: page.locator('.statusbar-item[id="deskhand.deskhand.status"]'),
    toast: (text: string | RegExp) => page.locator(".notification-toast", { hasText: text }),
    button: (name: string) => ui.getByRole("button", { name, exact: true }),
    tab: (name: string) => ui.getByRole("tab", { name }).click(),
    /** With SCREENS set to a folder, saves the editor as it is now: narrow and wide, light and dark. */
    async look(name: string) {
      if (!process.env.SCREENS) return;
      const modal = await page.locator(".monaco-dialog-box").isVisible();
      for (const [theme, width] of [
        ["light", 760],
        ["dark", 280],
      ] as const) {
        await setTheme(bench, theme);
        if (!modal) await setSideBarWidth(page, width);
        await page.screenshot({ path: join(process.env.SCREENS, `${name}-${theme}.png`) });
      }
    },
    /** Runs when the test has ended. */
    later: (cleanUp: () => unknown) => cleanUps.push(cleanUp),
    /** An outside agent with a session of its own, which ends with the test. */
    async agent(name: string) {
      const agent = await deskhand.connect(name);
      cleanUps.push(() => agent.client.close());
      return agent;
    },
    async tidy() {
      for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
      await page.keyboard.press("Escape");
      const { peer } = await deskhand.user();
      await peer.request(setPaused, { paused: false }).catch(() => undefined);
      peer.close();
    },
  };
}

export type Stage = Awaited<ReturnType<typeof startStage>>;
