/** What `check` and `expect` assert, and whether it holds. */

import { Problem } from "../../../src/protocol/errors.ts";
import { LIMITS } from "../../../src/protocol/limits.ts";
import type { UiNode } from "../../../src/protocol/node.ts";
import { SELECTABLE } from "../../../src/protocol/roles.ts";
import { parseTarget } from "../../../src/protocol/target.ts";
import { plural, quote } from "../../../src/protocol/text.ts";
import type { Condition } from "../../../src/protocol/verbs.ts";
import type { AdmittedWindow } from "../apps/windows.ts";
import type { CallContext } from "../context.ts";
import { drawnParts } from "../pixels/ocr/drawn.ts";
import { readableProgram } from "../programs/causes.ts";
import {
  ASSERTION_QUIET_LIMIT_MS,
  ASSERTION_QUIET_MS,
  ASSERTION_REDRAW_MS,
  ASSERTION_REREAD_MS,
  ASSERTION_RESERVE_MS,
  EXPECT_MS,
} from "../timing.ts";
import { type AppSnapshot, searchOrder } from "../tree/app-snapshot.ts";
import { nodeLine, valueText } from "../tree/lines.ts";
import { readApp } from "../tree/read.ts";
import { isControl } from "./match.ts";
import { findPassage } from "./passages.ts";
import { type SearchOptions, search } from "./search.ts";
import { fitsState, holdersOf, untoldStates } from "./states.ts";
import { unsearched } from "./unsearched.ts";
import { evaluateWindowless, expectations, type Finding, findPrinted } from "./windowless.ts";

const NAMED = 3;
const TRUE = /^(?:true|on|yes|checked|1)$/i;
const FALSE = /^(?:false|off|no|unchecked|0)$/i;

/** A condition that names what it is about: a target, a text, an address or a file. */
export type Assertion = Condition;

export interface AssertionResult extends Finding {
  /** How many matches fit. */
  count: number;
  /** The places that could not be searched, where a match in one would change the finding. */
  unsearched: string[];
  snapshot: AppSnapshot;
}

/** An action's `expect`, and what became of it. */
export interface Expectation {
  assertion: Assertion;
  heldBefore: boolean;
  result: AssertionResult;
}

export function asBoolean(value: string | number | boolean): boolean | undefined {
  const text = String(value).trim();
  return TRUE.test(text) ? true : FALSE.test(text) ? false : undefined;
}

export function asNumber(value: string | number | boolean | undefined): number | undefined {
  const text = String(value).trim();
  return /^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/i.test(text) ? Number(text) : undefined;
}

function textOf(node: UiNode): string {
  return node.value ?? (node.children.length > 0 && !isControl(node) ? node.children.map(textOf).join(" ") : node.name);
}

function hasValue(node: UiNode, value: string | number | boolean): boolean {
  const flag = asBoolean(value);
  if (node.checked !== undefined) return flag === undefined ? node.checked === value : node.checked === flag;
  if (flag !== undefined && node.value === undefined && SELECTABLE.has(node.role)) {
    return Boolean(node.selected) === flag;
  }
  if (node.range && asNumber(value) !== undefined) return asNumber(node.value) === asNumber(value);
  const plain = (text: string): string =>
    text
      .replace(/\r\n?/g, "\n")
      .replace(/[\u200e\u200f\u202a-\u202e\u2066-\u2069]/g, "")
      .trim();
  const texts = node.value === undefined && !node.editable ? [textOf(node), node.name] : [node.value ?? ""];
  return !node.valueCut && texts.some((text) => plain(text) === plain(String(value)));
}

function isAboutElement({ value, count, state }: Condition): boolean {
  return (value ?? count ?? state) !== undefined;
}

/** Whether a condition means something with no target, and so does not take its action's. */
export function standsAlone(condition: Condition): boolean {
  return (condition.contains ?? condition.url ?? condition.file) !== undefined && !isAboutElement(condition);
}

export function validateAssertion(assertion: Assertion): void {
  const { target, absent, count } = assertion;
  if (target !== undefined) parseTarget(target);
  else if (!standsAlone(assertion)) {
    throw new Problem("bad-arguments", "target is missing", { next: "Only contains, url and file need none." });
  }
  if (absent && count !== undefined) {
    throw new Problem("bad-arguments", "absent and count cannot both be given", { next: "Leave one out." });
  }
}

