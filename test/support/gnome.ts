/** A private GNOME Shell on Wayland, set up as a user sets it up, with that user's own hands. */
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { INTERFACE, PATH, SOCKET } from "../../native-helper/drivers/linux/wayland/gnome/messages.ts";
import { connect } from "./dbus.ts";
import type { Desktop, DesktopOptions } from "./desktop.ts";
import { answerPortal } from "./portal-dialog.ts";
import { handsOf, startSetUp, type WaylandDesktop } from "./wayland.ts";

const run = promisify(execFile);
const REMOTE = "org.gnome.Mutter.RemoteDesktop";
const DISPLAYS = "org.gnome.Mutter.DisplayConfig";

export async function askShell({ env }: Desktop, method: "seat" | "state") {
  const socket = `--peer=unix:path=${env.XDG_RUNTIME_DIR}/${SOCKET}`;
  const question = [socket, "--print-reply=literal", PATH, `${INTERFACE}.Call`, `string:${method}`, "string:[]"];
  return JSON.parse(/\{.*\}/.exec((await run("dbus-send", question)).stdout)[0]);
}

export async function startGnome(options: DesktopOptions & { animations?: boolean } = {}): Promise<WaylandDesktop> {
  const desktop = await startSetUp({ ...options, compositor: "gnome" }, "GNOME Shell extension", async (env) => {
    for (const setting of [
      `org.gnome.desktop.interface enable-animations ${options.animations ?? false}`,
      "org.gnome.desktop.interface toolkit-accessibility true",
      "org.gnome.desktop.background picture-options none",
      "org.gnome.shell welcome-dialog-last-shown-version '999'",
    ])
      await run("gsettings", ["set", ...setting.split(" ")], { env });
  });
  const { env } = desktop;
  const { call, end } = connect(env.DBUS_SESSION_BUS_ADDRESS);
  const set = (schema: string, key: string, value: string) => run("gsettings", ["set", schema, key, value], { env });

  // A headless Shell has no pointer and no keyboard until somebody brings them.
  const [session] = await call(REMOTE, "/org/gnome/Mutter/RemoteDesktop", REMOTE, "CreateSession");
  const hands = (member: string, signature?: string, ...body: unknown[]) =>
    call(REMOTE, session, `${REMOTE}.Session`, member, signature, signature ? body : undefined);
  await hands("Start");

  async function layOut(scales: number[]) {
    const displays = (member: string, signature?: string, body?: unknown[]) =>
      call(DISPLAYS, "/org/gnome/Mutter/DisplayConfig", DISPLAYS, member, signature, body);
    const [serial, monitors, , properties] = await displays("GetCurrentState");
    let left = 0;
    const layout = monitors.map(([[connector], [[mode, width, , , , offered]]], at) => {
      const scale = offered.find((each) => Math.abs(each - scales[at]) < 0.02);
      if (!scale) throw new Error(`${connector} offers only the scales ${offered}`);
      const x = left;
      left += properties["layout-mode"] === 1 ? Math.round(width / scale) : width;
      return [x, 0, scale, 0, at === 0, [[connector, mode, []]]];
    });
    await displays("ApplyMonitorsConfig", "uua(iiduba(ssa{sv}))a{sv}", [serial, 1, layout, []]);
  }

  const user: WaylandDesktop["user"] = {
    ...handsOf({
      key: (code, down) => hands("NotifyKeyboardKeycode", "ub", code, down),
      button: (code, down) => hands("NotifyPointerButton", "ib", code, down),
      moveBy: (x, y) => hands("NotifyPointerMotionRelative", "dd", x, y),
    }),
    answer: (answer) => answerPortal(desktop, answer, /Allow remote interaction/i),
    async state() {
      const { position, focusPid } = await askShell(desktop, "seat");
      return { pointer: `${position.x},${position.y}`, active: String(focusPid) };
    },
    chooseLayout: (layout) => set("org.gnome.desktop.input-sources", "sources", `[('xkb', '${layout}')]`),
    /** May fail at first: Mutter offers fractional scales only after a layout has been applied with the feature on. */
    async scale(...scales) {
      const features = scales.every(Number.isInteger) ? "[]" : "['scale-monitor-framebuffer']";
      await set("org.gnome.mutter", "experimental-features", features);
      await layOut(scales.map(() => 1));
      await layOut(scales);
    },
  };
  await user.tap(42);
  await user.moveBy(5, 700);
  return {
    ...desktop,
    user,
    async stop() {
      end();
      await desktop.stop();
    },
  };
}
