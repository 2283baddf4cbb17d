import { messageOf, Problem } from "../../../src/protocol/errors.ts";
import { mention, plural } from "../../../src/protocol/text.ts";
import { reportLateEffects } from "../action/late-effects.ts";
import { admitWindow, appLine, findApp, isOffered, windowLine } from "../apps/admission.ts";
import type { Handler } from "../context.ts";
import { awaitAssertion, describeAssertion, evaluate, validateAssertion } from "../locate/assertions.ts";
import { CANDIDATES } from "../locate/recover/refusal.ts";

const REMARKS = {
  allowed: "",
  ask: "",
  never: "",
  off: " (off until the user turns it on)",
  denied: " (denied by the user)",
};

export const apps: Handler<"apps"> = async ({ app: name }, context) => {
  const { registry, gate, session, call } = context;
  if (name === undefined) {
    const { apps: all, failures } = await registry.all(call);
    const offered = all.filter((app) => isOffered(app, context));
    // A desktop that cannot be read must not look like an empty one.
    if (all.length === 0 && failures.length > 0) throw failures.at(-1);
    return {
      status: "ok",
      summary: plural(offered.length, "app"),
      evidence: failures.map((failure) => `not listed: ${messageOf(failure)}`),
      data: {
        lines: offered.map((app) => appLine(app) + REMARKS[gate.level(session, app)]),
        apps: offered.map(({ id, name: title, pid, state }) => ({ id, name: title, pid, state })),
      },
    };
  }
  const app = await findApp(name, context);
  await gate.admit(session, app, undefined, "list its windows", call);
  const windows = (await registry.handles(app, call)).map(({ window }) => window);
  const lines = windows.flatMap((window) => windowLine(window, context) ?? []);
  const shown = windows.filter((window) => gate.shows(session, window));
  return {
    status: "ok",
    summary: `${plural(lines.length, "window")} in ${mention(app.name)}`,
    data: { lines, windows: shown.map(({ app: _app, guest: _guest, ...window }) => window) },
  };
};

export const check: Handler<"check"> = async (args, context) => {
  validateAssertion(args);
  const admitted = await admitWindow(args, "read its window", context);
  const until = performance.now() + (args.timeout ?? 0);
  let result = await evaluate(admitted, args, undefined, context);
  reportLateEffects(result.snapshot, context);
  const wasThere = result.count > 0;
  if (!result.holds && args.timeout) {
    const after = result.snapshot;
    // What is waited for may be another client's doing.
    context.record.lease.end();
    result = await context.monitors.during(admitted.handle, context.call, (monitor) =>
      awaitAssertion(admitted, args, { until, monitor, after }, context),
    );
  }
  // What was seen to go has gone. What was never seen may be in a frame that cannot be read.
  if (result.holds && result.count === 0 && !wasThere && result.closed.length > 0) {
    throw new Problem("unavailable", `it cannot be checked that ${describeAssertion(args)}: a frame was not searched`, {
      next: "Give a ref or a part of the page to look in, as in `main > …`, or take a snapshot of the frame first:",
      lines: result.closed.slice(0, CANDIDATES),
    });
  }
  return result.holds
    ? { status: "ok", summary: describeAssertion(args), evidence: [result.found] }
    : {
        status: "failed",
        code: "not-held",
        summary: `it does not hold that ${describeAssertion(args)}`,
        evidence: [result.found],
      };
};
