import { Problem } from "./errors.ts";
import { LIMITS } from "./limits.ts";

/** Refuses arguments before anything that recurses, such as `JSON.stringify`, meets them. */
export function requireShallow(args: object): void {
  let level: object[] = [args];
  for (let depth = 0; level.length > 0; depth++) {
    if (depth === LIMITS.nesting) {
      throw new Problem("too-large", `the arguments are nested more than ${LIMITS.nesting} levels deep`, {
        next: "No verb needs more than four.",
      });
    }
    level = level.flatMap((each) => Object.values(each).filter((value) => typeof value === "object" && value));
  }
}
