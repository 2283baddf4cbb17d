/** A private KWin on Wayland, set up as a user sets it up, with that user's own hands. */
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { vi } from "vitest";
import { connect } from "./dbus.ts";
import type { DesktopOptions } from "./desktop.ts";
import { type Answer, answerPortal } from "./portal-dialog.ts";
import { handsOf, startSetUp, type WaylandDesktop } from "./wayland.ts";

const run = promisify(execFile);
const BACKEND = ["org.freedesktop.impl.portal.desktop.kde", "/org/freedesktop/portal/desktop"] as const;

const STARTING = { timeout: 30_000, interval: 200 };

/** Its portal asks nothing about a program that is no app. Later versions take no pictures without a GPU. */
export const PLASMA_5 = existsSync("/usr/share/kservicetypes5/kwinscript.desktop");

export async function startKde(options: DesktopOptions = {}): Promise<WaylandDesktop> {
  const desktop = await startSetUp({ ...options, compositor: "kde" }, "KDE desktop entry");
  const { env } = desktop;
  const { bus, call, end } = connect(env.DBUS_SESSION_BUS_ADDRESS);
  const remote = (member: string, signature: string, ...body: unknown[]) =>
    call(...BACKEND, "org.freedesktop.impl.portal.RemoteDesktop", member, signature, body);
  const answer = async (choice: Answer) => (PLASMA_5 ? undefined : answerPortal(desktop, choice));

  // A virtual KWin has no pointer and no keyboard, so the user brings them in a remote session of their own.
  let session = "";
  const request = async (member: string, signature: string, ...body: unknown[]) => {
    const [code] = await remote(member, `oos${signature}`, `${BACKEND[1]}/request/user/hands`, session, "", ...body);
    if (code !== 0) throw new Error(`KDE's portal refused ${member}`);
  };
  // The portal fails for a moment after its start, until it has heard from KWin.
  await vi.waitFor(() => {
    session = `${BACKEND[1]}/session/user/hands${Date.now()}`;
    return request("CreateSession", "a{sv}", []);
  }, STARTING);
  await request("SelectDevices", "a{sv}", [["types", ["u", 3]]]);
  await Promise.all([vi.waitFor(() => request("Start", "sa{sv}", "", []), STARTING), answer("allow")]);
  const notify = (member: string, signature: string, ...body: unknown[]) =>
    remote(`Notify${member}`, `oa{sv}${signature}`, session, [], ...body);

  /** Has KWin work out an expression. */
  async function evaluate(expression: string) {
    const name = `witness${randomUUID().replaceAll("-", "")}`;
    const file = join(env.DESKTOP_DIR, `${name}.js`);
    const scripting = (member: string, ...body: string[]) =>
      call("org.kde.KWin", "/Scripting", "org.kde.kwin.Scripting", member, "s".repeat(body.length) || undefined, body);
    writeFileSync(file, `callDBus("${bus.name}", "/", "test.Witness", "${name}", JSON.stringify(${expression}));`);
    const told = new Promise<string>((resolve) => bus.setMethodCallHandler("/", "test.Witness", name, [resolve, ""]));
    await scripting("loadScript", file, name);
    await scripting("start");
    return JSON.parse(await told.finally(() => scripting("unloadScript", name)));
  }

  const user: WaylandDesktop["user"] = {
    ...handsOf({
      key: (code, down) => notify("KeyboardKeycode", "iu", code, Number(down)),
      button: (code, down) => notify("PointerButton", "iu", code, Number(down)),
      moveBy: (x, y) => notify("PointerMotion", "dd", x, y),
    }),
    answer,
    state: () =>
      evaluate(`{
        pointer: workspace.cursorPos.x + "," + workspace.cursorPos.y,
        active: String((workspace.activeWindow || workspace.activeClient || {}).pid),
      }`),
    async chooseLayout(layout) {
      writeFileSync(join(env.XDG_CONFIG_HOME, "kxkbrc"), `[Layout]\nUse=true\nLayoutList=${layout}\n`);
      await run("dbus-send", ["--session", "--type=signal", "/Layouts", "org.kde.keyboard.reloadConfig"], { env });
    },
    async scale(...scales) {
      const { outputs } = JSON.parse((await run("kscreen-doctor", ["--json"], { env })).stdout);
      let left = 0;
      const settings = outputs.flatMap(({ id, modes }, at) => {
        const x = left;
        left += Math.round(modes[0].size.width / scales[at]);
        return [`output.${id}.scale.${scales[at]}`, `output.${id}.position.${x},0`];
      });
      await run("kscreen-doctor", settings, { env });
    },
  };
  await user.tap(42);
  await user.moveBy(-700, 100);
  return {
    ...desktop,
    user,
    async stop() {
      end();
      await desktop.stop();
    },
  };
}
