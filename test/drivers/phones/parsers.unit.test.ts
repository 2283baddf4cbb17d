import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseDevices } from "../../../native-helper/drivers/android/adb.ts";
import { guestOf } from "../../../native-helper/drivers/android/guests.ts";
import { parseHierarchy } from "../../../native-helper/drivers/android/hierarchy.ts";
import { parseStatus } from "../../../native-helper/drivers/android/status.ts";
import { parseSimulators } from "../../../native-helper/drivers/ios/simctl.ts";
import { parseTree } from "../../../native-helper/drivers/ios/tree.ts";
import { walk } from "../../../src/protocol/node.ts";
import { xmlDump, xmlNode } from "./standin/android-system.ts";
import { recordings } from "./support.ts";

const lines = (nodes) => nodes.flatMap((root) => [...walk(root)]).map(({ role, name }) => `${role} ${name}`);
const android = (xml: string) => lines(parseHierarchy(xml).nodes);
const widget = (name: string, attributes = {}, inner = "") =>
  xmlNode({ class: `android.widget.${name}`, ...attributes }, inner);

test("any text in a hierarchy is read as it was", () => {
  const text = fc.oneof(
    fc.string({ unit: "grapheme" }),
    fc.constantFrom("&amp;lt;", "&#10;", " a\n", "007", "1e3", "true"),
  );
  fc.assert(
    fc.property(text, (value) => {
      expect(parseHierarchy(xmlDump(widget("EditText", { text: value }))).nodes[0].value).toBe(value);
    }),
    { seed: 8, numRuns: 300 },
  );
});

test("controls get ARIA's roles, and a blank one the name of the text in it", () => {
  const text = (words: string) => widget("TextView", { text: words });
  const nodes = [
    xmlNode({ clickable: true }, text("Save") + widget("Button")),
    widget(
      "ListView",
      {},
      widget("LinearLayout", { clickable: true }, text("Wi-Fi") + widget("Switch", { checkable: true })),
    ),
    widget("Spinner", { "content-desc": "Size", clickable: true }, text("Large")),
    widget(
      "FrameLayout",
      { clickable: true },
      text("Title") + widget("ImageView", { clickable: true, "content-desc": "Back" }),
    ),
  ];
  expect(android(xmlDump(nodes.join(""))).filter((line) => !/^(text|generic) /.test(line))).toEqual([
    ...["button Save", "list ", "listitem Wi-Fi", "switch ", "combobox Size", "button Back"],
  ]);
});

test("a password's text is dropped on both platforms, even where the app exposes it", () => {
  const xml = xmlDump(widget("EditText", { password: true, text: "MARKER" }, widget("TextView", { text: "MARKER" })));
  const frame = { x: 0, y: 0, width: 9, height: 9 };
  const field = { type: "TextField", subrole: "AXSecureTextField", AXValue: "MARKER", frame };
  const trees = [
    parseHierarchy(xml).nodes,
    parseTree(JSON.stringify([{ frame, children: [field] }]), "idb").root.children,
  ];
  expect(trees).toMatchObject([[{ password: true }], [{ password: true }]]);
  expect(JSON.stringify(trees)).not.toContain("MARKER");
});

test("a password field keeps the button inside it", () => {
  const show = xmlNode({ clickable: true, "content-desc": "Show" });
  expect(android(xmlDump(widget("EditText", { password: true }, show)))).toEqual(["textbox ", "button Show"]);
});

test("a hierarchy past the depth limit is refused", () => {
  const deep = `<hierarchy>${'<node package="a">'.repeat(20_000)}${"</node>".repeat(20_000)}</hierarchy>`;
  expect(() => parseHierarchy(deep)).toThrow("cannot be read");
});

test("the window in front is that of display 0, and a popup belongs to its owner", () => {
  const status = parseStatus(`ro.build.version.sdk=33\r
  Display: mDisplayId=2 rootTasks=1\r
    init=720x720 cur=720x720 app=720x720\r
  mCurrentFocus=null\r
  Display: mDisplayId=0 rootTasks=3\r
    init=1440x3040 560dpi base=720x1520 280dpi cur=1520x720 app=1520x680\r
  mCurrentFocus=Window{9f u0 PopupWindow:4a}\r
    mAwake=falsemScreenOnEarly=false\r
    InsetsSource type=ITYPE_IME frame=[0,300][1520,720] visibleFrame=[0,300][1520,720] visible=true\r
  Window #3 Window{9f u0 PopupWindow:4a}:\r
    mOwnerUid=1000 showForAllUsers=false package=com.android.settings appop=NONE\r
deskhand-end`);
  expect(status.asleep).toBe(true);
  expect(status).toMatchObject({ sdk: 33, owner: "com.android.settings", area: { width: 1520 }, keyboard: { y: 300 } });
});

