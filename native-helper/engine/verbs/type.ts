import { Problem } from "../../../src/protocol/errors.ts";
import { formatKeys, parseKeys } from "../../../src/protocol/keys.ts";
import type { UiNode } from "../../../src/protocol/node.ts";
import { LOOK_FIRST, type Outcome } from "../../../src/protocol/result.ts";
import { plural, quote } from "../../../src/protocol/text.ts";
import type { Args } from "../../../src/protocol/verbs.ts";
import type { Plan } from "../action/observe.ts";
import { act, actOnce, alreadySo, holding } from "../action/pipeline.ts";
import { type Postcondition, statePostcondition } from "../action/postconditions.ts";
import type { AdmittedWindow } from "../apps/admission.ts";
import type { CallContext, Handler } from "../context.ts";
import { asNumber } from "../locate/assertions.ts";
import { isControl } from "../locate/match.ts";
import { type ResolvedTarget, resolve } from "../locate/resolve.ts";
import { natureOf } from "../nature.ts";
import { cellTook } from "../tree/cells.ts";
import { label, nodeLine, valueText } from "../tree/lines.ts";
import { type AppSnapshot, findByKey, readApp } from "../tree/read.ts";
import { nameOf, wholeWindow } from "./click.ts";

type Mode = NonNullable<Args<"type">["mode"]>;

/** Control characters are keys, not text: an escape or a backspace in typed text would do more than type. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is looked for
const NOT_TEXT = /[\u0000-\u0008\u000b-\u001f\u007f]|\p{Surrogate}/u;

function unixLines(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}

/** Rich-text editors keep a space as a no-break space, and end in a line break of their own. */
function sameText(held: string, wanted: string, multiline: boolean): boolean {
  const plain = (text: string): string => unixLines(text).replaceAll("\u00a0", " ");
  return unixLines(held) === wanted || (multiline && [plain(wanted), `${plain(wanted)}\n`].includes(plain(held)));
}

/** Whether `held` is `before` with `text` put in at one place, maybe in place of a selection. */
function inserted(before: string, held: string, text: string): boolean {
  let head = 0;
  while (head < before.length && before[head] === held[head]) head++;
  let tail = 0;
  while (tail < before.length && before.at(-1 - tail) === held.at(-1 - tail)) tail++;
  const at = held.indexOf(text, Math.max(0, held.length - tail - text.length));
  return held !== before && at !== -1 && at <= head && held.length - text.length <= before.length;
}

function typePostcondition(node: UiNode, text: string, mode: Mode, placeholderAsValue: boolean): Postcondition {
  const before = unixLines(node.value ?? "");
  const wanted = mode === "append" ? before + text : text;
  const holds = ({ value = "", valueCut, password, multiline, range }: UiNode): boolean | undefined => {
    if (password || valueCut) return undefined;
    const maybePlaceholder = wanted === "" ? value !== "" : mode === "append" && before !== "" && value === text;
    if (placeholderAsValue && maybePlaceholder) return undefined;
    if (range && mode === "replace" && (asNumber(value) ?? Number.NaN) === asNumber(text)) return true;
    if (node.sheetCell) return value === wanted || cellTook(wanted, before, value);
    return mode === "keys" && before !== ""
      ? inserted(before, unixLines(value), text)
      : sameText(value, wanted, multiline === true);
  };
  return statePostcondition(node, holds, ({ value = "" }) => `it holds ${valueText(value)}`);
}

function takesText(node: UiNode): boolean {
  return node.editable === true || (isControl(node) && node.children.some((child) => child.editable));
}

function fieldIn({ node, tree }: ResolvedTarget): UiNode | undefined {
  if (!node || node.editable || node.role === "terminal") return node;
  // A combobox or a spin button often holds its text field as a child.
  const inner = node.children.filter((child) => child.editable);
  return inner.length === 1 ? inner[0] : (tree.lineage(node).find((each) => each.editable) ?? node);
}

export function planTyping(found: ResolvedTarget, typed: string, asked: Mode | undefined, context: CallContext): Plan {
  const text = unixLines(typed);
  const node = fieldIn(found);
  const isField = node?.editable === true && node.role !== "terminal";
  context.record.secret = !isField || node.password;
  if (NOT_TEXT.test(text)) {
    throw new Problem("bad-arguments", "the text holds a control character or half of a surrogate pair", {
      next: "Send keys with press.",
    });
  }
  const blind = !node || node.role === "terminal" || node.role === "canvas" || node.fromPixels;
  if (node && !isField && !blind && asked !== "keys") {
    const all = [...found.tree.nodes()];
    const beside = node.role === "text" ? all[all.indexOf(node) + 1] : undefined;
    throw new Problem(
      node.readonly || node.role === "textbox" ? "readonly" : "unsupported",
      `${label(node)} takes no text`,
      beside && takesText(beside)
        ? { next: "The field after it is:", lines: [nodeLine(beside, found.tree, context.refs)] }
        : {
            next: /cell$/.test(node.role)
              ? "Open its editor first, as by a double click."
              : "Use a field, or set for a choice.",
          },
    );
  }
  if (text.includes("\n") && !(isField && node.multiline)) {
    throw new Problem("bad-arguments", "a line break here would act as Enter", {
      next: "Type one line at a time, with submit.",
    });
  }
  if (isField && node.multiline && asked === undefined && node.value?.trim()) {
    throw new Problem("bad-arguments", `${label(node)} already holds ${plural(node.value.length, "character")}`, {
      next: "Give mode: replace or append.",
    });
  }
  const { custom, placeholderAsValue = false } = natureOf(found.tree.window);
  // A code editor shows its text without giving it as a value.
  const unreadable = isField && !node.password && node.value === undefined && custom;
  if (unreadable && asked === undefined) {
    throw new Problem("bad-arguments", `${label(node)} may already hold text`, {
      next: "Give mode: replace, append or keys.",
    });
  }
  if (!isField && asked === "replace") {
    throw new Problem("unsupported", "what is there cannot be read, so it cannot be replaced", {
      next: "Clear it with press, then type with mode: keys.",
    });
  }
  const mode = isField ? (asked ?? "replace") : "keys";
  const summary = `typed ${plural([...text].length, "character")}${node ? ` into ${label(node)}` : ""}`;
  return {
    found: { ...found, node },
    input: { kind: "type", node, text, mode },
    summary,
    postcondition: isField && !unreadable ? typePostcondition(node, text, mode, placeholderAsValue) : undefined,
  };
}

