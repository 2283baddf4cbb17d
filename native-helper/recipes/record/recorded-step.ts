/** One finished call, boiled down to what a recipe needs, so that the trees it was seen in can be let go. */

import type { Point, UiNode } from "../../../src/protocol/node.ts";
import type { Status } from "../../../src/protocol/result.ts";
import { SWITCHES } from "../../../src/protocol/roles.ts";
import { parseTarget } from "../../../src/protocol/target.ts";
import type { Condition } from "../../../src/protocol/verbs.ts";
import type { Window } from "../../drivers/driver.ts";
import { frontOf, isEmbedded } from "../../engine/apps/windows.ts";
import { standsAlone } from "../../engine/locate/assertions.ts";
import { isControl, matchTarget } from "../../engine/locate/match.ts";
import type { CallRecord } from "../../engine/record.ts";
import type { TreeNode } from "../../engine/tree/app-snapshot.ts";
import type { Refs } from "../../engine/tree/refs.ts";
import { originOf } from "../../gate/origins.ts";
import { passwordsInAddress } from "../../passwords/spellings.ts";
import type { StepArgs } from "../batch/step.ts";
import { textsIn } from "../store/template.ts";
import { durableTarget, withoutRefs } from "./durable.ts";
import { conditionsOf } from "./effects.ts";

/** Elements whose names belong to the app rather than to its data. */
const FIXTURES = /^(?:button|tab|menu.*|textbox|searchbox|combobox|spinbutton|checkbox|radio|switch|slider)$/;
/** Elements on which the very point matters. */
const SURFACES = new Set(["canvas", "slider", "scrollbar", "terminal", "document"]);

export interface RecordedStep {
  verb: string;
  /** With durable targets, and with the text as it was typed. */
  args: StepArgs;
  status: Status;
  /** Why it cannot be a step. */
  fault?: string;
  /** The app's name and id. */
  names: string[];
  page?: { id: string; origin: string; title: string };
  /** `blind` text may be or hold a password: it went somewhere that cannot be read, or is a URL with one in it. */
  secret?: "password" | "blind";
  /** What to call a parameter for its text. */
  field?: string;
  /** The names of controls that held the typed text before it was typed. */
  labels: string[];
  conditions: Condition[];
  /** Only its `expect` made it count: the app also reported an error, or exited. */
  troubled: boolean;
}

/** A call, or something that the user did. `point` is where in the window a click went. */
export type Occurrence = Pick<CallRecord, "verb" | "args" | "handle" | "element" | "secret"> &
  Partial<Pick<CallRecord, "targets" | "observed">> & {
    status: Status;
    points?: { target?: Point; via?: (Point | undefined)[]; to?: Point };
  };

export function isTrouble(code: string | undefined): boolean {
  return code === "app-error" || code === "app-gone";
}

function lasting(
  written: string | undefined,
  at: TreeNode | undefined,
  point: Point | undefined,
  refs: Refs,
): string | undefined {
  const target = written === undefined ? undefined : parseTarget(written);
  if (target?.kind === "menu" || target?.kind === "css") return written;
  if (target?.kind !== "point") {
    if (at?.node.fromPixels) return JSON.stringify(at.node.name);
    return at ? durableTarget(at, written, refs) : written && withoutRefs(written, refs);
  }
  const nameable = at && !SURFACES.has(at.node.role) && (at.node.name || isControl(at.node));
  const byName = nameable ? durableTarget(at, undefined, refs) : undefined;
  const { x, y } = point ?? target.point;
  return byName ?? (point || !target.picture ? `@${Math.round(x)},${Math.round(y)}` : undefined);
}

/** A window's id does not last. Its title is kept only where the step would otherwise go to another window. */
function lastingWindow(
  { args, handle, observed }: Occurrence,
  at: TreeNode | undefined,
  target: string | undefined,
  refs: Refs,
): string | undefined {
  const window = at?.tree.window ?? handle?.window;
  const given = args.window as string | undefined;
  if (!window || window.kind === "popup") return undefined;
  if (given !== undefined && given !== handle?.window.id) return given;
  const snapshot = observed?.[0]?.before;
  const front = frontOf(snapshot?.handles.filter(({ driver }) => driver === handle?.driver) ?? [])?.window;
  if (isEmbedded(at?.tree ?? handle) || !front || front.id === window.id) return undefined;
  const tree = snapshot?.trees.find((each) => each.window.id === front.id);
  return target && tree && matchTarget(parseTarget(target), tree, refs).length === 0 ? undefined : window.title;
}

