import { createHash } from "node:crypto";
import { mkdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { nameKey } from "../../../src/protocol/recipes.ts";
import { readJson, writeJson } from "../../store.ts";
import type { Recipe } from "../store/format.ts";
import { filesIn } from "../store/store.ts";

const KEPT_MS = 3 * 24 * 3_600_000;

const schema = z.object({
  version: z.literal(1),
  recipe: z.string(),
  /** A run that is `running` on disk and not in this helper was cut short by a crash. */
  state: z.enum(["running", "stopped", "done"]),
  started: z.number(),
  /** The first step that is not known to be done, and the last that the run is to do. */
  next: z.int().min(1),
  last: z.int().min(1),
  /** A hash of the steps that have been begun, so that an edit to those is noticed. */
  begun: z.string(),
  app: z.string().optional(),
  /** The values that are not secret, kept only while the run is under way. */
  params: z.record(z.string(), z.string()).optional(),
  /** A hash of those values and the app, by which the same run is known again once they have been dropped. */
  valuesHash: z.string().optional(),
  /** The names that were given a value. Their defaults must not stand in once the values have been dropped. */
  given: z.array(z.string()),
  /** By app as the steps name it, the running copy and the tab that the run has worked in. */
  places: z.array(z.object({ app: z.string(), instance: z.string(), tab: z.string().optional() })),
  /** Step `next` may have been sent. It is `repeatable` if it only sets a state, which is read before anything is sent. */
  doubt: z.object({ repeatable: z.boolean(), heldBefore: z.boolean().optional() }).optional(),
});
export type Run = z.infer<typeof schema>;

function hash(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, 32);
}

export function begunHash({ steps }: Recipe, { next, doubt }: Pick<Run, "next" | "doubt">): string {
  return hash(steps.slice(0, doubt ? next : next - 1));
}

export function valuesHash({ started, app, params = {} }: Pick<Run, "started" | "app" | "params">): string {
  return hash([started, app, Object.entries(params).sort()]);
}

/** The last run of each recipe, on disk. */
export class Journal {
  readonly #folder: string;

  constructor(home: string) {
    this.#folder = join(home, "runs");
  }

  read(name: string): Run | undefined {
    return readJson(this.#path(name), "the journal of that run", schema);
  }

  /** Undefined also for a damaged one. */
  peek(name: string): Run | undefined {
    try {
      return this.read(name);
    } catch {
      return undefined;
    }
  }

  /** On the disk by the time it returns. */
  write(run: Run): void {
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    writeJson(this.#path(run.recipe), run);
  }

  remove(name: string): void {
    rmSync(this.#path(name), { force: true });
  }

  /** Clearing up must not keep the helper from starting, nor a recipe from running. */
  prune(): void {
    try {
      for (const path of filesIn(this.#folder).map((file) => join(this.#folder, file))) {
        if (Date.now() - statSync(path).mtimeMs > KEPT_MS) rmSync(path);
      }
    } catch (error) {
      console.error("Old runs could not be removed:", error);
    }
  }

  #path(name: string): string {
    return join(this.#folder, `${hash(nameKey(name))}.json`);
  }
}
