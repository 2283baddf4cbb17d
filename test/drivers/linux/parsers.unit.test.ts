/** The parts of the driver that need no desktop. */
import { unmarshall } from "dbus-native/lib/message.js";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { App } from "../../../native-helper/drivers/driver.ts";
import { type Entry, parseEntry, splitCommand } from "../../../native-helper/drivers/linux/apps/entries.ts";
import { commandFor } from "../../../native-helper/drivers/linux/apps/launch.ts";
import { programOf } from "../../../native-helper/drivers/linux/apps/program.ts";
import { flatpakRunBy, snapOf } from "../../../native-helper/drivers/linux/apps/sandbox.ts";
import type { Bus } from "../../../native-helper/drivers/linux/atspi/bus.ts";
import type { Element } from "../../../native-helper/drivers/linux/atspi/element.ts";
import { Link } from "../../../native-helper/drivers/linux/atspi/link.ts";
import { encode, methodCall } from "../../../native-helper/drivers/linux/atspi/wire.ts";
import { isBoundTo } from "../../../native-helper/drivers/linux/input/shortcuts.ts";
import { readingOrder } from "../../../native-helper/drivers/linux/reading-order.ts";
import { chordOf } from "../../../native-helper/drivers/linux/x11/record.ts";
import { formatKeys, parseKeys } from "../../../src/protocol/keys.ts";

const SEEDED = { seed: 1, numRuns: 300 };
const APP: App = { id: "x", name: "X", aliases: [], signer: "/usr/bin/x", running: false, traits: [] };
const entry = (exec: string, more = "") =>
  parseEntry("x", `[Desktop Entry]\nType=Application\nName=X\nExec=${exec}\n${more}`) as Entry;

describe("desktop entries", () => {
  test("a file with a BOM, CRLF, comments and actions is read", () => {
    const text =
      "\ufeff[Desktop Entry]\r\n# Name=No\r\nType = Application\r\nName=A\\sB\r\nExec=a %F\r\nCategories=IDE;\r\n[Desktop Action new]\r\nExec=b\r\n";
    expect(parseEntry("a", text)).toMatchObject({ name: "A B", command: ["a", "%F"], categories: ["IDE"] });
    expect(parseEntry("a", text.replace("Categories", "Hidden=true\nCategories"))).toBeUndefined();
  });

  test("quoted words come back as they were", () => {
    fc.assert(
      fc.property(fc.array(fc.string({ unit: "grapheme" })), (words) => {
        expect(splitCommand(words.map((word) => `"${word.replace(/["`$\\]/g, "\\$&")}"`).join(" "))).toEqual(words);
      }),
      SEEDED,
    );
  });
});

describe("launching", () => {
  test("any path is one whole argument", () => {
    fc.assert(
      fc.property(fc.string({ unit: fc.constantFrom(..."-% fU;$`'\"\\\né") }), (name) => {
        expect(commandFor(entry("x --new %i %U"), APP, { path: `/${name}` })).toEqual(["x", "--new", `/${name}`]);
      }),
      SEEDED,
    );
    expect(commandFor(entry("x --new %U"), APP, {})).toEqual(["x", "--new"]);
  });

  test.each([
    ["x %U", { url: "--remote-debugging-port=1" }],
    ["x %U", { url: "javascript:alert(1)" }],
    ["x %F", { url: "https://example.com/" }],
    ["x", { path: "/a" }],
    ['sh -c "x %f"', { path: "/a" }],
    ["sh -c %f", { path: "/a" }],
    ["python3 -u %f", { path: "/a" }],
    ["java -jar %f", { path: "/a" }],
  ])("%s is not given %o", (exec, request) => {
    expect(() => commandFor(entry(exec), APP, request)).toThrow(/is not a URL|does not open|cannot be started/);
  });

  test("a terminal is given no file, and a program that needs one is not started", () => {
    expect(() => commandFor(entry("x %f"), { ...APP, traits: ["terminal"] }, { path: "/a" })).toThrow(
      "cannot be started",
    );
    expect(() => commandFor(entry("vim %F", "Terminal=true"), APP, {})).toThrow("inside a terminal");
  });
});

