import { useLayoutEffect, useState } from "preact/hooks";
import { type PageCommand, type RecipeRun, runCommand, type Status, type Tab } from "../src/extension/page-messages.ts";
import { messageOf } from "../src/protocol/errors.ts";
import {
  type Entry,
  type Frame,
  inspect,
  type Reading,
  type Showing,
  type Subject,
  type Tree,
} from "../src/protocol/inspector.ts";
import type { Method } from "../src/protocol/messages.ts";
import type { Rect } from "../src/protocol/node.ts";
import type { Result } from "../src/protocol/result.ts";
import { memory, request } from "./host.ts";

export interface State {
  status: Status;
  tab: Tab;
  subject: Subject;
  /** Absent until the helper has said what it shows. */
  showing?: Showing;
  frame?: Reading<Frame>;
  tree?: Reading<Tree>;
  /** The keys of elements. */
  selected?: string;
  hovered?: string;
  /** What the user last tried on an element. It outlasts the element, which the action may remove. */
  tried?: { verb: string; args: Record<string, unknown>; result?: Result };
  entries: Entry[];
  /** The name of the recipe whose form is open. */
  openRecipe?: string;
  /** What has been typed into the recipes' forms, by recipe and parameter. */
  drafts: Record<string, Record<string, string>>;
  runs: RecipeRun[];
  /** A picture from the timeline, shown in place of the live one. */
  still?: { frame: Frame; outline?: Rect; caption: string };
  /** Why the last thing that the user asked for was not done. */
  complaint?: string;
}

export let state: State = {
  status: { starting: true },
  tab: "elements",
  subject: {},
  entries: [],
  drafts: {},
  runs: [],
  ...memory.read(),
};
const subscribers = new Set<() => void>();

export function update(change: Partial<State>): void {
  state = { ...state, ...change };
  // The editor writes this to disk, so it holds nothing from the screen.
  const { tab, subject, openRecipe } = state;
  if (change.tab || change.subject || "openRecipe" in change)
    memory.write({ tab, subject: { ...subject, find: undefined }, openRecipe });
  for (const subscriber of subscribers) subscriber();
}

/** One field of the state. The component renders again only when that field changes. */
export function useField<Key extends keyof State>(key: Key): State[Key] {
  const [, setSeen] = useState(state[key]);
  useLayoutEffect(() => {
    const subscriber = (): void => setSeen(state[key]);
    subscribers.add(subscriber);
    subscriber();
    return () => void subscribers.delete(subscriber);
  }, [key]);
  return state[key];
}

/** Asks for something on the user's behalf. If it is refused, the reason is shown and the result is undefined. */
export async function attempt<Params, Reply>(
  method: Method<Params, Reply>,
  params: Params,
): Promise<Reply | undefined> {
  update({ complaint: undefined });
  try {
    return await request(method, params);
  } catch (error) {
    update({ complaint: messageOf(error) });
    return undefined;
  }
}

export function command(name: PageCommand, argument?: unknown): Promise<unknown> {
  return attempt(runCommand, { name, argument });
}

export const NOTHING_SHOWN = { frame: undefined, tree: undefined, selected: undefined, hovered: undefined };

export function show(subject: Subject): void {
  update({ subject, showing: undefined, still: undefined, ...NOTHING_SHOWN });
  if (!state.status.control) return;
  request(inspect, subject).catch((error: unknown) => update({ showing: { fault: messageOf(error) } }));
}
