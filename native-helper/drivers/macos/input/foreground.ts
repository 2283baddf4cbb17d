/** Borrowing the front of the desktop from the user, and giving it back. */
import { hasCode, Problem } from "../../../../src/protocol/errors.ts";
import type { Point } from "../../../../src/protocol/node.ts";
import { quote } from "../../../../src/protocol/text.ts";
import type { Call } from "../../../call.ts";
import type { Delivery } from "../../driver.ts";
import { hasNumber } from "../ax/windows.ts";
import { needsForeground } from "../problems.ts";
import { sameFrame } from "../screen.ts";
import { isMenu, type Job, makeMain, soon } from "./job.ts";

/** The pause in the user's input that is waited for, and how many polls of 40 ms that may take. */
const PAUSE_MS = 400;
const PAUSE_POLLS = 60;
const ACTIVATION_POLLS = 15;
const LANDING_POLLS = 30;
/** An app that has come forward still restores its focus and enables its toolbar, neither of which is an effect. */
const ARRIVAL_MS = 100;

/** The app's own answer is live, and also right when it has no window. */
async function isInFront(job: Job, call: Call): Promise<boolean> {
  return (await job.thread.ask(call, "flag", "app", "AXFrontmost")) ?? job.mac.screen.frontApp() === job.connection.pid;
}

/** Its app is in front at once, while the window still glides in from the Dock, another Space or Stage Manager. */
async function awaitLanding({ mac, window }: Job, call: Call): Promise<void> {
  const landed = (): boolean =>
    mac.screen.windows().some(({ number, bounds }) => String(number) === window.id && sameFrame(bounds, window.bounds));
  if (hasNumber(window.id)) await soon(landed, call, LANDING_POLLS);
}

/** Either way of activating can report success and do nothing, so the second follows if the first shows no effect. */
export async function bringForward(job: Job, call: Call): Promise<boolean> {
  const { thread, window, mac, connection } = job;
  const address = { window: window.id };
  const arrived = (): Promise<boolean> => isInFront(job, call);
  if (window.minimized) await thread.ask(call, "set", address, "AXMinimized", false);
  try {
    await makeMain(job, call);
    await thread.ask(call, "perform", address, "AXRaise");
  } catch (error) {
    // Activating an app goes to the Space of its window, which accessibility knows only then.
    if (!hasCode(error, "no-window") || !mac.screen.isOnAnotherSpace(window)) throw error;
  }
  if (await arrived()) return true;
  await thread.ask(call, "set", "app", "AXFrontmost", true);
  if (!(await soon(arrived, call))) mac.workspace.activate(connection.pid);
  if (!(await soon(arrived, call, ACTIVATION_POLLS))) return false;
  await call.sleep(ARRIVAL_MS);
  return true;
}

/** Real keys go to whichever app is in front, so this is asked before each one. */
export async function assertInFront(job: Job, call: Call): Promise<void> {
  if (await isInFront(job, call)) return;
  throw new Problem("user-active", "another app came to the front", { next: "Try again when the user has paused." });
}

/** Runs a delivery with the app in front. `why` is the refusal if that was not allowed. */
export function inForeground(job: Job, why: string, delivery: Delivery, needs: "keys" | "pointer"): Delivery {
  if (!job.foreground) throw needsForeground(why);
  const { mac, connection, window, thread } = job;
  let before: { app: number | undefined; pointer: Point } | undefined;
  return {
    ...delivery,
    foreground: true,
    async ready(call) {
      mac.screen.assertUnlocked();
      call.step("waiting for the user to pause");
      if (!(await soon(() => !mac.events.userIsActive(PAUSE_MS), call, PAUSE_POLLS))) {
        throw new Problem("user-active", "the user is using the keyboard or the pointer", {
          next: "Try again in a moment.",
        });
      }
      before = { app: mac.screen.frontApp(), pointer: mac.events.pointer() };
      call.step("bringing the app to the front");
      // Activating would close a menu, and a panel or a status item takes clicks while its app stays behind.
      const forward = isMenu(window) || (await bringForward(job, call));
      if (!forward && needs === "keys")
        throw new Problem("unavailable", `${quote(window.app.name)} did not come to the front`);
      if (forward) await awaitLanding(job, call);
      await delivery.ready?.(call);
      return true;
    },
    async release(call) {
      if (!before) return;
      const { app, pointer } = before;
      if (needs === "pointer" && !mac.events.userIsActive(PAUSE_MS)) mac.events.warp(pointer);
      // Where the user or the action has gone on to another app, that one stays.
      const stillInFront = (): Promise<boolean> =>
        call
          .within(call.remaining() / 4, (part) => isInFront(job, part))
          .catch(() => mac.screen.frontApp() === connection.pid);
      if (app === undefined || app === connection.pid || !(await stillInFront())) return;
      const windows = await call.within(call.remaining() / 2, (part) => thread.ask(part, "windows")).catch(() => []);
      if (windows.some(isMenu)) return;
      mac.workspace.activate(app);
      if (await soon(async () => !(await stillInFront()), call)) return;
      const previous = await mac.apps.identify(app, call);
      await (previous && (await mac.find(previous.app, call)))?.thread.ask(call, "set", "app", "AXFrontmost", true);
    },
  };
}
