/** Knows at any moment whether the code that is running was set off by the input. */
import type { WorkKind } from "./bridge.ts";
import { Listening } from "./listening.ts";
import { frameCount, nextTask, startFrame, timerCount } from "./timers.ts";

/** `LIKELY` is for a message that follows one the input sent: it may be the reply, or it may have been due anyway. */
export const NONE = 0;
export const LIKELY = 1;
export const CERTAIN = 2;
export type Level = typeof NONE | typeof LIKELY | typeof CERTAIN;

/**
 * Nothing announces the end of a task. But microtasks run in order, so a chain of this many outlasts the promise
 * chains that the task started, and still ends before any other task can begin.
 */
const TAIL = 400;

export interface Work {
  kind: WorkKind;
  level: Level;
  due: number;
}

export interface CauseHost {
  /** How sure it is that the input led to this event, which is not one of the input's own. */
  infer(event: Event | undefined): Level;
  /** The input's code has begun or ceased to run. */
  onSpan(level: Level, open: boolean): void;
}

/** An animation frame of ours that comes before all those that the input's code goes on to ask for. */
interface FirstFrame {
  handle: number;
  /** The work that those frames are, once it is known that there are any. */
  work?: number;
}

let lastId = 0;

export class Cause {
  readonly pending = new Map<number, Work>();
  begun = 0;
  /** When the input last set a timer through a function that the page had taken hold of before it was wrapped. */
  hiddenTimerAt = 0;
  #nextTimer = 0;
  #nextFrame = 0;
  #firstFrame: FirstFrame | undefined;
  /** The animation frames that are running were asked for by the input. */
  #inFrames = false;
  readonly #levels = new Map<number, Level>();
  readonly #events = new Set<Event>();
  readonly #host: CauseHost;
  #level: Level = NONE;
  #span: Level = NONE;
  #hops = 0;

  constructor(host: CauseHost) {
    this.#host = host;
  }

  /** Without drawing conclusions from the current event. */
  get running(): Level {
    for (const event of this.#events) if (event.eventPhase !== Event.NONE) return CERTAIN;
    return this.#inFrames ? CERTAIN : this.#level;
  }

  level(): Level {
    const level = this.running || this.#host.infer(window.event);
    if (level) this.enter(level);
    else this.closeSpan();
    return level;
  }

  /** The rest of this task is the input's. */
  enter(level: Level): void {
    if (!level) return;
    if (!this.#span) {
      this.#span = level;
      this.#nextTimer = timerCount();
      this.#nextFrame = frameCount();
      this.#firstFrame = level === CERTAIN ? this.#openFrames() : undefined;
      this.#host.onSpan(level, true);
    }
    if (level > this.#level) this.#level = level;
    const idle = this.#hops === 0;
    this.#hops = TAIL;
    if (idle) void this.#runOut();
  }

  /** Every listener for this event is the input's. */
  adopt(event: Event): void {
    if (this.#events.has(event)) return;
    this.#events.add(event);
    this.enter(CERTAIN);
    const path = event.bubbles ? event.composedPath() : event.composedPath().slice(0, 1);
    const passing = new Listening();
    const passed = (seen: Event): void => {
      if (seen !== event || (!event.cancelBubble && event.currentTarget !== path.at(-1))) return;
      this.#events.delete(event);
      this.enter(CERTAIN);
    };
    for (const target of path) passing.add(target, event.type, passed, { passive: true });
    void nextTask("user-blocking").then(() => {
      passing.end();
      this.#events.delete(event);
      this.closeSpan();
    });
  }

  begin(kind: WorkKind, delay: number): number {
    const cause = this.level();
    if (!cause) return 0;
    if (kind === "timer") this.#nextTimer++;
    if (kind === "frame") this.#nextFrame++;
    return this.#add(kind, kind === "reply" ? LIKELY : cause, delay);
  }

  #add(kind: WorkKind, level: Level, delay: number): number {
    this.begun++;
    this.#levels.set(++lastId, level);
    this.pending.set(lastId, { kind, level, due: performance.now() + delay });
    return lastId;
  }

  levelOf(id: number): Level {
    return this.#levels.get(id) ?? NONE;
  }

  closeSpan(): void {
    const level = this.#span;
    if (!level || this.running) return;
    this.#span = NONE;
    if (level === CERTAIN && timerCount() > this.#nextTimer) this.hiddenTimerAt = Date.now();
    if (this.#firstFrame) this.#closeFrames(this.#firstFrame);
    this.#host.onSpan(level, false);
  }

  /**
   * Many libraries take hold of `requestAnimationFrame` as they load, where no wrapper sees them. But frames run in the
   * order in which they were asked for, so those between two of ours, one at each end of a span, are that span's.
   */
  #openFrames(): FirstFrame {
    const first: FirstFrame = {
      handle: startFrame(() => {
        this.#inFrames = first.work !== undefined && this.pending.has(first.work);
        if (this.#inFrames) this.enter(CERTAIN);
      }),
    };
    return first;
  }

  #closeFrames(first: FirstFrame): void {
    if (frameCount() <= this.#nextFrame) {
      cancelAnimationFrame(first.handle);
      return;
    }
    const work = this.#add("frame", CERTAIN, 0);
    first.work = work;
    startFrame(() => {
      this.pending.delete(work);
      this.#inFrames = false;
      this.closeSpan();
    });
  }

  async #runOut(): Promise<void> {
    while (this.#hops > 0) {
      await undefined;
      this.#hops--;
    }
    this.#level = NONE;
    this.closeSpan();
  }
}
