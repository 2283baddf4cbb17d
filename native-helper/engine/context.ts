import type { Result } from "../../src/protocol/result.ts";
import type { Call } from "../call.ts";
import type { App, Direction } from "../drivers/driver.ts";
import type { Access } from "../gate/access.ts";
import type { Need } from "../gate/needs.ts";
import type { Passwords } from "../passwords/passwords.ts";
import type { Session } from "../session.ts";
import type { ChangeMonitors } from "./action/noise/monitor.ts";
import type { Hold } from "./action/postconditions.ts";
import type { Lease, Queues } from "./apps/queues.ts";
import type { AppRegistry } from "./apps/registry.ts";
import type { CallRecord } from "./record.ts";
import type { TreeNode } from "./tree/app-snapshot.ts";
import type { Ids } from "./tree/ids.ts";
import type { Refs } from "./tree/refs.ts";

/** What lasts from call to call. */
export interface Services {
  home: string;
  registry: AppRegistry;
  ids: Ids;
  refs: Refs;
  monitors: ChangeMonitors;
  queues: Queues;
  passwords: Passwords;
}

export interface RunOptions {
  /** Runs just before the step's first input leaves. If it throws, nothing is sent. */
  onSend?: () => void;
  /** Takes over the wait for a checkbox to keep its state, so that the step ends as soon as that is reached. */
  takeHold?: (hold: Hold) => void;
}

/** Everything that one call works with. It does not say which verb is calling. */
export interface CallContext extends Services, Pick<RunOptions, "takeHold"> {
  call: Call;
  callId: number;
  session: Session;
  /** What this session may see and use without the user being asked. */
  access: Access;
  /** Shared by the steps of one call, so that no other call's input comes between two of them in one app. */
  lease: Lease;
  /** How much longer the call gets once its app turns out to be a device, in ms. */
  deviceAllowance: number;
  /** Has the runner take a need to the gate. Throws on a no, and resolves to true if the user was asked just now. */
  approve(need: Need, call: Call): Promise<boolean>;
  /** Adds a line to the result, whatever its status, unless it is there already. */
  note(line: string): void;
  /** Says which app the call has turned out to mean, for its record. */
  noteApp(app: App): void;
  /** Runs another verb as a step of this call, through the gate like any other. It never throws. */
  run(
    verb: string,
    args: Record<string, unknown>,
    options?: RunOptions,
  ): Promise<{ result: Result; record: CallRecord }>;
  /** What else the helper has to say about an app on first contact. */
  introduce(app: App): string[];
  /**
   * Scrolls a list in search of a target, and resolves to the toolkit's delay, or to undefined if it cannot. Only the
   * pipeline provides it, so a call that merely reads neither scrolls nor waits for a target.
   */
  scrollList?(list: TreeNode, direction: Direction, pages: number): Promise<number | undefined>;
}
