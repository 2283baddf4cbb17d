/** A control that has just come, moved or flipped may lie under a click that was meant for something else. */
import { useLayoutEffect, useState } from "preact/hooks";
import { ARMING_MS } from "../src/extension/page-messages.ts";
import { useField } from "./store.ts";

/** False for a moment after `situation` has changed. Without one it is always true. */
export function useArmed(situation: string | undefined): boolean {
  const [armedFor, setArmedFor] = useState<string>();
  useLayoutEffect(() => {
    setArmedFor(undefined);
    const timer = setTimeout(setArmedFor, ARMING_MS, situation);
    return () => clearTimeout(timer);
  }, [situation]);
  return situation === undefined || armedFor === situation;
}

/** Changes whenever a banner comes or goes, which moves all that is under it. */
export function useBanners(): string {
  const { control, recipes } = useField("status");
  return JSON.stringify([control?.paused, control?.fault, recipes?.recording?.ended]);
}

/** Changes whenever the controls under the cards may have moved. */
export function useLayout(): string {
  const { prompts = [], sessions = [], remembered } = useField("status").control ?? {};
  const rows = sessions.map(({ id, answers }) => [id, answers]);
  return useBanners() + JSON.stringify([prompts.map(({ id }) => id), rows, remembered]);
}
