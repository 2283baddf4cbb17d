import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { OPEN } from "../../support/agent.ts";
import { pictureOf, refOf, showing, startPainted } from "../../support/pixels.ts";
import { useDesktop } from "../../support/stage.ts";

const CONFIG = { ...OPEN, allowApps: ["*", "xterm"] };

const { desktop, deskhand: hand } = await useDesktop({ config: CONFIG });

describe("a window with no tree", () => {
  let painted: Awaited<ReturnType<typeof startPainted>>;
  let first: string;
  const act = (verb: string, args: object) =>
    hand.call(verb, { app: painted.app, foreground: true, timeout: 30_000, ...args });

  beforeAll(async () => {
    painted = await startPainted(desktop);
    first = await showing(hand, painted.app, "Total: 0");
  });
  afterAll(() => painted.stop());

  test("its text becomes nodes that say where they come from", () => {
    for (const name of ["Add one", "Reset", "Nothing", "Delete all", "Your name"])
      expect(first).toMatch(new RegExp(`text "${name}" e\\d+ \\(from pixels\\)`));
  });

  test("clicks by name and by ref are verified by the text that changed", async () => {
    const byName = await act("click", { target: "Add one" });
    expect(byName.text).toMatch(/^verified.*~ text "Total: 1" e\d+ \(from pixels\) \(was "Total: 0"\)/s);
    expect((await act("click", { target: refOf(first, '"Add one"') })).text).toMatch(/^verified.*"Total: 2"/s);
    expect(painted.values("press")).toEqual(["Add one", "Add one"]);
    expect((await hand.call("check", { app: painted.app, target: "Total: 2" })).status).toBe("ok");
    expect((await hand.call("check", { app: painted.app, target: "Total: 2", absent: true })).status).toBe("failed");
    expect((await hand.call("check", { app: painted.app, target: "Total: 3" })).status).toBe("failed");
  });

  test("typing clicks the field and reads the text back", async () => {
    const typed = await act("type", { target: "Your name", text: "Grace 42", submit: true });
    expect(typed.text).toMatch(/^verified.*Hello Grace 42/s);
    expect(painted.values("submit")).toEqual(["Grace 42"]);
  });

  test("a hover look, a hover hint and a blinking caret do not verify a dead button", async () => {
    expect((await act("click", { target: "Nothing" })).text).toMatch(/^unverified \(no-effect\)/);
    expect(painted.values("press").at(-1)).toBe("Nothing");
  });

  test("a drawn Delete is confirmed, also when it is reached by a point beside its label", async () => {
    const approver = await hand.approver(() => "deny");
    hand.configure({ ...CONFIG, confirmDestructive: true });
    for (const target of ["Delete all", "@392,25"]) expect((await act("click", { target })).code).toBe("denied");
    hand.configure(CONFIG);
    approver.close();
    expect(approver.seen.map(({ action }) => action)).toEqual(Array(2).fill('press text "Delete all"'));
    expect(painted.values("press")).not.toContain("Delete all");
  });

  test("a point follows a window that moved, and is refused once something else is there", async () => {
    const { id } = await pictureOf(await hand.call("screenshot", { app: painted.app }));
    await painted.command("move 600 500");
    expect((await act("click", { target: `${id}@30,40` })).status).toBe("verified");
    expect(painted.values("point").at(-1)).toEqual([30, 40]);
    await painted.command("swap");
    const pressed = painted.values("press").length;
    expect((await act("click", { target: `${id}@30,40` })).text).toMatch(/^refused \(stale\).*has changed/);
    expect((await act("click", { target: `${id}@520,40` })).text).toMatch(/^refused \(bad-arguments\).*outside/);
    expect(painted.values("press")).toHaveLength(pressed);
  });
});

test("beside a tree, drawn text is found on a miss, and a password field's pixels are never read", async () => {
  const painted = await startPainted(desktop, { args: ["--widgets"], tree: true });
  const { app } = painted;
  await showing(hand, app, 'button "Real"');
  const read = await hand.call("screenshot", { app, ocr: true, timeout: 30_000 });
  expect(read.text).toContain('text "Reset"');
  const clicked = await hand.call("click", { app, target: 'button "Add one"', foreground: true, timeout: 30_000 });
  expect(clicked.text).toMatch(/^verified.*healed: the app does not describe it/s);
  const guessed = await hand.call("click", { app, target: "Delete all", foreground: true });
  expect(guessed.text).toMatch(/^refused.*looks destructive.*text "Delete all" e\d+/s);
  expect(painted.values("press")).toEqual(["Add one"]);
  const others = [await hand.call("snapshot", { app }), await hand.call("screenshot", { ocr: true, timeout: 30_000 })];
  for (const { text } of others) expect(text).toContain("Total: 1");
  for (const { text } of [read, clicked, guessed, ...others]) expect(text).not.toContain("sesame");
  await painted.stop();
});

test("a command's output is read from an xterm", async () => {
  const file = join(desktop.env.DESKTOP_DIR as string, "number");
  const xterm = desktop.launch("xterm", ["-e", "sh"], { PS1: "ready> ", OUT: file });
  const app = String(xterm.pid);
  await showing(hand, app, "ready>");
  const text = 'echo "v$((RANDOM+$$*99)).w   done" | tee $OUT';
  const typed = await hand.call("type", { app, text, submit: true, foreground: true, timeout: 30_000 });
  const output = readFileSync(file, "utf8").trim();
  expect(typed.status, typed.text).toBe("verified");
  expect(typed.text).toContain(`+ text "${output}"`);
  expect((await hand.call("check", { app, target: `"${output}"` })).status).toBe("ok");
  expect((await hand.call("snapshot", { app, format: "text" })).text).toContain(`\n"${output}"`);
  xterm.kill();
});

test("a GTK list that is rebuilt, reordered, cut short or late heals like a page", async () => {
  const people = await startPainted(desktop, { source: "people", tree: true });
  const { app } = people;
  await showing(hand, app, "Bob");
  const after = async (change: string) => {
    const ref = refOf((await hand.call("check", { app, target: "Bob > Edit" })).text, "found ");
    await people.command(change);
    return (await hand.call("click", { app, target: ref, timeout: 30_000 })).text;
  };
  expect(await after("show Ann Bob Cy")).toMatch(/^verified.*healed: e\d+ was rebuilt/s);
  expect(await after("show Bob Cy Ann")).toMatch(/^verified.*healed: e\d+ was rebuilt/s);
  expect(await after("load Cy Ann Bob")).toMatch(/^verified.*healed: e\d+ was rebuilt/s);
  expect(await after("show Ann")).toMatch(/^refused \(stale\).*listitem "Ann" > button "Edit"/s);
  expect(people.values("press")).toEqual(["Bob", "Bob", "Bob"]);
  await people.stop();
});
