/** What the user's own clients ask about recipes. Running and deleting go through the `recipe` verb. */
import { Problem } from "./errors.ts";
import { method, notice } from "./messages.ts";
import type { Result } from "./result.ts";
import { quote } from "./text.ts";

const NAME = /^[\p{L}\p{N}][\p{L}\p{M}\p{N} _.,'()+&-]*$/u;
const NAME_BYTES = 200;

/** A recipe's name becomes the name of its file, so it holds nothing that a path could be made of. */
export function requireName(name: string | undefined): string {
  const trimmed = name?.trim().normalize("NFC");
  if (trimmed && NAME.test(trimmed) && new TextEncoder().encode(trimmed).length <= NAME_BYTES) return trimmed;
  throw new Problem("bad-arguments", trimmed ? `${quote(trimmed)} cannot be a recipe's name` : "name is missing", {
    next: 'Give a short name of letters, digits, spaces and dashes, such as "add contact".',
  });
}

export interface ParameterInfo {
  name: string;
  description?: string;
  /** Never stored, and to be entered in a masked field. */
  secret: boolean;
  /** Without one the parameter is required. */
  default?: string;
}

export interface RecipeInfo {
  name: string;
  description?: string;
  apps: string[];
  params: ParameterInfo[];
  steps: number;
  path: string;
  /** The last run did not finish. `doubtful` means that `step`, counted from 1, may have been sent. */
  unfinished?: { step: number; doubtful: boolean };
}

export interface RecordingInfo {
  app: string;
  /** Who started it. */
  client: string;
  steps: number;
  /** It listens no more, and waits to be saved or discarded. */
  ended: boolean;
}

export interface RecipesState {
  recipes: RecipeInfo[];
  /** Files that cannot be read, each with the reason. */
  broken: { name: string; path: string; fault: string }[];
  recording?: RecordingInfo;
}

export interface Naming {
  name: string;
  description?: string;
  /** A name for each value that may vary. If left out, every typed value becomes a parameter that defaults to it. */
  params?: Record<string, string>;
}

/** Reads the files afresh, and from then on sends this connection `recipesChanged`. */
export const readRecipes = method<null, RecipesState>("recipes");
/** A recipe was saved, forgotten or run, or a recording began, grew or ended. */
export const recipesChanged = notice<RecipesState>("recipesChanged");
/** Saves the calls with these ids, from any session. A batch stands for its steps; calls that did not succeed are left out. */
export const saveCalls = method<Naming & { trails: number[] }, Result>("saveCalls");
/** There is one recording at a time. If the connection that started it closes, an editor's ends and a shell's is discarded. */
export const startRecording = method<{ app: string; window?: string }, RecordingInfo>("startRecording");
/** Saves the recording, or with null discards it. After a refusal it is still there, and can be given another name. */
export const stopRecording = method<Naming | null, Result>("stopRecording");

/** Names that differ only in case or in composition are one file on a Mac, so they are one name everywhere. */
export function nameKey(name: string): string {
  return name.trim().normalize("NFC").toLowerCase();
}
