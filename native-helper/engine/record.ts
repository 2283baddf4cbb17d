/** What the runner tells plug-ins about a call. Nothing in the engine reads it. */

import type { Result, Verdict } from "../../src/protocol/result.ts";
import { clip } from "../../src/protocol/text.ts";
import { VERBS } from "../../src/protocol/verbs.ts";
import type { App, Input } from "../drivers/driver.ts";
import type { Session } from "../session.ts";
import type { WindowHandle } from "./apps/windows.ts";
import type { AppSnapshot, TreeNode } from "./tree/app-snapshot.ts";
import type { Change } from "./tree/diff.ts";

export interface CallInfo {
  id: number;
  session: Session;
  verb: string;
  /** As the client gave them, so they may hold a password: see `secret`. */
  args: Record<string, unknown>;
  /** The id of the batch or recipe run that this call is a step of. */
  parent?: number;
}

/** What was seen around one input. */
export interface InputRecord {
  before: AppSnapshot;
  after: AppSnapshot;
  changes: Change[];
  /** The changes that the verdict rests on. */
  effects: Change[];
  /** What the verdict would have been without `expect`. */
  unaided: Verdict;
}

/** What the pipeline returns of an action, however that ended. */
export interface ActionRecord {
  /** The element acted on, as it was before the input. */
  element?: TreeNode;
  /** What each target, as written, first stood for. It is there also when nothing needed sending. */
  targets: Map<string, TreeNode>;
  /** The typed text went, or may have gone, into a password field. */
  secret?: boolean;
  /** The last input that was about to leave. */
  input?: Input;
  /** One for each input that was judged: typing and then submitting makes two. */
  observed: InputRecord[];
}

export interface CallRecord extends CallInfo, ActionRecord {
  /** The app that the call named, also if it was then refused. */
  app?: App;
  /** The window that the call was admitted to, or that it opened. */
  handle?: WindowHandle;
  /** Lines for the result that do not come from the verb itself: what was healed, what happened late. */
  notes: string[];
}

/** An input that is about to leave. */
export interface Departure extends ActionRecord {
  input: Input;
  /** Whether `expect` holds already. Undefined if this input has no `expect`. */
  heldBefore?: boolean;
}

/** A call as the audit log keeps it: with the length of typed text, and never the text. */
export function auditEntryOf(
  { session, verb, args, app, handle, element }: CallRecord,
  { status, code, ms }: Result,
): Record<string, unknown> {
  const typed = [args.text, args.value, args.source, args.keys].find((each) => typeof each === "string");
  const window = handle?.window;
  return {
    event: "call",
    client: session.client,
    session: session.id,
    verb: Object.hasOwn(VERBS, verb) ? verb : "unknown",
    app: (window?.app ?? app)?.id ?? (typeof args.app === "string" ? clip(args.app, 100) : undefined),
    origin: window?.url && URL.canParse(window.url) ? new URL(window.url).origin : undefined,
    element: element && { role: element.node.role, name: clip(element.node.name, 100) },
    textLength: typeof typed === "string" ? typed.length : undefined,
    status,
    code,
    ms,
  };
}