function describeElement(target: string, { absent, value, count, state, contains, file }: Assertion): string {
  // The target is the caller's own text, so it needs no second pair of quotes.
  const named = /^[^\n\r]*"$/.test(target) && !target.startsWith("css:") ? target : quote(target);
  const subject = [
    named,
    value !== undefined && `with the value ${valueText(String(value))}`,
    contains !== undefined && file === undefined && `containing ${quote(contains)}`,
    state && `in the state ${state}`,
  ]
    .filter(Boolean)
    .join(" ");
  return absent
    ? `${subject} is absent`
    : count === undefined
      ? `${subject} is there`
      : `${subject} is there ${plural(count, "time")}`;
}

export function describeAssertion(assertion: Assertion): string {
  const { target, contains, url, file } = assertion;
  // With a target, `absent` is about that alone.
  const absent = target === undefined && assertion.absent;
  const holding = contains === undefined ? "" : ` containing ${quote(contains)}`;
  const fileIs = absent ? "is absent" : expectations.has(assertion) ? "has been written" : "is there";
  return [
    target !== undefined && describeElement(target, assertion),
    (target ?? file) === undefined &&
      contains !== undefined &&
      `the text ${quote(contains)} is ${absent ? "absent" : "there"}`,
    url !== undefined && `the address ${absent ? "does not hold" : "holds"} ${quote(url)}`,
    file !== undefined && `the file ${quote(file)}${holding} ${fileIs}`,
  ]
    .filter(Boolean)
    .join(" and ");
}

/** All that a condition names must hold. */
export async function evaluate(
  admitted: AdmittedWindow,
  assertion: Assertion,
  options: Pick<SearchOptions, "after" | "exhaustive">,
  context: CallContext,
): Promise<AssertionResult> {
  const { target, contains, url, file } = assertion;
  const inWindow = target !== undefined || (contains !== undefined && file === undefined);
  const result: AssertionResult = inWindow
    ? await evaluateElements(admitted, assertion, options, context)
    : {
        holds: true,
        found: "",
        count: 0,
        unsearched: [],
        snapshot: await readApp(admitted, { after: options.after }, context),
      };
  if (url === undefined && file === undefined) return result;
  const parts: Finding[] = inWindow ? [result] : [];
  if (url !== undefined) parts.push(await evaluateAddress(admitted, url, assertion, result.snapshot, context));
  if (file !== undefined) parts.push(await evaluateWindowless(assertion, undefined, context));
  return { ...result, holds: parts.every(({ holds }) => holds), found: parts.map(({ found }) => found).join("; ") };
}

async function evaluateAddress(
  { app, handle }: AdmittedWindow,
  part: string,
  { target, absent }: Assertion,
  { handles }: AppSnapshot,
  context: CallContext,
): Promise<Finding> {
  const shown = handles.find(({ window }) => window.id === handle.window.id)?.window;
  if (shown?.url === undefined) return { holds: false, found: "the window has no address" };
  await context.approve({ kind: "access", app, shown, action: "check what it shows" }, context.call);
  const fits = context.passwords.holds(
    shown.url,
    part,
    (url, sought) => url.includes(sought) || url.includes(sought.replace(/[^\x21-\x7e\p{Cs}]/gu, encodeURIComponent)),
  );
  return { holds: fits !== (target === undefined && absent === true), found: `the address is ${quote(shown.url)}` };
}