test.each([
  ["/usr/bin/mousepad", ["a.txt"], "mousepad", "/usr/bin/mousepad"],
  ["/usr/bin/python3.11", ["-W", "ignore", "-I", "notes.py", "a"], "notes", "/home/notes.py"],
  ["/usr/bin/python3.11", ["/opt/paint/main.py"], "paint", "/opt/paint/main.py"],
  ["/usr/bin/python3.11", ["-m", "idlelib"], "idlelib", "/usr/bin/python3.11 -m idlelib"],
  ["/usr/bin/java", ["-Xmx1g", "-jar", "/opt/a/tool.jar"], "tool", "/opt/a/tool.jar"],
  ["/usr/bin/java", ["-cp", "/opt/a", "org.a.Main"], "org.a.Main", "/usr/bin/java org.a.Main"],
])("%s %j is the app %s", (executable, args, name, signer) => {
  expect(programOf(executable, args, "/home")).toMatchObject({ name, signer });
});

test("two pieces of inline code are two apps, and a package is one whatever its revision", () => {
  expect(programOf("/usr/bin/python3", ["-c", "a"], "/").signer).not.toBe(
    programOf("/usr/bin/python3", ["-c", "b"], "/").signer,
  );
  expect(snapOf("/snap/firefox/42/usr/lib/firefox/firefox")).toEqual(snapOf("/snap/bin/firefox"));
  expect(flatpakRunBy("/usr/bin/flatpak", ["run", "--branch=stable", "org.a.B", "@@"])?.signer).toBe("flatpak:org.a.B");
});

test.each([
  ["s;<Alt>f:s;<Primary>s", "cmd+s", true],
  [";;<Primary><Shift>s", "ctrl+shift+s", true],
  [";;<Primary><Shift>s", "ctrl+s", false],
  ["s;<Alt>s;", "alt+s", false],
  [";;<Primary>plus", "ctrl++", true],
  ["Ctrl+Shift+PgUp", "ctrl+shift+pageup", true],
  ["Ctrl+K, Ctrl+S", "ctrl+s", false],
  ["F5", "f5", true],
  ["", "f5", false],
])("the binding %j and the keys %s: %s", (binding, keys, same) => {
  expect(parseKeys(keys).every((chord) => isBoundTo(binding, chord))).toBe(same);
});

test.each([
  [[0x61, 0x41], 0, "a"],
  [[0x61, 0x41], 2, "shift+a"],
  [[0x61, 0x41], 3, "a"],
  [[0x73, 0x53], 6, "ctrl+s"],
  [[0x31, 0x21], 1, "!"],
  [[0x61, 0x41, 0x6c6, 0x6e6], 1 << 13, "ф"],
  [[0x71, 0x51, 0x71, 0x51, 0x40], 128, "@"],
  [[0xff09, 0xfe20], 1, "shift+tab"],
  [[0xffe1], 0, ""],
])("the key %j in state %i is %j", (row, state, keys) => {
  expect(formatKeys([chordOf(row, state) ?? []].flat())).toBe(keys);
});

test("a grid is read line by line, in whatever order it is listed", () => {
  const cells = Array.from({ length: 12 }, (_, at) => at);
  fc.assert(
    fc.property(fc.shuffledSubarray(cells, { minLength: 12 }), (listed) => {
      // Labels are lower than the fields beside them, and centred on them.
      const boxes = listed.map((at) => ({
        x: (at % 3) * 50,
        y: Math.floor(at / 3) * 30 + (at % 3 ? 0 : 7),
        width: 50,
        height: at % 3 ? 30 : 16,
      }));
      expect(readingOrder(listed, boxes)).toEqual(cells);
    }),
    SEEDED,
  );
});

test("a call is decoded as what was encoded, after any other", () => {
  const path = fc.stringMatching(/^(\/\w{1,9}){1,4}$/);
  const text = fc.string({ unit: "grapheme" }).filter((each) => !each.includes("\0"));
  fc.assert(
    fc.property(path, path, fc.option(fc.tuple(fc.nat(), text), { nil: undefined }), (first, second, body) => {
      const calls = [first, second].map((at) => methodCall({ name: ":1.2", path: at }, "a.B", "C", body && "is", body));
      const message = unmarshall(encode(calls, 7).subarray(encode(calls.slice(0, 1), 7).length));
      expect(message).toMatchObject({ serial: 8, destination: ":1.2", path: second, interface: "a.B", member: "C" });
      expect(message.body).toEqual(body);
    }),
    SEEDED,
  );
});

test("of an app's elements, those that reads keep meeting are remembered and the rest are let go", () => {
  const link = new Link({} as Bus, ":1.2", 1);
  const meet = (id: string | number) => link.element([link.name, `/${id}`]) as Element;
  const [button, cell] = [meet("button"), meet("cell")];
  for (let id = 0; id < 200_000; id++) {
    meet(id);
    if (id % 20_000 === 0) link.remember(button);
  }
  expect([link.known(button.key) === button, link.known(cell.key)]).toEqual([true, undefined]);
});
