import type { Diagnosis } from "../protocol/messages.ts";
import type { Point } from "../protocol/node.ts";
import { type Profile, tryCalculator, tryEditor } from "./apps.ts";
import { tryDevices } from "./devices.ts";
import { noteFrontApp } from "./mac.ts";
import type { Topic, Trial } from "./trial.ts";

export interface SuiteOptions {
  profile: Profile;
  /** A folder for the scratch document, with a name that no window has. */
  scratch: string;
  /** Also write the clipboard. Text in it is put back, and anything else is lost. */
  clipboard: boolean;
  /** Also send input to attached devices. */
  device: boolean;
}

const OUTCOMES = { ok: "pass", failed: "fail", absent: "seen" } as const;
const DIAGNOSES: Record<string, Topic> = {
  Keyboard: "keys",
  Displays: "displays",
  Capture: "capture",
  "Text recognition": "frameworks",
  "Guarded folders": "frameworks",
  "Front app": "foreground",
  Spaces: "displays",
  "Reading apps": "frameworks",
};

/** The Mac's diagnosis lists each display's place. Elsewhere the desktop's own corner serves. */
function displayCorners(checks: Diagnosis[]): Point[] {
  const places = checks.find(({ name }) => name === "Displays")?.detail.matchAll(/ at (-?\d+),(-?\d+)/g) ?? [];
  const corners = [...places].map(([, x, y]) => ({ x: Number(x), y: Number(y) }));
  return corners.length > 0 ? corners : [{ x: 0, y: 0 }];
}

async function tryClipboard(trial: Trial, write: boolean): Promise<void> {
  const before = await trial.step(
    "clipboard",
    "Read it; the time shows whether an alert came",
    "clipboard",
    {},
    { want: "any" },
  );
  if (!write) return trial.note("clipboard", "Write it", "not run", "that would replace what you copied");
  await trial.step("clipboard", "Write it", "clipboard", { text: "Grüße 🙂" });
  if (before) await trial.step("cleanup", "Put the clipboard's text back", "clipboard", { text: before.data?.text });
}

export async function runSuite(trial: Trial, { profile, scratch, clipboard, device }: SuiteOptions): Promise<void> {
  const checks = await trial.subject.diagnose();
  for (const { name, status, detail, fix } of checks) {
    trial.note(
      DIAGNOSES[name] ?? "launch",
      name,
      OUTCOMES[status],
      status === "failed" && fix ? `${detail}. ${fix}` : detail,
    );
  }
  // Without this permission every step would fail alike.
  if (checks.some(({ name, status }) => name === "Accessibility" && status === "failed")) return;
  const listed = await trial.step("frameworks", "List apps", "apps", {});
  await tryCalculator(trial, profile);
  if (profile.mac) await noteFrontApp(trial);
  await tryEditor(trial, profile, scratch, displayCorners(checks));
  if (!trial.sentInput) trial.note("background", "Input reaches an app", "fail", "no click, key or text was verified");
  await tryClipboard(trial, clipboard);
  await tryDevices(trial, (listed?.data?.apps ?? []) as { id: string }[], device);
}
