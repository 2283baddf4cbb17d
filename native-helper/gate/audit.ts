import { appendFileSync, renameSync, statSync } from "node:fs";
import { logPath } from "../../src/shared/home.ts";

const ROTATE_BYTES = 10 * 1024 * 1024;

/** One JSON line for each call and each decision of the user's. It never holds typed text or screen content. */
export class Audit {
  readonly #path: string;

  constructor(home: string) {
    this.#path = logPath(home, "audit.jsonl");
  }

  /** A log that cannot be written must not change the status of a call that has already happened. */
  record(entry: Record<string, unknown>): void {
    try {
      const size = statSync(this.#path, { throwIfNoEntry: false })?.size ?? 0;
      if (size > ROTATE_BYTES) renameSync(this.#path, `${this.#path}.1`);
      const line = JSON.stringify({ version: 1, time: new Date().toISOString(), ...entry });
      appendFileSync(this.#path, `${line}\n`, { mode: 0o600 });
    } catch (error) {
      console.error("The audit log could not be written:", error);
    }
  }
}
