/** Timers of our own, kept apart from those that the page sets. */

let ownTimers = 0;
let ownFrames = 0;

export function startTimer(run: () => void, ms: number): number {
  ownTimers++;
  return window.setTimeout(run, ms);
}

export function startFrame(run: () => void): number {
  ownFrames++;
  return requestAnimationFrame(run);
}

/** How many timers the page has set. All worlds number theirs from the same counter. */
export function timerCount(): number {
  const timer = startTimer(() => {}, 0);
  clearTimeout(timer);
  return timer - ownTimers;
}

/** The same for animation frames. */
export function frameCount(): number {
  const frame = startFrame(() => {});
  cancelAnimationFrame(frame);
  return frame - ownFrames;
}

export function nextTask(priority: "user-blocking" | "user-visible" = "user-visible"): Promise<void> {
  const { scheduler } = window as unknown as {
    scheduler: { postTask(run: () => void, options: object): Promise<void> };
  };
  return scheduler.postTask(() => {}, { priority });
}

export function nextFrame(): Promise<void> {
  // A frame that is not drawn gets no animation frames.
  return new Promise((resolve) => {
    startFrame(() => nextTask().then(resolve));
    startTimer(resolve, 100);
  });
}
