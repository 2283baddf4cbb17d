/** Runs every call: checks its arguments, holds it to its deadline, takes it through the gate, and gives it its status. */

import { inspect } from "node:util";
import { Problem } from "../../src/protocol/errors.ts";
import { type Outcome, outcomeOfError, type Result, succeeded, toResult } from "../../src/protocol/result.ts";
import { clip } from "../../src/protocol/text.ts";
import { type Args, coerceArgs, parseArgs, VERBS, type VerbName, verbNamed } from "../../src/protocol/verbs.ts";
import { Call, type CallOptions } from "../call.ts";
import type { App } from "../drivers/driver.ts";
import type { Gate } from "../gate/gate.ts";
import type { Need } from "../gate/needs.ts";
import type { Session } from "../session.ts";
import { lookForLateEffects } from "./action/late-effects.ts";
import { Pipeline } from "./action/pipeline.ts";
import type { ActionOutcome } from "./action/plan.ts";
import { admitWindow, findApp } from "./apps/admission.ts";
import { Lease } from "./apps/queues.ts";
import type { Address, AdmittedWindow, WindowHandle } from "./apps/windows.ts";
import type { CallContext, RunOptions, Services } from "./context.ts";
import { deadlineOf, deviceAllowanceOf } from "./deadline.ts";
import type { ComposedVerb, Composer, Job, Verb } from "./job.ts";
import { auditEntryOf, type CallInfo, type CallRecord, type Departure } from "./record.ts";
import { ENGINE_VERBS } from "./verbs/index.ts";

/** A part of the helper that builds on the engine: recipes, the inspector's feed. */
export interface Plugin {
  composers?: { [V in ComposedVerb]?: Composer<V> };
  started?(info: CallInfo): void;
  /** Input is about to leave. It waits for this, so whatever is done here delays the action. */
  sending?(record: CallRecord & Departure): Promise<void> | void;
  finished?(record: CallRecord, result: Result): void;
  /** Lines to end the evidence of a client's call with, once that has finished and succeeded. */
  suggest?(record: CallRecord): string[];
  /** Lines for a session's first snapshot of an app. */
  introduce?(app: App): string[];
}

/** One call under way. */
interface Running {
  info: CallInfo;
  context: CallContext;
  pipeline: Pipeline;
  notes: string[];
  app?: App;
  handle?: WindowHandle;
}

function isComposed(verb: VerbName): verb is ComposedVerb {
  return VERBS[verb].approval === "each-step";
}

function recordOf({ info, pipeline, notes, app, handle }: Running): CallRecord {
  return { ...info, ...pipeline.record, notes, app, handle };
}

export class Runner {
  readonly gate: Gate;
  readonly services: Services;
  readonly #plugins: Plugin[] = [];
  #lastId = 0;

  constructor(gate: Gate, services: Services) {
    this.gate = gate;
    this.services = services;
  }

  add(plugin: Plugin): void {
    this.#plugins.push(plugin);
  }

