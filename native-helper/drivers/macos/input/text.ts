/** Routes for text. */

import { hasCode, Problem } from "../../../../src/protocol/errors.ts";
import { quote } from "../../../../src/protocol/text.ts";
import type { Call } from "../../../call.ts";
import type { Delivery, Input } from "../../driver.ts";
import type { Measurement } from "../../measurements.ts";
import { FIELDS } from "../ax/nodes.ts";
import type { Probe } from "../ax/service.ts";
import { K } from "../native/constants.ts";
import { needsForeground } from "../problems.ts";
import { accessible, focus, type Job, toolkitFor, withMeasure } from "./job.ts";
import { focusedElement } from "./keys.ts";
import { Layout, type Stroke } from "./layout.ts";
import { keepText, keystrokes } from "./strokes.ts";

type Typing = Extract<Input, { kind: "type" }>;

const SETTABLE = ["AXValue", "AXSelectedText", "AXSelectedTextRange", "AXFocused"];
const DATES = new Set(["AXDateField", "AXTimeField", "AXDateTimeArea"]);
/** A generous time for one keystroke, in ms. Text that could not be finished is not begun. */
const STROKE_MS = 6;

function strokesFor(job: Job, field: Probe | undefined, text: string, layout: Layout): Stroke[] {
  const toolkit = toolkitFor(job, field);
  const terminal = job.connection.app.traits.includes("terminal");
  const lines = field?.role === "AXTextArea" && !terminal;
  const native = toolkit.writes === "taken" && !toolkit.keyCodesOnly && !field?.web;
  return Array.from(text, (character): Stroke => {
    // With these modifiers, Return and Tab are put into the text where they would otherwise send it or leave it.
    if (character === "\n" && lines)
      return { code: K.kVK_Return, flags: native ? K.kCGEventFlagMaskAlternate : K.kCGEventFlagMaskShift };
    if (character === "\t" && lines && native) return { code: K.kVK_Tab, flags: K.kCGEventFlagMaskAlternate };
    if (/\p{Cc}/u.test(character)) {
      throw new Problem("bad-arguments", `${quote(character)} would act as a key here and not as text`, {
        next: "Leave it out, and use submit or press.",
      });
    }
    const key = layout.keyFor(character);
    if (!toolkit.keyCodesOnly) return { code: key?.code ?? 0, flags: 0, text: character };
    if (key && layout.latin) return key;
    throw new Problem(
      "unsupported",
      `${toolkit.name} takes only keys of a Latin keyboard layout, and ${layout.name} has none for ${quote(character)}`,
    );
  });
}

async function select(job: Job, field: Probe, mode: Typing["mode"], call: Call): Promise<void> {
  if (mode === "keys") return;
  const { length } = await job.thread.ask(call, "probe", field.key);
  await job.thread.ask(call, "set", field.key, "AXSelectedTextRange", {
    range: mode === "append" ? [length, 0] : [0, length],
  });
}

function typed(job: Job, field: Probe | undefined, { text, mode, node }: Typing, layout: Layout, call: Call): Delivery {
  const strokes = strokesFor(job, field, text, layout);
  if (strokes.length * STROKE_MS > call.remaining()) {
    throw new Problem("too-large", `${strokes.length} keystrokes would take longer than this call may`, {
      next: `Give a timeout of ${strokes.length * STROKE_MS * 2} ms, or less text.`,
    });
  }
  const target = node && field;
  const toolkit = toolkitFor(job, field);
  if (
    !field ||
    mode === "keys" ||
    field.length === 0 ||
    DATES.has(field.role) ||
    job.connection.app.traits.includes("terminal")
  ) {
    return keystrokes(job, target, toolkit, strokes);
  }
  const first = mode === "replace" && text === "" ? [{ code: K.kVK_Delete, flags: 0 }] : [];
  // A field's editor has a selection, but is not there before the field has focus.
  if (field.settable.includes("AXSelectedTextRange") || hasFieldEditor(job, field))
    return keystrokes(job, target, toolkit, [...first, ...strokes], (own) => select(job, field, mode, own));
  const aim = layout.press({ modifiers: ["cmd"], key: mode === "replace" ? "a" : "down" });
  return keystrokes(job, target, toolkit, [aim, ...first, ...strokes]);
}

