import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import type { FrameLocator, Page } from "playwright-core";
import type { Desktop } from "../../support/desktop.ts";
import type { Workbench } from "./workbench.ts";

/** The inspector page that is in sight. Where there are several, `which` is a selector for its frame. */
export function inspectorIn(page: Page, which = ""): FrameLocator {
  return page.locator(`iframe.webview.ready${which}:visible`).contentFrame().frameLocator("#active-frame");
}

/** Chooses a row of the quick pick that is open. */
export async function choose(page: Page, text: string | RegExp): Promise<void> {
  await page.locator(".quick-input-list .monaco-list-row", { hasText: text }).first().click();
}

/** Answers the input box with this title. */
export async function enter(page: Page, title: string | RegExp, text: string): Promise<void> {
  await page.locator(".quick-input-title", { hasText: title }).waitFor();
  await page.locator(".quick-input-box input").fill(text);
  await page.keyboard.press("Enter");
}

/** Runs one of Deskhand's commands as a user does. An editor that is still opening may shut the palette. */
export async function palette(page: Page, title: string): Promise<void> {
  const row = page.locator(".quick-input-list .monaco-list-row", { hasText: `Deskhand: ${title}` }).first();
  for (let attempt = 1; ; attempt++) {
    await page.locator(".part.titlebar").click({ position: { x: 200, y: 10 } });
    await page.keyboard.press("F1");
    try {
      await page.locator(".quick-input-box input").fill(`>Deskhand: ${title}`, { timeout: 5_000 });
      return await row.click({ timeout: 5_000 });
    } catch (error) {
      if (attempt === 6) throw error;
    }
  }
}

export async function setTheme({ run, page }: Workbench, kind: "dark" | "light" | "contrast"): Promise<void> {
  const [name, marker] = {
    dark: ["Dark Modern", "vs-dark"],
    light: ["Light Modern", "vs"],
    contrast: ["Default High Contrast", "hc-black"],
  }[kind];
  await run(
    ({ vscode }, theme) => vscode.workspace.getConfiguration().update("workbench.colorTheme", theme, true),
    name,
  );
  await page.locator(`.monaco-workbench.${marker}`).waitFor();
}

export async function setSideBarWidth(page: Page, width: number): Promise<void> {
  const box = await page.locator(".part.sidebar").boundingBox();
  if (!box) throw new Error("The side bar is hidden");
  await page.mouse.move(box.x + box.width, box.y + 20);
  await delay(400);
  await page.mouse.down();
  await page.mouse.move(box.x + width, box.y + 20, { steps: 4 });
  await page.mouse.up();
}

/** The GTK 3 form, with its own log of what really happened to it. */
export async function startForm(desktop: Desktop) {
  const log = join(desktop.env.DESKTOP_DIR, `form-${Date.now()}.jsonl`);
  const child = desktop.launch("/usr/bin/python3", [
    join(import.meta.dirname, "../../fixtures/linux/gtk3.py"),
    "--log",
    log,
  ]);
  const values = (name: string): unknown[] =>
    (existsSync(log) ? readFileSync(log, "utf8").split("\n").slice(0, -1) : [])
      .map((line) => JSON.parse(line))
      .filter(({ event }) => event === name)
      .map(({ value }) => value);
  while (values("ready").length === 0) {
    if (child.exitCode !== null) throw new Error("The form did not start");
    await delay(100);
  }
  return { app: String(child.pid), values, log };
}
