/** Apps that hang, hide, cover each other or are far too large. */
import sharp from "sharp";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startGnome } from "../../support/gnome.ts";
import { PLASMA_5, startKde } from "../../support/kde.ts";
import { type Stage, startStage } from "./support.ts";
import { ALL_TOOLKITS, on } from "./toolkits.ts";

describe.each([
  ["X11", undefined],
  ["GNOME", startGnome],
  ["KDE", startKde],
])("%s", (session, wayland) => {
  const pictures = session !== "KDE" || PLASMA_5;
  let stage: Stage;

  beforeAll(async () => {
    stage = await startStage({ wayland });
    if (wayland) await stage.allowInput();
  });
  afterAll(() => stage.stop());

  test("a frozen app costs its own calls their deadline, and delays no other", async () => {
    const plain = await stage.fixture("stock", [], { FIXTURE_QT: process.env.FIXTURE_QT ?? "5" });
    const [frozen, healthy] = await Promise.all([stage.fixture("qt"), stage.fixture("gtk3")]);
    for (const { child } of [frozen, plain]) child.kill("SIGSTOP");
    let stuck = true;
    const waiting = frozen.call("click", { target: "Add", timeout: 120_000 }).finally(() => {
      stuck = false;
    });
    expect((await frozen.call("snapshot", { timeout: 500 })).text).toMatch(
      /^refused \(timeout\): ran out of time while reading/,
    );
    expect((await stage.deskhand.call("apps")).text).toContain("not responding");
    expect((await healthy.call("click", { target: "Add" })).status).toBe("verified");
    // Only its tree could tell whether the form's password is showing.
    expect(await frozen.call("screenshot", { timeout: 500 })).toMatchObject({ status: "refused", code: "timeout" });
    // Without a compositor, a frozen window may hold another's pixels.
    expect(await plain.call("screenshot")).toMatchObject(
      session === "X11" || !pictures ? { status: "refused", code: "unavailable" } : { status: "ok" },
    );
    expect(stuck).toBe(true);
    frozen.child.kill("SIGCONT");
    expect((await waiting).status).toBe("verified");
    expect(frozen.events()).toEqual([["Add", null]]);
    await Promise.all([frozen.end(), healthy.end(), plain.end()]);
  });

  test.each(ALL_TOOLKITS)("$name: input to an app that then hangs may still land, and lands once", async (toolkit) => {
    const form = await stage.fixture(...on(toolkit));
    const reply = await form.call("click", { target: "Hang", timeout: 3000 });
    expect(reply.text).toMatch(/^unverified \(timeout\)[\s\S]*may still land/);
    await expect.poll(() => form.events()).toEqual([["Hang", null]]);
    form.child.kill("SIGCONT");
    expect((await form.call("check", { target: "Count 1", timeout: 15_000 })).status).toBe("ok");
    expect(form.events()).toEqual([]);
    await form.end();
  });

  test.each(["gtk3", "qt"])(
    "%s: a table of 10,000 rows is read by its visible rows, and searched",
    async (toolkit) => {
      const form = await stage.fixture(toolkit, ["--rows", "10000"]);
      const { text } = await form.call("snapshot");
      expect(text).toMatch(/rows 1-\d+ of 10000/);
      expect(text).not.toContain("Item 9876");
      const reply = await form.call("click", { target: 'row "Item 9876"', foreground: true, timeout: 50_000 });
      expect(reply.status, reply.text).toBe("verified");
      expect(form.events()).toEqual([["row", ["Item 9876"]]]);
      const [, ref] = /row "Item 9876" (e\d+)/.exec(reply.text) ?? [];
      await form.call("act", { target: ref, action: "open", foreground: true, timeout: 50_000 });
      await expect.poll(() => form.events()).toContainEqual(["open", "Item 9876"]);
      await form.end();
    },
    150_000,
  );

  test("a window is maximized, also from being minimized, unless its size is fixed", async () => {
    const [draft, fixed] = await Promise.all([stage.fixture("draft"), stage.fixture("draft", [], { FIXED: "1" })]);
    expect((await fixed.call("window", { action: "maximize" })).text).toMatch(/^failed \(mismatch\).*its size is/);
    expect(fixed.events()).toEqual([]);
    expect((await draft.call("window", { action: "minimize" })).status).toBe("verified");
    expect((await draft.call("window", { action: "maximize" })).text).toMatch(/^verified: maximized/);
    await expect.poll(() => draft.events()).toEqual([["maximized", true]]);
    await expect.poll(async () => (await draft.call("apps")).text).toMatch(/size \d{4}x\d+.* maximized/);
    expect((await draft.call("window", { action: "maximize" })).text).toMatch(/^verified.*already so/);
    await Promise.all([draft.end(), fixed.end()]);
  });

  test("a quit that meets a question shows the question", async () => {
    const draft = await stage.fixture("draft");
    const { text } = await draft.call("window", { action: "quit" });
    expect(text).toMatch(/^failed[\s\S]*Keep the draft\?[\s\S]*button "Discard"/);
    expect((await draft.call("click", { target: "Stay" })).status).toBe("verified");
    await draft.end();
  });

  test("a dialog that a press has opened takes keys", async () => {
    const form = await stage.fixture("gtk3");
    expect((await form.call("click", { target: "Ask" })).status).toBe("verified");
    const { text } = await form.call("press", { keys: "escape", foreground: true, timeout: 30_000 });
    expect(form.events().at(-1), text).toEqual(["answer", -4]);
    await form.end();
  });

  test("a change that the app never announced is not taken for the effect of the next input", async () => {
    const form = await stage.fixture("qt");
    expect((await form.call("click", { target: "Add" })).status).toBe("verified");
    expect((await form.call("type", { target: "Name", text: "clear" })).status).toBe("verified");
    await expect.poll(() => form.events()).toContainEqual(["clear", null]);
    expect((await form.call("click", { target: "Nothing" })).code).toBe("no-effect");
    await form.end();
  });

  test("a cycle and a chain 20,000 deep are read to a limit", async () => {
    const odd = await stage.fixture("odd");
    const { text } = await odd.call("snapshot");
    expect(text.match(/"Loop"|"Back"/g)).toEqual(['"Loop"', '"Back"']);
    expect((await odd.call("check", { target: "Level 100" })).status).toBe("ok");
    expect((await odd.call("check", { target: "Level 500" })).status).not.toBe("ok");
    await odd.end();
  });

  test.each(ALL_TOOLKITS)(
    "$name: a covered window is captured as itself, and a minimized one still works",
    async (toolkit) => {
      const form = await stage.fixture(...on(toolkit));
      await form.call("window", { action: "move", x: toolkit.form === "gtk3" ? 100 : -60, y: 40 });
      const cover = await stage.userWindow("1500x1100+0+0");
      const before = await stage.userState();
      if (pictures) {
        const { image, text } = await form.call("screenshot", { timeout: 20_000 });
        expect(text).toMatch(/^ok/);
        const { channels } = await sharp(image?.data).stats();
        // The cover is red, and what X gives for covered pixels is black.
        for (const { mean, min } of channels.slice(0, 3)) expect([mean > 200, min < 120]).toEqual([true, true]);
      }
      expect((await form.call("window", { action: "minimize" })).status).toBe("verified");
      expect((await form.call("screenshot")).text).toMatch(/^refused.*minimized/);
      expect((await form.call("click", { target: "Add" })).status).toBe("verified");
      expect(await stage.userState()).toEqual(before);
      for (const args of [
        { action: "raise" },
        { action: "move", x: 40, y: 50 },
        { action: "resize", width: 600, height: 900 },
        { action: "close" },
      ]) {
        const reply = await form.call("window", args);
        expect(reply.status, reply.text).toBe("verified");
      }
      cover.child.kill();
      await form.end();
    },
  );

  test.each(ALL_TOOLKITS)(
    "$name: the pointer finds its target when the app is drawn at twice the size",
    async (toolkit) => {
      const form = await stage.fixture(...on(toolkit, [], { GDK_SCALE: "2", QT_SCALE_FACTOR: "2" }));
      await form.call("window", { action: "move", x: 100, y: 40 });
      const reply = await form.call("click", { target: "Slow", modifiers: ["shift"], foreground: true });
      expect(form.events(), reply.text).toEqual([["Slow", null]]);
      await form.end();
    },
  );
});