function written(job: Job, field: Probe, { text, mode }: Typing, atSelection: boolean): Delivery {
  const { thread } = job;
  const { writes } = toolkitFor(job, field);
  const delivery = accessible(job, "accessibility write", field, (call) => {
    if (atSelection) return thread.ask(call, "set", field.key, "AXSelectedText", text);
    return mode === "append"
      ? thread.ask(call, "append", field.key, text)
      : thread.ask(call, "set", field.key, "AXValue", text);
  });
  return {
    ...delivery,
    echoes: writes === "echoed",
    async ready(call) {
      // WebKit writes to whichever field has focus. Elsewhere the write is made also where focus is refused.
      const moved = await focus(job, field, call).catch((error: unknown) => {
        if (!(field.web && writes === "taken") && hasCode(error, "needs-foreground", "unsupported")) return true;
        throw error;
      });
      if (moved && mode === "keys") await keepText(job, field, call);
      if (atSelection) await select(job, field, mode, call);
      return moved;
    },
  };
}

/** A browser's address bar is left out: it reads its own text at Return, and would complete what is inserted. */
function hasFieldEditor(job: Job, field: Probe): boolean {
  const addressBar = job.connection.app.traits.includes("browser") && !field.filePanel;
  return !!toolkitFor(job, field).fieldEditor && FIELDS.has(field.role) && field.role !== "AXTextArea" && !addressBar;
}

/** For where keys cannot be used. Whether the field's editor takes an insertion shows only once it has focus. */
function edited(job: Job, field: Probe, input: Typing): Delivery {
  return {
    ...written(job, field, input, true),
    async ready(call) {
      const moved = await focus(job, field, call);
      const { settable } = await job.thread.ask(call, "probe", field.key, ["AXSelectedText"]);
      if (settable.length === 0) throw needsForeground("the field takes text only from the keyboard");
      await select(job, field, input.mode, call);
      return moved;
    },
  };
}

/** A password field gives away its length and nothing else. */
async function measurePassword(job: Job, before: Probe, { text }: Typing, call: Call): Promise<Measurement[]> {
  const { length } = await job.thread.ask(call, "probe", before.key);
  // Some always say that they are empty.
  const told = length > 0 || before.length > 0;
  return [
    { of: "password", length: told ? length : undefined, counted: { before: before.length, typed: text.length } },
  ];
}

export async function type(job: Job, input: Typing, call: Call): Promise<Delivery> {
  const { node, mode } = input;
  const field = node
    ? await job.thread.ask(call, "probe", node.key, SETTABLE)
    : await focusedElement(job, SETTABLE, call);
  const { writes, postedKeys } = toolkitFor(job, field);
  const layout = new Layout(job.mac.system);
  const choose = (): Delivery => {
    // A terminal would show what is written to it without the shell ever seeing it.
    if (!field || job.connection.app.traits.includes("terminal") || writes === "dropped" || DATES.has(field.role)) {
      return typed(job, field, input, layout, call);
    }
    const insertable = field.settable.includes("AXSelectedText") && !field.password;
    // An input method would compose real keys into something else.
    if (mode === "keys")
      return layout.composing && insertable ? written(job, field, input, true) : typed(job, field, input, layout, call);
    if (hasFieldEditor(job, field)) {
      if (field.settable.includes("AXValue") && !field.settable.includes("AXFocused"))
        return { ...written(job, field, input, false), echoes: true };
      const keys = field.password || (!layout.composing && (postedKeys || job.foreground));
      return keys ? typed(job, field, input, layout, call) : edited(job, field, input);
    }
    if (writes === "echoed" && job.foreground && !layout.composing) return typed(job, field, input, layout, call);
    // Written at the selection, text keeps its formatting, can be undone and marks the document as changed.
    const selectable = insertable && field.settable.includes("AXSelectedTextRange");
    if (selectable && writes === "taken" && !field.web && field.role === "AXTextArea")
      return written(job, field, input, true);
    if (field.settable.includes("AXValue") && !(field.password && mode === "append"))
      return written(job, field, input, false);
    return selectable ? written(job, field, input, true) : typed(job, field, input, layout, call);
  };
  return field?.password ? withMeasure(choose(), (own) => measurePassword(job, field, input, own)) : choose();
}
