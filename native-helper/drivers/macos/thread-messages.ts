import type { ErrorCode } from "../../../src/protocol/errors.ts";
import type { AppEvent, AppSetup } from "./ax/service.ts";

/** Places in the memory that a thread's two sides share: requests not yet taken up, and whether its run loop sleeps. */
export const WAITING = 0;
export const ASLEEP = 1;

export interface ThreadSetup {
  standIn: string | undefined;
  /** Absent for a thread of the system service. */
  app: AppSetup | undefined;
  state: Int32Array;
}

export interface ThreadRequest {
  id: number;
  method: string;
  args: unknown[];
  /** Becomes 1 when the call ends. Nothing more is then sent to the app. */
  abandoned: Int32Array;
}

export type ThreadMessage =
  | { runLoop: bigint }
  | { events: AppEvent[] }
  | { id: number; result: unknown }
  | { id: number; code: ErrorCode; message: string; next: string | undefined };
