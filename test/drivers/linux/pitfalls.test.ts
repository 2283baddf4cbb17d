/** Faults that users of similar tools have met on a desktop. Each is held against the app's own log. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { LIMITS } from "../../../src/protocol/limits.ts";
import { startDeskhand } from "../../support/agent.ts";
import { CHROMIUM_FLAGS, startBrowser, startSite } from "../../support/browser.ts";
import { type Fixture, type Stage, startStage } from "./support.ts";

const foreground = { foreground: true, timeout: 40_000 };
let stage: Stage;

beforeAll(async () => {
  stage = await startStage();
});
afterAll(() => stage.stop());

async function open(...args: Parameters<Stage["fixture"]>): Promise<Fixture> {
  const form = await stage.fixture(...args);
  onTestFinished(form.end);
  return form;
}

test("a click in a GTK 4 text view, whose first action deletes a line, leaves its text alone", async () => {
  const form = await open("gtk4");
  const target = 'textbox "Notes"';
  expect((await form.call("type", { target, text: "one\ntwo" })).status).toBe("verified");
  form.events();
  expect((await form.call("click", { target })).status).not.toBe("verified");
  expect((await form.call("click", { target, ...foreground })).status).not.toBe("refused");
  expect([(await form.call("check", { target, value: "one\ntwo" })).status, form.events()]).toEqual(["ok", []]);
});

test("a button that takes an action and the pointer gets one of them, once", async () => {
  const form = await open("quirks");
  expect((await form.call("click", { target: "Go" })).status).toBe("verified");
  expect((await form.call("click", { target: "Go", modifiers: ["shift"], ...foreground })).status).toBe("verified");
  await delay(400);
  expect(form.events().map(([name]) => name)).toEqual(["clicked", "press", "release", "clicked"]);
});

test("a field that shows 4 of 12 characters at once, and the rest later, is typed into once", async () => {
  const form = await open("quirks");
  const { text } = await form.call("type", { target: "Lagging", text: "twelve chars", timeout: 20_000 });
  expect(text).toMatch(/^verified/);
  expect(form.events()).toEqual([
    ["insert", "twelve chars"],
    ["shows", "twel"],
    ["shows", "twelve chars"],
  ]);
});

test("of 20,000 rows a snapshot says what it cut and how to get more, and an action shows only its change", async () => {
  const form = await open("gtk3", ["--rows", "20000"]);
  const { text } = await form.call("snapshot", { timeout: 50_000 });
  expect(text.length).toBeLessThan(LIMITS.page + 500);
  expect(text).toMatch(/rows 1-\d+ of 20000.*\b(page|find)\b/s);
  const clicked = await form.call("click", { target: "Add", timeout: 50_000 });
  expect([clicked.status, clicked.text.includes("Item"), form.events()]).toEqual(["verified", false, [["Add", null]]]);
});

test("under a German layout and an input method, only the exact text is verified", async () => {
  const text = "y-z & a|b";
  await stage.run("setxkbmap", "de");
  onTestFinished(async () => void (await stage.run("setxkbmap", "us")));
  const form = await open("gtk3", [], { GTK_IM_MODULE: "cyrillic_translit" });
  const held = () => form.events().findLast(([name]) => name === "Name")?.[1];
  expect([(await form.call("type", { target: "Name", text })).status, held()]).toEqual(["verified", text]);
  await form.call("type", { target: "Name", text: "" });
  const { status } = await form.call("type", { target: "Name", text, mode: "keys", ...foreground });
  const composed = held();
  expect([status, composed]).toEqual(["failed", expect.stringMatching(/\p{Script=Cyrillic}/u)]);
});

test("a Chromium app with no debugging port has a write verified only if its page got it", async () => {
  const site = await startSite();
  onTestFinished(() => site.stop());
  const url = site.page(`<title>Chat</title><input aria-label=Draft oninput="fetch('/api?text=' + this.value)">`);
  const switches = ["--force-renderer-accessibility", `--user-data-dir=${join(stage.folder, "chat")}`, `--app=${url}`];
  const chat = await stage.launch(process.env.CHROMIUM ?? "chromium", [...CHROMIUM_FLAGS, ...switches], '"Draft"');
  onTestFinished(chat.end);
  const got = (text: string) => site.requests.includes(`GET /api?text=${text}`);
  const quiet = await chat.call("type", { target: "Draft", text: "one", timeout: 20_000 });
  if (quiet.status === "verified") await expect.poll(() => got("one")).toBe(true);
  expect((await chat.call("type", { target: "Draft", text: "two", ...foreground })).text).toMatch(/^verified/);
  await expect.poll(() => got("two")).toBe(true);
  expect(got("one")).toBe(quiet.status !== "refused");
});

test("the user types on undisturbed while a browser's hidden tab is listed, read and pictured", async () => {
  const [browser, site] = await Promise.all([startBrowser({ headed: true, env: stage.desktop.env }), startSite()]);
  onTestFinished(async () => void (await Promise.all([browser.stop(), site.stop()])));
  const watch = `<script>var seen = []; onkeydown = onvisibilitychange = document.onvisibilitychange = ({ type }) => seen.push(type)</script>`;
  const front = await browser.open(site.page(`<title>Front</title>${watch}`));
  await browser.open(site.page("<title>Back</title><h1>Report</h1>"), { background: true });
  const path = join(stage.folder, "letter");
  const terminal = stage.desktop.launch("xterm", ["-T", "Letter", "-e", "sh", "-c", 'cat > "$0"', path]);
  onTestFinished(() => void terminal.kill());
  await stage.run("xdotool", "search", "--sync", "--onlyvisible", "--name", "^Letter$", "windowactivate", "--sync");
  const before = await stage.userState();
  const letter = "dear reader ".repeat(8);
  let typing = true;
  const typed = stage.run("xdotool", "type", "--delay", "60", `${letter}\n`).finally(() => {
    typing = false;
  });
  while (typing) {
    for (const [verb, window] of [["apps"], ["snapshot", "Back"], ["screenshot", "Back"], ["screenshot", "Front"]]) {
      const { text } = await stage.deskhand.call(verb, { app: browser.app, window, timeout: 40_000 });
      expect(text).toMatch(/^ok/);
    }
  }
  await typed;
  await expect.poll(() => readFileSync(path, "utf8")).toBe(`${letter}\n`);
  expect(await stage.userState()).toEqual(before);
  expect(await front.evaluate("[document.visibilityState, seen]")).toEqual(["visible", []]);
});

test("under Wayland the diagnosis has the bus working and capture not, and the desktop does not look empty", async () => {
  const form = await open("gtk3");
  const hand = await startDeskhand({ env: { ...stage.desktop.env, DISPLAY: undefined, XDG_SESSION_TYPE: "wayland" } });
  onTestFinished(() => hand.stop());
  const { code, stdout } = await hand.cli("doctor");
  expect([code, stdout]).toEqual([1, expect.stringMatching(/^ok +Accessibility bus.*^failed +Screen capture/ms)]);
  expect((await hand.call("snapshot", { app: form.app })).text).toContain('button "Add"');
  for (const args of [{}, { app: form.app }]) {
    expect(await hand.call("screenshot", args)).toMatchObject({ status: "refused", image: undefined });
  }
});
