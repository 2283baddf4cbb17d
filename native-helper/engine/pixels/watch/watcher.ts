/** Watches the pixels of what an app only draws, while the settle loop watches its tree. */

import { Problem } from "../../../../src/protocol/errors.ts";
import type { Rect, UiNode } from "../../../../src/protocol/node.ts";
import { hull } from "../../../../src/protocol/rect.ts";
import type { Delivery, Input } from "../../../drivers/driver.ts";
import { type ActionEvidence, type SentInput, tracedFacts } from "../../action/evidence.ts";
import { type Fact, hasEffect } from "../../action/facts.ts";
import { pointOf } from "../../action/route.ts";
import type { CallContext } from "../../context.ts";
import { isControl } from "../../locate/match.ts";
import type { ResolvedTarget } from "../../locate/resolve.ts";
import { FRAME_MS, OCR_RESERVE_MS, PATIENCE_MS, PIXEL_LIMIT_MS, PIXEL_PROMPT_MS, STILL_MS } from "../../timing.ts";
import { label } from "../../tree/lines.ts";
import { pixelsOf, unitsOf } from "../capture.ts";
import { drawnParts, windowKey } from "../ocr/drawn.ts";
import type { DrawnField } from "../ocr/fields.ts";
import { addDrawnNodes, cannotSee } from "../ocr/nodes.ts";
import { ocrAreaOf } from "../ocr/text.ts";
import { baselineOf, memoryOf, type PixelMemory } from "./baseline.ts";
import { Motion, remember, touches } from "./motion.ts";
import { lastingText, type PixelFinding, type PixelWatch, readsBack, weighPixels } from "./proof.ts";
import { type Frame, FrameSampler } from "./sampler.ts";

/** A smaller canvas is an icon or a sparkline, not worth a capture for input that goes elsewhere. */
const LARGE_AREA = 200 * 100;

type Settle = (context: CallContext, proven: boolean) => Promise<ActionEvidence>;

function aimsAtPixels({ node, point, tree }: ResolvedTarget): boolean {
  if (node?.fromPixels || node?.role === "canvas") return true;
  // A page's elements are traced, but a native app may draw a control and describe only the box around it.
  return (
    point !== undefined &&
    !tree.driver.capabilities.tracesEffects &&
    !(node && (node.name || tree.lineage(node).some(isControl)))
  );
}

function partsToWatch(found: ResolvedTarget, input: Input): UiNode[] {
  if (["window", "place", "navigate", "files"].includes(input.kind)) return [];
  const parts = drawnParts(found.tree);
  const { node, tree } = found;
  const beside = node?.fromPixels && !parts.includes(tree.parent(node) as UiNode);
  if (aimsAtPixels(found)) return parts.length > 0 && !beside ? parts : [tree.root];
  return parts.filter(({ bounds }) => !bounds || bounds.width * bounds.height >= LARGE_AREA);
}

export class PixelWatcher {
  readonly #sampler: FrameSampler;
  readonly #memory: PixelMemory;
  readonly #baseline: Frame;
  readonly #aimed: boolean;
  readonly #replaced: Rect | undefined;

  constructor(sampler: FrameSampler, memory: PixelMemory, baseline: Frame, aimed: boolean, replaced: Rect | undefined) {
    this.#sampler = sampler;
    this.#memory = memory;
    this.#baseline = baseline;
    this.#aimed = aimed;
    this.#replaced = replaced;
  }

