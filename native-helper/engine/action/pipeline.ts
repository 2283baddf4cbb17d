/**
 * An action from top to bottom, and the only code that sends input. For each step that a verb yields: locate the
 * target, plan, check that a person could do it, choose a route, confirm, watch, send once, settle, judge.
 */

import { hasCode } from "../../../src/protocol/errors.ts";
import type { UiNode } from "../../../src/protocol/node.ts";
import { mention } from "../../../src/protocol/text.ts";
import { Call } from "../../call.ts";
import type { App, Direction, Window } from "../../drivers/driver.ts";
import type { InputScope } from "../../gate/needs.ts";
import { DESKTOP } from "../apps/queues.ts";
import { type AdmittedWindow, queueOf } from "../apps/windows.ts";
import type { CallContext } from "../context.ts";
import type { AppAction, WindowAction } from "../job.ts";
import { type Assertion, evaluate } from "../locate/assertions.ts";
import type { ResolvedTarget } from "../locate/resolve.ts";
import { startPixelWatch } from "../pixels/watch/watcher.ts";
import { stderrFacts, watchingForCrash } from "../programs/causes.ts";
import type { ActionRecord, Departure, InputRecord } from "../record.ts";
import { ENABLE_MS, NEW_ROWS_MS } from "../timing.ts";
import type { AppSnapshot, TreeNode } from "../tree/app-snapshot.ts";
import { noteWriting } from "../tree/password-sightings.ts";
import { readApp } from "../tree/read.ts";
import { awaitsEnabling, requireActionable, requireSame, requireStillActionable } from "./actionability.ts";
import { admitReceiver, confirmInput, isHazardous } from "./confirm.ts";
import type { SentInput } from "./evidence.ts";
import { judge } from "./judge.ts";
import { reportLateEffects, watchForLateEffects } from "./late-effects.ts";
import { ChangeMonitor } from "./noise/monitor.ts";
import { observe } from "./observe.ts";
import {
  type ActionOutcome,
  type Command,
  type CommandReplies,
  type InputPlan,
  type Sending,
  type StepResult,
  type Steps,
  scopeOf,
} from "./plan.ts";
import { reportAlreadySo, reportInput } from "./report.ts";
import { chooseRoute, type Route, release, releaseRoute } from "./route.ts";

/** What the runner lends to the pipeline. */
export interface Supervisor {
  /** Tells plug-ins that input is about to leave, and waits for those that must look first. */
  announce(departure: Departure): Promise<void>;
  /** Throws if the input could answer a card. The function returned is called once the input has had its effect. */
  guard(reach: InputScope): () => void;
}

/** A window in which it is this call's turn. */
interface Turn {
  admitted: AdmittedWindow;
  monitor: ChangeMonitor;
}

export class Pipeline {
  readonly #context: CallContext;
  readonly #supervisor: Supervisor;
  readonly #record: ActionRecord = { targets: new Map(), observed: [] };
  /** An earlier step's text was a password, or may have been. */
  #typedSecret = false;

  constructor(context: CallContext, supervisor: Supervisor) {
    this.#context = context;
    this.#supervisor = supervisor;
  }

