/** Turns a call into what the timeline keeps of it. Passwords stop here. */

import type { Entry } from "../../src/protocol/inspector.ts";
import type { Result } from "../../src/protocol/result.ts";
import { clip, quote } from "../../src/protocol/text.ts";
import type { CallInfo, CallRecord } from "../engine/record.ts";
import type { Session } from "../session.ts";

const LINES = 60;
const LENGTH = 1_000;
const MASK = "••••";
/** Masking anything shorter would garble ordinary words, and so give it away. */
const SHORTEST_SECRET = 4;
const SECRETS_KEPT = 20;
/** What these return is not on the screen, and may be anything. */
const UNSHOWN = new Set(["clipboard", "script"]);

/** What each session has typed into password fields. An app or a later call may say it back. */
const passwords = new WeakMap<Session, string[]>();

function textOf(value: unknown): string | undefined {
  return ["string", "number", "boolean"].includes(typeof value) ? String(value) : undefined;
}

function masker(
  { session, secret, element }: Pick<CallRecord, "session" | "secret" | "element">,
  typed: string | undefined,
): (text: string) => string {
  const hidden = secret && typed && typed.length >= SHORTEST_SECRET ? [typed, quote(typed).slice(1, -1)] : [];
  const secrets = [...new Set([...hidden, ...(passwords.get(session) ?? [])])];
  if (element?.node.password) passwords.set(session, secrets.slice(0, SECRETS_KEPT));
  return (text) =>
    clip(
      secrets.reduce((masked, each) => masked.replaceAll(each, MASK), text),
      LENGTH,
    );
}

export function entryOf(info: CallInfo): Entry {
  const { id, parent, session, verb, args } = info;
  const [app, target] = [args.app, args.target].map((each) => textOf(each) && masker(info, undefined)(String(each)));
  const client = session.role === "user" ? undefined : session.client;
  return { id, parent, client, session: session.id, verb, app, target, started: Date.now(), pictures: 0 };
}

/** What is known of a call once it has ended. */
export function ending(record: CallRecord, result: Result): Partial<Entry> {
  const { args, element, secret, handle, verb } = record;
  const typed = textOf(args.text ?? args.value);
  const mask = masker(record, typed);
  const { status, code, summary, evidence, changes, next, data, ms } = result;
  const masked = (lines: string[]): string[] => lines.slice(0, LINES).map(mask);
  // Until the field has been found, nothing says that it is not a password's.
  const inPlainSight = element && !element.node.password && !secret;
  return {
    ...(handle && { app: handle.window.app.name }),
    typed: inPlainSight && typed !== undefined ? mask(typed) : undefined,
    result: {
      status,
      code,
      summary: mask(summary),
      evidence: masked(evidence),
      changes: masked(changes),
      lines: UNSHOWN.has(verb) ? [] : masked(data?.lines ?? []),
      next: next && mask(next),
      ms,
    },
  };
}
