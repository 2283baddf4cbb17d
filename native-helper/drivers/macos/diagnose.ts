import { messageOf, Problem } from "../../../src/protocol/errors.ts";
import { plural } from "../../../src/protocol/text.ts";
import type { Call } from "../../call.ts";
import type { Diagnosis } from "../driver.ts";
import { captureArea, pngSize } from "./capture.ts";
import { Layout } from "./input/layout.ts";
import type { Mac } from "./mac.ts";
import { recognize } from "./recognition.ts";

const SAMPLE = 64;

async function attempt(name: string, work: () => Promise<string> | string): Promise<Diagnosis> {
  try {
    return { name, status: "ok", detail: await work() };
  } catch (error) {
    return { name, status: "failed", detail: messageOf(error), fix: error instanceof Problem ? error.next : undefined };
  }
}

/** Reads the Dock, which always runs and shows nothing of the user's documents. */
async function readDock(mac: Mac, call: Call): Promise<string> {
  const dock = await mac.apps.locate("com.apple.dock", call);
  if (!dock) throw new Problem("unavailable", "the Dock is not running");
  const connection = await mac.connect(dock, call);
  await connection.thread.ask(call, "windows");
  (await connection.listen("signal", () => {}, call))();
  return "the Dock answers and can be watched";
}

async function captureCorner(mac: Mac, call: Call): Promise<string> {
  const { pixels } = await captureArea(mac, { x: 0, y: 0, width: SAMPLE, height: SAMPLE }, call);
  return `${pngSize(pixels.data).width / SAMPLE} pixels to a point on the primary display`;
}

/** It also has Vision load its models before any agent waits for that. */
async function readCorner(mac: Mac, call: Call): Promise<string> {
  const { pixels } = await captureArea(mac, { x: 0, y: 0, width: SAMPLE, height: SAMPLE }, call);
  const started = performance.now();
  await recognize(mac, pixels.data, call);
  return `Vision answered in ${Math.round(performance.now() - started)} ms`;
}

export async function diagnose(mac: Mac, call: Call): Promise<Diagnosis[]> {
  const [accessibility, recording] = [
    await mac.grants.diagnose("Accessibility", call),
    await mac.grants.diagnose("Screen Recording", call),
  ];
  return [
    accessibility,
    recording,
    ...(accessibility.status === "ok" ? [await attempt("Reading apps", () => readDock(mac, call))] : []),
    ...(recording.status === "ok" ? [await attempt("Capture", () => captureCorner(mac, call))] : []),
    ...(recording.status === "ok" ? [await attempt("Text recognition", () => readCorner(mac, call))] : []),
    await attempt("Displays", () => {
      mac.screen.assertUnlocked();
      const displays = mac.screen
        .displays()
        .map(({ bounds: { x, y, width, height }, scale }) => `${width}x${height} at ${x},${y} scale ${scale}`);
      return `${plural(displays.length, "display")}: ${displays.join("; ")}`;
    }),
    await attempt("Keyboard", () => {
      const { name, composing } = new Layout(mac.system);
      return `${name}${composing ? ", an input method" : ""}; secure input is ${mac.system.c.IsSecureEventInputEnabled() ? "on" : "off"}`;
    }),
    await attempt("Front app", () => {
      const agree = mac.workspace.frontmost() === mac.screen.frontApp();
      return `AppKit and the window server name ${agree ? "the same app" : "different apps"}`;
    }),
    await attempt("Guarded folders", async () => {
      const unread = (await mac.apps.list(call)).filter((app) => app.unread).length;
      return `${plural(unread, "running app")} in folders that macOS asks about, listed without reading them`;
    }),
    mac.system.has("CGSCopySpacesForWindows")
      ? { name: "Spaces", status: "ok", detail: "a window on another Space can be told from a closed one" }
      : { name: "Spaces", status: "absent", detail: "this version of macOS does not say which Space a window is on" },
    mac.events.canAimAtWindows
      ? { name: "Background pointer", status: "ok", detail: "pointer events can be addressed to a window" }
      : {
          name: "Background pointer",
          status: "absent",
          detail: "this version of macOS cannot address pointer events to a window, so they need foreground",
        },
  ];
}