  /** What the action has touched and seen, also if it ended in an error. */
  get record(): ActionRecord {
    return { ...this.#record };
  }

  /** Waits for the window's turn, and carries out the job while hearing the app's changes. */
  async actInWindow(job: WindowAction, admit: () => Promise<AdmittedWindow>): Promise<ActionOutcome> {
    const { call, queues, lease, monitors } = this.#context;
    this.#record.secret = job.secret;
    const first = await admit();
    const queue = queueOf(first.app, first.handle);
    const waited = queues.busy(queue, lease);
    const act = async (): Promise<ActionOutcome> => {
      // The action ahead may have opened or closed windows.
      const admitted = waited ? await admit() : first;
      const steps = job.steps(admitted, { ...this.#context, scrollList: this.#scrollList.bind(this) });
      const run = (monitor: ChangeMonitor): Promise<ActionOutcome> => this.#run(steps, { admitted, monitor });
      return admitted.handle.driver.capabilities.tracesEffects
        ? run(new ChangeMonitor())
        : monitors.during(admitted.handle, call, run);
    };
    return queues.hold(queue, call, () => watchingForCrash(first.app, act, this.#context), lease);
  }

  /** The same for a job that needs no window. */
  actOnApp(job: AppAction, app: App | undefined): Promise<ActionOutcome> {
    const { call, queues, lease } = this.#context;
    const act = (): Promise<ActionOutcome> => this.#run(job.steps(app), undefined);
    return app ? queues.hold(queueOf(app), call, act, lease) : act();
  }

  /** Gives the verb the result of each step, or its error, until the verb has an outcome. */
  async #run(steps: Steps, turn: Turn | undefined): Promise<ActionOutcome> {
    let next = await steps.next();
    while (!next.done) {
      const step = next.value;
      const doing = step.kind === "input" ? this.#input(step, turn as Turn) : this.#command(step, turn?.monitor);
      next = await doing.then(
        (result: unknown) => steps.next(result),
        (error: unknown) => steps.throw(error),
      );
    }
    return next.value;
  }

  /** Everything before the input. It starts over whenever time has passed, and nothing in it sends. */
  async #input(step: Sending, turn: Turn): Promise<StepResult> {
    const context = this.#context;
    const { admitted, monitor } = turn;
    let after: AppSnapshot | undefined;
    let agreed: ResolvedTarget | undefined;
    let hit: UiNode | undefined;
    for (;;) {
      // 1. Locate and plan.
      const located = (!after && step.first) || (await step.locate(after));
      after = located.snapshot;
      this.#noteTargets([located, ...(step.others?.(located) ?? [])]);
      const planned = step.plan(located);
      this.#record.secret = this.#typedSecret || planned.secret;
      const expect = planned.followUp ? undefined : step.expect;
      if (!planned.input)
        return { plan: planned, outcome: await reportAlreadySo(admitted, planned.summary, expect, context) };
      const plan: InputPlan = { ...planned, input: planned.input };
      const { found, input } = plan;
      if (agreed) requireSame(agreed, found);
      if (await admitReceiver(plan, context)) continue;
      monitor.see(found.snapshot);
      reportLateEffects(found.snapshot, context);
      this.#record.element = found.node && { node: found.node, tree: found.tree };

      // 2. Check that a person could do this now.
      if (found.snapshot.at < monitor.acted + ENABLE_MS && awaitsEnabling(found, input)) {
        await monitor.next(found.snapshot.at, monitor.acted + ENABLE_MS, context.call);
        continue;
      }
      requireActionable(found, input, context);

      // 3. Choose a route, and confirm what it will press.
      const route = await chooseRoute(found, input, step.foreground, context.call);
      try {
        const ordinal = this.#record.observed.length;
        if (await confirmInput({ plan, route, hit, ordinal, foreground: step.foreground }, context)) {
          agreed = found;
          continue;
        }
        const deliver = (): Promise<StepResult | UiNode> => this.#deliver(plan, route, hit, expect, turn);
        const result = await (route.foreground ? context.queues.hold(DESKTOP, context.call, deliver) : deliver());
        if ("outcome" in result) return result;
        hit = result;
      } finally {
        await releaseRoute(route);
      }
    }
  }

  /** Sends the input at most once. Resolves to a control instead, having sent nothing, if that needs confirming first. */
  async #deliver(
    plan: InputPlan,
    route: Route,
    confirmed: UiNode | undefined,
    expect: Assertion | undefined,
    { admitted: entered, monitor }: Turn,
  ): Promise<StepResult | UiNode> {
    const context = this.#context;
    const { call, session } = context;
    const { found, input, postcondition } = plan;
    const { window, driver } = found.tree.window.kind === "popup" ? entered.handle : found.tree;
    const admitted: AdmittedWindow = { ...entered, handle: { window, driver } };
    const endGuard = this.#supervisor.guard(found.tree.window);
    monitor.acting++;
    try {
      // 4. Get ready: scroll into view, test what the pointer would hit, wait for the user to pause.
      call.step("getting ready to act");
      const first = route.focusClick ?? route.delivery;
      const declared = first.presses;
      const moved = first.ready && (await call.race(first.ready(call)));
      const hit = first.presses;
      if (typeof hit === "object" && hit !== declared && hit.key !== confirmed?.key && isHazardous(plan, hit, context))
        return hit;

      // 5. Take what the effect will be compared with.
      const anywhere = { ...admitted, pinned: false };
      const heldBefore = expect && (await evaluate(anywhere, expect, { after: found.snapshot }, context)).holds;
      this.#record.input = input;
      await this.#supervisor.announce({ ...this.#record, input, heldBefore });
      const approach = route.focusClick ? undefined : route.delivery.approach?.bind(route.delivery);
      const pixels =
        postcondition || found.snapshot.blind ? undefined : await startPixelWatch(found, input, approach, context);
      let baseline = found.snapshot;
      if (moved || expect || pixels || monitor.lastChangeAt >= baseline.at) {
        baseline = await readApp(
          admitted,
          { after: baseline, seek: found.node && { keys: [found.node.key] } },
          context,
        );
        monitor.see(baseline);
        requireStillActionable(plan, baseline, context);
      }

      // 6. Send.
      this.#typedSecret ||= plan.secret === true;
      if (input.kind === "type" || input.kind === "press")
        noteWriting(found.tree, found.node ?? found.tree.focused(), context.passwords);
      const from = await this.#send(route, found.tree.window, call);
      // A radio button is undone by setting the next one, and a traced input has no hold.
      const mayOverlap = input.kind === "toggle" && input.node.role !== "radio" && !expect && !route.delivery.trace;
      const takeHold = mayOverlap ? context.takeHold : undefined;
      const sent: SentInput = {
        admitted,
        input,
        route,
        target: found.node,
        postcondition: takeHold && postcondition ? { ...postcondition, hold: 0 } : postcondition,
        baseline,
        from,
        to: performance.now(),
      };

      // 7. Settle and judge.
      const evidence = await observe(sent, { monitor, pixels, expect, heldBefore: heldBefore === true }, context);
      evidence.facts.push(...stderrFacts(window, from, context));
      const verdict = judge(sent, evidence);
      const { snapshot: after, changes, effects } = evidence;
      if (verdict.status === "verified" && found.node && postcondition)
        takeHold?.({ key: found.node.key, admitted, postcondition, snapshot: after });
      const observed: InputRecord = {
        before: baseline,
        after,
        changes,
        effects,
        unaided: judge(sent, { ...evidence, expectation: undefined }),
      };
      this.#record.observed = [...this.#record.observed, observed];
      watchForLateEffects(plan.summary, verdict, sent, evidence, context);
      return { plan, observed, outcome: reportInput(verdict, plan.summary, sent, evidence, context) };
    } finally {
      await releaseRoute(route);
      monitor.acting--;
      monitor.acted = performance.now();
      if (call.sent) session.acted = monitor.acted;
      endGuard();
    }
  }

  /** Resolves to when the input began to leave. */
  async #send({ delivery, focusClick }: Route, window: Window, call: Call): Promise<number> {
    // A card may have opened since the guard began.
    this.#supervisor.guard(window)();
    call.step(`sending the input (${delivery.route})`);
    const from = performance.now();
    if (focusClick) {
      await call.race(focusClick.send(call));
      if (focusClick.trace) await call.race(focusClick.trace.idle(focusClick.latency, call));
      await release(focusClick);
      if (delivery.ready) await call.race(delivery.ready(call));
    }
    await call.race(delivery.send(call));
    call.markSent();
    return from;
  }

  /** Scrolling in search of a target is not the input asked for. It has a call of its own, so a miss is still a refusal. */
  async #scrollList(list: TreeNode, direction: Direction, pages: number): Promise<number | undefined> {
    const outer = this.#context.call;
    const call = new Call(outer.remaining(), { signal: outer.signal });
    outer.step("scrolling to look for the target");
    let route: Route | undefined;
    try {
      route = await chooseRoute(list, { kind: "scroll", at: { node: list.node }, direction, pages }, false, call);
      const { delivery } = route;
      if (delivery.ready) await call.race(delivery.ready(call));
      await this.#send(route, list.tree.window, call);
      if (delivery.trace) await call.race(delivery.trace.idle(NEW_ROWS_MS, call));
      return delivery.latency;
    } catch (error) {
      if (hasCode(error, "needs-foreground", "unsupported", "covered", "stale", "too-large")) return undefined;
      throw error;
    } finally {
      if (route) await releaseRoute(route);
      call.end();
    }
  }

