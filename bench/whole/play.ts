/** Plays a whole job with one tool as a model would have to, and counts what that costs. */
import { setTimeout as delay } from "node:timers/promises";
import { type Entrant, inTime, type Reply, type Score, type Step, until } from "../race.ts";

export interface Target {
  /** In ARIA's words. */
  role: string;
  name?: string;
  /** The text of the list item that it is in. */
  item?: string;
  /** Its place among those of its role, from 1. */
  nth?: number;
  inDialog?: boolean;
}

export type Action =
  | { do: "open"; url: string }
  | { do: "click" | "double-click" | "tick"; on: Target }
  | { do: "fill" | "choose"; on: Target; text: string }
  /** Fills a field, and presses Enter. */
  | { do: "submit"; on: Target; text: string }
  /** Types over what the focused field holds, and presses Enter. */
  | { do: "retype"; text: string }
  | { do: "press"; keys: string }
  /** Types into a sheet's current cell, and presses Enter. */
  | { do: "enter"; on: Target; text: string }
  /** Waits for a text that the goal names. */
  | { do: "wait"; text: string }
  /** Reads only the part that holds a text. */
  | { do: "find"; text: string };

export interface WholeJob {
  /** What the user asks for. A name in it may be used before any reply has shown it. */
  goal: string;
  /** Each holds what a model can plan at once, from the goal and the replies so far. */
  turns: Action[][];
  /** What the replies to the last turn must hold: the answer, or the sign of success. */
  shows?: string;
}

/** What a model must read before it can go on. */
export interface Wanted {
  texts: string[];
  /** Those of the next turn. */
  targets: Target[];
  /** A list of the controls would do, without the text around them. */
  controlsOnly: boolean;
  /** The sign of success, if the goal names it, so that waiting for it is look enough. */
  echo?: string;
  /** The turn finishes the job. */
  last?: boolean;
}

export interface Player {
  /** Does a turn in as few calls as the tool allows, and learns what came of it. With no actions it only looks. */
  turn(actions: Action[], wanted: Wanted): Promise<unknown>;
}

/** Makes one call, counts it, and resolves to the reply's text. */
export type Ask = (call: Step) => Promise<string>;

export interface Contender<Place> extends Pick<Entrant, "name" | "kind"> {
  enter(ask: Ask, place: Place): Player;
}

export const control = (role: string, name?: string, item?: string): Target => ({ role, name, item });
export const click = (role: string, name: string): Action => ({ do: "click", on: { role, name } });

/** Off the clock before each call, in place of a model's turn. */
const THINKING_MS = 250;
/** After the first look at an app. Deskhand would else spend the rest of a second learning what changes by itself. */
const FIRST_READING_MS = 1_000;
const MOST_LOOKS = 3;

function wantedAfter({ goal, turns, shows }: WholeJob, index: number): Wanted {
  const next = turns[index + 1];
  const echo = shows && goal.includes(shows) ? shows : undefined;
  if (!next) return { texts: shows ? [shows] : [], targets: [], controlsOnly: !shows, echo, last: true };
  const targets = next.flatMap((action) => ("on" in action ? [action.on] : []));
  return {
    texts: targets.flatMap(({ name }) => (name && !goal.includes(name) ? [name] : [])),
    targets,
    controlsOnly: targets.every(({ role, item }) => role !== "text" && !item),
  };
}

/** `isDone` asks the app, and not the tool. */
export async function play<Place>(
  job: WholeJob,
  { name, kind, enter }: Contender<Place>,
  place: Place,
  isDone: () => unknown,
): Promise<Score> {
  const score = { name, kind, calls: 0, bytes: 0, ms: 0 };
  let read = "";
  let pictured = false;
  let error: string | undefined;
  const player = enter(async (call) => {
    await delay(THINKING_MS);
    const started = performance.now();
    const { text, image } = await inTime(
      call().catch(({ message }: Error): Reply => {
        error = message;
        return { text: message };
      }),
    );
    const ms = performance.now() - started;
    if (process.env.REPLIES) console.error(`--- ${name}, ${ms.toFixed(0)} ms\n${text}`);
    score.calls++;
    score.ms += ms;
    score.bytes += Buffer.byteLength(text) + (image?.length ?? 0);
    read += text;
    pictured = image !== undefined;
    return text;
  }, place);
  try {
    for (const [index, actions] of job.turns.entries()) {
      const wanted = wantedAfter(job, index);
      if (index === job.turns.length - 1) read = "";
      error = undefined;
      await player.turn(actions, wanted);
      // A tool may report an error for an action that worked, which a model finds out by looking.
      if (error) await player.turn([], wanted);
      if (actions.length === 0) await delay(FIRST_READING_MS);
      const unread = (): string[] => wanted.texts.filter((text) => !pictured && !read.includes(text));
      for (let looks = 0; unread().length > 0; looks++) {
        if (looks === MOST_LOOKS) throw new Error(`No reply showed "${unread()[0]}"`);
        await player.turn([], { ...wanted, texts: unread(), controlsOnly: wanted.controlsOnly && looks === 0 });
      }
    }
    await until("the job's outcome", isDone, 100, 3_000);
    return score;
  } catch (fault) {
    return { ...score, failure: [(fault as Error).message, error].filter(Boolean).join(": ") };
  }
}
