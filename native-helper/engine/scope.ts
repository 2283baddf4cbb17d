import type { UiNode } from "../../src/protocol/node.ts";
import type { Outcome, Result } from "../../src/protocol/result.ts";
import type { Args, VerbName } from "../../src/protocol/verbs.ts";
import type { Call } from "../call.ts";
import type { App, Input } from "../drivers/driver.ts";
import type { Gate } from "../gate/gate.ts";
import type { Session } from "../session.ts";
import type { Change } from "./diff.ts";
import type { Directory, Place } from "./directory.ts";
import type { Ids } from "./ids.ts";
import type { Verdict } from "./judge.ts";
import type { Listeners } from "./listener.ts";
import type { Lease, Queues } from "./queues.ts";
import type { Refs } from "./refs.ts";
import type { Located, Scene } from "./scene.ts";
import type { View } from "./view.ts";

/** What lasts from call to call. */
export interface Services {
  home: string;
  gate: Gate;
  directory: Directory;
  ids: Ids;
  refs: Refs;
  listeners: Listeners;
  queues: Queues;
}

/** What was seen around one input. */
export interface Observed {
  before: Scene;
  after: Scene;
  changes: Change[];
  /** What the verdict would have been without `expect`. */
  unaided: Verdict;
}

/** What a call has touched so far, filled in as it goes, for the timeline and for recipes. */
export interface Trail {
  id: number;
  session: Session;
  verb: string;
  /** As the client gave them, so they may hold a password: see `secret`. */
  args: Record<string, unknown>;
  /** The batch or recipe run that this call is a step of. */
  parent?: Trail;
  /** Shared by the steps of one call, so that no other call's input comes between two of them in one app. */
  lease: Lease;
  place?: Place;
  /** The element acted on, as it was before the input, and the view that it was found in. */
  element?: { node: UiNode; view: View };
  /** What each target, as written, first stood for. It is there also when nothing needed sending. */
  found?: Map<string, Located>;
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
export interface Scope extends Services {
  call: Call;
  session: Session;
  trail: Trail;
  /** Runs another verb as a step of this call, through the gate like any other. It never throws. */
  run(verb: string, args: Record<string, unknown>, options?: RunOptions): Promise<{ result: Result; trail: Trail }>;
  /** Tells observers that input is about to leave, and waits for those that must look first. */
  announce(input: Input): Promise<void>;
  /** What else the helper has to say about an app on first contact. */
  introduce(app: App): string[];
}

export type Handler<V extends VerbName> = (args: Args<V>, scope: Scope) => Promise<Outcome>;
export type Handlers = { [V in VerbName]?: Handler<V> };
