/** Takes the capture that a screenshot asks for, and works out which part of it is meant. */
import { Problem } from "../../../src/protocol/errors.ts";
import { LIMITS } from "../../../src/protocol/limits.ts";
import { centre, contains, type Rect, type UiNode } from "../../../src/protocol/node.ts";
import { hull, overlap, snap, whole } from "../../../src/protocol/rect.ts";
import { plural, quote } from "../../../src/protocol/text.ts";
import type { Args } from "../../../src/protocol/verbs.ts";
import { label, nodeLine } from "../lines.ts";
import { isControl } from "../match.ts";
import { resolve } from "../resolve.ts";
import { readView } from "../scene.ts";
import type { Scope } from "../scope.ts";
import { enter, isOffered } from "../site.ts";
import type { View } from "../view.ts";
import type { Exposure } from "./album.ts";
import { graftText } from "./graft.ts";
import { type Layer, shootScreen } from "./screen.ts";
import { type Hint, pixelsOf, type Shot, shoot } from "./shot.ts";

const MAX_MARKS = 200;

type Request = Args<"screenshot">;

export interface Taken {
  exposure: Exposure;
  /** The pixels of the capture that were asked for. */
  part: Rect;
  lines: string[];
  evidence: string[];
}

function parseRegion(text: string): Rect {
  const numbers = text.split(",").map((each) => (/^\s*-?\d+(?:\.\d+)?\s*$/.test(each) ? Number(each) : Number.NaN));
  const [x = 0, y = 0, width = 0, height = 0] = numbers;
  if (numbers.length === 4 && numbers.every(Number.isFinite) && width >= 1 && height >= 1)
    return { x, y, width, height };
  throw new Problem("bad-arguments", `${quote(text)} is not a region`, {
    next: "Give x,y,width,height, such as 0,0,400,300.",
  });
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

function isMarked(node: UiNode, view: View): boolean {
  const modal = view.modal();
  const usable = isControl(node) || node.role === "row" || node.fromPixels === true;
  return usable && !node.offscreen && (!modal || view.line(node).includes(modal));
}

export async function exposeWindow(args: Request & { app: string }, hint: Hint, scope: Scope): Promise<Taken> {
  const region = args.region === undefined ? undefined : parseRegion(args.region);
  const site = await enter(args, "see its window", scope);
  const found = args.target === undefined ? undefined : await resolve(site, args.target, { bounds: true }, scope);
  const place = found?.view ?? site.place;
  const { window } = place;
  const [shot, view] = await Promise.all([
    shoot(place, scope, hint),
    found?.view ?? (args.marks || args.ocr ? readView(place, { bounds: true }, scope) : undefined),
  ]);
  if (view && (args.ocr || args.marks)) {
    const text = args.ocr ? { parts: [view.root], reach: "all" as const } : {};
    if (!found?.node?.fromPixels) await graftText(view, { ...text, shot }, scope);
  }
  const element = found?.node;
  const wanted = element ? (element.offscreen ? undefined : element.bounds) : (region ?? shot.area);
  const part = wanted && pixelsOf(shot, wanted);
  if (!part) {
    throw element
      ? new Problem("covered", `${label(element)} is out of view`, { next: "Scroll to it first." })
      : outside("the window", shot.area);
  }
  const placed = [...(view?.nodes() ?? [])].flatMap((node) => {
    const bounds = node.bounds && pixelsOf(shot, node.bounds);
    const listed = view && (args.marks ? isMarked(node, view) : args.ocr && node.fromPixels);
    return listed && bounds && overlap(bounds, part) ? { node, view, bounds } : [];
  });
  const marked = args.marks ? placed.slice(0, MAX_MARKS) : [];
  const marks = marked.map(({ node, view, bounds }) => ({ label: scope.refs.of(node, view), bounds }));
  const piece = element ? `${label(element)} in ` : region ? `the region ${rectText(region)} of ` : "";
  const subject = `${piece}${window.kind} ${quote(window.title)} in ${quote(site.app.name)}`;
  return {
    exposure: { shot, subject, hint, source: window, marks },
    part,
    lines: onePage(placed.map(({ node, view }) => nodeLine(node, view, scope.refs))),
    evidence: [
      ...(shot.masked.length > 0
        ? [`blacked out: ${plural(shot.masked.length, "frame")} of a site that is not approved`]
        : []),
      ...(args.marks && placed.length > MAX_MARKS
        ? [`the first ${MAX_MARKS} of ${placed.length} elements are marked`]
        : []),
    ],
  };
}

function blackedOut({ masked }: Shot, layers: Layer[], scope: Scope): string[] {
  const hidden = layers.filter(({ window }) => !window);
  const failed = masked.length - hidden.length;
  const names = new Set(hidden.flatMap(({ app }) => (app && isOffered(app, scope) ? quote(app.name) : [])));
  const which = names.size > 0 ? `, among them of ${[...names].join(", ")}` : "";
  return [
    ...(hidden.length > 0 ? [`blacked out, as not approved: ${plural(hidden.length, "window")}${which}`] : []),
    ...(failed > 0 ? [`blacked out, as no picture could be had: ${plural(failed, "window")}`] : []),
  ];
}

/** Each window is read by itself, so that its password fields are left out and its text gets refs. */
async function screenText({ area }: Shot, layers: Layer[], scope: Scope): Promise<string[]> {
  const lines: string[] = [];
  for (const { window } of layers) {
    const origin = window?.bounds;
    if (!window || !origin || window.kind === "popup") continue;
    const view = await readView({ window, driver: scope.directory.desktop }, { bounds: true }, scope);
    const shown = (await graftText(view, { parts: [view.root], reach: "all" }, scope)).filter(({ bounds }) => {
      const middle = centre(bounds as Rect);
      const point = { x: origin.x + middle.x, y: origin.y + middle.y };
      return contains(area, point) && layers.find((layer) => contains(layer.bounds, point))?.window === window;
    });
    if (shown.length > 0) lines.push(`text in ${quote(window.title)}:`);
    lines.push(...shown.map((node) => `  ${nodeLine(node, view, scope.refs)}`));
  }
  return lines;
}

export async function exposeScreen(args: Request, scope: Scope): Promise<Taken> {
  const { call, directory } = scope;
  const region = args.region === undefined ? undefined : parseRegion(args.region);
  const displays = await call.race(directory.desktop.displays(call));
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
  const { shot, layers } = await shootScreen(area, displays, scope);
  const subject = region ? `the region ${rectText(area)} of the desktop` : `display ${number} of ${displays.length}`;
  const lines = layers.flatMap(({ window }) =>
    window && window.kind !== "popup" ? `shows ${window.kind} ${quote(window.title)} in ${quote(window.app.name)}` : [],
  );
  if (args.ocr) lines.push(...(await screenText(shot, layers, scope)));
  return {
    exposure: { shot, subject, source: layers, marks: [] },
    part: whole(shot.size),
    lines: onePage(lines),
    evidence: blackedOut(shot, layers, scope),
  };
}
