/** The far side of a thread: answers requests one at a time, and between them sleeps in the run loop for notifications. */
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { messageOf, Problem } from "../../../src/protocol/errors.ts";
import { type AppEvent, AppService } from "./ax/service.ts";
import { K } from "./native/constants.ts";
import { System } from "./native/system.ts";
import { SystemService } from "./services/service.ts";
import { ASLEEP, type ThreadMessage, type ThreadRequest, type ThreadSetup, WAITING } from "./thread-messages.ts";

/** A thread cannot be stopped inside a native call, so this is the longest that it can hold up the helper's exit. */
const SLEEP_SECONDS = 2;
/** Notifications taken in one go. */
const BURST = 500;

const port = parentPort as MessagePort;
const { standIn, app, state } = workerData as ThreadSetup;
const system = new System(standIn);
const events = new Map<unknown, AppEvent>();
const collect = (event: AppEvent): unknown => events.set("signal" in event ? event.signal.key : event, event);
const service = system.scoped(() => (app ? new AppService(system, app, collect) : new SystemService(system)));
const elements = service instanceof AppService ? service.elements : undefined;
let turning = false;

function post(message: ThreadMessage): void {
  port.postMessage(message);
}

/** Returns false if there is nothing to listen to. */
function runLoop(seconds: number): boolean {
  const run = (wait: number): number =>
    system.scoped(() => system.c.CFRunLoopRunInMode(system.symbols.kCFRunLoopDefaultMode, wait, true));
  let status = run(seconds);
  for (let taken = 1; status === K.kCFRunLoopRunHandledSource && taken < BURST; taken++) status = run(0);
  if (events.size > 0) post({ events: [...events.values()] });
  events.clear();
  elements?.sweep();
  return status !== K.kCFRunLoopRunFinished;
}

function turn(): void {
  Atomics.store(state, ASLEEP, 1);
  turning = Atomics.load(state, WAITING) === 0 && runLoop(SLEEP_SECONDS);
  Atomics.store(state, ASLEEP, 0);
  if (turning) setImmediate(turn);
}

port.on("message", ({ id, method, args, abandoned }: ThreadRequest) => {
  Atomics.sub(state, WAITING, 1);
  const checkpoint = (): void => {
    if (Atomics.load(abandoned, 0) !== 0) throw new Problem("cancelled", "the call has ended");
  };
  try {
    checkpoint();
    if (elements) {
      elements.checkpoint = checkpoint;
      // What the app announced before this request is reported before its answer.
      runLoop(0);
    }
    post({ id, result: system.scoped(() => Reflect.apply(Reflect.get(service, method), service, args)) });
  } catch (error) {
    const { code, next } = error instanceof Problem ? error : { code: "internal" as const, next: undefined };
    post({ id, code, message: messageOf(error), next });
  }
  if (!elements || turning) return;
  turning = true;
  setImmediate(turn);
});

if (elements) post({ runLoop: system.c.CFRetain(system.c.CFRunLoopGetCurrent()) as bigint });
