import { existsSync } from "node:fs";
import { messageOf, Problem } from "../../src/protocol/errors.ts";
import * as messages from "../../src/protocol/messages.ts";
import { fold, quote } from "../../src/protocol/text.ts";
import { type Call, withCall } from "../call.ts";
import type { Services } from "../engine/context.ts";
import type { Runner } from "../engine/runner.ts";
import { kindOf } from "../gate/app-kinds.ts";
import { identityOf, subjectKey } from "../gate/approvals.ts";
import { isNeverOffered, originsMeant } from "../gate/origins.ts";
import type { Sessions } from "../session.ts";
import type { UserService } from "./connection.ts";

const CALL_MS = 30_000;
type Decision = "allow" | "deny" | "forget";

function nameOf({ app, origin }: messages.Remembered): string {
  return app ? `${quote(app.name)} (${app.id}, ${app.signer || "unsigned"})` : origin;
}

/** What a person means by a subject: an app that is running or installed, or else an origin. */
async function meant(
  subject: string,
  allow: boolean,
  { registry }: Services,
  call: Call,
): Promise<messages.Remembered[]> {
  const isUrl = subject.includes("://");
  const app = isUrl
    ? undefined
    : ((await registry.running(subject, () => true, call).catch(() => undefined)) ??
      (await registry.locate(subject, call)));
  if (allow && (app ? kindOf(app) === "never" : isNeverOffered(subject))) {
    throw new Problem("denied", `${quote(subject)} is never offered to agents`, { next: "That cannot be changed." });
  }
  if (app) return [{ allow, app: identityOf(app) }];
  const origins = isUrl || /^localhost\b|^[\w-]+(?:\.[\w-]+)+(?::\d+)?\/?$/.test(subject) ? originsMeant(subject) : [];
  if (origins.length > 0) return origins.map((origin) => ({ allow, origin }));
  throw new Problem("no-app", `${quote(subject)} is neither an app on this computer nor an origin`, {
    next: "Give an app's name or id, or an origin such as https://example.com.",
  });
}

async function decide(
  subject: string,
  decision: Decision,
  { gate, services }: Runner,
  sessions: Sessions,
  call: Call,
): Promise<string> {
  if (decision === "allow") gate.requirePerson();
  const { approvals, ownFiles } = gate;
  if (decision === "forget") {
    const origins = originsMeant(subject);
    const matches = ({ app, origin }: messages.Remembered): boolean =>
      app
        ? [app.id, app.name].some((name) => fold(name) === fold(subject))
        : origins.includes(origin) || origin === subject;
    const live = await meant(subject, false, services, call).catch(() => []);
    const keys = live.map(subjectKey);
    const named = (answer: messages.Remembered): boolean => matches(answer) || keys.includes(subjectKey(answer));
    const passing = gate.answersAbout(sessions.all(), keys);
    // Forgetting a no opens a way, just as allowing does.
    if (passing.includes("deny") || approvals.all().some((answer) => named(answer) && !answer.allow))
      gate.requirePerson();
    const gone = ownFiles.write(() => approvals.forget(named));
    gate.forgetAnswers(sessions.all(), [...keys, ...gone.map(subjectKey)]);
    if (gone.length > 0) return `Forgot ${gone.map(nameOf).join(" and ")}.`;
    return passing.length > 0
      ? `Forgot what was answered about ${quote(subject)} for the length of a session.`
      : `Nothing was remembered about ${quote(subject)}.`;
  }
  const answers = await meant(subject, decision === "allow", services, call);
  ownFiles.write(() => approvals.add(answers));
  return `${decision === "allow" ? "Allowed" : "Denied"} ${answers.map(nameOf).join(" and ")}.`;
}

async function diagnoseAll({ gate, services: { registry } }: Runner): Promise<messages.Diagnosis[]> {
  const { fault } = gate.state();
  const settings: messages.Diagnosis = fault
    ? {
        name: "settings",
        status: "failed",
        detail: fault,
        fix: `Put ${gate.config.path} or ${gate.approvals.file.path} right.`,
      }
    : { name: "settings", status: "ok", detail: "the configuration and the approvals can be read" };
  const aside = `${gate.config.path}.rejected`;
  if (!fault && existsSync(aside))
    settings.detail += `; settings that were saved while an agent was acting are held back in ${aside}`;
  const lists = await Promise.all(
    registry.drivers.map((driver) =>
      withCall(CALL_MS, (call) => driver.diagnose(call)).catch((error: unknown): messages.Diagnosis[] => [
        {
          name: driver.name,
          status: "failed",
          detail: messageOf(error),
          fix: error instanceof Problem ? error.next : undefined,
        },
      ]),
    ),
  );
  return [settings, ...lists.reverse().flat()];
}

/** What the user does to Deskhand itself: answers prompts, pauses, stops, and manages what is remembered. */
export function controlService(runner: Runner, sessions: Sessions): UserService {
  const {
    gate,
    services: { registry },
  } = runner;
  return (peer, { client }) => {
    const change = (event: string, details: object, work: () => void): null => {
      try {
        gate.ownFiles.write(work);
      } finally {
        gate.emit("change");
      }
      gate.audit.record({ event, client, ...details });
      return null;
    };
    peer.serve(messages.readState, () => gate.state());
    peer.serve(messages.subscribe, () => {
      let queued = false;
      const send = (): void => {
        if (queued) return;
        queued = true;
        setImmediate(() => {
          queued = false;
          peer.notify(messages.stateChanged, gate.state());
        });
      };
      const leave = gate.prompts.addApprover();
      gate.on("change", send);
      void peer.closed.then(() => {
        gate.off("change", send);
        leave();
      });
      return gate.state();
    });
    peer.serve(messages.answerPrompt, ({ id, answer }) => {
      if (answer !== "deny") gate.requirePerson();
      return gate.prompts.answer(id, answer);
    });
    peer.serve(messages.setPaused, ({ paused }) => {
      if (!paused) gate.requirePerson();
      return change(paused ? "pause" : "resume", {}, () => gate.control.setPaused(paused));
    });
    peer.serve(messages.setStopped, ({ session, stopped }) => {
      if (!stopped) gate.requirePerson();
      else gate.prompts.withdraw(({ id }) => id === session);
      return change(stopped ? "stop" : "lift", { session }, () => gate.control.setStopped(session, stopped));
    });
    peer.serve(messages.remember, async ({ subject, decision }) => {
      const said = await withCall(CALL_MS, (call) => decide(subject.trim(), decision, runner, sessions, call));
      change(decision, { subject }, () => undefined);
      return said;
    });
    peer.serve(messages.diagnose, () => diagnoseAll(runner));
    peer.serve(messages.repair, ({ name }) =>
      withCall(
        CALL_MS,
        async (call) => (await registry.desktop.repair?.(name, call)) ?? "There is nothing to open for this.",
      ),
    );
  };
}