  /** Input that goes to an app or to the system. The runner has had it confirmed, and its verb weighs the reply. */
  async #command(command: Command, monitor: ChangeMonitor | undefined): Promise<CommandReplies[Command["kind"]]> {
    const { registry, session, call } = this.#context;
    const endGuard = this.#supervisor.guard(scopeOf(command));
    if (monitor) monitor.acting++;
    try {
      switch (command.kind) {
        case "launch":
          call.step(`opening ${mention(command.app.name)}`);
          return await registry.firstAnswer(call, (driver) => driver.open(command.app, command.request, call));
        case "start":
          call.step("starting the program");
          return await registry.programs.start(command.request, session, call);
        case "stop":
          call.step("ending the program");
          call.markSent();
          await call.race(command.program.stop());
          return undefined;
        case "emulate":
          call.step("changing how the page is shown");
          return await command.handle.driver.emulate?.(command.handle.window, command.emulation, call);
        case "script":
          call.step("running the script");
          return await registry.firstAnswer(call, (driver) =>
            driver.script?.(command.window.app, command.window, command.request, call),
          );
        case "install":
          call.step("installing");
          return await registry.firstAnswer(call, (driver) =>
            driver.install?.(command.device, command.path, command.replace, call),
          );
        case "copy":
          call.step("writing the clipboard");
          await call.race(registry.desktop.writeClipboard(command.text, call));
          call.markSent();
          return undefined;
      }
    } finally {
      if (monitor) monitor.acting--;
      endGuard();
    }
  }

  #noteTargets(all: ResolvedTarget[]): void {
    const { targets } = this.#record;
    for (const { written, node, tree } of all) {
      if (written !== undefined && node && !targets.has(written)) targets.set(written, { node, tree });
    }
  }
}
