import { Problem } from "../../../src/protocol/errors.ts";
import { LOOK_FIRST, type Outcome } from "../../../src/protocol/result.ts";
import { mention, plural, quote } from "../../../src/protocol/text.ts";
import type { Fact } from "../../drivers/driver.ts";
import { addressOf } from "../../gate/gate.ts";
import { assertionOf, holding } from "../action.ts";
import { awaitAssertion, evaluate } from "../condition.ts";
import { changeLines, diffScenes } from "../diff.ts";
import { expectationLines, factLine, judgeExpectation, judgeFacts, outcomeOf } from "../judge.ts";
import { paginate, sourceLines } from "../outline.ts";
import { existingPath } from "../paths.ts";
import { readScene } from "../scene.ts";
import type { Handler, Scope } from "../scope.ts";
import { findApp } from "../site.ts";

function shown(text: string): Pick<Outcome, "data" | "next"> {
  const { lines, more } = paginate(sourceLines(text), 1);
  return { data: { lines, text }, next: more ? "Only the start is shown." : undefined };
}

export const clipboard: Handler<"clipboard"> = async ({ text }, { directory: { desktop }, gate, session, call }) => {
  if (text === undefined) {
    await gate.confirm(session, { kind: "clipboard", action: "read the clipboard", covers: "read" }, call);
    call.step("reading the clipboard");
    const held = await call.race(desktop.readClipboard(call));
    return { status: "ok", summary: `the clipboard holds ${plural(held.length, "character")}`, ...shown(held) };
  }
  gate.config.read();
  call.step("writing the clipboard");
  await call.race(desktop.writeClipboard(text, call));
  call.markSent();
  session.copied = text;
  const summary = `put ${plural(text.length, "character")} on the clipboard`;
  return (await call.race(desktop.readClipboard(call))) === text
    ? { status: "verified", summary, evidence: ["read back as written"] }
    : { status: "failed", code: "mismatch", summary: `${summary}, but it holds something else`, next: LOOK_FIRST };
};

async function firstAnswer<T>(
  scope: Scope,
  ask: (driver: Scope["directory"]["drivers"][number]) => Promise<T | undefined> | undefined,
): Promise<T | undefined> {
  for (const driver of scope.directory.drivers) {
    const answer = await scope.call.race(Promise.resolve(ask(driver)));
    if (answer !== undefined) return answer;
  }
  return undefined;
}

/** A script that ran to its end is no proof of an effect, so without `expect` the status is `ok` and never `verified`. */
export const script: Handler<"script"> = (args, scope) =>
  holding(args, "run a script in it", scope, async (site, listener) => {
    const { gate, session, call } = scope;
    const { app, place } = site;
    const { language, source, args: values = [] } = args;
    const detail = [
      source,
      ...values.map((value, index) => `Argument ${index + 1}: ${quote(value, value.length)}`),
    ].join("\n");
    const url = addressOf(place.window);
    // A script could leave a timer behind that answers a later prompt.
    if (language === "javascript" && gate.hostsControls(place.window)) {
      throw new Problem("denied", "scripts never run in a window that can show Deskhand's prompts", {
        next: "Use the other verbs.",
      });
    }
    await gate.confirm(
      session,
      { kind: "script", app, url, action: `run this ${language}`, detail, covers: detail },
      call,
    );
    const assertion = assertionOf(args);
    const heldBefore = assertion !== undefined && (await evaluate(site, assertion, undefined, scope)).holds;
    const before = await readScene(site, { after: { views: [], places: [], at: 0 } }, scope);
    const now = before.places.find(({ window }) => window.id === place.window.id)?.window;
    if (!now || addressOf(now) !== url)
      throw new Problem("stale", "the window changed while the user was asked", { next: "Try again." });
    // AppleScript and Shortcuts can reach any window, whichever app they are run for.
    const endInput = gate.beginInput(
      session,
      language === "javascript" ? now : { app: { ...app, traits: ["terminal"] }, title: "" },
    );
    listener.acting++;
    let text: string | undefined;
    try {
      call.step("running the script");
      text = await firstAnswer(scope, (driver) => driver.script?.(app, now, { language, source, args: values }, call));
    } finally {
      listener.acting--;
      endInput();
    }
    if (text === undefined)
      throw new Problem("unsupported", `${language} cannot be run in ${mention(app.name)} here`, {
        next: "Use the other verbs.",
      });
    const expectation = assertion && {
      assertion,
      heldBefore,
      finding: await awaitAssertion(site, assertion, { listener, after: before }, scope),
    };
    const after = await readScene(site, { after: before }, scope);
    const { data, next } = shown(text);
    const seen = {
      evidence: expectationLines(expectation),
      changes: changeLines(diffScenes(before, after), scope.refs),
    };
    const summary = `the script ran in ${mention(app.name)}`;
    const verdict = judgeExpectation(expectation, after.places.length === 0);
    const outcome: Outcome = verdict ? outcomeOf(verdict, summary, seen) : { status: "ok", summary, ...seen };
    return { ...outcome, data, next: outcome.next ?? next };
  });

export const install: Handler<"install"> = async ({ app: name, path: written, replace = false }, scope) => {
  const { gate, session, call } = scope;
  const path = existingPath(written, scope);
  const device = name === undefined ? undefined : await findApp(name, scope);
  if (device) await gate.admit(session, device, undefined, "install an app on it", call);
  const action = replace ? "install an app, replacing the one that is there" : "install an app";
  await gate.confirm(
    session,
    { kind: "install", app: device, action, detail: path, covers: `${path} ${replace}` },
    call,
  );
  call.step("installing");
  const facts: Fact[] | undefined = await firstAnswer(scope, (driver) => driver.install?.(device, path, replace, call));
  if (!facts) {
    throw new Problem("unsupported", `${quote(path)} cannot be installed here`, {
      next: "A .dmg installs on a Mac, an .apk or a .app on the device that app names.",
    });
  }
  const verdict = judgeFacts(facts);
  const deed = `${verdict.status === "verified" ? "installed" : "tried to install"} ${quote(path)}`;
  return outcomeOf(verdict, deed, { evidence: facts.map(factLine) });
};
