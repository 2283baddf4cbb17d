/** Takes the capture that a screenshot asks for, and works out which part of it is meant. */

import { Problem } from "../../../../src/protocol/errors.ts";
import { LIMITS } from "../../../../src/protocol/limits.ts";
import { centre, contains, type Rect, type UiNode } from "../../../../src/protocol/node.ts";
import { hull, overlap, snap, whole } from "../../../../src/protocol/rect.ts";
import { plural, quote } from "../../../../src/protocol/text.ts";
import type { Args } from "../../../../src/protocol/verbs.ts";
import type { AdmittedWindow } from "../../apps/windows.ts";
import type { CallContext } from "../../context.ts";
import { isUsable } from "../../locate/match.ts";
import { resolve } from "../../locate/resolve.ts";
import { label, nodeLine } from "../../tree/lines.ts";
import { readTree } from "../../tree/read.ts";
import type { WindowTree } from "../../tree/window-tree.ts";
import { captureWindow, type Hint, pixelsOf, type Shot } from "../capture.ts";
import { addOcrNodes } from "../ocr/nodes.ts";
import { popupsOver, withPopups } from "./popups.ts";
import { captureScreen, type Layer } from "./screen.ts";
import type { ScreenshotSource } from "./store.ts";
import { uncovered } from "./uncovered.ts";
import { wholePage } from "./whole-page.ts";

const MAX_MARKS = 200;

type Request = Omit<Args<"screenshot">, "region"> & { region?: Rect };

export interface Subject {
  captured: ScreenshotSource;
  /** The pixels of the capture that were asked for. */
  part: Rect;
  lines: string[];
  evidence: string[];
}

function rectText({ x, y, width, height }: Rect): string {
  return [x, y, width, height].map(Math.round).join(",");
}

function outside(what: string, bounds: Rect): Problem {
  return new Problem("bad-arguments", `the region is outside ${what}, which covers ${rectText(bounds)}`, {
    next: "Give a region inside it.",
  });
}

/** Cuts a list of lines down to what one reply holds. */
function onePage(lines: string[]): string[] {
  let size = 0;
  const shown = lines.filter((line) => {
    size += line.length;
    return size <= LIMITS.page;
  });
  return shown.length < lines.length ? [...shown, "(more is left out: ask for a region)"] : shown;
}

function isMarked(node: UiNode, tree: WindowTree): boolean {
  const modal = tree.modal();
  const usable = isUsable(node) || node.role === "row" || node.fromPixels === true;
  return usable && !node.offscreen && (!modal || tree.lineage(node).includes(modal));
}

export async function windowSubject(
  admitted: AdmittedWindow,
  args: Request,
  hint: Hint,
  context: CallContext,
): Promise<Subject> {
  const { region } = args;
  const found = args.target === undefined ? undefined : await resolve(admitted, args.target, { bounds: true }, context);
  const handle = found?.tree ?? admitted.handle;
  const { window } = handle;
  const [popups, own, tree] = await Promise.all([
    found ? [] : popupsOver(handle, admitted.handles, context),
    captureWindow(args.full ? wholePage(handle) : handle, context, hint),
    found?.tree ?? (args.marks || args.ocr ? readTree(handle, { bounds: true }, context) : undefined),
  ]);
  if (tree && (args.ocr || args.marks)) {
    const text = args.ocr ? { parts: [tree.root], reach: "all" as const } : {};
    if (!found?.node?.fromPixels) await addOcrNodes(tree, { ...text, shot: own }, context);
  }
  const shot = await withPopups(own, popups, context);
  const element = found?.node;
  const wanted = element ? (element.offscreen ? undefined : element.bounds) : (region ?? shot.area);
  const part = wanted && pixelsOf(shot, wanted);
  if (!part) {
    throw element
      ? new Problem("covered", `${label(element)} is out of view`, { next: "Scroll to it first." })
      : outside("the window", shot.area);
  }
  const inside = wanted && overlap(wanted, shot.area);
  const isCut = element && inside && (inside.width < wanted.width - 1 || inside.height < wanted.height - 1);
  const placed = (tree ? await uncovered(tree, popups, context) : []).flatMap(({ node, tree, place }) => {
    const bounds = pixelsOf(shot, place);
    const listed = args.marks ? isMarked(node, tree) : args.ocr && node.fromPixels;
    return listed && bounds && overlap(bounds, part) ? { node, tree, bounds } : [];
  });
  const marked = args.marks ? placed.slice(0, MAX_MARKS) : [];
  const marks = marked.map(({ node, tree, bounds }) => ({ label: context.refs.of(node, tree), bounds }));
  const piece = element ? `${label(element)} in ` : region ? `the region ${rectText(region)} of ` : "";
  const subject = `${piece}${window.kind} ${quote(window.title)} in ${quote(admitted.app.name)}`;
  return {
    captured: { shot, subject, hint, source: window, popups, marks },
    part,
    lines: onePage(placed.map(({ node, tree }) => nodeLine(node, tree, context.refs))),
    evidence: [
      ...(isCut
        ? [
            `only the part of it that is in view is shown${handle.driver.emulate && !args.full ? "; full shows all of it" : ""}`,
          ]
        : []),
      ...(args.full && shot.area.height >= LIMITS.pictureSide
        ? [`only the page's first ${LIMITS.pictureSide} px are shown`]
        : []),
      ...(shot.masked.length > 0
        ? [`blacked out: ${plural(shot.masked.length, "frame")} of a site that is not approved`]
        : []),
      ...(args.marks && placed.length > MAX_MARKS
        ? [`the first ${MAX_MARKS} of ${placed.length} elements are marked`]
        : []),
    ],
  };
}

