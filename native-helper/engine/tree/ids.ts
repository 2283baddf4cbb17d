import { join } from "node:path";
import * as z from "zod";
import { readJson, writeJson } from "../../store.ts";

const BLOCK = 2_000;
const schema = z.object({ version: z.literal(1), e: z.int().min(0), s: z.int().min(0) });
type Prefix = "e" | "s";

/** Numbers for refs (`e`) and pictures (`s`). They are reserved on disk in blocks, so that a restart reuses none. */
export class Ids {
  readonly #path: string;
  readonly #used: Record<Prefix, number>;
  readonly #reserved: Record<Prefix, number>;

  constructor(home: string) {
    this.#path = join(home, "ids.json");
    try {
      const { e = 0, s = 0 } = readJson(this.#path, "ids.json", schema) ?? {};
      this.#used = { e, s };
    } catch {
      // The count is lost. The clock gives a number far above any that was handed out.
      const now = Math.floor(Date.now() / 1000);
      this.#used = { e: now, s: now };
    }
    this.#reserved = { ...this.#used };
  }

  next(prefix: Prefix): string {
    if (++this.#used[prefix] > this.#reserved[prefix]) {
      this.#reserved[prefix] += BLOCK;
      this.#save(this.#reserved);
    }
    return `${prefix}${this.#used[prefix]}`;
  }

  /** Hands back what is left of the blocks, which keeps refs short. */
  close(): void {
    if (this.#reserved.e > this.#used.e || this.#reserved.s > this.#used.s) this.#save(this.#used);
  }

  #save(counts: Record<Prefix, number>): void {
    try {
      writeJson(this.#path, { version: 1, ...counts });
    } catch (error) {
      console.error("Refs could not be reserved:", error);
    }
  }
}
