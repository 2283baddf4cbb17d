/** Timers of our own, kept apart from those that the page sets. */

let ownTimers = 0;

export function startTimer(run: () => void, ms: number): number {
  ownTimers++;
  return window.setTimeout(run, ms);
}

export function startFrame(run: () => void): number {
  ownTimers++;
  return requestAnimationFrame(run);
}

/** How many timers and animation frames the page has asked for. All worlds number theirs from the same counters. */
export function timerCount(): number {
  const [timer, frame] = [startTimer(() => {}, 0), startFrame(() => {})];
  clearTimeout(timer);
  cancelAnimationFrame(frame);
  return timer + frame - ownTimers;
}

export function nextTask(priority: "user-blocking" | "user-visible" = "user-visible"): Promise<void> {
  const { scheduler } = window as unknown as {
    scheduler: { postTask(run: () => void, options: object): Promise<void> };
  };
  return scheduler.postTask(() => {}, { priority });
}
