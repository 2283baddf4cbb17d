import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { basename, join } from "node:path";
import { describe, expect, test } from "vitest";
import { PROFILES } from "../../../src/selftest/apps.ts";
import { obtainGrants } from "../../../src/selftest/mac.ts";
import { findingLine } from "../../../src/selftest/report.ts";
import { runSuite } from "../../../src/selftest/suite.ts";
import { Trial } from "../../../src/selftest/trial.ts";
import { useStandIn, within } from "./engine.ts";
import { button, el, field, label, menuBar, menuItem, window } from "./standin/element.ts";
import { type AppSpec, type FakeApp, succeeded } from "./standin/stand-in.ts";

/** With the identifiers and the direction mark that the real one has. */
function calculator(): AppSpec {
  let entry = "";
  const enter = (app: FakeApp, key: string) => {
    entry =
      key === "C"
        ? ""
        : key === "="
          ? String(entry.split("×").reduce((product, n) => product * Number(n), 1))
          : entry + key;
    app.find("display").set({ AXValue: `\u200e${entry || 0}` });
  };
  const keys = [..."0123456789"]
    .map((digit) => [digit, digit])
    .concat([
      ["AllClear", "C"],
      ["Multiply", "×"],
      ["Equals", "="],
    ]);
  return {
    name: "Calculator",
    id: "com.apple.calculator",
    key: ({ text }, app) => text && enter(app, text),
    build: (app) => [
      window(
        "Calculator",
        [900, 300, 200, 400],
        [
          label("\u200e0", [0, 30, 200, 30], { AXIdentifier: "display" }),
          ...keys.map(([AXIdentifier, key], i) =>
            button(key, [0, 60 + i * 25, 50, 20], () => enter(app, key), { AXIdentifier }),
          ),
        ],
      ),
    ],
  };
}

function textEdit(): AppSpec {
  const save = (app: FakeApp) =>
    writeFileSync(app.windows[0].props.AXDocument as string, app.windows[0].children[0].children[0].value);
  const documentWindow = (path: string, text: string) =>
    window(
      basename(path),
      [200, 100, 600, 400],
      [
        el("AXScrollArea", { frame: [0, 28, 600, 372] }, [
          field("", [0, 28, 600, 372], { AXRole: "AXTextArea", AXValue: text }),
        ]),
      ],
      { AXDocument: path },
    );
  return {
    name: "TextEdit",
    id: "com.apple.TextEdit",
    build: (app) => [
      documentWindow("/private/Diary.txt", "Dear diary"),
      menuBar({ File: [menuItem("Save", () => save(app), { AXMenuItemCmdChar: "S" })] }),
    ],
    // The shortcut for full screen.
    key: (event, app) =>
      event[9] === 3 && event.flags && app.windows[0].add(button("Leave Full Screen", [300, 4, 20, 20])),
    opened: ([path], app) => app.root.add(documentWindow(path, readFileSync(path, "utf8")), 0),
  };
}

describe("the Mac's steps, against the stand-in", () => {
  const world = useStandIn();
  const trial = () => new Trial({ call: world.run, diagnose: () => within((call) => world.mac.driver.diagnose(call)) });

  test("they pass, and neither touch nor name the user's own document", async () => {
    const { mac } = world;
    mac.launch({ name: "Dock", id: "com.apple.dock", policy: 1, build: () => [] });
    mac.install(calculator());
    const editor = mac.launch(textEdit());
    mac.displays.push({ x: -1920, y: 0, width: 1920, height: 1080, scale: 1 });
    mac.publish();
    mac.set("pasteboard", { NSPasteboardTypeString: "Diary" });
    mac.set("lines", [{ string: "Deskhand checks itself", confidence: 1, x: 0, y: 0.8, width: 0.5, height: 0.05 }]);
    // The approval dialog is answered with its last button, and the script with its last argument.
    mac.tools.osascript = (args) => succeeded(args.at(-1));
    const run = trial();
    const scratch = mkdtempSync(join(tmpdir(), "selftest-"));
    await runSuite(run, { profile: PROFILES.darwin, scratch, clipboard: false, device: false }).finally(() =>
      rmSync(scratch, { recursive: true }),
    );
    const lines = run.findings.map(findingLine);
    expect(lines.filter((line) => line.startsWith("fail"))).toEqual([]);
    for (const line of [
      /^pass +It shows 408/,
      /^pass +Text recognition: Vision answered/,
      /^pass +Guarded folders/,
      /^seen +Front app, after it has changed/,
      /^pass +It can be read once raised/,
      /^seen +A click posted to the app: verified/,
      /^pass +The saved file/,
      /^pass +Capture on display 2/,
    ]) {
      expect(lines).toContainEqual(expect.stringMatching(line));
    }
    expect(lines.join()).not.toMatch(/diary/i);
    expect(editor.windows.map((each) => each.children[0].children[0].value)).toEqual(["Dear diary"]);
    expect(mac.running.map(({ spec }) => spec.name).sort()).toEqual(["Desk", "Dock", "TextEdit"]);
  }, 120_000);

  test("they tell whether a permission needed a restart", async () => {
    const { mac } = world;
    mac.launch({ name: "Dock", id: "com.apple.dock", policy: 1, build: () => [] });
    for (const grant of ["trusted", "recording"]) mac.set(grant, false);
    const run = trial();
    await obtainGrants(run, {
      confirm: async () => true,
      async repair(grant) {
        if (grant === "Accessibility") mac.set("trusted", true);
        return "Opened.";
      },
      restart: async () => mac.set("recording", true),
    });
    expect(run.findings.map(({ detail }) => detail)).toEqual([
      "it was listed and off. Opened.",
      "it took hold without a restart",
      "it was listed and off. Opened.",
      "it took hold only after a restart",
    ]);
  });
});

test("a line of the report names neither the user's folder nor a serial number", () => {
  const detail = `ok: "${homedir()}/a"\nin android:R58M12ABC`;
  expect(findingLine({ topic: "devices", name: "Read", outcome: "pass", detail })).toBe(
    'pass    Read: ok: "~/a" in android:…',
  );
});
