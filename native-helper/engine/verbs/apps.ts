import { messageOf } from "../../../src/protocol/errors.ts";
import type { Outcome } from "../../../src/protocol/result.ts";
import { mention, plural } from "../../../src/protocol/text.ts";
import type { App } from "../../drivers/driver.ts";
import { appLine, windowLine } from "../apps/listing.ts";
import type { CallContext } from "../context.ts";
import type { Verb } from "../job.ts";

const REMARKS = {
  allowed: "",
  ask: "",
  never: "",
  off: " (off until the user turns it on)",
  denied: " (denied by the user)",
};

async function listApps({ registry, access, call }: CallContext): Promise<Outcome> {
  const { apps: all, failures } = await registry.all(call);
  const offered = all.filter((app) => access.isOffered(app));
  // A desktop that cannot be read must not look like an empty one.
  if (all.length === 0 && failures.length > 0) throw failures.at(-1);
  return {
    status: "ok",
    summary: plural(offered.length, "app"),
    evidence: failures.map((failure) => `not listed: ${messageOf(failure)}`),
    data: {
      lines: offered.map((app) => appLine(app) + REMARKS[access.appLevel(app)]),
      apps: offered.map(({ id, name, pid, state }) => ({ id, name, pid, state })),
    },
  };
}

async function listWindows(app: App, { registry, access, call }: CallContext): Promise<Outcome> {
  const windows = (await registry.handles(app, call)).map(({ window }) => window);
  const lines = windows.flatMap((window) => windowLine(window, access) ?? []);
  const shown = windows.filter((window) => access.shows(window));
  return {
    status: "ok",
    summary: `${plural(lines.length, "window")} in ${mention(app.name)}`,
    data: { lines, windows: shown.map(({ app: _app, guest: _guest, ...window }) => window) },
  };
}

export const apps: Verb<"apps"> = (_, context) => ({
  kind: "app-read",
  intent: "list its windows",
  read: (app) => (app ? listWindows(app, context) : listApps(context)),
});
