/** What Deskhand is asked for each verb, and how the app shows that it was done. The panel and its page take the same. */
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { mustHold, type Reply, until } from "./race.ts";
import type { Home } from "./servers.ts";

/** An MCP tool and its arguments. */
export type Request = [tool: string, args: object];

export interface Job<State = any> {
  /** Given the app's state beforehand. The runner adds `app`. */
  request(before: State): Request;
  /** Holds once the app has had the effect, exactly once. */
  done?(now: State, before: State): boolean;
  /** Text that the reply must hold. */
  shows?(before: State): string;
  /** In a native app it needs the real pointer or keyboard. */
  foreground?: boolean;
  /** The user is asked first. */
  prompts?: boolean;
}

export interface PanelState {
  pid: number;
  count: number;
  keys: number;
  drops: number;
  hovered: string;
  name: string;
  gift: boolean;
  /** Only the native panel has these checkboxes. */
  options: boolean[];
  copies: number;
  scroll: number;
  width: number;
  clipboard: string | null;
}

/** Throws unless the reply and the app's own state show that the job was done. */
export async function mustBeDone<State>(
  job: Omit<Job<State>, "request">,
  reply: Reply,
  before: State,
  state: () => Promise<State>,
): Promise<void> {
  if (job.shows) mustHold(reply, job.shows(before));
  if (job.done) await until("the app to show the effect", async () => job.done?.(await state(), before));
}

export const otherTip = ({ hovered }: PanelState): string => (hovered === "North" ? "South" : "North");
export const wider = ({ width }: PanelState): number => width + 10;
/** Another text than this one, of about the same length. */
export const otherText = (text: string | null): string => `Ada Lovelace ${Number(/\d*$/.exec(text ?? "")?.[0]) + 1}`;

export const ADD = { target: 'button "Add one"' };
const typing = (text: string): object => ({ target: 'textbox "Name"', text });
const formSteps = (name: string): object[] => [
  { verb: "type", ...typing(name) },
  { verb: "click", ...ADD },
  { verb: "click", ...ADD },
];
const formDone = (now: PanelState, before: PanelState): boolean =>
  now.name === otherText(before.name) && now.count === before.count + 2;

export function storeRecipe({ DESKHAND_HOME }: Home): void {
  const recipe = { version: 1, app: "Panel", params: { name: {} }, steps: formSteps("{{name}}") };
  mkdirSync(join(DESKHAND_HOME, "recipes"), { recursive: true });
  writeFileSync(join(DESKHAND_HOME, "recipes/form.json"), JSON.stringify(recipe));
}

export const JOBS = {
  apps: { request: () => ["apps", {}], shows: () => "Panel" },
  snapshot: { request: () => ["snapshot", {}], shows: ({ count }) => `Count ${count}` },
  check: { request: () => ["check", ADD] },
  click: { request: () => ["click", ADD], done: (now, before) => now.count === before.count + 1 },
  type: {
    request: ({ name }) => ["type", typing(otherText(name))],
    done: (now, before) => now.name === otherText(before.name),
  },
  set: {
    request: ({ gift }) => ["set", { target: 'checkbox "Gift"', value: !gift }],
    done: (now, before) => now.gift !== before.gift,
  },
  press: {
    foreground: true,
    request: () => ["press", { target: 'textbox "Name"', keys: "f2" }],
    done: (now, before) => now.keys === before.keys + 1,
  },
  hover: {
    foreground: true,
    request: (before) => ["hover", { target: `button "${otherTip(before)}"` }],
    done: (now, before) => now.hovered === otherTip(before),
  },
  scroll: {
    request: () => ["scroll", { target: "Lines", direction: "down" }],
    done: (now, before) => now.scroll > before.scroll + 100,
  },
  drag: {
    foreground: true,
    request: () => ["drag", { target: "Card", to: "Tray", duration: 0 }],
    done: (now, before) => now.drops === before.drops + 1,
  },
  act: {
    request: () => ["act", { target: 'spinbutton "Copies"', action: "increment" }],
    done: (now, before) => now.copies === before.copies + 1,
  },
  window: {
    request: (before) => ["window", { action: "resize", width: wider(before), height: 600 }],
    done: (now, before) => now.width === wider(before),
  },
  clipboard: {
    request: ({ clipboard }) => ["clipboard", { app: undefined, text: otherText(clipboard) }],
    done: (now, before) => now.clipboard === otherText(before.clipboard),
  },
  batch: { request: ({ name }) => ["batch", { steps: formSteps(otherText(name)) }], done: formDone },
  recipe: {
    request: ({ name }) => ["recipe", { action: "run", name: "form", params: { name: otherText(name) } }],
    done: formDone,
  },
} satisfies Record<string, Job<PanelState>>;

/** This many characters of prose, in lines, and another text for each seed. */
export function prose(length: number, seed: unknown): string {
  const line = (_: unknown, n: number): string =>
    `${seed}.${n} The quick brown fox jumps over the lazy dog, again and again.\n`;
  return `${Array.from({ length: length / 60 }, line)
    .join("")
    .slice(0, length - 3)}END`;
}
