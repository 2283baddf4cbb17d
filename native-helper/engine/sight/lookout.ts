/** Steps 5 and 7 for what is only drawn: watches the pixels while the tree is being watched. */
import { Problem } from "../../../src/protocol/errors.ts";
import type { UiNode } from "../../../src/protocol/node.ts";
import { hull } from "../../../src/protocol/rect.ts";
import type { Delivery, Fact, Input } from "../../drivers/driver.ts";
import { label } from "../lines.ts";
import { isControl } from "../match.ts";
import { natureOf } from "../nature.ts";
import type { Found } from "../resolve.ts";
import type { Scope } from "../scope.ts";
import type { Observation, Sent } from "../settle.ts";
import { baselineOf, FRAME_MS, type Memory, memoryOf } from "./baseline.ts";
import { drawnParts, windowKey } from "./drawn.ts";
import { Film, type Frame } from "./frames.ts";
import { cannotSee, note } from "./graft.ts";
import { pointOf } from "./hands.ts";
import { Motion, remember, STILL_MS, touches } from "./motion.ts";
import { type Finding, lastingText, readsBack, type Trial, weigh } from "./proof.ts";
import { pixelsOf, unitsOf } from "./shot.ts";
import { sheetOf } from "./text.ts";

const PROMPT_MS = 200;
const PATIENCE_MS = 1_000;
const LONGEST_MS = 4_600;
/** Kept back from the call's deadline for reading what changed. */
const RESERVE_MS = 1_500;
/** A smaller canvas is an icon or a sparkline, not worth a capture for input that goes elsewhere. */
const LARGE_AREA = 200 * 100;

type Settle = (scope: Scope, proven: boolean) => Promise<Observation>;

function aimsAtPixels({ node, point, view }: Found): boolean {
  if (node?.fromPixels || node?.role === "canvas") return true;
  // A page's elements are traced, but a native app may draw a control and describe only the box around it.
  return (
    point !== undefined && !natureOf(view.window).traced && !(node && (node.name || view.line(node).some(isControl)))
  );
}

function partsToWatch(found: Found, input: Input): UiNode[] {
  if (["window", "place", "navigate", "files"].includes(input.kind)) return [];
  const parts = drawnParts(found.view);
  const { node, view } = found;
  const beside = node?.fromPixels && !parts.includes(view.parent(node) as UiNode);
  if (aimsAtPixels(found)) return parts.length > 0 && !beside ? parts : [view.root];
  return parts.filter(({ bounds }) => !bounds || bounds.width * bounds.height >= LARGE_AREA);
}

export class Lookout {
  readonly #film: Film;
  readonly #memory: Memory;
  readonly #baseline: Frame;
  readonly #aimed: boolean;

  constructor(film: Film, memory: Memory, baseline: Frame, aimed: boolean) {
    this.#film = film;
    this.#memory = memory;
    this.#baseline = baseline;
    this.#aimed = aimed;
  }

