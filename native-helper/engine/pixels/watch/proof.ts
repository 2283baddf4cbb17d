/** Which changes of pixels show that an input did something. */
import { centre, contains, type Point, type Rect } from "../../../../src/protocol/node.ts";
import { encloses, grow, overlap } from "../../../../src/protocol/rect.ts";
import type { Input } from "../../../drivers/driver.ts";
import { beyondLooks, type Patch } from "../../../imaging/diff.ts";
import { isClockTick } from "../../action/noise/changes.ts";
import type { CallContext } from "../../context.ts";
import { scaleOf, unitsOf } from "../capture.ts";
import { asRead, type Line } from "../ocr/text.ts";
import type { Motion } from "./motion.ts";
import type { Frame, FrameSampler, TextChange } from "./sampler.ts";

/** A tooltip opens within this many units of the pointer. */
const TOOLTIP_REACH = 48;
const TOOLTIP_HEIGHT = 60;
const CONTROL_HEIGHT = 100;
/** Text on a moving ground must be read this surely for a difference to mean anything. */
const SURE = 0.6;

export interface PixelWatch {
  sampler: FrameSampler;
  motion: Motion;
  input: Input;
  baseline: Frame;
  /** Where the pointer is, and where it was for the input before. */
  pointers: (Point | undefined)[];
  /** The pointer was in place before the baseline was taken. */
  approached: boolean;
  /** The field whose text the typing is to take the place of. */
  replaced?: Rect;
}

export interface PixelFinding {
  /** The parts, in pixels, whose change this input accounts for. */
  effects: Rect[];
  /** Something changed that can be told only by watching longer. */
  undecided: boolean;
  /** What changed and was discounted, in words. */
  discounted: Set<string>;
}

function within(changes: TextChange[], area: Rect): TextChange[] {
  return changes.filter(({ before, after }) => [before, after].some((line) => line && overlap(line.bounds, area)));
}

/** Why a change says nothing of the input, whenever it came. */
function whyDiscounted(patch: Patch, texts: TextChange[], now: Frame, watch: PixelWatch): string | undefined {
  const { sampler, motion, input, baseline, pointers, approached } = watch;
  const isNear = (bounds: Rect, reach: number): boolean =>
    pointers.some((point) => point && contains(grow(unitsOf(now, bounds), reach), point));
  if (patch.kind === "caret") return "a caret";
  if (texts.length > 0 && sampler.asChanges(texts).every(isClockTick)) return "a clock";
  if (input.kind === "press" || input.kind === "drag" || input.kind === "submit") return undefined;
  // Where the pointer could not be put in place first, any change of the control under it may be a hover look.
  const hovered = !approached && texts.length === 0 && isNear(patch.bounds, 8);
  // The control that loses the focus may be anywhere.
  const mayRestyle = (face: Rect): boolean =>
    unitsOf(now, face).height <= CONTROL_HEIGHT ||
    (isNear(face, 8) && face.width * face.height < (now.size.width * now.size.height) / 4);
  const rest = hovered ? [] : beyondLooks(baseline.image, now.image, patch, scaleOf(now), mayRestyle);
  if (rest.length === 0) return "the look of a control";
  if (input.kind === "hover" || texts.length === 0 || texts.some(({ before, after }) => before && after))
    return undefined;
  // A tooltip's delay runs from when the pointer came, so it may open or close at any time after the press.
  const tip = rest.find(
    ({ bounds, face }) =>
      face && unitsOf(now, bounds).height <= TOOLTIP_HEIGHT && isNear(bounds, TOOLTIP_REACH) && !isNear(bounds, 0),
  );
  const onlyTip = tip && rest.every(({ bounds }) => encloses(grow(tip.bounds, 8), bounds));
  const late = motion.grewLate(patch.bounds) && isNear(patch.bounds, TOOLTIP_REACH);
  return onlyTip || late ? "what may be a tooltip" : undefined;
}

export async function weighPixels(now: Frame, watch: PixelWatch, context: CallContext): Promise<PixelFinding> {
  const { sampler, motion, baseline } = watch;
  const finding: PixelFinding = { effects: [], undecided: false, discounted: new Set() };
  const patches = sampler.patches(baseline, now).filter((patch) => {
    // Reading takes long, and the watch must stay close, so it is left until the timing allows an effect.
    const stability = patch.kind === "caret" ? "stable" : motion.stability(patch.bounds, true, now.at);
    if (stability === "noise") finding.discounted.add("an animation");
    finding.undecided ||= stability === "undecided";
    return stability === "stable";
  });
  const readable = patches.filter(({ kind }) => kind === "content");
  const changes = await sampler.textChanges(baseline, now, readable, context);
  for (const patch of patches) {
    const texts = patch.kind === "content" ? within(changes, unitsOf(now, patch.bounds)) : [];
    const why = whyDiscounted(patch, texts, now, watch);
    if (why) finding.discounted.add(why);
    else if (motion.stability(patch.bounds, texts.some(isSure), now.at) === "stable")
      finding.effects.push(patch.bounds);
    else finding.undecided = true;
  }
  return finding;
}

/** Not a line that something passing over it has hidden in part. */
function isSure({ before, after }: TextChange): boolean {
  if (!after || [before, after].some((line) => line && line.confidence < SURE)) return false;
  return (
    !before || !(asRead(before.text).includes(asRead(after.text)) || asRead(after.text).includes(asRead(before.text)))
  );
}

/** On a ground that keeps moving: the text that had changed by `early`, right after the input, and still reads so. */
export async function lastingText(
  early: Frame,
  now: Frame,
  watch: PixelWatch,
  context: CallContext,
): Promise<TextChange[]> {
  const { sampler, baseline } = watch;
  const since = (frame: Frame): Promise<TextChange[]> =>
    sampler.textChanges(
      baseline,
      frame,
      sampler.patches(baseline, frame).filter(({ kind }) => kind === "content"),
      context,
    );
  const first = (await since(early)).filter(isSure);
  const isOld = ({ text, bounds }: Line): boolean =>
    first.some(({ after }) => after?.text === text && overlap(after.bounds, bounds));
  const lasting =
    first.length === 0 ? [] : (await since(now)).filter((change) => isSure(change) && isOld(change.after as Line));
  return lasting.filter((change) => !sampler.asChanges([change]).every(isClockTick));
}

/** Typed text is believed only when all of it can be read where it could not before, or alone in the field that it replaces. */
export async function readsBack(
  text: string,
  now: Frame,
  { sampler, baseline, replaced }: PixelWatch,
  context: CallContext,
): Promise<boolean> {
  const wanted = asRead(text);
  const times = async (frame: Frame): Promise<number> =>
    (await sampler.lines(frame, context))
      .map((line) => asRead(line.text))
      .join("")
      .split(wanted).length;
  if (replaced) {
    const inside = (await sampler.lines(now, context)).filter(({ bounds }) => contains(replaced, centre(bounds)));
    // The last thing in a field may be the arrow of its list.
    return inside.some((line, at) => at === 0 && asRead(line.text) === wanted);
  }
  return wanted !== "" && (await times(now)) > (await times(baseline));
}
