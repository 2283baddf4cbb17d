/** Scripts, dialogs, disk images and System Events. The system's tools are played by the test. */

import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { runInNewContext } from "node:vm";
import { beforeEach, describe, expect, test } from "vitest";
import { Call } from "../../../native-helper/call.ts";
import type { ScriptRequest } from "../../../native-helper/drivers/driver.ts";
import { walk } from "../../../src/protocol/node.ts";
import { FORM } from "./apps.ts";
import { useStandIn, within } from "./engine.ts";
import type { FakeElement } from "./standin/element.ts";
import { failed, succeeded } from "./standin/stand-in.ts";

const world = useStandIn();
const HOSTILE = ['" & (do shell script "id") & "', "-e", "}); throw 1; ({\u2028", "line\nbreak 🙂"];

describe("scripts", () => {
  async function script(request: ScriptRequest, app = world.desk) {
    const [window] = await world.windows(app);
    return within(async (call) => world.mac.driver.script?.(window.app, window, request, call));
  }

  test("AppleScript gets its source on its input and its text as arguments", async () => {
    world.mac.tools.osascript = () => succeeded("done\n");
    expect(await script({ language: "applescript", source: "on run argv\nend run", args: HOSTILE })).toBe("done");
    expect(world.mac.runs).toEqual([
      { tool: "osascript", args: ["-l", "AppleScript", "-", ...HOSTILE], input: "on run argv\nend run" },
    ]);
    await expect(script({ language: "applescript", source: "", args: ["a\0b"] })).rejects.toMatchObject({
      code: "bad-arguments",
    });
  });

  test.each([
    ["102:106: execution error: Keine Berechtigung. (-1743)\n", "permission"],
    ["execution error: AppleEvent timed out. (-1712)\n", "timeout"],
    ["0:5: syntax error: (-1743) is odd here. (-2740)\n", "unavailable"],
  ])("%j is told by its number", async (stderr, code) => {
    world.mac.tools.osascript = () => failed(stderr);
    await expect(script({ language: "applescript", source: "", args: [] })).rejects.toMatchObject({ code });
  });

  test("JavaScript runs in Safari's window with its arguments as data, and in no other app", async () => {
    const safari = world.mac.launch({ ...FORM, id: "com.apple.Safari" });
    world.mac.tools.osascript = (args) => succeeded(runInNewContext(args[5]));
    const request: ScriptRequest = { language: "javascript", source: "JSON.stringify(args) // the end", args: HOSTILE };
    expect(JSON.parse((await script(request, safari)) as string)).toEqual(HOSTILE);
    expect(world.mac.runs[0].args.slice(3, 5)).toEqual(["com.apple.Safari", String(safari.windows[0].id)]);
    expect(world.mac.runs[0].input).not.toContain("JSON");
    expect(await script(request)).toBeUndefined();
    expect(await script({ ...request, source: "if (args) return args[1]" }, safari)).toBe(HOSTILE[1]);
    await expect(script({ ...request, source: "nothing()" }, safari)).rejects.toThrow(/threw.*nothing is not defined/);
    await expect(script({ ...request, source: "1 +" }, safari)).rejects.toThrow("does not parse");
    expect(world.mac.runs).toHaveLength(3);
  });

  test("a shortcut is run by its identifier, with its text in files", async () => {
    const id = "0F2A6C1E-1111-2222-3333-444455556666";
    world.mac.tools.shortcuts = ([command, ...args]) =>
      command === "list"
        ? succeeded(`Other (${id.replace("0F", "AA")})\n--help (me) (${id})\n`)
        : succeeded(`${args[0]} ${readFileSync(args[2], "utf8")}`);
    expect(await script({ language: "shortcut", source: "--help (me)", args: [HOSTILE[0]] })).toBe(
      `${id} ${HOSTILE[0]}`,
    );
    await expect(script({ language: "shortcut", source: "Missing", args: [] })).rejects.toMatchObject({
      code: "not-found",
    });
  });

  test("a question is shown from a fixed source, and only one of its buttons is an answer", async () => {
    const ask = () => world.mac.driver.ask?.("Deskhand", HOSTILE[0], ["Deny", "Always"], new AbortController().signal);
    const answers = [succeeded("Always\n"), succeeded("false\n"), failed("No user interaction allowed. (-1713)")];
    world.mac.tools.osascript = () => answers.shift() as any;
    expect([await ask(), await ask(), await ask()]).toEqual(["Always", undefined, undefined]);
    expect(world.mac.runs[0].args.slice(3)).toEqual(["Deskhand", HOSTILE[0], "Deny", "Always"]);
    expect(world.mac.runs[0].input).not.toMatch(/shell|default button/);
  });
});

