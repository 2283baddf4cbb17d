import { Problem } from "../../../src/protocol/errors.ts";

/** Why typing stopped: the user may have moved the focus. */
export function interruption(pressed: number, all: number): Problem {
  return new Problem("user-active", `the user took over after ${pressed} of ${all} keys, so the rest were not sent`, {
    next: "Try again when the user has paused.",
  });
}
