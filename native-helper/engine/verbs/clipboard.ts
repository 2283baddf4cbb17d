import { LOOK_FIRST } from "../../../src/protocol/result.ts";
import { plural } from "../../../src/protocol/text.ts";
import type { Handler } from "../context.ts";
import { textOutcome } from "../tree/outline.ts";

export const clipboard: Handler<"clipboard"> = async ({ text }, { registry: { desktop }, gate, session, call }) => {
  if (text === undefined) {
    await gate.confirm(session, { kind: "clipboard", action: "read the clipboard", covers: "read" }, call);
    call.step("reading the clipboard");
    const held = await call.race(desktop.readClipboard(call));
    return { status: "ok", summary: `the clipboard holds ${plural(held.length, "character")}`, ...textOutcome(held) };
  }
  gate.config.read();
  call.step("writing the clipboard");
  await call.race(desktop.writeClipboard(text, call));
  call.markSent();
  session.copied = text;
  const summary = `put ${plural(text.length, "character")} on the clipboard`;
  return (await call.race(desktop.readClipboard(call))) === text
    ? { status: "verified", summary, evidence: ["read back as written"] }
    : { status: "failed", code: "mismatch", summary: `${summary}, but it holds something else`, next: LOOK_FIRST };
};