describe("install", () => {
  let mounted: string;
  let contents: string[];
  const installed = () => join(world.mac.applications, "Paint.app");
  const version = () => readFileSync(join(installed(), "version"), "utf8");
  async function install(replace = false, call = new Call(30_000)) {
    const outcome = await world.mac.driver
      .install?.(undefined, "/images/Paint.DMG", replace, call)
      .catch((error) => error.message);
    call.end();
    expect(existsSync(join(mounted, "..")), "the image is unmounted").toBe(false);
    expect(readdirSync(world.mac.applications).filter((name) => name.startsWith("."))).toEqual([]);
    return outcome;
  }

  beforeEach(() => {
    contents = ["Paint.app", "Uninstall Paint.app"];
    let [mounts, busy] = [0, true];
    Object.assign(world.mac.tools, {
      hdiutil([command, ...args]) {
        if (command === "detach" && busy) {
          busy = false;
          return failed("Resource busy");
        }
        if (command === "detach") rmSync(args[0], { recursive: true });
        else {
          mounted = join(args.at(-1), "dmg.abc123");
          mounts++;
          for (const name of contents) {
            mkdirSync(join(mounted, name), { recursive: true });
            writeFileSync(join(mounted, name, "version"), String(mounts));
          }
        }
        return succeeded();
      },
      ditto: ([from, to]) => cpSync(from, to, { recursive: true }) ?? succeeded(),
      codesign: () => succeeded(),
      spctl: () => succeeded(),
    });
  });

  test("the app is copied and checked, and is overwritten only when asked", async () => {
    expect(await install()).toEqual([expect.objectContaining({ of: "installed-on-desktop" })]);
    expect(await install()).toContain("already installed");
    expect(version()).toBe("1");
    await install(true);
    expect(version()).toBe("3");
  });

  test.each(["ditto", "codesign", "spctl"])("when %s fails, the installed app stays", async (tool) => {
    await install();
    world.mac.tools[tool] = () => failed("it went wrong");
    const call = new Call(30_000);
    expect(await install(true, call)).toContain("it went wrong");
    expect([version(), call.sent]).toEqual(["1", false]);
  });

  test("a stop, or an image with no one app, installs nothing", async () => {
    const call = new Call(30_000);
    world.mac.tools.spctl = () => call.end() ?? succeeded();
    expect(await install(false, call)).toContain("ended");
    contents = ["Paint.app", "Draw.app"];
    expect(await install()).toContain("2 apps");
    expect(existsSync(installed())).toBe(false);
  });
});

test("System Events reads and presses, and never acts on an element that has moved", async () => {
  const form = world.mac.launch(FORM);
  const properties = ({ props, frame }: FakeElement) => ({
    role: props.AXRole,
    subrole: props.AXSubrole,
    title: props.AXTitle,
    accessibilityDescription: props.AXDescription,
    value: props.AXValue,
    position: frame && [frame.x, frame.y],
    size: frame && [frame.width, frame.height],
  });
  const list = (elements: FakeElement[]) =>
    Object.assign(elements.map(specifier), { properties: () => elements.map(properties) });
  const specifier = (element: FakeElement) => ({
    properties: () => properties(element),
    get uiElements() {
      return list(element.children);
    },
    actions: { byName: (name: string) => ({ perform: () => form.perform(element, name) }) },
    set value(value: unknown) {
      form.write(element, "AXValue", value);
    },
  });
  const Application = () => ({
    processes: { whose: ({ unixId }) => (unixId === form.pid ? [{ windows: list(form.windows) }] : []) },
  });
  world.mac.tools.osascript = (args, source) =>
    succeeded(runInNewContext(`${source}; run(argv)`, { Application, argv: args.slice(3) }));
  form.find("Password").set({ AXValue: "marker" });
  await within(async (call) => {
    const { driver } = world.mac;
    const fallback = driver.fallback as NonNullable<typeof driver.fallback>;
    const [window] = await fallback.windows((await driver.identify(form.pid, call)) as any, call);
    const nodes = [...walk(await fallback.read(window, { scope: "view", limit: 5_000 }, call))];
    expect(nodes.length).toBeLessThanOrEqual(200);
    expect(JSON.stringify(nodes[0])).not.toContain("marker");
    const named = (name: string) => nodes.find((node) => node.name === name) as any;
    const send = async (input) => (await fallback.prepare(window, input, false, call)).send(call);
    await send({ kind: "type", node: named("Name"), text: HOSTILE[2], mode: "replace" });
    await send({ kind: "toggle", node: named("Subscribe"), checked: true });
    expect([form.find("Name").value, form.find("Subscribe").value]).toEqual([HOSTILE[2], 1]);
    form.find("Count").remove();
    await expect(send({ kind: "toggle", node: named("Count"), checked: true })).rejects.toMatchObject({
      code: "stale",
    });
    expect(form.presses("Nothing")).toBe(0);
  });
});
