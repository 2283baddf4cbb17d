/** The driver over trees and windows that other projects recorded on real Macs. */

import { readdirSync } from "node:fs";
import { parse } from "jsonc-parser";
import { expect, test } from "vitest";
import { useStandIn } from "./engine.ts";
import { hasRecordings, recorded, recordedPath } from "./recorded.ts";
import { el, type FakeElement } from "./standin/element.ts";

type Row = { depth: number; role: string; props: any };

/** The recordings give frames on the desktop, and the stand-in takes them from the window's corner. */
function nest(rows: Row[]): FakeElement[] {
  const path: FakeElement[] = [];
  const tops: FakeElement[] = [];
  const first = Math.min(...rows.map(({ depth }) => depth));
  for (const { depth, role, props } of rows) {
    const element = el(role, props);
    const parent = path[depth - first - 1];
    path[depth - first] = element;
    (parent?.children ?? tops).push(element);
    element.parent = parent;
    const corner = element.window !== element && element.window?.props.frame;
    if (corner && props.frame) element.props.frame = props.frame.map((n, i) => (i < 2 ? n - corner[i] : n));
  }
  return tops;
}

function fromJson(file: string): Row[] {
  return JSON.parse(recorded(file)).data.ui_elements.map(({ depth, role, bounds, ...rest }) => ({
    depth,
    role,
    props: {
      ...Object.fromEntries(
        Object.entries(rest).map(([name, value]) => [`AX${name[0].toUpperCase()}${name.slice(1)}`, value]),
      ),
      frame: bounds && [bounds.x, bounds.y, bounds.width, bounds.height],
    },
  }));
}

const fromText = (file: string) => parseDump(recorded(file));