  /** Runs `settle` and the watch side by side. Whichever finds an effect first ends the other's waiting. */
  async settle(sent: SentInput, settle: Settle, proven: boolean, context: CallContext): Promise<ActionEvidence> {
    const waiting = context.call.child(context.call.remaining());
    const watching = context.call.child(context.call.remaining());
    const settling = settle({ ...context, call: waiting }, proven);
    const shows = ({ effects }: ActionEvidence): boolean =>
      proven || effects.length > 0 || hasEffect(tracedFacts(sent));
    settling.then(
      (seen) => shows(seen) && watching.end(),
      () => undefined,
    );
    try {
      const finding = proven
        ? undefined
        : await this.#watch(sent, { ...context, call: watching }).catch((error: unknown) => {
            if (!watching.signal.aborted && !cannotSee(error)) throw error;
            return undefined;
          });
      const cut = finding?.effects.length && !sent.route.delivery.trace;
      if (cut) waiting.end();
      const seen = await (cut ? settle(context, true) : settling);
      return finding || this.#aimed || proven ? await this.#report(seen, finding, context) : seen;
    } finally {
      waiting.end();
      watching.end();
      if ("at" in sent.input || sent.input.kind === "drag") this.#memory.pointer = pointOf(sent.input);
    }
  }

  async #watch({ input, route: { delivery, focusClick }, to }: SentInput, context: CallContext): Promise<PixelFinding> {
    const { call } = context;
    const [sampler, baseline, memory] = [this.#sampler, this.#baseline, this.#memory];
    const promptUntil = to + delivery.latency + PIXEL_PROMPT_MS;
    const motion = new Motion(memory.regions, promptUntil);
    // A touch screen has no hover looks to tell from an effect.
    const approached =
      sampler.tree.driver.capabilities.touch === true ||
      (this.#aimed && !focusClick && delivery.approach !== undefined && input.kind !== "hover");
    const watch: PixelWatch = {
      sampler,
      motion,
      input,
      baseline,
      approached,
      replaced: this.#replaced,
      pointers: [pointOf(input), memory.pointer],
    };
    const end = Math.min(to + PIXEL_LIMIT_MS, performance.now() + call.remaining() - OCR_RESERVE_MS);
    let early: Frame | undefined;
    for (let previous = baseline; ; ) {
      // Closely at first, when a change must be timed, and then only as often as a blink needs.
      await call.sleep(Math.max(previous.at, to) + (previous.at < promptUntil ? 1 : 3) * FRAME_MS - performance.now());
      const now = await sampler.take(context, baseline);
      motion.see(sampler.patches(previous, now), previous.at, now.at);
      if (previous.at <= promptUntil) early = now;
      memory.last = previous = now;
      const patient = now.at < to + delivery.latency + PATIENCE_MS;
      const over = performance.now() >= end;
      if (input.kind === "type") {
        const done = over || !patient;
        const read = (done || motion.isQuiet(FRAME_MS, now.at)) && (await readsBack(input.text, now, watch, context));
        const discounted = new Set(read ? [] : ["any change, since the text could not be read back"]);
        if (read || done)
          return {
            effects: read ? sampler.patches(baseline, now).map(({ bounds }) => bounds) : [],
            undecided: false,
            discounted,
          };
        continue;
      }
      const finding = await weighPixels(now, watch, context);
      const animated = finding.discounted.has("an animation");
      if (finding.effects.length > 0) {
        if (finding.undecided && !over && !motion.isQuiet(PIXEL_PROMPT_MS, now.at)) continue;
        memory.regions.answering = remember(
          memory.regions.answering,
          finding.effects.filter((rect) => !motion.isLate(rect)),
        );
      } else {
        if (!over && (patient || finding.undecided || (animated && now.at < (early ?? now).at + STILL_MS))) continue;
        const lasting = early && now.at - early.at >= STILL_MS && (animated || finding.undecided);
        const texts = lasting ? await lastingText(early as Frame, now, watch, context) : [];
        finding.effects = texts.flatMap(({ after }) => (after && pixelsOf(now, after.bounds)) ?? []);
      }
      memory.regions.moving = remember([], motion.moving());
      return finding;
    }
  }

  /** Adds what changed in the pixels to what was seen in the tree. */
  async #report(
    seen: ActionEvidence,
    finding: PixelFinding | undefined,
    context: CallContext,
  ): Promise<ActionEvidence> {
    const [sampler, baseline] = [this.#sampler, this.#baseline];
    const opened = seen.changes.filter(({ kind, node, tree }) => kind === "added" && node === tree.root);
    for (const { tree } of opened) await addDrawnNodes(tree, context);
    const tree = seen.snapshot.trees.find(({ window }) => windowKey(window) === windowKey(sampler.tree.window));
    // Where the drawn part has made way for a tree, the tree's changes say it all.
    if (!tree || (seen.effects.length > 0 && drawnParts(tree).length === 0)) return seen;
    const { effects = [], discounted = new Set<string>() } = finding ?? {};
    const facts: Fact[] = [];
    if (effects.length > 0) {
      const { x, y, width, height } = unitsOf(baseline, effects.reduce(hull));
      facts.push({ kind: "effect", what: `the pixels changed within ${[x, y, width, height].map(Math.round)}` });
    } else if (discounted.size > 0) facts.push({ kind: "note", what: `not counted: ${[...discounted].join(", ")}` });
    try {
      const now = (finding && this.#memory.last) ?? (await sampler.take(context, baseline));
      this.#memory.last = now;
      const { moving } = this.#memory.regions;
      const patches = sampler
        .patches(baseline, now)
        .filter(({ bounds, kind }) => kind === "content" && (touches(bounds, effects) || !touches(bounds, moving)));
      const texts = await sampler.textChanges(baseline, now, patches, context);
      const changes = sampler.asChanges(texts, texts.length > 0 ? await sampler.rowsOf(texts, now, context) : []);
      return { ...seen, changes: [...seen.changes, ...changes], facts };
    } catch (error) {
      if (!cannotSee(error)) throw error;
      return { ...seen, facts };
    }
  }
}

/** Gets ready to watch, if the effect of this input may show only in pixels. */
export async function startPixelWatch(
  found: DrawnField,
  input: Input,
  approach: Delivery["approach"],
  context: CallContext,
): Promise<PixelWatcher | undefined> {
  const parts = partsToWatch(found, input);
  if (parts.length === 0) return undefined;
  const { tree, node } = found;
  const memory = memoryOf(windowKey(tree.window));
  // A pointer that rests on what is drawn changes its look by leaving, wherever it goes.
  const aimed = aimsAtPixels(found) || !node || memory.pointer !== undefined;
  try {
    const sampler = new FrameSampler(tree, await ocrAreaOf(tree, parts, "drawn", context));
    if (aimed && input.kind !== "hover" && approach) await context.call.race(approach(context.call));
    let baseline = await baselineOf(sampler, memory, aimed, context);
    if (node?.fromPixels && !found.point && !(await sampler.shows(baseline, node, context))) {
      throw new Problem("stale", `${label(node)} changed or moved just before the input`, { next: "Try again." });
    }
    // What changed while that was being read would pass for a prompt effect.
    if (node?.fromPixels && performance.now() - baseline.at > PIXEL_PROMPT_MS)
      baseline = await baselineOf(sampler, memory, true, context);
    return new PixelWatcher(sampler, memory, baseline, aimed, found.filled);
  } catch (error) {
    if (!cannotSee(error)) throw error;
    if (aimed) context.note(`what the app draws could not be watched: ${error.message}`);
    return undefined;
  }
}
