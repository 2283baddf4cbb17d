/** The steps for phones and simulators. Whatever their screens show is the user's, so none of it is reported. */
import type { Rect } from "../protocol/node.ts";
import type { Result } from "../protocol/result.ts";
import type { Trial } from "./trial.ts";

const DEVICES = 2;
const PROPORTION_SLACK = 0.02;

function proportionFault({ data }: Result, screen: Rect | undefined): string | undefined {
  const [width, height] = [Number(data?.width), Number(data?.height)];
  if (!screen || Math.abs(width / height / (screen.width / screen.height) - 1) < PROPORTION_SLACK) return undefined;
  return `the picture is ${width}x${height} and the screen ${screen.width}x${screen.height}`;
}

async function tryDevice(trial: Trial, app: string, act: boolean): Promise<void> {
  const kind = app.startsWith("ios:") ? "simulator" : "Android device";
  const step = (
    name: string,
    verb: string,
    args: object,
    how: Parameters<Trial["step"]>[4] = {},
  ): Promise<Result | undefined> =>
    trial.step("devices", `${name} (${kind})`, verb, { app, ...args }, { ...how, confidential: true });
  const listed = await step("List its screen", "apps", {});
  const [screen] = (listed?.data?.windows ?? []) as { bounds?: Rect }[];
  if (!screen) return trial.note("devices", `Read it (${kind})`, "not run", "what it shows is never offered to agents");
  await step("Read it", "snapshot", {});
  await step(
    "Capture it",
    "screenshot",
    { preset: "none" },
    { fault: (result) => proportionFault(result, screen.bounds) },
  );
  if (!act) return trial.note("devices", `Input (${kind})`, "not run", "that would press keys on your device");
  await step("Press home", "press", { keys: "home" }, { want: "any" });
  // A real phone's settings are never offered.
  if (kind !== "simulator" && !app.startsWith("android:emulator-")) return;
  await step("Open its settings", "open", {
    url: kind === "simulator" ? "com.apple.Preferences" : "com.android.settings",
  });
  await step("Scroll", "scroll", { direction: "down" }, { want: "any" });
  await step("Go back home", "press", { keys: "home" });
}

export async function tryDevices(trial: Trial, apps: { id: string; state?: string }[], act: boolean): Promise<void> {
  const ready = apps.filter(({ id, state }) => /^(android|ios):/.test(id) && !state);
  if (ready.length === 0) trial.note("devices", "A phone or a simulator", "not run", "none is attached and ready");
  for (const { id } of ready.slice(0, DEVICES)) await tryDevice(trial, id, act);
}
