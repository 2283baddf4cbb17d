/** A private GNOME Shell on Wayland, set up as a user sets it up, with that user's own hands. */
import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { repair } from "../../src/protocol/messages.ts";
import { startDeskhand } from "./agent.ts";
import { connect } from "./dbus.ts";
import { type DesktopOptions, startDesktop } from "./desktop.ts";
import { type Answer, answerPortal } from "./portal-dialog.ts";

const run = promisify(execFile);
const REMOTE = "org.gnome.Mutter.RemoteDesktop";
const DISPLAYS = "org.gnome.Mutter.DisplayConfig";

/** The user's files before they log in: Deskhand has installed its extension, as `doctor --fix` does. */
async function setUp(skeleton: string, animations: boolean) {
  for (const name of ["config", "data"]) mkdirSync(join(skeleton, name));
  const env = {
    XDG_CONFIG_HOME: join(skeleton, "config"),
    XDG_DATA_HOME: join(skeleton, "data"),
    GSETTINGS_BACKEND: "keyfile",
  };
  const hand = await startDeskhand({ env });
  try {
    await (await hand.user()).peer.request(repair, { name: "GNOME Shell extension" });
    for (const setting of [
      `org.gnome.desktop.interface enable-animations ${animations}`,
      "org.gnome.desktop.interface toolkit-accessibility true",
      "org.gnome.desktop.background picture-options none",
      "org.gnome.shell welcome-dialog-last-shown-version '999'",
    ])
      await run("gsettings", ["set", ...setting.split(" ")], { env: hand.env });
  } finally {
    await hand.stop();
  }
}

export async function startGnome(options: DesktopOptions & { animations?: boolean } = {}) {
  const skeleton = mkdtempSync(join(tmpdir(), "deskhand-gnome-"));
  const desktop = await setUp(skeleton, options.animations ?? false)
    .then(() => startDesktop({ ...options, wayland: true, skeleton }))
    .finally(() => rmSync(skeleton, { recursive: true }));
  const { call, end } = connect(desktop.env.DBUS_SESSION_BUS_ADDRESS);

  // A headless Shell has no pointer and no keyboard until somebody brings them.
  const [session] = await call(REMOTE, "/org/gnome/Mutter/RemoteDesktop", REMOTE, "CreateSession");
  const hands = (member: string, signature?: string, ...body: unknown[]) =>
    call(REMOTE, session, `${REMOTE}.Session`, member, signature, signature ? body : undefined);
  await hands("Start");
  const user = {
    /** By the kernel's key code. */
    key: (code: number, down: boolean) => hands("NotifyKeyboardKeycode", "ub", code, down),
    async tap(code: number) {
      for (const down of [true, false]) await user.key(code, down);
    },
    async click() {
      for (const down of [true, false]) await hands("NotifyPointerButton", "ib", 0x110, down);
    },
    moveBy: (x: number, y: number) => hands("NotifyPointerMotionRelative", "dd", x, y),
    /** Waits for the portal's dialog, and answers it or only looks. */
    answer: (answer: Answer) => answerPortal(desktop, answer, /Allow remote interaction/i),
    set: (schema: string, key: string, value: string) =>
      run("gsettings", ["set", schema, key, value], { env: desktop.env }),
    /** Puts the monitors side by side, each at its scale. */
    async scale(...scales: number[]) {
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

export type Gnome = Awaited<ReturnType<typeof startGnome>>;
