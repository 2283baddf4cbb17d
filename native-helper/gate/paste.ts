import type { Reach } from "./destructive/classify.ts";
import { controlLineage } from "./destructive/hazard.ts";

const PASTE = /^(?:paste|einfügen|coller|pegar|incolla|colar|plakken|wklej|вставить|粘贴|貼り付け|ペースト|붙여넣기)/i;

/** Whether input puts the clipboard where the agent can read it. */
export function pastes({ input, lineage, presses }: Reach): boolean {
  const [pressed] = typeof presses === "string" ? controlLineage(lineage) : presses;
  if (input.kind === "act" && /paste/.test(input.action)) return true;
  if (
    pressed &&
    !pressed.editable &&
    PASTE.test(pressed.name) &&
    ["click", "act", "press", "submit", "toggle", "drag"].includes(input.kind)
  )
    return true;
  return (
    input.kind === "press" &&
    input.chords.some(({ key, modifiers }) =>
      key === "insert"
        ? modifiers.includes("shift")
        : key === "v" && modifiers.some((each) => each !== "shift" && each !== "alt"),
    )
  );
}
