/**
 * Runs in the page's own world before its scripts. While the page loads, it notes the calls that have the browser ask
 * the user. It defines no global, and puts every function back.
 */
import type { Question } from "../../measurements.ts";
import { applyPatches, listen, removePatches, wrap } from "./patches.ts";
import { ASKING_CALLS, asking, DECIDING_MS, isSilent } from "./questions.ts";

/** Nobody asks a page that the user has gone to. Its functions are put back this long after it has loaded. */
const UNASKED_MS = 3000;

export function install(eventName: string): void {
  const wait = setTimeout.bind(window);
  const outcomes: Promise<Question | undefined>[] = [];
  for (const call of ASKING_CALLS) {
    wrap(call.owner, call.methods, (proceed, args) => {
      if (isSilent(call, args)) return proceed();
      let resolve = (_open?: Question): void => {};
      // A call that is allowed but slow, such as a fix of the location, is not waited for.
      wait(() => resolve(), 2 * DECIDING_MS);
      outcomes.push(
        new Promise((settle) => {
          resolve = settle;
        }),
      );
      return asking(call, args, proceed, ({ open }) => resolve(open && call.about));
    });
  }
  listen(window, eventName, ({ detail }: CustomEvent<{ open?: Promise<unknown> }>) => {
    detail.open = Promise.all(outcomes);
    removePatches();
  });
  listen(window, "load", () => wait(removePatches, UNASKED_MS));
  applyPatches();
}
