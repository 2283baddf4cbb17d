import { Problem } from "../../../src/protocol/errors.ts";
import { formatKeys, parseKeys } from "../../../src/protocol/keys.ts";
import type { UiNode } from "../../../src/protocol/node.ts";
import { LOOK_FIRST, type Outcome } from "../../../src/protocol/result.ts";
import { plural, quote } from "../../../src/protocol/text.ts";
import type { Args } from "../../../src/protocol/verbs.ts";
import { act, actOnce, alreadySo, holding } from "../action.ts";
import { cellTook } from "../cells.ts";
import { asNumber } from "../condition.ts";
import type { Plan } from "../deliver.ts";
import { type Goal, stateGoal } from "../goal.ts";
import { label, nodeLine, valueText } from "../lines.ts";
import { isControl } from "../match.ts";
import { natureOf } from "../nature.ts";
import { type Found, resolve } from "../resolve.ts";
import { findByKey, readScene, type Scene } from "../scene.ts";
import type { Handler, Scope } from "../scope.ts";
import type { Site } from "../site.ts";
import { nameOf, wholeWindow } from "./pointer.ts";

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

function typeGoal(node: UiNode, text: string, mode: Mode, placeholderAsValue: boolean): Goal {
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
  return stateGoal(node, holds, ({ value = "" }) => `it holds ${valueText(value)}`);
}

function takesText(node: UiNode): boolean {
  return node.editable === true || (isControl(node) && node.children.some((child) => child.editable));
}

function fieldIn({ node, view }: Found): UiNode | undefined {
  if (!node || node.editable || node.role === "terminal") return node;
  // A combobox or a spin button often holds its text field as a child.
  const inner = node.children.filter((child) => child.editable);
  return inner.length === 1 ? inner[0] : (view.line(node).find((each) => each.editable) ?? node);
}

export function planTyping(found: Found, typed: string, asked: Mode | undefined, scope: Scope): Plan {
  const text = unixLines(typed);
  const node = fieldIn(found);
  const isField = node?.editable === true && node.role !== "terminal";
  scope.trail.secret = !isField || node.password;
  if (NOT_TEXT.test(text)) {
    throw new Problem("bad-arguments", "the text holds a control character or half of a surrogate pair", {
      next: "Send keys with press.",
    });
  }
  const blind = !node || node.role === "terminal" || node.role === "canvas" || node.fromPixels;
  if (node && !isField && !blind && asked !== "keys") {
    const all = [...found.view.nodes()];
    const beside = node.role === "text" ? all[all.indexOf(node) + 1] : undefined;
    throw new Problem(
      node.readonly || node.role === "textbox" ? "readonly" : "unsupported",
      `${label(node)} takes no text`,
      beside && takesText(beside)
        ? { next: "The field after it is:", lines: [nodeLine(beside, found.view, scope.refs)] }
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
  const { custom, placeholderAsValue = false } = natureOf(found.view.window);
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
  const deed = `typed ${plural([...text].length, "character")}${node ? ` into ${label(node)}` : ""}`;
  return {
    found: { ...found, node },
    input: { kind: "type", node, text, mode },
    deed,
    goal: isField && !unreadable ? typeGoal(node, text, mode, placeholderAsValue) : undefined,
  };
}

/** Whether the field holds the text already. What a phone's field seems to hold may be its placeholder. */
export function isDone({ found, input, goal }: Plan): boolean {
  if (
    input.kind !== "type" ||
    input.mode === "keys" ||
    (natureOf(found.view.window).placeholderAsValue && input.text !== "")
  )
    return false;
  // What a cell shows may be the result of a formula, or rounded.
  if (found.node?.sheetCell) return false;
  return goal?.holds(found.scene) === true;
}

async function findField(
  site: Site,
  target: string | undefined,
  after: Scene | undefined,
  scope: Scope,
): Promise<Found> {
  if (target !== undefined) return resolve(site, target, { after, prefer: takesText }, scope);
  const found = await wholeWindow(site, after, scope);
  if (found.scene.blind) {
    throw new Problem("unavailable", "the screen cannot be read, so it is not known where the text would go", {
      next: "Take a snapshot to learn why.",
    });
  }
  const node = found.view.focused();
  if (node?.editable || node?.role === "terminal" || node?.role === "canvas") return { ...found, node };
  const fields = [...found.view.nodes()].filter(
    (each) => each.editable && !each.readonly && !each.disabled && !each.offscreen,
  );
  // A window in the background may not say where its focus is. With one field, that is not in doubt.
  if (fields.length === 1 && !node) return { ...found, node: fields[0] };
  if (fields.length === 0 && ![...found.view.nodes()].some(isControl)) return found;
  throw new Problem("not-found", "no text field has the focus", {
    next: fields.length > 0 ? "Give a target, such as:" : "None is in view: open one first.",
    lines: fields.slice(0, 8).map((field) => `${label(field)} ${scope.refs.of(field, found.view)}`),
  });
}

export const type: Handler<"type"> = (args, scope) => {
  scope.trail.secret = true;
  return holding(args, "type in it", scope, async (site, listener) => {
    let plan: Plan | undefined;
    const submits = ({ found }: Plan): boolean => args.submit === true && !found.node?.sheetCell;
    const typed = await actOnce(
      site,
      args,
      async (_, after) => {
        plan = planTyping(await findField(site, args.target, after, scope), args.text, args.mode, scope);
        const { found, input } = plan;
        const typing = submits(plan) ? { ...args, expect: undefined } : args;
        if (isDone(plan)) return alreadySo(site, typing, `${nameOf(found)} already holds that text`, scope);
        const text =
          input.kind === "type" && input.mode === "append" ? (found.node?.value ?? "") + args.text : args.text;
        return submits(plan) ? { ...plan, followUp: { input: { kind: "submit", node: found.node }, text } } : plan;
      },
      listener,
      scope,
    );
    // Text that is known to be wrong is never submitted. Text that cannot be read back, such as a password, is.
    const unreadable = typed.status === "unverified" && (plan?.found.node?.password || !plan?.goal);
    if (!plan || !submits(plan)) return typed;
    if (typed.status !== "verified" && !unreadable) return { ...typed, next: `It was not submitted. ${LOOK_FIRST}` };
    const { found, deed } = plan;
    const submitted: Outcome = await actOnce(
      site,
      args,
      async (_, after) => {
        const scene = await readScene(
          site,
          { after: after ?? found.scene, seek: found.node && { keys: [found.node.key] } },
          scope,
        );
        const now =
          found.node && !found.node.fromPixels
            ? findByKey(scene, found.node.key)
            : { view: found.view, node: undefined };
        if (!now) throw new Problem("stale", `${deed}, but the field went before it could be submitted`);
        return {
          found: { ...now, scene },
          input: { kind: "submit", node: now.node },
          deed: `${deed} and submitted it`,
        };
      },
      listener,
      scope,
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

export const press: Handler<"press"> = (args, scope) => {
  const chords = parseKeys(args.keys);
  return act(args, "press keys in it", scope, async (site, after) => {
    const found =
      args.target === undefined
        ? await wholeWindow(site, after, scope)
        : await resolve(site, args.target, { after, prefer: isControl }, scope);
    scope.trail.secret = (found.node ?? found.view.focused())?.password;
    const keys = scope.trail.secret ? plural(chords.length, "key") : quote(formatKeys(chords));
    return {
      found,
      input: { kind: "press", node: found.node, chords },
      deed: `pressed ${keys}${found.node ? ` on ${label(found.node)}` : ""}`,
    };
  });
};
