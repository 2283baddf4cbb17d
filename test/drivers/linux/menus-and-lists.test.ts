/** Input that could reach the wrong control or get the wrong verdict. */
import { setTimeout as delay } from "node:timers/promises";
import sharp from "sharp";
import { afterAll, beforeAll, expect, test } from "vitest";
import { type Fixture, type Stage, startStage } from "./support.ts";

const foreground = { foreground: true, timeout: 30_000 };
let stage: Stage;
let app: Fixture;

beforeAll(async () => {
  stage = await startStage();
  app = await stage.fixture("edges");
});
afterAll(() => stage.stop());

async function withManagerStopped<T>(work: (resume: () => void) => Promise<T>) {
  const pid = Number((await stage.run("xprop", "-root", "_OPENBOX_PID")).split("= ")[1]);
  const resume = () => void process.kill(pid, "SIGCONT");
  process.kill(pid, "SIGSTOP");
  return work(resume).finally(resume);
}

test("a shortcut presses its menu item, but not one that is barred or would act on another field", async () => {
  expect((await app.call("press", { keys: "cmd+d" })).status).toBe("verified");
  expect((await app.call("press", { keys: "cmd+n" })).code).toBe("needs-foreground");
  expect((await app.call("press", { keys: "cmd+x", target: 'textbox "Fragile"' })).code).toBe("needs-foreground");
  expect(app.events()).toEqual([["Deep", null]]);
});

test("a menu path may start in the bar or further down", async () => {
  for (const path of ["View > Zoom", "Edit > More > Deep", "Cut", "More > Deep"]) {
    expect((await app.call("click", { target: `menu:${path}` })).status, path).toBe("verified");
  }
  expect(app.events().map(([name]) => name)).toEqual(["Zoom", "Deep", "Cut", "Deep"]);
});

test("opening a row leaves no other selected", async () => {
  await app.call("act", { target: 'row "File 4"', action: "open" });
  expect(app.events()).toEqual([["open", ["File 4"]]]);
});

test.each([
  ["in front", "File 5"],
  ["behind", "File 3"],
])("keys act on the row that was clicked in a window that is %s", async (place, row) => {
  await app.call("window", { action: "raise" });
  const mine = place === "behind" ? await stage.userWindow() : undefined;
  const before = await stage.userState();
  expect((await app.call("click", { target: `row "${row}"` })).status).toBe("verified");
  expect(await stage.userState()).toEqual(before);
  await app.call("press", { keys: "enter", ...foreground });
  expect(app.events()).toEqual([["open", [row]]]);
  mine?.child.kill();
});

test("the quickest drag still drops what it carries", async () => {
  const reply = await app.call("drag", { target: "Parcel", to: "Tray", duration: 0, ...foreground });
  expect(reply.status, reply.text).toBe("verified");
  await expect.poll(() => app.events()).toEqual([["drop", "parcel"]]);
});

test("a view with a role of its own is scrolled in the background", async () => {
  const reply = await app.call("scroll", { direction: "down" });
  expect(reply.status, reply.text).toBe("verified");
  expect(app.events()).toContainEqual(["scroll", true]);
});

test("the wait for a real click's effect starts once a busy app has come round to it", async () => {
  const reply = await app.call("click", { target: "Busy", modifiers: ["shift"], ...foreground });
  expect(reply.text).toMatch(/^verified[\s\S]*"Finished"/);
  expect(app.events()).toEqual([["Busy", null]]);
});

test("a window is moved by a window manager that is slow to answer", async () => {
  const reply = await withManagerStopped(async (resume) => {
    void delay(1800).then(resume);
    return app.call("window", { action: "move", x: 300, y: 200, timeout: 30_000 });
  });
  expect(reply.status, reply.text).toBe("verified");
});

test("a dialog that has closed is gone, although the window manager still lists it", async () => {
  await app.call("click", { target: 'button "Prompt"', expect: { target: "Done", timeout: 20_000 } });
  const reply = await withManagerStopped(() => app.call("click", { target: "Done" }));
  expect(reply.text).toMatch(/^verified[\s\S]*- dialog "Prompt"/);
  expect(reply.text).not.toContain("+ dialog");
});

test("the focus and the keyboard go back when the app freezes under the keys", async () => {
  const mine = await stage.userWindow();
  const before = await stage.userState();
  const reply = await app.call("type", { target: "Fragile", text: "ж", mode: "keys", foreground: true, timeout: 6000 });
  expect(reply.text).toMatch(/^unverified \(timeout\)/);
  await expect.poll(() => stage.userState()).toEqual(before);
  await expect.poll(() => stage.run("xkbcomp", stage.desktop.env.DISPLAY as string, "-")).not.toContain("U0436");
  mine.child.kill();
  await app.end();
});

test("a GTK 4 field that changes while it is read is not taken for a password field", async () => {
  const form = await stage.fixture("edges", [], { GTK: "4.0" });
  for (let read = 0; read < 20; read++) await form.call("snapshot");
  await form.call("click", { target: "Stop" });
  await expect.poll(async () => (await form.call("snapshot")).text).toContain('= "still"');
  await form.end();
});

test("a covered window is captured although an earlier one had its id", async () => {
  const ids = [];
  for (let round = 0; round < 2; round++) {
    const form = await stage.fixture("edges");
    const cover = await stage.userWindow("1500x1100+0+0");
    const reply = await form.call("screenshot", { timeout: 20_000 });
    expect(reply.status, reply.text).toBe("ok");
    ids.push(/ id (x\w+)/.exec((await form.call("apps")).text)?.[1]);
    cover.child.kill();
    await form.end();
  }
  expect(ids[1]).toBe(ids[0]);
});

test("a covered window that did not repaint for one picture does for the next", async () => {
  const form = await stage.fixture("inbox");
  const cover = await stage.userWindow("1500x1100+0+0");
  form.child.kill("SIGSTOP");
  expect((await form.call("screenshot", { timeout: 20_000 })).text).toContain("did not repaint");
  form.child.kill("SIGCONT");
  await form.call("snapshot");
  await delay(500);
  const reply = await form.call("screenshot", { timeout: 20_000 });
  expect(reply.status, reply.text).toBe("ok");
  expect((await sharp(reply.image?.data).stats()).channels[1].mean).toBeGreaterThan(200);
  cover.child.kill();
  await form.end();
});

test("a window that has just been uncovered shows nothing of what covered it", async () => {
  const form = await stage.fixture("inbox");
  for (let round = 0; round < 4; round++) {
    // The app learns of the damage and of Deskhand's question at once, and answers before it paints.
    form.child.kill("SIGSTOP");
    const cover = await stage.userWindow("1500x1100+0+0");
    await stage.run("xdotool", "windowunmap", "--sync", cover.id);
    const reply = form.call("screenshot", { timeout: 20_000 });
    await delay(300);
    form.child.kill("SIGCONT");
    const [, green] = (await sharp((await reply).image?.data).stats()).channels;
    expect(green.mean).toBeGreaterThan(200);
    cover.child.kill();
  }
  await form.end();
});
