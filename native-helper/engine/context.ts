import type { UiNode } from "../../src/protocol/node.ts";
import type { Outcome, Result } from "../../src/protocol/result.ts";
import type { Args, VerbName } from "../../src/protocol/verbs.ts";
import type { Call } from "../call.ts";
import type { App, Input } from "../drivers/driver.ts";
import type { Gate } from "../gate/gate.ts";
import type { Session } from "../session.ts";
import type { Verdict } from "./action/judge.ts";
import type { ChangeMonitors } from "./action/noise/monitor.ts";
import type { Lease, Queues } from "./apps/queues.ts";
import type { AppRegistry, WindowHandle } from "./apps/registry.ts";
import type { Change } from "./tree/diff.ts";
import type { Ids } from "./tree/ids.ts";
import type { AppSnapshot, TreeNode } from "./tree/read.ts";
import type { Refs } from "./tree/refs.ts";
import type { WindowTree } from "./tree/window-tree.ts";

/** What lasts from call to call. */
export interface Services {
  home: string;
  gate: Gate;
  registry: AppRegistry;
  ids: Ids;
  refs: Refs;
  monitors: ChangeMonitors;
  queues: Queues;
}

/** What was seen around one input. */
export interface Observed {
  before: AppSnapshot;
  after: AppSnapshot;
  changes: Change[];
  /** What the verdict would have been without `expect`. */
  unaided: Verdict;
}

/** What a call has touched so far, filled in as it goes, for the timeline and for recipes. */
export interface CallRecord {
  id: number;
  session: Session;
  verb: string;
  /** As the client gave them, so they may hold a password: see `secret`. */
  args: Record<string, unknown>;
  /** The batch or recipe run that this call is a step of. */
  parent?: CallRecord;
  /** Shared by the steps of one call, so that no other call's input comes between two of them in one app. */
  lease: Lease;
  handle?: WindowHandle;
  /** The element acted on, as it was before the input, and the view that it was found in. */
  element?: { node: UiNode; tree: WindowTree };
  /** What each target, as written, first stood for. It is there also when nothing needed sending. */
  found?: Map<string, TreeNode>;
  /** The typed text went, or may have gone, into a password field. */
  secret?: boolean;
  /** The changes that the verdict rests on. */
  effects?: Change[];
  /** One for each input that was sent: typing and then submitting makes two. */
  observed?: Observed[];
  /** Whether `expect` held before the input that is being announced. Undefined if that input has no `expect`. */
  heldBefore?: boolean;
  /** Lines for the result that do not come from the verb itself: what was healed, what happened late. */
  notes: string[];
}

export interface RunOptions {
  /** Runs just before the step's first input leaves. If it throws, nothing is sent. */
  onSend?: () => void;
}

/** Everything that one call works with. */
export interface CallContext extends Services {
  call: Call;
  session: Session;
  record: CallRecord;
  /** Runs another verb as a step of this call, through the gate like any other. It never throws. */
  run(
    verb: string,
    args: Record<string, unknown>,
    options?: RunOptions,
  ): Promise<{ result: Result; record: CallRecord }>;
  /** Tells observers that input is about to leave, and waits for those that must look first. */
  announce(input: Input): Promise<void>;
  /** What else the helper has to say about an app on first contact. */
  introduce(app: App): string[];
}

export type Handler<V extends VerbName> = (args: Args<V>, context: CallContext) => Promise<Outcome>;
export type Handlers = { [V in VerbName]?: Handler<V> };
