/** Finds a target that the app draws and does not describe. */

import { centre, type Rect, walk } from "../../../../src/protocol/node.ts";
import { encloses, grow } from "../../../../src/protocol/rect.ts";
import { IMAGES, PRESSED_ON_LABEL } from "../../../../src/protocol/roles.ts";
import type { Target, TargetStep } from "../../../../src/protocol/target.ts";
import { fold } from "../../../../src/protocol/text.ts";
import type { CallContext } from "../../context.ts";
import { capturePixels, decoded } from "../../pixels/capture.ts";
import { drawnParts, isTreeless } from "../../pixels/ocr/drawn.ts";
import { addOcrNodes, cannotSee } from "../../pixels/ocr/nodes.ts";
import { linesIn, ocrAreaOf, readsAs, wordNodes } from "../../pixels/ocr/text.ts";
import { ownTree, searchOrder, type TreeNode } from "../../tree/app-snapshot.ts";
import { label } from "../../tree/lines.ts";
import { readTree } from "../../tree/read.ts";
import type { Refs } from "../../tree/refs.ts";
import type { WindowTree } from "../../tree/window-tree.ts";
import type { Locator } from "../locator.ts";
import type { SearchResult } from "../search.ts";

function labelStep(target: Target): (TargetStep & { name: string }) | undefined {
  const [step, another] = target.kind === "path" ? target.steps : [];
  return step?.name && !another && PRESSED_ON_LABEL.has(step.role ?? "text") ? { ...step, name: step.name } : undefined;
}

/** Text that is drawn beside a tree, or that only resembles what was asked for, may be a caption or a picture. */
export function isGuess({ node, tree }: TreeNode, target: Target, refs: Refs): boolean {
  const step = target.kind === "path" ? target.steps.at(-1) : undefined;
  if (!node.fromPixels) return false;
  if (step?.name === undefined) return refs.lookup(step?.ref ?? "")?.fingerprint !== undefined;
  if (fold(node.name) !== fold(step.name)) return true;
  return step.role !== "text" && (step.role !== undefined || !isTreeless(tree));
}

/** Among the text already read, what bears the target's name. Pixels tell no role, so any is taken. */
export function matchDrawn({ admitted, snapshot, target }: Locator): SearchResult | undefined {
  const step = labelStep(target);
  for (const tree of step ? searchOrder(admitted, snapshot) : []) {
    const { name = "", nth } = step ?? {};
    const nodes = [...tree.nodes()].filter((node) => node.fromPixels && readsAs(node.name, name));
    const matches = nodes.slice(nth ? nth - 1 : 0, nth).map((node) => ({ node, tree }));
    if (matches.length > 0) return { snapshot, matches };
  }
  return undefined;
}

/**
 * A word of a longer line: in a terminal, or where the target asks for `text`. Elsewhere the line may be a button's
 * label, and "Save" is a word of "Don't Save".
 */
export async function matchWord(
  { admitted, snapshot, target }: Locator,
  context: CallContext,
): Promise<SearchResult | undefined> {
  const step = labelStep(target);
  const tree = ownTree(admitted, snapshot);
  if (!step || !tree) return undefined;
  const { name, role, nth } = step;
  const screens = [...tree.nodes()].filter(
    (node) => node.role === "terminal" && !node.offscreen && fold(node.value ?? "").includes(fold(name)),
  );
  if (screens.length === 0 && role !== "text" && !tree.window.app.traits.includes("terminal")) return undefined;
  const lines =
    screens.length > 0
      ? await addOcrNodes(tree, { parts: screens, reach: "all" }, context)
      : [...tree.nodes()].filter((node) => node.fromPixels);
  const words = lines.flatMap((line) => wordNodes(line, name).map((word) => tree.addOcrNode(word, line)));
  const matches = words.slice(nth ? nth - 1 : 0, nth).map((node) => ({ node, tree }));
  return matches.length > 0 ? { snapshot, matches } : undefined;
}

/** A page also leaves what is inert or covered out of its tree. Then something else is what the pointer would hit. */
export async function takesPointer({ node, tree }: TreeNode, context: CallContext): Promise<boolean> {
  const { fromPixels, bounds } = node;
  if (!fromPixels || !bounds || !tree.driver.capabilities.omitsCovered || tree.parent(node)?.role === "canvas")
    return true;
  const probed = await readTree(tree, { seek: { point: centre(bounds) }, bounds: true }, context);
  const hit = [...probed.nodes()].findLast((each) => each.hit && each !== probed.root);
  if (!hit) return false;
  const snug = hit.bounds && encloses(grow(bounds, 8 * bounds.height, 3 * bounds.height), hit.bounds);
  const own = [...walk(hit)].some(({ name }) => fold(name).includes(fold(node.name)));
  return Boolean(snug) || own || IMAGES.has(hit.role) || hit.role === "canvas";
}

export function noteDrawn({ node }: TreeNode, context: CallContext): void {
  context.note(`healed: the app does not describe it, but draws ${label(node)}`);
}

/**
 * The window, if it shows the target's name where its tree has nothing. Only lines of about the right length are
 * read, so in an app with a full tree this ends before any recognition begins.
 */
export async function drawnInGap(
  { admitted, snapshot, target }: Locator,
  context: CallContext,
): Promise<WindowTree | undefined> {
  const name = labelStep(target)?.name;
  const tree = ownTree(admitted, snapshot);
  if (!tree || !name || tree.window.minimized) return undefined;
  const top = tree.modal() ?? tree.root;
  if (drawnParts(tree).includes(top)) return undefined;
  const fits = ({ width, height }: Rect): boolean =>
    width >= 0.3 * height * name.length && width <= 1.3 * height * (name.length + 1);
  try {
    const [sheet, shot] = await Promise.all([ocrAreaOf(tree, [top], "drawn", context), capturePixels(tree, context)]);
    const lines = await linesIn(await decoded(shot), sheet, context, { fits });
    return lines.some(({ text }) => readsAs(text, name)) ? tree : undefined;
  } catch (error) {
    if (!cannotSee(error)) throw error;
    return undefined;
  }
}