  /** Never throws. */
  async run(
    session: Session,
    verb: string,
    given: Record<string, unknown>,
    options: CallOptions = {},
  ): Promise<Result> {
    const args = coerceArgs(verb, given);
    const controller = new AbortController();
    session.running.add(controller);
    session.calls++;
    this.gate.emit("change");
    const signal = options.signal ? AbortSignal.any([options.signal, controller.signal]) : controller.signal;
    try {
      return (await this.#run(session, verb, args, new Call(deadlineOf(verb, args), { ...options, signal }))).result;
    } finally {
      session.running.delete(controller);
      session.used = Date.now();
      this.gate.emit("change");
    }
  }

  /** A context for work that is no verb, such as the inspector's reads. The caller ends the call. */
  context(session: Session, call: Call, own: Partial<CallContext> = {}): CallContext {
    const context: CallContext = {
      ...this.services,
      call,
      callId: 0,
      session,
      access: this.gate.accessOf(session),
      lease: new Lease(),
      deviceAllowance: deviceAllowanceOf("", {}),
      approve: (need, waiting) => this.gate.approve(session, this.#forCard(need), waiting),
      note: () => undefined,
      noteApp: () => undefined,
      run: (verb, args, options) =>
        this.#run(session, verb, args, call.child(deadlineOf(verb, args), options?.onSend), context, options),
      introduce: (app) => this.#plugins.flatMap((plugin) => plugin.introduce?.(app) ?? []),
      ...own,
    };
    return context;
  }

  async #run(
    session: Session,
    verb: string,
    args: Record<string, unknown>,
    call: Call,
    parent?: CallContext,
    { takeHold }: RunOptions = {},
  ): Promise<{ result: Result; record: CallRecord }> {
    const started = performance.now();
    const { passwords } = this.services;
    if (typeof args.url === "string") passwords.learnFromAddress(args.url);
    if (!parent) passwords.noteWritten(args);
    const info: CallInfo = { id: ++this.#lastId, session, verb: clip(verb, 40), args, parent: parent?.callId };
    const running = this.#begin(info, call, parent?.lease ?? new Lease(), takeHold);
    const { context, notes } = running;
    this.#tell((plugin) => plugin.started?.(info));
    let outcome: Outcome;
    try {
      outcome = await this.#dispatch(verb, running);
      if (!parent) {
        context.lease.end();
        await lookForLateEffects(started, context);
      }
    } catch (error) {
      if (!(error instanceof Problem))
        console.error(passwords.mask(`${verb} failed after: ${call.steps.slice(-5).join(", ")} ${inspect(error)}`));
      outcome = outcomeOfError(error, call.sent);
    } finally {
      if (!parent) context.lease.end();
      call.end();
    }
    const evidence = [...notes, ...(outcome.evidence ?? [])];
    const result = passwords.maskResult(toResult(info.verb, { ...outcome, evidence }, performance.now() - started));
    const record = recordOf(running);
    const entry = auditEntryOf(record, result);
    this.gate.audit.record({ ...entry, ...passwords.maskData({ app: entry.app, element: entry.element }) });
    this.#tell((plugin) => plugin.finished?.(record, result));
    if (!parent && succeeded(result.status))
      this.#tell((plugin) => result.evidence.push(...(plugin.suggest?.(record) ?? [])));
    return { result, record };
  }

  #begin(info: CallInfo, call: Call, lease: Lease, takeHold: RunOptions["takeHold"]): Running {
    const { id: callId, session, verb, args } = info;
    const notes: string[] = [];
    const note = (line: string): void => void (notes.includes(line) || notes.push(line));
    const context = this.context(session, call, {
      callId,
      lease,
      takeHold,
      note,
      noteApp: (app) => {
        running.app = app;
      },
      deviceAllowance: deviceAllowanceOf(verb, args),
    });
    const pipeline = new Pipeline(context, {
      announce: async (departure) => {
        const record = { ...recordOf(running), ...departure };
        const { input, element, secret } = departure;
        // Keys with no target go to the focus, and are `secret` only if that is a password field.
        if (element?.node.password || (secret && input.kind === "press")) context.passwords.learnFromInput(input);
        await call.race(Promise.all(this.#plugins.map((plugin) => plugin.sending?.(record))));
      },
      guard: (scope) => {
        const end = this.gate.beginInput(session, scope);
        return () => {
          if (end())
            note("one of Deskhand's own files was written during this action; what that allows waits for the user");
        };
      },
    });
    const running: Running = { info, context, pipeline, notes };
    return running;
  }

  async #dispatch(name: string, running: Running): Promise<Outcome> {
    const { info, context } = running;
    this.gate.requireRunning(info.session);
    // The user's own calls are never prompted, so they must not be an agent's clicks in the inspector.
    if (info.session.role === "user" && info.parent === undefined) this.gate.requirePerson();
    const verb = verbNamed(name);
    if (!isComposed(verb)) {
      const describeJob = ENGINE_VERBS[verb] as Verb<"click">;
      return this.#carryOut(await describeJob(parseArgs(verb, info.args) as Args<"click">, context), running);
    }
    const composer = this.#plugins.find(({ composers }) => composers?.[verb])?.composers?.[verb] as
      | Composer<ComposedVerb>
      | undefined;
    if (composer) return composer(parseArgs(verb, info.args), context);
    throw new Problem("unsupported", `${verb} needs a client that lends a model`, { next: "Use the other verbs." });
  }

  /** No job is begun before its app, its window and its use are approved. */
  async #carryOut(job: Job, running: Running): Promise<Outcome> {
    const { context, pipeline } = running;
    for (const need of job.needs ?? []) await context.approve(need, context.call);
    const arrive = ({ handle = running.handle, ...outcome }: ActionOutcome): Outcome => {
      running.handle = handle;
      return outcome;
    };
    switch (job.kind) {
      case "window-read":
        return job.read(await this.#admitWindow(job, running));
      case "app-read":
        return job.read(await this.#admitApp(job, running));
      case "app-action":
        return arrive(await pipeline.actOnApp(job, await this.#admitApp(job, running)));
      case "window-action":
        try {
          return arrive(await pipeline.actInWindow(job, () => this.#admitWindow(job, running)));
        } catch (error) {
          const other = context.call.sent ? undefined : job.otherwise?.(error);
          if (!other) throw error;
          return this.#carryOut(other, running);
        }
    }
  }

  async #admitWindow(job: Extract<Job, { window: Address }>, running: Running): Promise<AdmittedWindow> {
    const { context } = running;
    const admitted = await admitWindow(job.window, job.intent, context);
    running.handle = admitted.handle;
    if (job.use) await context.approve(job.use(admitted), context.call);
    return admitted;
  }

  async #admitApp(job: Exclude<Job, { window: Address }>, { info, context }: Running): Promise<App | undefined> {
    const { app: name } = info.args;
    const app = job.app ?? (typeof name === "string" ? await findApp(name, context) : undefined);
    if (app) await context.approve({ kind: "access", app, action: job.intent }, context.call);
    const use = job.use?.(app);
    if (use) await context.approve(use, context.call);
    return app;
  }

  /** Only the title is masked. An agent could otherwise hide a word of a script by typing it as a password first. */
  #forCard(need: Need): Need {
    if (need.kind === "access" || !need.window) return need;
    return { ...need, window: { ...need.window, title: this.services.passwords.mask(need.window.title) } };
  }

  /** A plug-in's fault must not change a call's status. */
  #tell(notify: (plugin: Plugin) => void): void {
    for (const plugin of this.#plugins) {
      try {
        notify(plugin);
      } catch (error) {
        console.error("A plug-in failed:", error);
      }
    }
  }
}
