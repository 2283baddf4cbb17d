/** `window reload` and `window emulate`, which only a web page takes. */

import { Problem } from "../../../src/protocol/errors.ts";
import { fold, quote } from "../../../src/protocol/text.ts";
import type { Args } from "../../../src/protocol/verbs.ts";
import { withCall } from "../../call.ts";
import type { Emulated, Emulation } from "../../drivers/common/emulation.ts";
import { judgeExpectation } from "../action/judge.ts";
import { command, type Steps } from "../action/plan.ts";
import { expectationLines, outcomeOf } from "../action/report.ts";
import { type AdmittedWindow, instanceOf, type WindowHandle } from "../apps/windows.ts";
import type { CallContext } from "../context.ts";
import { singleInput, type WindowAction, windowAction } from "../job.ts";
import { assertionOf, awaitAssertion, evaluate } from "../locate/assertions.ts";
import { wholeWindow } from "../locate/resolve.ts";
import { RELEASE_MS } from "../timing.ts";
import { changeLines, diffSnapshots } from "../tree/diff.ts";
import { readApp } from "../tree/read.ts";

const SAFARI = "like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.5 Mobile/15E148 Safari/604.1";
const IPHONE = `Mozilla/5.0 (iPhone; CPU iPhone OS 18_5 ${SAFARI}`;
const IPAD = `Mozilla/5.0 (iPad; CPU OS 18_5 ${SAFARI}`;
const ANDROID =
  "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Mobile Safari/537.36";

/** Each one's screen, in CSS pixels. A name's first words are enough, and mean the first that fits. */
const DEVICES: [names: string[], width: number, height: number, scale: number, userAgent: string][] = [
  [["iPhone 15", "iPhone 15 Pro", "iPhone 16", "phone", "mobile"], 393, 852, 3, IPHONE],
  [["iPhone 14", "iPhone 13", "iPhone 12"], 390, 844, 3, IPHONE],
  [["iPhone 15 Pro Max"], 430, 932, 3, IPHONE],
  [["iPhone SE"], 375, 667, 2, IPHONE],
  [["Pixel 7", "Pixel 8", "Android"], 412, 915, 2.625, ANDROID],
  [["Galaxy S24"], 360, 780, 3, ANDROID],
  [["iPad Mini", "tablet"], 768, 1024, 2, IPAD],
];

/** The tabs that are emulating, each with the session that asked last. */
const emulating = new Map<string, { session: string; undo(): Promise<unknown> }>();

export async function endEmulations(session: string): Promise<void> {
  const own = [...emulating].filter(([, each]) => each.session === session);
  for (const [key] of own) emulating.delete(key);
  // A tab that has closed needs no undoing.
  await Promise.allSettled(own.map(([, { undo }]) => undo()));
}

function requirePage({ driver }: WindowHandle, action: string): void {
  if (driver.emulate) return;
  throw new Problem("unsupported", `${action} is for a web page whose browser is being debugged`, {
    next: "For a program that open has started, open its command again.",
  });
}

function emulationOf({ device: name, width, height, colorScheme }: Args<"window">): Emulation {
  if (name === undefined) return { width, height, colorScheme };
  const known =
    DEVICES.find(([names]) => names.some((each) => fold(each) === fold(name))) ??
    DEVICES.find(([names]) => fold(name) !== "" && names.some((each) => fold(each).startsWith(fold(name))));
  if (!known) {
    throw new Problem("bad-arguments", `${quote(name)} is not a known device`, {
      next: `Use phone or tablet, with width and height for another size, or one of ${DEVICES.map(([[first]]) => first).join(", ")}.`,
    });
  }
  const [, wide, high, scale, userAgent] = known;
  return { width: width ?? wide, height: height ?? high, device: { scale, userAgent }, colorScheme };
}

function describe({ width, height, touch, colorScheme }: Emulated): string {
  return `${width}x${height}${touch ? " with touch" : ""}, ${colorScheme}`;
}

async function* emulateIn(
  admitted: AdmittedWindow,
  emulation: Emulation,
  args: Args<"window">,
  context: CallContext,
): Steps {
  const { handle } = admitted;
  const { window, driver } = handle;
  requirePage(handle, "emulate");
  const assertion = assertionOf(args);
  const heldBefore = assertion !== undefined && (await evaluate(admitted, assertion, {}, context)).holds;
  const before = await readApp(admitted, {}, context);
  const key = `${instanceOf(window.app)} ${window.id}`;
  const undo = (): Promise<unknown> => withCall(RELEASE_MS, async (call) => driver.emulate?.(window, {}, call));
  emulating.set(key, { session: context.session.id, undo });
  const now = (yield* command({ kind: "emulate", handle, emulation })) as Emulated;
  const wanted = (["width", "height", "colorScheme"] as const).filter((name) => emulation[name] !== undefined);
  if (wanted.length === 0) emulating.delete(key);
  const result = assertion && (await awaitAssertion(admitted, assertion, { after: before }, context));
  const expectation = assertion && result && { assertion, heldBefore, result };
  const after = await readApp(admitted, { after: before }, context);
  const verdict = wanted.every((name) => now[name] === emulation[name])
    ? (judgeExpectation(expectation, false) ?? { status: "verified" as const })
    : { status: "failed" as const, code: "mismatch", why: "the page measures otherwise, as it does when it is zoomed" };
  const zoomedOut = emulation.device && now.layoutWidth > now.width;
  return outcomeOf(
    verdict,
    `${wanted.length > 0 ? "emulating" : "ended emulation"} in ${window.kind} ${quote(window.title)}`,
    {
      evidence: [
        `the page measures ${describe(now)}`,
        ...(zoomedOut
          ? [`it is laid out ${now.layoutWidth} wide and zoomed out, as a page with no viewport tag is`]
          : []),
        ...expectationLines(expectation),
      ],
      changes: changeLines(diffSnapshots(before, after), context.refs),
    },
  );
}

export function emulation(args: Args<"window">): WindowAction {
  const wanted = emulationOf(args);
  return windowAction(args, "change how its page is shown", (admitted, context) =>
    emulateIn(admitted, wanted, args, context),
  );
}

export function reloading(args: Args<"window">): WindowAction {
  return singleInput(
    args,
    "reload its page",
    (admitted, after, context) => wholeWindow(admitted, { after, frameOnly: true }, context),
    (found) => {
      const { kind, title, url = "" } = found.tree.window;
      requirePage(found.tree, "reload");
      return { found, input: { kind: "navigate", url, reload: true }, summary: `reloaded ${kind} ${quote(title)}` };
    },
  );
}
