import { Problem } from "../../../src/protocol/errors.ts";
import { quote } from "../../../src/protocol/text.ts";
import type { Fact } from "../../drivers/driver.ts";
import { factLine, judgeFacts, outcomeOf } from "../action/judge.ts";
import { findApp } from "../apps/admission.ts";
import type { Handler } from "../context.ts";
import { existingPath } from "./paths.ts";

export const install: Handler<"install"> = async ({ app: name, path: written, replace = false }, context) => {
  const { gate, session, call } = context;
  const path = existingPath(written, context);
  const device = name === undefined ? undefined : await findApp(name, context);
  if (device) await gate.admit(session, device, undefined, "install an app on it", call);
  const action = replace ? "install an app, replacing the one that is there" : "install an app";
  await gate.confirm(
    session,
    { kind: "install", app: device, action, detail: path, covers: `${path} ${replace}` },
    call,
  );
  call.step("installing");
  const facts: Fact[] | undefined = await context.registry.firstAnswer(call, (driver) =>
    driver.install?.(device, path, replace, call),
  );
  if (!facts) {
    throw new Problem("unsupported", `${quote(path)} cannot be installed here`, {
      next: "A .dmg installs on a Mac, an .apk or a .app on the device that app names.",
    });
  }
  const verdict = judgeFacts(facts);
  const summary = `${verdict.status === "verified" ? "installed" : "tried to install"} ${quote(path)}`;
  return outcomeOf(verdict, summary, { evidence: facts.map(factLine) });
};
