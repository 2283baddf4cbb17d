/** What a desktop's windows give away: a password that is shown, and the titles in a browser's tab strip. */
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import sharp from "sharp";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { type Deskhand, OPEN, startDeskhand } from "../support/agent.ts";
import { CHROMIUM_FLAGS, startSite } from "../support/browser.ts";
import { type Desktop, startDesktop } from "../support/desktop.ts";

let desktop: Desktop;
let deskhand: Deskhand;

beforeAll(async () => {
  desktop = await startDesktop();
  deskhand = await startDeskhand({ env: desktop.env });
});
afterAll(async () => {
  await deskhand?.stop();
  await desktop?.stop();
});

test("GTK's Show password shows it in no reply and no picture", { timeout: 120_000 }, async () => {
  const { pid } = desktop.launch("/usr/bin/python3", [join(import.meta.dirname, "../fixtures/linux/reveal.py")]);
  const call = (verb: string, args = {}) => deskhand.call(verb, { app: String(pid), timeout: 40_000, ...args });
  await expect.poll(async () => (await call("snapshot")).text, { timeout: 60_000 }).toContain("Show password");
  const replies = [await call("set", { target: "Show password", value: true }), await call("snapshot")];
  expect(replies.map(({ status }) => status)).toEqual(["verified", "ok"]);
  const field = await call("screenshot", { target: 'textbox "Password"', preset: "none" });
  expect((await sharp(field.image.data).removeAlpha().raw().toBuffer()).every((value) => value === 0)).toBe(true);
  replies.push(await deskhand.call("screenshot", { ocr: true, timeout: 60_000 }));
  expect(replies.map(({ text }) => text).join()).not.toMatch(/Tr.ub|horse/);
});

test("a tab strip names only the pages that are approved", { timeout: 180_000 }, async () => {
  const site = await startSite();
  deskhand.configure({ ...OPEN, allowOrigins: [site.origin] });
  const pages = [
    site.page("<title>Shop</title><div role=tab>Offers</div>"),
    site.page("<title>Private diagnosis</title>", site.other),
  ];
  const flags = [...CHROMIUM_FLAGS, "--force-renderer-accessibility"];
  const profile = mkdtempSync(join(tmpdir(), "strip-"));
  const browser = desktop.launch(
    process.env.CHROMIUM ?? "chromium",
    [...flags, `--user-data-dir=${profile}`, ...pages],
    { ACCESSIBILITY_ENABLED: "1" },
  );
  onTestFinished(async () => {
    browser.kill();
    await Promise.all([once(browser, "exit"), site.stop()]);
    rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
  });
  const snapshot = async () => (await deskhand.call("snapshot", { app: String(browser.pid), timeout: 40_000 })).text;
  await expect.poll(snapshot, { timeout: 120_000 }).toMatch(/^ok(?=[\s\S]*tab "Offers")[\s\S]*tab "Shop/);
  expect(await snapshot()).toMatch(/^(?![\s\S]*Private)[\s\S]*tab "\(title withheld\)"/);
});
