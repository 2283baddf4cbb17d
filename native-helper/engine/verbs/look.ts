import { messageOf, Problem } from "../../../src/protocol/errors.ts";
import { mention, plural } from "../../../src/protocol/text.ts";
import { noticeAftermath } from "../aftermath.ts";
import { awaitAssertion, describe, evaluate, validate } from "../condition.ts";
import { CANDIDATES } from "../heal/refusal.ts";
import type { Handler } from "../scope.ts";
import { appLine, enter, findApp, isOffered, windowLine } from "../site.ts";

const REMARKS = {
  allowed: "",
  ask: "",
  never: "",
  off: " (off until the user turns it on)",
  denied: " (denied by the user)",
};

export const apps: Handler<"apps"> = async ({ app: name }, scope) => {
  const { directory, gate, session, call } = scope;
  if (name === undefined) {
    const { apps: all, failures } = await directory.all(call);
    const offered = all.filter((app) => isOffered(app, scope));
    // A desktop that cannot be read must not look like an empty one.
    if (all.length === 0 && failures.length > 0) throw failures.at(-1);
    return {
      status: "ok",
      summary: plural(offered.length, "app"),
      evidence: failures.map((failure) => `not listed: ${messageOf(failure)}`),
      data: {
        lines: offered.map((app) => appLine(app) + REMARKS[gate.standing(session, app)]),
        apps: offered.map(({ id, name: title, pid, state }) => ({ id, name: title, pid, state })),
      },
    };
  }
  const app = await findApp(name, scope);
  await gate.admit(session, app, undefined, "list its windows", call);
  const windows = (await directory.places(app, call)).map(({ window }) => window);
  const lines = windows.flatMap((window) => windowLine(window, scope) ?? []);
  const shown = windows.filter((window) => gate.shows(session, window));
  return {
    status: "ok",
    summary: `${plural(lines.length, "window")} in ${mention(app.name)}`,
    data: { lines, windows: shown.map(({ app: _app, guest: _guest, ...window }) => window) },
  };
};

export const check: Handler<"check"> = async (args, scope) => {
  validate(args);
  const site = await enter(args, "read its window", scope);
  const until = performance.now() + (args.timeout ?? 0);
  let finding = await evaluate(site, args, undefined, scope);
  noticeAftermath(finding.scene, scope);
  const wasThere = finding.count > 0;
  if (!finding.holds && args.timeout) {
    const after = finding.scene;
    // What is waited for may be another client's doing.
    scope.trail.lease.end();
    finding = await scope.listeners.during(site.place, scope.call, (listener) =>
      awaitAssertion(site, args, { until, listener, after }, scope),
    );
  }
  // What was seen to go has gone. What was never seen may be in a frame that cannot be read.
  if (finding.holds && finding.count === 0 && !wasThere && finding.closed.length > 0) {
    throw new Problem("unavailable", `it cannot be checked that ${describe(args)}: a frame was not searched`, {
      next: "Give a ref or a part of the page to look in, as in `main > …`, or take a snapshot of the frame first:",
      lines: finding.closed.slice(0, CANDIDATES),
    });
  }
  return finding.holds
    ? { status: "ok", summary: describe(args), evidence: [finding.found] }
    : {
        status: "failed",
        code: "not-held",
        summary: `it does not hold that ${describe(args)}`,
        evidence: [finding.found],
      };
};