async function evaluateElements(
  admitted: AdmittedWindow,
  assertion: Assertion,
  options: Pick<SearchOptions, "after" | "exhaustive">,
  context: CallContext,
): Promise<AssertionResult> {
  const { absent, value, count, state, contains } = assertion;
  const narrowed = (value ?? state ?? contains) !== undefined;
  const anywhere = assertion.target === undefined;
  const prefer =
    (value ?? state) === undefined ? undefined : (node: UiNode): boolean => node.value !== undefined || isControl(node);
  // One match settles that something is there. A count, or that no match has the value, takes all of them.
  const needsAll = count !== undefined || (absent === true && narrowed);
  const reach = needsAll ? { seek: { thorough: true, every: true }, limit: LIMITS.nodes } : {};
  const target = parseTarget(assertion.target ?? quote(contains ?? "", LIMITS.target));
  const searched = await search(admitted, target, { ...options, ...reach, prefer, fresh: true }, context);
  const { snapshot } = searched;
  const matches = anywhere
    ? holdersOf(contains ?? "", searchOrder(admitted, snapshot), context.passwords)
    : searched.matches;
  if (!anywhere && (value ?? contains) !== undefined && matches.some(({ node }) => node.password)) {
    throw new Problem("denied", "a password field is never read", { next: "Check what follows from it instead." });
  }
  const own = snapshot.handles.find(({ window }) => window.id === admitted.handle.window.id);
  if (own && !snapshot.trees.some(({ window }) => window.id === own.window.id)) {
    // The window has gone on to a page that may not be read. Nothing can be said of it unless the user agrees.
    await context.approve(
      { kind: "access", app: admitted.app, shown: own.window, action: "check what it shows" },
      context.call,
    );
    return evaluateElements(admitted, assertion, { ...options, after: snapshot }, context);
  }
  const printed = anywhere && findPrinted(assertion, readableProgram(admitted.handle.window, context), context);
  if (printed) return { holds: !absent, found: printed, count: 1, unsearched: [], snapshot };
  const fitting = matches.filter(
    ({ node }) =>
      anywhere || ((value === undefined || hasValue(node, value)) && fitsState(node, assertion, context.passwords)),
  );
  const [shown] = fitting.length > 0 ? fitting : matches;
  // After an action, a sentence such as "Deleted Milk" is no sign that Milk is still there.
  const linesOnly = !options.exhaustive || (target.kind === "path" && target.steps.at(-1)?.role === "text");
  const passage =
    shown || narrowed ? undefined : findPassage(target, searchOrder(admitted, snapshot), linesOnly, context);
  const holds =
    absent || count === 0 ? fitting.length === 0 && !passage : count ? fitting.length === count : fitting.length > 0;
  const tally = matches.length > 1 ? `${fitting.length} of ${matches.length} matches fit, such as ` : "found ";
  const found = shown
    ? tally + nodeLine(shown.node, shown.tree, context.refs)
    : passage
      ? `no element is called that, but the words are in ${passage.node.role} ${context.refs.of(passage.node, passage.tree)}: ${quote(passage.excerpt, 300)}`
      : "nothing matches";
  // A sheet has one cell of each address.
  const open = !shown || (needsAll && !shown.node.sheetCell);
  const places = [...unsearched(target, open ? snapshot.trees : [], context.refs), ...untoldStates(matches, assertion)];
  const left = places.slice(0, NAMED).join(", ");
  return {
    holds,
    snapshot,
    count: fitting.length + (passage ? 1 : 0),
    unsearched: places,
    found: left ? `${found}, leaving out ${left}` : found,
  };
}

/** Evaluates until the assertion holds or `until` has passed, which by default is when an `expect` gives up. */
export function awaitAssertion(
  admitted: AdmittedWindow,
  assertion: Assertion,
  wait: Pick<SearchOptions, "after" | "exhaustive"> & { until?: number },
  context: CallContext,
): Promise<AssertionResult> {
  const patience = Math.min(assertion.timeout ?? EXPECT_MS, context.call.remaining() - ASSERTION_RESERVE_MS);
  const { until = performance.now() + patience, exhaustive } = wait;
  return context.monitors.during(admitted.handle, context.call, async (monitor) => {
    for (let after = wait.after; ; ) {
      const result = await evaluate(admitted, assertion, { after, exhaustive }, context);
      const now = performance.now();
      if (result.holds || now >= until) return result;
      after = wait.after ?? result.snapshot;
      context.call.step("waiting for the condition");
      const unsignalled = assertion.file !== undefined || assertion.target === undefined;
      const drawn = unsignalled || result.snapshot.trees.some((tree) => drawnParts(tree).length > 0);
      await monitor.next(
        result.snapshot.at,
        Math.min(until, now + (drawn ? ASSERTION_REDRAW_MS : ASSERTION_REREAD_MS)),
        context.call,
        true,
      );
      await monitor.quiet(ASSERTION_QUIET_MS, ASSERTION_QUIET_LIMIT_MS, context.call);
    }
  });
}

export function assertionOf({ expect, target }: { expect?: Condition; target?: string }): Assertion | undefined {
  if (!expect) return undefined;
  const assertion = { ...expect, target: expect.target ?? (standsAlone(expect) ? undefined : target) };
  if (!assertion.target && !standsAlone(expect))
    throw new Problem("bad-arguments", "expect has no target", { next: "Say what to look for." });
  validateAssertion(assertion);
  expectations.add(assertion);
  return assertion;
}
