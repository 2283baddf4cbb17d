import { Problem } from "../../src/protocol/errors.ts";
import { LIMITS } from "../../src/protocol/limits.ts";
import { type Outcome, outcomeOfError, type Result, toResult } from "../../src/protocol/result.ts";
import { clip } from "../../src/protocol/text.ts";
import { parseArgs, VERBS, type VerbName, verbNamed } from "../../src/protocol/verbs.ts";
import { Call, type CallOptions } from "../call.ts";
import type { App, Input } from "../drivers/driver.ts";
import type { Session } from "../session.ts";
import { lookForLateEffects } from "./action/late-effects.ts";
import { Lease } from "./apps/queues.ts";
import type { CallContext, CallRecord, Handler, Handlers, Services } from "./context.ts";
import { HANDLERS } from "./verbs/index.ts";

const DEFAULT_MS = 10_000;
const DEADLINES: Partial<Record<VerbName, number>> = {
  open: 60_000,
  script: 30_000,
  install: 180_000,
  batch: LIMITS.timeout,
  recipe: LIMITS.timeout,
};
const KEYSTROKE_MS = 10;

/** A part of the helper that builds on the engine: recipes, the inspector's feed. */
export interface Plugin {
  handlers?: Handlers;
  started?(record: CallRecord): void;
  /** Input is about to leave. It waits for this, so whatever is done here delays the action. */
  sending?(record: CallRecord, input: Input): Promise<void> | void;
  finished?(record: CallRecord, result: Result): void;
  /** Lines for a session's first snapshot of an app. */
  introduce?(app: App): string[];
}

function deadlineOf(verb: string, args: Record<string, unknown>): number {
  const number = (value: unknown): number =>
    typeof value === "number" && value > 0 ? Math.min(value, LIMITS.timeout) : 0;
  const usual = DEADLINES[verb as VerbName] ?? DEFAULT_MS;
  // For `check` the timeout is how long to wait for the condition, and the last read comes on top.
  if (verb === "check") return args.timeout ? number(args.timeout) + usual / 4 : usual;
  const typing =
    typeof args.text === "string" && (args.foreground || args.mode === "keys") ? args.text.length * KEYSTROKE_MS : 0;
  const waiting = number((args.expect as { timeout?: unknown } | undefined)?.timeout) + number(args.duration);
  return number(args.timeout) || Math.min(usual + typing + waiting, LIMITS.timeout);
}

/** Runs every call: validates it, holds it to its deadline, gives it its status and logs it. */
export class Runner {
  readonly services: Services;
  readonly #plugins: Plugin[] = [];
  #lastId = 0;

  constructor(services: Services) {
    this.services = services;
  }

  add(plugin: Plugin): void {
    this.#plugins.push(plugin);
  }

  /** Never throws. */
  async run(session: Session, verb: string, args: Record<string, unknown>, options: CallOptions = {}): Promise<Result> {
    const { gate } = this.services;
    const controller = new AbortController();
    session.running.add(controller);
    session.calls++;
    gate.emit("change");
    const signal = options.signal ? AbortSignal.any([options.signal, controller.signal]) : controller.signal;
    try {
      return (await this.#run(session, verb, args, new Call(deadlineOf(verb, args), { ...options, signal }))).result;
    } finally {
      session.running.delete(controller);
      session.used = Date.now();
      gate.emit("change");
    }
  }

  /** A scope for work that is no verb, such as the inspector's reads. The caller ends the call. */
  context(
    session: Session,
    call: Call,
    record: CallRecord = { id: 0, session, verb: "", args: {}, lease: new Lease(), notes: [] },
  ): CallContext {
    return {
      ...this.services,
      call,
      session,
      record,
      run: (verb, args, options) =>
        this.#run(session, verb, args, call.child(deadlineOf(verb, args), options?.onSend), record),
      announce: async (input) => {
        await call.race(Promise.all(this.#plugins.map((plugin) => plugin.sending?.(record, input))));
      },
      introduce: (app) => this.#plugins.flatMap((plugin) => plugin.introduce?.(app) ?? []),
    };
  }

  async #run(
    session: Session,
    verb: string,
    args: Record<string, unknown>,
    call: Call,
    parent?: CallRecord,
  ): Promise<{ result: Result; record: CallRecord }> {
    const started = performance.now();
    const lease = parent?.lease ?? new Lease();
    const record: CallRecord = { id: ++this.#lastId, session, verb: clip(verb, 40), args, parent, lease, notes: [] };
    const context = this.context(session, call, record);
    this.#tell((plugin) => plugin.started?.(record));
    let outcome: Outcome;
    try {
      outcome = await this.#handle(verb, args, context);
      if (!parent) {
        lease.end();
        await lookForLateEffects(started, context);
      }
    } catch (error) {
      if (!(error instanceof Problem)) console.error(`${verb} failed after: ${call.steps.slice(-5).join(", ")}`, error);
      outcome = outcomeOfError(error, call.sent);
    } finally {
      if (!parent) lease.end();
      call.end();
    }
    const result = toResult(
      record.verb,
      { ...outcome, evidence: [...record.notes, ...(outcome.evidence ?? [])] },
      performance.now() - started,
    );
    this.#audit(record, result);
    this.#tell((plugin) => plugin.finished?.(record, result));
    return { result, record };
  }

  /** An observer's fault must not change a call's status. */
  #tell(notify: (plugin: Plugin) => void): void {
    for (const plugin of this.#plugins) {
      try {
        notify(plugin);
      } catch (error) {
        console.error("An observer of calls failed:", error);
      }
    }
  }

  #handle(name: string, given: Record<string, unknown>, context: CallContext): Promise<Outcome> {
    const objection = this.services.gate.control.objection(context.session);
    if (objection) throw objection;
    // The user's own calls are never prompted, so they must not be an agent's clicks in the inspector.
    if (context.session.role === "user" && !context.record.parent) this.services.gate.requirePerson();
    const verb = verbNamed(name);
    const handler = [HANDLERS, ...this.#plugins.map(({ handlers }) => handlers)].find((each) => each?.[verb])?.[verb];
    if (!handler)
      throw new Problem("unsupported", `${verb} needs a client that lends a model`, { next: "Use the other verbs." });
    return (handler as Handler<VerbName>)(parseArgs(verb, given), context);
  }

  #audit({ session, verb, args, handle, element }: CallRecord, { status, code, ms }: Result): void {
    const typed = [args.text, args.value, args.source, args.keys].find((each) => typeof each === "string");
    const window = handle?.window;
    this.services.gate.audit.record({
      event: "call",
      client: session.client,
      session: session.id,
      verb: Object.hasOwn(VERBS, verb) ? verb : "unknown",
      app: window?.app.id ?? (typeof args.app === "string" ? clip(args.app, 100) : undefined),
      origin: window?.url && URL.canParse(window.url) ? new URL(window.url).origin : undefined,
      element: element && { role: element.node.role, name: clip(element.node.name, 100) },
      textLength: typeof typed === "string" ? typed.length : undefined,
      status,
      code,
      ms,
    });
  }
}