  /** Runs `settle` and the watch side by side. Whichever finds an effect first ends the other's waiting. */
  async settle(sent: Sent, settle: Settle, proven: boolean, scope: Scope): Promise<Observation> {
    const waiting = scope.call.child(scope.call.remaining());
    const watching = scope.call.child(scope.call.remaining());
    const tree = settle({ ...scope, call: waiting }, proven);
    const shows = ({ effects }: Observation): boolean =>
      proven || effects.length > 0 || Boolean(sent.delivery.trace?.facts().some(({ kind }) => kind === "effect"));
    tree.then(
      (seen) => shows(seen) && watching.end(),
      () => undefined,
    );
    try {
      const finding = proven
        ? undefined
        : await this.#watch(sent, { ...scope, call: watching }).catch((error: unknown) => {
            if (!watching.signal.aborted && !cannotSee(error)) throw error;
            return undefined;
          });
      const cut = finding?.effects.length && !sent.delivery.trace;
      if (cut) waiting.end();
      const seen = await (cut ? settle(scope, true) : tree);
      return finding || this.#aimed || proven ? await this.#report(seen, finding, scope) : seen;
    } finally {
      waiting.end();
      watching.end();
      if ("at" in sent.input || sent.input.kind === "drag") this.#memory.pointer = pointOf(sent.input);
    }
  }

  async #watch({ input, delivery, to }: Sent, scope: Scope): Promise<Finding> {
    const { call } = scope;
    const [film, baseline, memory] = [this.#film, this.#baseline, this.#memory];
    const prompt = to + delivery.latency + PROMPT_MS;
    const motion = new Motion(memory.habits, prompt);
    // A finger does not hover.
    const approached =
      film.view.window.kind === "screen" || (this.#aimed && delivery.approach !== undefined && input.kind !== "hover");
    const trial: Trial = { film, motion, input, baseline, approached, pointers: [pointOf(input), memory.pointer] };
    const end = Math.min(to + LONGEST_MS, performance.now() + call.remaining() - RESERVE_MS);
    let early: Frame | undefined;
    for (let previous = baseline; ; ) {
      // Closely at first, when a change must be timed, and then only as often as a blink needs.
      await call.sleep(Math.max(previous.at, to) + (previous.at < prompt ? 1 : 3) * FRAME_MS - performance.now());
      const now = await film.take(scope, baseline);
      motion.see(film.patches(previous, now), previous.at, now.at);
      if (previous.at <= prompt) early = now;
      memory.last = previous = now;
      const patient = now.at < to + delivery.latency + PATIENCE_MS;
      const over = performance.now() >= end;
      if (input.kind === "type") {
        const done = over || !patient;
        const read = (done || motion.isQuiet(FRAME_MS, now.at)) && (await readsBack(input.text, now, trial, scope));
        const discounted = new Set(read ? [] : ["any change, since the text could not be read back"]);
        if (read || done)
          return {
            effects: read ? film.patches(baseline, now).map(({ bounds }) => bounds) : [],
            doubt: false,
            discounted,
          };
        continue;
      }
      const finding = await weigh(now, trial, scope);
      const animated = finding.discounted.has("an animation");
      if (finding.effects.length > 0) {
        if (finding.doubt && !over && !motion.isQuiet(PROMPT_MS, now.at)) continue;
        memory.habits.answering = remember(
          memory.habits.answering,
          finding.effects.filter((rect) => !motion.isLate(rect)),
        );
      } else {
        if (!over && (patient || finding.doubt || (animated && now.at < (early ?? now).at + STILL_MS))) continue;
        const lasting = early && now.at - early.at >= STILL_MS && (animated || finding.doubt);
        const texts = lasting ? await lastingText(early as Frame, now, trial, scope) : [];
        finding.effects = texts.flatMap(({ after }) => (after && pixelsOf(now, after.bounds)) ?? []);
      }
      memory.habits.moving = remember([], motion.moving());
      return finding;
    }
  }

  /** Adds what changed in the pixels to what was seen in the tree. */
  async #report(seen: Observation, finding: Finding | undefined, scope: Scope): Promise<Observation> {
    const [film, baseline] = [this.#film, this.#baseline];
    const view = seen.scene.views.find(({ window }) => windowKey(window) === windowKey(film.view.window));
    // Where the drawn part has made way for a tree, the tree's changes say it all.
    if (!view || (seen.effects.length > 0 && drawnParts(view).length === 0)) return seen;
    const { effects = [], discounted = new Set<string>() } = finding ?? {};
    const facts: Fact[] = [];
    if (effects.length > 0) {
      const { x, y, width, height } = unitsOf(baseline, effects.reduce(hull));
      facts.push({ kind: "effect", what: `the pixels changed within ${[x, y, width, height].map(Math.round)}` });
    } else if (discounted.size > 0) facts.push({ kind: "note", what: `not counted: ${[...discounted].join(", ")}` });
    try {
      const now = (finding && this.#memory.last) ?? (await film.take(scope, baseline));
      this.#memory.last = now;
      const { moving } = this.#memory.habits;
      const patches = film
        .patches(baseline, now)
        .filter(({ bounds, kind }) => kind === "content" && (touches(bounds, effects) || !touches(bounds, moving)));
      const texts = await film.textChanges(baseline, now, patches, scope);
      const changes = film.asChanges(texts, texts.length > 0 ? await film.rowsOf(texts, now, scope) : []);
      return { ...seen, changes: [...seen.changes, ...changes], facts };
    } catch (error) {
      if (!cannotSee(error)) throw error;
      return { ...seen, facts };
    }
  }
}

/** Gets ready to watch, if the effect of this input may show only in pixels. */
export async function lookOut(
  found: Found,
  input: Input,
  delivery: Delivery,
  scope: Scope,
): Promise<Lookout | undefined> {
  const parts = partsToWatch(found, input);
  if (parts.length === 0) return undefined;
  const { view, node } = found;
  const memory = memoryOf(windowKey(view.window));
  // A pointer that rests on what is drawn changes its look by leaving, wherever it goes.
  const aimed = aimsAtPixels(found) || !node || memory.pointer !== undefined;
  const approach = aimed && input.kind !== "hover" ? delivery.approach : undefined;
  try {
    const film = new Film(view, await sheetOf(view, parts, "drawn", scope));
    if (approach) await scope.call.race(approach.call(delivery, scope.call));
    let baseline = await baselineOf(film, memory, aimed, scope);
    if (node?.fromPixels && !found.point && !(await film.shows(baseline, node, scope))) {
      throw new Problem("stale", `${label(node)} changed or moved just before the input`, { next: "Try again." });
    }
    // What changed while that was being read would pass for a prompt effect.
    if (node?.fromPixels && performance.now() - baseline.at > PROMPT_MS)
      baseline = await baselineOf(film, memory, true, scope);
    return new Lookout(film, memory, baseline, aimed);
  } catch (error) {
    if (!cannotSee(error)) throw error;
    if (aimed) note(`what the app draws could not be watched: ${error.message}`, scope);
    return undefined;
  }
}