function pageOf(window: Window | undefined): RecordedStep["page"] {
  const origin = window?.url === undefined ? undefined : originOf(window.url, window.app);
  return window && origin ? { id: window.id, origin, title: window.title } : undefined;
}

function secrecyOf({ verb, args, secret }: Occurrence, node: UiNode | undefined): RecordedStep["secret"] {
  if (verb === "open") return passwordsInAddress(String(args.url)).length > 0 ? "blind" : undefined;
  if (!secret) return undefined;
  if (verb !== "press") return node?.password ? "password" : "blind";
  const spells = (keys: string): boolean => /^(?:shift\+)?(?:.|space|plus|minus)$/iu.test(keys);
  return String(args.keys).split(/\s+/).some(spells) ? "blind" : undefined;
}

/** A click on a checkbox means the state that it led to, which holds however the box starts out next time. */
function asSetting({ verb, args, observed }: Occurrence, node: UiNode | undefined): boolean | undefined {
  const plain = verb === "click" && !args.button && !args.count && !args.modifiers && !args.duration;
  const change = observed
    ?.at(-1)
    ?.effects.find((each) => each.node.key === node?.key && each.fields.includes("checked"));
  const checked = plain && SWITCHES.has(node?.role ?? "") ? change?.node.checked : undefined;
  return typeof checked === "boolean" ? checked : undefined;
}

export function recordedStepOf(occurrence: Occurrence, refs: Refs): RecordedStep {
  const { verb, status, handle, targets, points, observed = [] } = occurrence;
  const given: StepArgs = Object.fromEntries(Object.entries(occurrence.args).filter(([, value]) => value !== null));
  const at = targets?.get(given.target ?? "") ?? occurrence.element;
  const target = lasting(given.target, at, points?.target, refs);
  const to = given.to && lasting(given.to, targets?.get(given.to), points?.to, refs);
  const via = given.via?.map((each, index) => lasting(each, targets?.get(each), points?.via?.[index], refs) ?? "");
  const watched = given.expect?.target === given.target ? undefined : given.expect?.target;
  const last = observed.at(-1);
  // A replay leaves out an expect that only repeats the read-back. One that the verdict needed says its target.
  const needed = last !== undefined && last.unaided.status !== "verified";
  const saysTarget = given.expect && standsAlone(given.expect) ? given.expect.target !== undefined : needed;
  const expected = watched ? withoutRefs(watched, refs) : saysTarget ? target : undefined;
  const app = handle?.window.app;
  const checked = asSetting(occurrence, at?.node);
  const args: StepArgs = {
    ...given,
    app: app && /^\d+$/.test(given.app?.trim() ?? "") ? app.id : given.app,
    window: verb === "open" ? given.window : lastingWindow(occurrence, at, target, refs),
    target,
    to,
    ...(via && { via }),
    ...(checked === undefined ? {} : { value: checked }),
    expect: given.expect && (expected || !watched) ? { ...given.expect, target: expected } : undefined,
  };
  const typed = textsIn(given, "text").filter(Boolean);
  const field = occurrence.element?.node ?? at?.node;
  return {
    verb: checked === undefined ? verb : "set",
    args,
    status,
    fault:
      (given.target && !target) || (given.to && !to) || via?.includes("")
        ? "nothing lasting tells its element from others"
        : undefined,
    names: app ? [app.name, app.id] : [],
    page: pageOf(handle?.window),
    secret: secrecyOf(occurrence, field),
    field: at?.node.name || at?.node.description,
    labels: [...(at?.tree.nodes() ?? [])]
      .filter(({ role, name }) => FIXTURES.test(role) && typed.some((text) => name.includes(text)))
      .map(({ name }) => name),
    conditions: last && verb !== "scroll" ? conditionsOf({ ...last, node: at?.node, target }, refs) : [],
    troubled: isTrouble(last?.unaided.code),
  };
}
