import { writeSync } from "node:fs";
import { HelperClient } from "../client/client.ts";
import type { Identity } from "../protocol/messages.ts";
import { defaultHome } from "../shared/home.ts";

/** All calls from a shell share one session. */
export const SHELL: Identity = { client: "Command line", session: "shell", role: "shell" };

export function shellClient(): HelperClient {
  return new HelperClient({ home: defaultHome(), dist: import.meta.dirname, identity: SHELL });
}

let queued = false;

/** Writes a line without setting up `process.stdout`, which costs a short call a tenth of its time. */
export function print(text: string, descriptor: 1 | 2 = 1): void {
  const bytes = Buffer.from(`${text}\n`);
  for (let done = 0; done < bytes.length; ) {
    try {
      done += writeSync(descriptor, bytes, done);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EAGAIN") return;
      queued = true;
      (descriptor === 1 ? process.stdout : process.stderr).write(bytes.subarray(done));
      return;
    }
  }
}

/** Ends the process now if all that was printed has gone out. Winding down by itself costs a short call a twentieth. */
export function exitIfPrinted(code: number): void {
  if (!queued) process.exit(code);
}