function parseDump(dump: string): Row[] {
  const text = dump.replace(/\nTarget:.*\nSelector:/g, "\0");
  return [...text.matchAll(/^( *)(AX\w+)( (?:"|subrole|id|title|desc|value|enabled|help).*)?$/gm)].map(
    ([, indent, role, rest = ""]) => {
      const get = (pattern: RegExp) => pattern.exec(rest)?.[1];
      const value =
        get(/ value="(.*?)"/) ??
        get(/ value=(\w+(?::\w+)?)/)?.replace(/^bool:(\w+)/, (_, flag) => (flag === "true" ? "1" : "0"));
      const props = {
        AXTitle: get(/^ "(.*?)" pid/) ?? get(/ title="(.*?)"/),
        AXDescription: get(/ desc="(.*?)"/),
        AXIdentifier: get(/ id="(.*?)"/),
        AXSubrole: get(/ subrole=(\w+)/),
        AXValue: /^\d$/.test(value ?? "") ? Number(value) : value,
        AXEnabled: !/ DISABLED| enabled=false/.test(rest),
        frame: /\[(-?\d+),(-?\d+) (\d+)x(\d+)\]/.exec(rest)?.slice(1).map(Number),
        actions: get(/ actions=\[(.*?)\]/)
          ?.replaceAll("\0", "\nTarget:0x0\nSelector:")
          .split(",")
          .filter(Boolean),
      };
      return { depth: indent.length / 2, role, props };
    },
  );
}

const contentOf = (rows: Row[]) => nest(rows.filter(({ role }) => role !== "AXApplication"));
const filesIn = (folder: string) => readdirSync(recordedPath(folder)).map((file) => `${folder}/${file}`);

if (!hasRecordings) console.log("The recordings of real Macs are not beside the project, so their suite was left out.");

test("a dump's lines become a tree with their roles, titles, states and frames", () => {
  const [window] = contentOf(
    parseDump(
      ['AXWindow title="Notes" [10,20 300x200]', '  AXButton desc="Add" DISABLED actions=[AXPress]'].join("\n"),
    ),
  );
  expect(window.props).toMatchObject({ AXTitle: "Notes" });
  expect(window.children.map(({ role, props }) => [role, props.AXDescription, props.AXEnabled])).toEqual([
    ["AXButton", "Add", false],
  ]);
});

if (hasRecordings) {
  const world = useStandIn();
  const play = (rows: Row[], name = "App") => world.mac.launch({ name, build: () => contentOf(rows) });

  test("every named control of a SwiftUI app is read, at about one message an element", async () => {
    const trees = [
      ...filesIn("data/ax-trees").flatMap((file) => (file.endsWith(".json") ? [fromJson(file)] : [])),
      ...filesIn("data/ax-trees/swiftui-states").map(fromText),
    ];
    const total = { messages: 0, nodes: 0 };
    for (const rows of trees) {
      const app = play(rows);
      const { nodes, messages } = await world.read(app, { scope: "all" });
      const controls = app.root.children[0]
        .all()
        .filter(({ role, props }) => /Button|CheckBox|Text(Field|Area)/.test(role) && props.AXDescription);
      expect(controls.length).toBeGreaterThan(0);
      for (const { props } of controls) {
        const node = nodes.find(
          ({ name, description, role }) =>
            [name, description].includes(props.AXDescription as string) && role !== "generic",
        );
        expect(node, String(props.AXDescription)).toBeDefined();
      }
      total.messages += messages;
      total.nodes += nodes.length;
      world.mac.quit(app);
    }
    console.log(
      `${trees.length} recorded trees: ${total.messages} messages for ${total.nodes} elements, on first sight`,
    );
    expect(total.messages / total.nodes).toBeLessThan(1.2);
  });

  test("the Dock, which has no window, is read and pressed", async () => {
    const dock = play(fromText("data/ax-system/dock.txt"), "Dock");
    await world.run("click", { app: "Dock", target: "Safari" });
    await world.run("click", { app: "Dock", target: "Finder", button: "right" });
    expect(dock.log).toEqual([
      ["press", "Safari"],
      ["AXShowMenu", "Finder"],
    ]);
  });

  test("Control Center's switches and their custom actions are read", async () => {
    const app = play(fromText("data/ax-system/controlcenter-open.txt"));
    const { named, window } = await world.read(app, { seek: { texts: ["Bluetooth: On"] } });
    expect(window.kind).toBe("dialog");
    expect(named("Bluetooth: On")).toMatchObject({
      role: "checkbox",
      checked: true,
      actions: ["showmenu", "press", "show details"],
    });
  });

  test("the icons on Finder's desktop are usable, although it calls itself disabled", async () => {
    const rows = fromText("data/ax-system/finder-desktop.txt");
    const { nodes } = await world.read(play(rows.slice(rows.findLastIndex(({ role }) => role === "AXScrollArea"))));
    expect(nodes.filter(({ role }) => role === "img")).toHaveLength(15);
    expect(nodes.filter(({ disabled }) => disabled)).toEqual([]);
  });

  test("recorded windows are told apart", async () => {
    const windowOf = (file: string) => {
      const { AXSubrole, AXTitle, AXModal, AXDocument, AXFrame } = parse(recorded(file));
      const frame = /x:(\S+) y:(\S+) w:(\S+) h:(\S+)/.exec(AXFrame)?.slice(1).map(Number);
      return el("AXWindow", { AXSubrole, AXTitle, AXModal, AXDocument, frame });
    };
    const played = filesIn("data/ax-windows").map((file) => ({
      name: file.replace(/.*\/|\.json5/g, ""),
      element: windowOf(file),
    }));
    const build = (browser: boolean) => () =>
      played.flatMap(({ name, element }) => ((name === "chrome") === browser ? element : []));
    const apps = [
      world.mac.launch({ name: "Others", build: build(false) }),
      world.mac.launch({
        name: "Chrome",
        build: build(true),
        files: ["Frameworks/Google Chrome Framework.framework"],
        info: { CFBundleURLTypes: [{ CFBundleURLSchemes: ["https"] }] },
      }),
    ];
    const listed = (await Promise.all(apps.map(world.windows))).flat();
    const kinds = {};
    for (const { name, element } of played) {
      const window = listed.find(({ id }) => id === String(element.id));
      kinds[name] = window ? [window.kind, window.modal && "modal", window.url].filter(Boolean).join(" ") : "left out";
    }
    expect(Object.fromEntries(Object.entries(kinds).filter(([, kind]) => kind !== "window"))).toEqual({
      chrome: "window chrome://newtab/",
      chrome_extensions_popup: "popup",
      chrome_find_in_page: "popup",
      ghostty_check_for_updates_2_alert: "dialog modal",
      macos_capslock_popup_textedit: "left out",
      raycast: "dialog",
    });
  });
}
