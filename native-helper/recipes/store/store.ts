import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import type * as z from "zod";
import { messageOf, Problem } from "../../../src/protocol/errors.ts";
import { LIMITS } from "../../../src/protocol/limits.ts";
import { nameKey, requireName } from "../../../src/protocol/recipes.ts";
import { quote } from "../../../src/protocol/text.ts";
import { StoredFile, writeBytes, writeJson } from "../../store.ts";
import { jsonSchema, type Recipe, recipeSchema, validateRecipe } from "./format.ts";

const EXTENSION = /\.json$/i;

export const wholeRecipe: z.ZodType<Recipe> = recipeSchema.superRefine((recipe, context) => {
  try {
    validateRecipe(recipe as Recipe);
  } catch (error) {
    context.addIssue({ code: "custom", message: messageOf(error) });
  }
}) as z.ZodType<Recipe>;

export interface Stored {
  name: string;
  path: string;
  recipe: Recipe;
}

/** The files of a folder, which need not exist. */
export function filesIn(folder: string): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true })
      .filter((entry) => (entry.isFile() || entry.isSymbolicLink()) && !entry.name.startsWith("."))
      .map(({ name }) => name)
      .sort();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return [];
    throw new Problem("bad-file", `a folder cannot be read: ${messageOf(error)}`, { next: "Ask the user." });
  }
}

/** The recipes, one file each. A name is only ever compared with the folder's list, so it cannot lead out of it. */
export class RecipeStore {
  readonly #home: string;
  readonly #folder: string;
  #files = new Map<string, StoredFile<Recipe | undefined>>();

  constructor(home: string) {
    this.#home = home;
    this.#folder = join(home, "recipes");
  }

  all(): { stored: Stored[]; broken: { name: string; path: string; fault: string }[] } {
    const stored: Stored[] = [];
    const broken: { name: string; path: string; fault: string }[] = [];
    for (const [name, file] of this.#list()) {
      try {
        const recipe = file.read();
        if (recipe) stored.push({ name, path: file.path, recipe });
      } catch (error) {
        broken.push({ name, path: file.path, fault: messageOf(error) });
      }
    }
    return { stored, broken };
  }

  get(wanted: string | undefined): Stored {
    const [name, file] = this.#named(wanted);
    const recipe = file.read();
    if (!recipe) throw new Problem("not-found", `the recipe ${quote(name)} has just been removed`);
    return { name, path: file.path, recipe };
  }

  /** One that is replaced may have been edited by hand, so it is kept beside the new one. */
  put(name: string, recipe: Recipe): { path: string; replaced: boolean } {
    const contents = { $schema: "../recipe.schema.json", ...recipe };
    if (Buffer.byteLength(JSON.stringify(contents, null, 2)) >= LIMITS.messageBytes) {
      throw new Problem("too-large", "the recipe holds too much text", { next: "Make the long texts parameters." });
    }
    const [, old] = this.#find(name) ?? [];
    const path = old?.path ?? join(this.#folder, `${name}.json`);
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    if (existsSync(path)) writeBytes(`${path}.bak`, readFileSync(path));
    writeJson(join(this.#home, "recipe.schema.json"), jsonSchema());
    writeJson(path, contents);
    return { path, replaced: old !== undefined };
  }

  /** `keep` leaves it as a .bak file, for the user to get back. */
  remove(wanted: string | undefined, keep: boolean): string {
    const [name, { path }] = this.#named(wanted);
    if (keep) renameSync(path, `${path}.bak`);
    else for (const each of [path, `${path}.bak`]) rmSync(each, { force: true });
    return name;
  }

  #list(): Map<string, StoredFile<Recipe | undefined>> {
    const files = filesIn(this.#folder).filter((file) => EXTENSION.test(file));
    this.#files = new Map(
      files.map((file) => {
        const [name, path] = [file.replace(EXTENSION, ""), join(this.#folder, file)];
        const known = this.#files.get(name);
        return [
          name,
          known?.path === path ? known : new StoredFile(path, `the recipe ${quote(name)}`, wholeRecipe, undefined),
        ];
      }),
    );
    return this.#files;
  }

  #find(wanted: string): [string, StoredFile<Recipe | undefined>] | undefined {
    const all = [...this.#list()];
    return all.find(([name]) => name === wanted) ?? all.find(([name]) => nameKey(name) === nameKey(wanted));
  }

  #named(wanted: string | undefined): [string, StoredFile<Recipe | undefined>] {
    const found = this.#find(wanted ?? requireName(wanted));
    if (found) return found;
    const lines = [...this.#files.keys()].slice(0, 20).map((name) => quote(name));
    throw new Problem("not-found", `there is no recipe ${quote(wanted ?? "")}`, {
      next: lines.length > 0 ? "Use find, or one of:" : "None has been saved yet.",
      lines,
    });
  }
}