test("a serial may hold a space", () => {
  const listing = "List of devices attached\r\nadb-1a (2)._adb-tls-connect._tcp device model:Pixel_8 device:shiba\r\n";
  expect(parseDevices(listing)).toEqual([
    { serial: "adb-1a (2)._adb-tls-connect._tcp", state: "device", model: "Pixel 8" },
  ]);
});

test.each([
  ["com.android.settings", ["settings"], ["settings"]],
  ["com.google.android.permissioncontroller", ["settings"], []],
  ["com.x8bit.bitwarden", ["secrets"], ["secrets"]],
  ["com.termux", ["terminal"], ["terminal"]],
  ["com.example.shop", [], []],
])("%s has the traits %j on a phone and %j in an emulator", (name, real, virtual) => {
  expect([guestOf(name, false).traits, guestOf(name, true).traits]).toEqual([real, virtual]);
});

const recorded = recordings("the phones' parsers");
if (recorded) {
  describe("recorded output", () => {
    test.each([
      ["daemon_start", []],
      ["no_devices", []],
      ["no_model", ["emulator-5554 device "]],
      ["physical_device_macOS", ["200ABCDEFGHIJK device Pixel 7"]],
      ["no_permissions", ["200ABCDEFGHIJK no permissions ", "300ABCDEFGHIJK no permissions "]],
      [
        "multiple_devices",
        [
          "041234567892009a unauthorized ",
          "KABCDABCDA1513 device Kogan Agora 9",
          "emulator-5554 device Android SDK built for x86",
          "emulator-5556 offline ",
        ],
      ],
    ])("adb devices: %s", (name, expected) => {
      expect(parseDevices(recorded(`adb/devices-${name}.txt`)).map((each) => Object.values(each).join(" "))).toEqual(
        expected,
      );
    });

    test.each([
      ["app-emoji", ["button Start Measurement", "button Cardio", expect.stringMatching(/^text 📷 Uses/)]],
      ["app-form", ["button Voice input", "textbox ", "button Run Triage Assessment"]],
      ["flutter-drawer", ["button Open Folder", "text Termux Flutter IDE"]],
      ["flutter-file-list", ["button New File", "button pubspec.yaml"]],
      ["flutter-tabs", ["button Terminal\nTab 2 of 3"]],
      ["huawei-launcher-zh", ["button 联系人"]],
      ["old-launcher-crlf", ["button Phone", "button Apps"]],
      ["pixel-launcher", ["listitem Calendar", "button Google Lens"]],
    ])("uiautomator: %s", (name, expected) => {
      expect(android(recorded(`uiautomator/${name}.xml`))).toEqual(expect.arrayContaining(expected));
    });

    test.each(["list-ios13", "list-legacy-availability", "devices-with-unavailable"])("simctl: %s", (name) => {
      const devices = parseSimulators(recorded(`simctl/${name}.json`));
      expect(devices.length).toBeGreaterThan(1);
      expect(devices.filter(({ name, runtime }) => /Watch|TV/.test(name) || !/^iOS \d+\.\d/.test(runtime))).toEqual([]);
    });

    test("simctl: states", () => {
      const states = (name) => parseSimulators(recorded(`simctl/${name}.json`)).map(({ state }) => state);
      expect(states("no-devices")).toEqual([]);
      expect(states("single-device-booted")).toEqual(["shut down", undefined]);
      expect(states("single-device-shutting-down")).toContain("shutting down");
    });

    test("idb", () => {
      const { guest, root } = parseTree(recorded("simctl/idb-describe-nested.json"), "idb");
      expect([guest.name, root.bounds.width]).toEqual(["Glass Fixture", 402]);
      expect(root.children).toMatchObject([
        { role: "text", name: "READY" },
        { role: "button", name: "Tap Me", identifier: "tapButton" },
        { role: "textbox", value: "type here", editable: true },
        { role: "text" },
        { role: "switch", checked: true },
      ]);
    });
  });
}