function blackedOut({ masked }: Shot, layers: Layer[], context: CallContext): string[] {
  const hidden = layers.filter(({ window }) => !window);
  const failed = masked.length - hidden.length;
  const names = new Set(hidden.flatMap(({ app }) => (app && context.access.isOffered(app) ? quote(app.name) : [])));
  const which = names.size > 0 ? `, among them of ${[...names].join(", ")}` : "";
  return [
    ...(hidden.length > 0 ? [`blacked out, as not approved: ${plural(hidden.length, "window")}${which}`] : []),
    ...(failed > 0 ? [`blacked out, as no picture could be had: ${plural(failed, "window")}`] : []),
  ];
}

/** Each window is read by itself, so that its password fields are left out and its text gets refs. */
async function screenText({ area }: Shot, layers: Layer[], context: CallContext): Promise<string[]> {
  const lines: string[] = [];
  for (const { window } of layers) {
    const origin = window?.bounds;
    if (!window || !origin || window.kind === "popup") continue;
    const tree = await readTree({ window, driver: context.registry.desktop }, { bounds: true }, context);
    const shown = (await addOcrNodes(tree, { parts: [tree.root], reach: "all" }, context)).filter(({ bounds }) => {
      const middle = centre(bounds as Rect);
      const point = { x: origin.x + middle.x, y: origin.y + middle.y };
      return contains(area, point) && layers.find((layer) => contains(layer.bounds, point))?.window === window;
    });
    if (shown.length > 0) lines.push(`text in ${quote(window.title)}:`);
    lines.push(...shown.map((node) => `  ${nodeLine(node, tree, context.refs)}`));
  }
  return lines;
}

export async function screenSubject(args: Request, context: CallContext): Promise<Subject> {
  const { call, registry } = context;
  const { region } = args;
  const displays = await call.race(registry.desktop.displays(call));
  const number = args.display ?? 1;
  const display = displays[number - 1]?.bounds;
  if (!display) {
    throw new Problem("not-found", `there is no display ${number}`, {
      next: "There are:",
      lines: displays.map(({ bounds }, index) => `${index + 1} covers ${rectText(bounds)}`),
    });
  }
  // With a display, a region counts from that display's corner.
  const limits = args.display || !region ? display : displays.map(({ bounds }) => bounds).reduce(hull);
  const shift = args.display ? display : { x: 0, y: 0 };
  const area = region ? overlap(snap({ ...region, x: region.x + shift.x, y: region.y + shift.y }), limits) : display;
  if (!area) throw args.display ? outside("the display", whole(display)) : outside("the desktop", limits);
  const { shot, layers } = await captureScreen(area, displays, context);
  const subject = region ? `the region ${rectText(area)} of the desktop` : `display ${number} of ${displays.length}`;
  const lines = layers.flatMap(({ window }) =>
    window && window.kind !== "popup" ? `shows ${window.kind} ${quote(window.title)} in ${quote(window.app.name)}` : [],
  );
  if (args.ocr) lines.push(...(await screenText(shot, layers, context)));
  return {
    captured: { shot, subject, source: layers, marks: [] },
    part: whole(shot.size),
    lines: onePage(lines),
    evidence: blackedOut(shot, layers, context),
  };
}
