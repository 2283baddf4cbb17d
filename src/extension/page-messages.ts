/** What passes between the inspector page and the extension, besides the helper's own messages, which are relayed. */
import type { Entry, Subject } from "../protocol/inspector.ts";
import { type ControlState, method, notice, type Prompt } from "../protocol/messages.ts";
import type { RecipesState } from "../protocol/recipes.ts";
import type { Result } from "../protocol/result.ts";

export type Tab = "elements" | "timeline" | "recipes" | "access";

/** How long a control that has just come, moved or flipped takes no click. */
export const ARMING_MS = 500;

/** A request has an `id`, which its reply echoes. A notice has none. */
export interface Envelope {
  id?: number;
  method?: string;
  params?: unknown;
  reply?: unknown;
  error?: string;
}

/** Without `control` there is no connection to the helper, and `fault` may say why. */
export interface Status {
  control?: ControlState;
  recipes?: RecipesState;
  /** Agents are paused, which is known also while no helper runs. */
  paused?: boolean;
  starting?: boolean;
  fault?: string;
}

export interface Destination {
  tab?: Tab;
  subject?: Subject;
}

export interface RecipeRequest {
  action: "run" | "resume";
  name: string;
  range?: string;
  params: Record<string, string>;
}

/** Without a `result` it is under way. */
export interface RecipeRun extends RecipeRequest {
  result?: Result;
  /** Epoch milliseconds. */
  started: number;
}

/** Completes "wants to …". An answer about access covers the whole app or site, whatever the first action is. */
export function wishOf({ kind, action, app, origin }: Prompt): string {
  return kind === "access" ? `use ${[origin, app?.name].filter(Boolean).join(" in ")}` : action;
}

/** The commands that the page may run. */
export const PAGE_COMMANDS = [
  "inspect",
  "allow",
  "checkPermissions",
  "connectClient",
  "openAuditLog",
  "openConfig",
  "openFaultyFile",
  "record",
  "stopRecording",
  "saveCalls",
  "editRecipe",
  "deleteRecipe",
] as const;
export type PageCommand = (typeof PAGE_COMMANDS)[number];

/** The page has loaded, or the user asks for the helper to be started. */
export const ready = method<null, null>("page.ready");
export const runCommand = method<{ name: PageCommand; argument?: unknown }, null>("page.command");
export const runVerb = method<{ verb: string; args: Record<string, unknown> }, Result>("page.verb");
export const runRecipe = method<RecipeRequest, null>("page.recipe");
export const copyText = method<{ text: string }, null>("page.copy");

export const statusChanged = notice<Status>("page.status");
/** A feed from the helper has begun, with this timeline. The page then says what to inspect. */
export const feedOpened = notice<Entry[]>("page.feed");
/** The last run of each recipe from this page. The extension keeps them, since a hidden page is unloaded. */
export const runsChanged = notice<RecipeRun[]>("page.runs");
export const navigated = notice<Destination>("page.navigate");
