/** A slow second way to an app, through System Events, for when the helper's own accessibility calls fail. */
import { createHash } from "node:crypto";
import { Problem } from "../../../src/protocol/errors.ts";
import type { Point, UiNode } from "../../../src/protocol/node.ts";
import { hasArea, relativeTo } from "../../../src/protocol/rect.ts";
import type { Call } from "../../call.ts";
import type { App, Delivery, DesktopDriver, Input, Window } from "../driver.ts";
import { type Attributes, frameOf, textOf } from "./ax/attributes.ts";
import { toNode } from "./ax/nodes.ts";
import type { MacHost } from "./host.ts";
import { gone, remedy } from "./problems.ts";
import { osascript } from "./scripts.ts";

/** Each element takes an Apple event of some 20 ms. */
const NODES = 200;
const LATENCY_MS = 300;

/** An element is addressed by its place, so it is acted on only if its role and names are still those that were read. */
const SCRIPT = `function run([json]) {
  const { pid, path, limit, expected, value } = JSON.parse(json);
  const windows = Application("System Events").processes.whose({ unixId: pid })[0].windows;
  const describe = (p) => ({
    AXRole: p.role, AXSubrole: p.subrole, AXTitle: p.title, AXDescription: p.accessibilityDescription, AXHelp: p.help,
    AXValue: p.subrole === "AXSecureTextField" || typeof p.value === "function" ? null : p.value,
    AXEnabled: p.enabled, AXFocused: p.focused, AXSelected: p.selected, AXPosition: p.position, AXSize: p.size,
  });
  if (!path) return JSON.stringify(windows.properties().map(describe));
  const element = path.slice(1).reduce((parent, i) => parent.uiElements[i], windows[path[0]]);
  const root = describe(element.properties());
  if (expected) {
    if (JSON.stringify([root.AXRole, root.AXTitle, root.AXDescription]) !== expected) return "false";
    if (value === undefined) element.actions.byName("AXPress").perform();
    else element.value = value;
    return "true";
  }
  const queue = [[element, root]];
  for (let next = 0, count = 1; next < queue.length; next++) {
    const [parent, facts] = queue[next];
    if (count >= limit) { facts.more = true; continue; }
    const all = parent.uiElements.properties();
    facts.children = all.slice(0, limit - count).map(describe);
    facts.more = all.length > facts.children.length;
    count += facts.children.length;
    facts.children.forEach((child, i) => queue.push([parent.uiElements[i], child]));
  }
  return JSON.stringify(root);
}`;

type Described = Attributes & { children?: Described[]; more?: boolean };

function fingerprint({ AXRole, AXTitle, AXDescription }: Attributes): string {
  return JSON.stringify([AXRole, AXTitle, AXDescription]);
}

function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 6);
}

function convert(facts: Described, path: number[], origin: Point, app: App): UiNode {
  const node = toNode(JSON.stringify([path, fingerprint(facts)]), facts, { terminal: app.traits.includes("terminal") });
  const frame = frameOf(facts);
  if (hasArea(frame)) node.bounds = relativeTo(origin, frame);
  if (facts.more) node.more = true;
  node.children = (facts.children ?? []).map((child, i) => convert(child, [...path, i], origin, app));
  return node;
}

export function systemEvents(host: MacHost): NonNullable<DesktopDriver["fallback"]> {
  const ask = async <T>({ pid }: App, request: object, call: Call): Promise<T> => {
    call.step("asking System Events");
    return JSON.parse(await osascript(host, "JavaScript", SCRIPT, [JSON.stringify({ pid, ...request })], call.signal));
  };
  const idOf = (facts: Attributes, index: number): string => `s${index}-${digest(textOf(facts.AXTitle))}`;
  return {
    name: "System Events",
    async windows(app, call) {
      if (app.pid === undefined) return [];
      return (await ask<Described[]>(app, {}, call)).map(
        (facts, index): Window => ({
          id: idOf(facts, index),
          app,
          title: textOf(facts.AXTitle),
          kind: facts.AXSubrole === "AXDialog" ? "dialog" : "window",
          bounds: frameOf(facts),
        }),
      );
    },
    async read({ id, app }, request, call) {
      const index = Number.parseInt(id.slice(1), 10);
      const facts = Number.isNaN(index)
        ? {}
        : await ask<Described>(app, { path: [index], limit: Math.min(request.limit, NODES) }, call);
      if (idOf(facts, index) !== id)
        throw new Problem("no-window", "the window has closed or moved in the app's order", {
          next: "List the app's windows again.",
        });
      return convert(facts, [index], frameOf(facts) ?? { x: 0, y: 0 }, app);
    },
    async prepare({ app }, input): Promise<Delivery> {
      const { node, value } = simplify(input);
      const [path, expected] = JSON.parse(node.key);
      return {
        route: "System Events",
        presses: "target",
        latency: LATENCY_MS,
        // Which toolkit takes the write cannot be told from here.
        echoes: typeof value === "string",
        async send(call) {
          call.markSent();
          if (!(await ask<boolean>(app, { path, expected, value }, call))) throw gone();
        },
      };
    },
  };
}

/** System Events is asked only to press and to write. Secrets are kept out of its arguments, which others can list. */
function simplify(input: Input): { node: UiNode; value?: string | number } {
  if (input.kind === "toggle") return { node: input.node };
  if (input.kind === "choose") return { node: input.option };
  if (input.kind === "number") return input;
  if (
    input.kind === "click" &&
    input.at.node &&
    input.button === "left" &&
    input.count === 1 &&
    input.modifiers.length === 0 &&
    !input.hold
  ) {
    return { node: input.at.node };
  }
  if (
    input.kind === "type" &&
    input.node &&
    input.mode === "replace" &&
    input.node.role !== "terminal" &&
    !input.node.password
  ) {
    return { node: input.node, value: input.text };
  }
  throw new Problem("unsupported", "through System Events, only plain clicks and replacing a value work", {
    next: `Ask the user to run ${remedy("check")}.`,
  });
}
