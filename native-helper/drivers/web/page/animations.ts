/** Animations that move or fade something, and that will end soon. Until then, what shows is not yet settled. */
import { nextFrame } from "./timers.ts";

const MOVING = /transform|translate|scale|opacity|visibility|display|height|width|top|left|right|bottom|margin|rows/i;
const BRIEF_MS = 1500;

function isBrief(animation: Animation, concerns: (element: Element) => boolean): boolean {
  const { effect, playState, playbackRate, currentTime, timeline } = animation;
  if (!(effect instanceof KeyframeEffect) || !effect.target || effect.pseudoElement) return false;
  if (playState !== "running" || playbackRate === 0 || !(timeline instanceof DocumentTimeline)) return false;
  const { duration, endTime } = effect.getComputedTiming();
  // The end of a long one is a deadline, as in the bar of a notice that can still be undone.
  if (!(Number(endTime) - Number(currentTime) < BRIEF_MS && Number(duration) < BRIEF_MS)) return false;
  const properties = effect.getKeyframes().flatMap(Object.keys);
  const moves = properties.some((name) => MOVING.test(name) && !/color|radius|outline|border/i.test(name));
  return moves && concerns(effect.target);
}

/** Skips to their end, and lets the page hear of that as it would have in time. Resolves to whether there were any. */
export async function finishAnimations(concerns: (element: Element) => boolean): Promise<boolean> {
  const brief = document.getAnimations().filter((animation) => isBrief(animation, concerns));
  for (const animation of brief) animation.finish();
  if (brief.length > 0) await nextFrame();
  return brief.length > 0;
}
