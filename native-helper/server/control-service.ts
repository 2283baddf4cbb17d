import { existsSync, unwatchFile, watchFile } from "node:fs";
import { messageOf, Problem } from "../../src/protocol/errors.ts";
import * as messages from "../../src/protocol/messages.ts";
import { withCall } from "../call.ts";
import type { Runner } from "../engine/runner.ts";
import { subjectKey } from "../gate/approvals.ts";
import type { Sessions } from "../session.ts";
import type { UserService } from "./connection.ts";
import { decide, forget } from "./remembering.ts";

const CALL_MS = 30_000;
/** Polling sees through links, and through saves that replace the file. */
const FILE_POLL_MS = 200;

function idOf({ app, origin }: messages.Remembered): string {
  return app ? app.id : origin;
}

async function diagnoseAll({ gate, services: { registry } }: Runner): Promise<messages.Diagnosis[]> {
  const { fault, faultPath } = gate.state();
  const settings: messages.Diagnosis = fault
    ? {
        name: "settings",
        status: "failed",
        detail: fault,
        fix: `Fix ${faultPath}.`,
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
  const { repairs = [] } = registry.desktop;
  return [settings, ...lists.reverse().flat()].map((each) =>
    repairs.includes(each.name) ? { ...each, repairable: true } : each,
  );
}

/** What the user does to Deskhand itself: answers prompts, pauses, stops, and manages what is remembered. */
export function controlService(runner: Runner, sessions: Sessions): UserService {
  const {
    gate,
    services: { registry },
  } = runner;
  const review = (): void => {
    gate.prompts.closeAnswered();
    gate.emit("change");
  };
  return (peer, { client }) => {
    const change = (event: string, details: object, work: () => void): null => {
      try {
        gate.ownFiles.write(work);
      } finally {
        review();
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
      const paths = [gate.config.path, gate.approvals.file.path, gate.control.file.path];
      const onSaved = (): void => review();
      gate.on("change", send);
      for (const path of paths) watchFile(path, { interval: FILE_POLL_MS }, onSaved);
      void peer.closed.then(() => {
        for (const path of paths) unwatchFile(path, onSaved);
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
      const name = subject.trim();
      const { said, answers } = await withCall(CALL_MS, (call) =>
        decision === "forget" ? forget(name, runner, call) : decide(name, decision === "allow", runner, call),
      );
      change(decision, { subject: answers.map(idOf).join(" ") || name }, () => undefined);
      return said;
    });
    peer.serve(messages.setRemembered, ({ answer, kept }) => {
      if (answer.allow === kept) gate.requirePerson();
      const key = subjectKey(answer);
      return change(kept ? (answer.allow ? "allow" : "deny") : "forget", { subject: idOf(answer) }, () => {
        if (kept) gate.approvals.add([answer]);
        else gate.approvals.forget((each) => subjectKey(each) === key);
        gate.forgetAnswers([key]);
      });
    });
    peer.serve(messages.setCommand, ({ command, kept }) => {
      if (kept) gate.requirePerson();
      return change(kept ? "allow" : "forget", { subject: command.command }, () => gate.commands.set(command, kept));
    });
    peer.serve(messages.setSessionAnswer, ({ session: id, answer, kept }) => {
      if (answer.allow === kept) gate.requirePerson();
      const session = sessions.all().find((each) => each.id === id);
      if (!session) throw new Problem("not-found", "that agent has disconnected, and its answers have gone with it");
      const { answers } = gate.accessOf(session);
      return change(kept ? "restore" : "forget", { session: id }, () =>
        kept ? answers.set(answer.key, answer) : answers.delete(answer.key),
      );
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
