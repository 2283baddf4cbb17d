/** Allowing, denying and forgetting an app or a site that a person has named. */

import { Problem } from "../../src/protocol/errors.ts";
import type { Remembered } from "../../src/protocol/messages.ts";
import { fold, quote } from "../../src/protocol/text.ts";
import type { Call } from "../call.ts";
import type { Runner } from "../engine/runner.ts";
import { kindOf } from "../gate/app-kinds.ts";
import { identityOf, subjectKey } from "../gate/approvals.ts";
import { isNeverOffered, originsMeant, WILDCARD } from "../gate/origins.ts";

export interface Decided {
  /** A sentence that says what was done. */
  said: string;
  answers: Remembered[];
}

const HOST = /^(?:\*\.)?(?:localhost\b|[\w-]+(?:\.[\w-]+)+(?::\d+)?\/?$)/;
/** An app's id is a host written backwards, so its top-level domain stands first and not last. */
const APP_ID =
  /^(?:com|org|net)\.|\.desktop$|^(?:io|dev|app|[a-z]{2})\.[\w-]+\.(?!.*\b(?:com|org|net|edu|gov|dev|app|test|local|internal|[a-z]{2})(?::\d+)?\/?$)/;

function nameOf({ app, origin }: Remembered): string {
  return app ? `${quote(app.name)} (${app.id}, ${app.signer || "unsigned"})` : origin;
}

/** The origins that a subject stands for, once it is known to be no app. */
function sitesMeant(subject: string): string[] {
  const isSite = subject.includes("://") || (HOST.test(subject) && !APP_ID.test(subject));
  const origins = isSite ? originsMeant(subject) : [];
  if (subject.includes("*") && !origins.some((origin) => WILDCARD.test(origin))) {
    throw new Problem("bad-arguments", `${quote(subject)} would match no site`, {
      next: "A wildcard stands only in front of a domain, as in *.example.com.",
    });
  }
  if (origins.length > 0) return origins;
  throw new Problem("no-app", `${quote(subject)} is neither an app on this computer nor an origin`, {
    next: "Give an app's name or id, or an origin such as https://example.com.",
  });
}

/** What a person means by a subject: an app that is running or installed, or else a site. */
async function meant(
  subject: string,
  allow: boolean,
  { gate, services: { registry } }: Runner,
  call: Call,
): Promise<Remembered[]> {
  const app = subject.includes("://")
    ? undefined
    : ((await registry.running(subject, () => true, call).catch(() => undefined)) ??
      (await registry.locate(subject, call)));
  if (allow && (app ? kindOf(app) === "never" : isNeverOffered(subject))) {
    throw new Problem("denied", `${quote(subject)} is never offered to agents`, { next: "That cannot be changed." });
  }
  const subjects = app ? [{ app }] : sitesMeant(subject).map((origin) => ({ origin }));
  const [obstacle] = allow ? subjects.flatMap((each) => gate.overruling(each) ?? []) : [];
  if (obstacle) {
    throw new Problem("denied", `${quote(app?.name ?? subject)} would still be refused, by ${obstacle}`, {
      next: "Remove that first.",
    });
  }
  return subjects.map((each) => ("app" in each ? { allow, app: identityOf(each.app) } : { allow, ...each }));
}

export async function forget(subject: string, runner: Runner, call: Call): Promise<Decided> {
  const { gate } = runner;
  const commands = gate.ownFiles.write(() => gate.commands.forget(subject));
  if (commands.length > 0) {
    const named = commands.map(({ command, cwd }) => `${quote(command)} in ${quote(cwd)}`);
    return { said: `Forgot ${named.join(" and ")}.`, answers: [] };
  }
  const origins = originsMeant(subject);
  const keys = (await meant(subject, false, runner, call).catch(() => [])).map(subjectKey);
  const isNamed = (answer: Remembered): boolean =>
    keys.includes(subjectKey(answer)) ||
    (answer.app
      ? [answer.app.id, answer.app.name].some((name) => fold(name) === fold(subject))
      : [subject, ...origins].includes(answer.origin));
  const passing = gate.answersAbout(keys);
  // Forgetting a no opens a way, just as allowing does.
  if ([...passing, ...gate.approvals.all().filter(isNamed)].some(({ allow }) => !allow)) gate.requirePerson();
  const answers = gate.ownFiles.write(() => gate.approvals.forget(isNamed));
  gate.forgetAnswers([...keys, ...answers.map(subjectKey)]);
  if (answers.length > 0) return { said: `Forgot ${answers.map(nameOf).join(" and ")}.`, answers };
  const said =
    passing.length > 0
      ? `Forgot what was answered about ${quote(subject)} for the length of a session.`
      : `Nothing was remembered about ${quote(subject)}.`;
  return { said, answers };
}

export async function decide(subject: string, allow: boolean, runner: Runner, call: Call): Promise<Decided> {
  const { gate } = runner;
  if (allow) gate.requirePerson();
  const answers = await meant(subject, allow, runner, call);
  gate.ownFiles.write(() => gate.approvals.add(answers));
  gate.forgetAnswers(answers.map(subjectKey));
  return { said: `${allow ? "Allowed" : "Denied"} ${answers.map(nameOf).join(" and ")}.`, answers };
}