/** Whether the field holds the text already. What a phone's field seems to hold may be its placeholder. */
export function isDone({ found, input, postcondition }: Plan): boolean {
  if (
    input.kind !== "type" ||
    input.mode === "keys" ||
    (natureOf(found.tree.window).placeholderAsValue && input.text !== "")
  )
    return false;
  // What a cell shows may be the result of a formula, or rounded.
  if (found.node?.sheetCell) return false;
  return postcondition?.holds(found.snapshot) === true;
}

async function findField(
  admitted: AdmittedWindow,
  target: string | undefined,
  after: AppSnapshot | undefined,
  context: CallContext,
): Promise<ResolvedTarget> {
  if (target !== undefined) return resolve(admitted, target, { after, prefer: takesText }, context);
  const found = await wholeWindow(admitted, after, context);
  if (found.snapshot.blind) {
    throw new Problem("unavailable", "the screen cannot be read, so it is not known where the text would go", {
      next: "Take a snapshot to learn why.",
    });
  }
  const node = found.tree.focused();
  if (node?.editable || node?.role === "terminal" || node?.role === "canvas") return { ...found, node };
  const fields = [...found.tree.nodes()].filter(
    (each) => each.editable && !each.readonly && !each.disabled && !each.offscreen,
  );
  // A window in the background may not say where its focus is. With one field, that is not in doubt.
  if (fields.length === 1 && !node) return { ...found, node: fields[0] };
  if (fields.length === 0 && ![...found.tree.nodes()].some(isControl)) return found;
  throw new Problem("not-found", "no text field has the focus", {
    next: fields.length > 0 ? "Give a target, such as:" : "None is in view: open one first.",
    lines: fields.slice(0, 8).map((field) => `${label(field)} ${context.refs.of(field, found.tree)}`),
  });
}

export const type: Handler<"type"> = (args, context) => {
  context.record.secret = true;
  return holding(args, "type in it", context, async (admitted, monitor) => {
    let plan: Plan | undefined;
    const submits = ({ found }: Plan): boolean => args.submit === true && !found.node?.sheetCell;
    const typed = await actOnce(
      admitted,
      args,
      async (_, after) => {
        plan = planTyping(await findField(admitted, args.target, after, context), args.text, args.mode, context);
        const { found, input } = plan;
        const typing = submits(plan) ? { ...args, expect: undefined } : args;
        if (isDone(plan)) return alreadySo(admitted, typing, `${nameOf(found)} already holds that text`, context);
        const text =
          input.kind === "type" && input.mode === "append" ? (found.node?.value ?? "") + args.text : args.text;
        return submits(plan) ? { ...plan, followUp: { input: { kind: "submit", node: found.node }, text } } : plan;
      },
      monitor,
      context,
    );
    // Text that is known to be wrong is never submitted. Text that cannot be read back, such as a password, is.
    const unreadable = typed.status === "unverified" && (plan?.found.node?.password || !plan?.postcondition);
    if (!plan || !submits(plan)) return typed;
    if (typed.status !== "verified" && !unreadable) return { ...typed, next: `It was not submitted. ${LOOK_FIRST}` };
    const { found, summary } = plan;
    const submitted: Outcome = await actOnce(
      admitted,
      args,
      async (_, after) => {
        const snapshot = await readApp(
          admitted,
          { after: after ?? found.snapshot, seek: found.node && { keys: [found.node.key] } },
          context,
        );
        const now =
          found.node && !found.node.fromPixels
            ? findByKey(snapshot, found.node.key)
            : { tree: found.tree, node: undefined };
        if (!now) throw new Problem("stale", `${summary}, but the field went before it could be submitted`);
        return {
          found: { ...now, snapshot },
          input: { kind: "submit", node: now.node },
          summary: `${summary} and submitted it`,
        };
      },
      monitor,
      context,
    );
    return {
      ...submitted,
      changes: [
        ...(typed.changes ?? []).filter((line) => !submitted.changes?.includes(line)),
        ...(submitted.changes ?? []),
      ],
    };
  });
};

export const press: Handler<"press"> = (args, context) => {
  const chords = parseKeys(args.keys);
  return act(args, "press keys in it", context, async (admitted, after) => {
    const found =
      args.target === undefined
        ? await wholeWindow(admitted, after, context)
        : await resolve(admitted, args.target, { after, prefer: isControl }, context);
    context.record.secret = (found.node ?? found.tree.focused())?.password;
    const keys = context.record.secret ? plural(chords.length, "key") : quote(formatKeys(chords));
    return {
      found,
      input: { kind: "press", node: found.node, chords },
      summary: `pressed ${keys}${found.node ? ` on ${label(found.node)}` : ""}`,
    };
  });
};
