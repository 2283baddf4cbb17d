/** Works out what the user must agree to before an input leaves, from what its route will press. */

import { Problem } from "../../../src/protocol/errors.ts";
import type { UiNode } from "../../../src/protocol/node.ts";
import type { Input, Presses } from "../../drivers/driver.ts";
import { classify, type Reach } from "../../gate/destructive/classify.ts";
import { type Confirmation, type Need, READ_CLIPBOARD } from "../../gate/needs.ts";
import { addressOf } from "../../gate/origins.ts";
import { pastes } from "../../gate/paste.ts";
import type { CallContext } from "../context.ts";
import type { ResolvedTarget } from "../locate/resolve.ts";
import { readTree } from "../tree/read.ts";
import type { WindowTree } from "../tree/window-tree.ts";
import { isForWindow } from "./actionability.ts";
import type { InputPlan } from "./plan.ts";
import { chooseRoute, type Route, releaseRoute } from "./route.ts";

const KEYBOARD = new Set<Input["kind"]>(["press", "submit", "type"]);

/** The element that an input goes to: its target, or for keys the one with the focus. */
function receiverOf({ tree, node }: ResolvedTarget, input: Input): UiNode | undefined {
  return node ?? (KEYBOARD.has(input.kind) ? (tree.focused() ?? tree.root) : undefined);
}

/** Keys go wherever the focus is, which may be a page that is not approved. Resolves to true if there is such a page. */
export async function admitReceiver({ found, input }: InputPlan, { approve, call }: CallContext): Promise<boolean> {
  const { tree } = found;
  if (tree.withheld.size === 0 || isForWindow(input)) return false;
  const url = tree.withheld.get(receiverOf(found, input) ?? tree.root);
  if (url !== undefined) {
    await approve({ kind: "access", app: tree.window.app, shown: url, action: "work in the page" }, call);
    return true;
  }
  if (input.kind === "press" && input.chords.slice(0, -1).some(({ key }) => key === "tab")) {
    throw new Problem("bad-arguments", "Tab may lead into a frame that is not approved", {
      next: "Send the keys that follow each Tab in a call of their own, or give them a target.",
    });
  }
  return false;
}

function requireNotOwnFiles({ input, lineage: [node], text }: Reach, { access }: CallContext): void {
  const texts = [
    input.kind === "type" ? input.text : "",
    ...(input.kind === "files" ? input.paths : []),
    node?.name ?? "",
  ];
  // A path may be typed in pieces, so what the field holds counts when it is submitted.
  if (node && !node.multiline) texts.push(text ?? (input.kind === "type" ? "" : (node.value ?? "")));
  access.requireNotOwnFiles(...texts);
}

async function clipboardIsOwn({ session, registry, call }: CallContext): Promise<boolean> {
  return session.copied !== undefined && session.copied === (await call.race(registry.desktop.readClipboard(call)));
}

/** One input as the classifier sees it, in any reading of its window. */
function reachIn(tree: WindowTree, receiver: UiNode | undefined, input: Input, presses: Presses, text?: string): Reach {
  const lineageOf = (node: UiNode | undefined, around: UiNode[]): UiNode[] => {
    const known = node && tree.get(node.key);
    return known ? tree.lineage(known) : node ? [node, ...around] : [];
  };
  const lineage = lineageOf(receiver, [tree.root]);
  return {
    input,
    lineage,
    text,
    presses: typeof presses === "string" ? presses : lineageOf(presses, lineage),
    drop: input.kind === "drag" ? lineageOf(input.to.node, []) : undefined,
    via: input.kind === "drag" ? input.via?.map(({ node }) => lineageOf(node, [])) : undefined,
  };
}

/** Whether this control, which a route's hit test has found under the pointer, is one to ask about. */
export function isHazardous({ found, input }: InputPlan, hit: UiNode, { access }: CallContext): boolean {
  const reach = reachIn(found.tree, receiverOf(found, input), input, hit);
  return access.confirmsDestructive && (pastes(reach) || classify(reach).length > 0);
}

async function needsOf(
  found: ResolvedTarget,
  input: Input,
  presses: Presses,
  text: string | undefined,
  context: CallContext,
): Promise<Confirmation[]> {
  const { tree } = found;
  const { app } = tree.window;
  const receiver = receiverOf(found, input);
  const reach = reachIn(tree, receiver, input, presses, text);
  requireNotOwnFiles(reach, context);
  const url = reach.lineage.find((each) => each.url && each.role !== "link")?.url ?? addressOf(tree.window);
  const where = { app, url, window: tree.window };
  const needs: Confirmation[] = [];
  if (input.kind === "files") {
    const detail = input.paths.join("\n");
    needs.push({
      ...where,
      kind: "upload",
      paths: input.paths,
      action: "upload a file",
      detail,
      key: detail,
      covers: "every upload of the same files",
    });
  }
  if (!context.access.confirmsDestructive) return needs;
  if (pastes(reach) && !(await clipboardIsOwn(context))) {
    needs.push({ ...READ_CLIPBOARD, action: "paste the clipboard, which lets it read what is there" });
  }
  if (classify(reach).length === 0) return needs;
  // What lies under the pointer, and what a control belongs to, go by places, which most reads leave out.
  const unplaced = receiver && !receiver.fromPixels && !receiver.bounds && !found.snapshot.blind;
  const placed = unplaced
    ? await readTree(tree, { bounds: true, seek: { ...found.snapshot.seek, keys: [receiver.key] } }, context)
    : tree;
  const isSame = receiver && placed.get(receiver.key)?.name === receiver.name;
  const hazards = classify(isSame ? reachIn(placed, receiver, input, presses, text) : reach);
  return [
    ...needs,
    ...hazards.map((hazard): Confirmation => ({ ...where, ...hazard, kind: "destructive", element: receiver?.key })),
  ];
}

export interface Confirming {
  plan: InputPlan;
  route: Route;
  /** The control that an earlier hit test found. */
  hit: UiNode | undefined;
  /** How many inputs the call has sent so far. */
  ordinal: number;
  /** The caller allows the real pointer and keyboard. */
  foreground: boolean;
}

/** Asks for what this input, and the one that is to follow it, need. Resolves to true if the user was asked. */
export async function confirmInput(
  { plan, route, hit, ordinal, foreground }: Confirming,
  context: CallContext,
): Promise<boolean> {
  const { found, input, followUp } = plan;
  const own = await needsOf(found, input, hit ?? route.delivery.presses, undefined, context);
  const needs: Need[] = own.map((need) => ({ ...need, ordinal }));
  const next = followUp && (await chooseRoute(found, followUp.input, foreground, context.call));
  if (followUp && next) {
    await releaseRoute(next);
    const later = await needsOf(found, followUp.input, next.delivery.presses, followUp.text, context);
    needs.push(...later.map((need) => ({ ...need, ordinal: ordinal + 1 })));
  }
  const { window } = found.tree;
  if (route.foreground || next?.foreground) needs.unshift({ kind: "foreground", app: window.app, window });
  let asked = false;
  for (const need of needs) asked = (await context.approve(need, context.call)) || asked;
  return asked;
}
