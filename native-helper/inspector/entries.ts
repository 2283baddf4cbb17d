/** Turns a call into what the timeline keeps of it. */

import type { Entry } from "../../src/protocol/inspector.ts";
import type { Result } from "../../src/protocol/result.ts";
import { clip } from "../../src/protocol/text.ts";
import type { CallInfo, CallRecord } from "../engine/record.ts";
import type { Passwords } from "../passwords/passwords.ts";
import { Spellings } from "../passwords/spellings.ts";

const LINES = 60;
const LENGTH = 1_000;
/** Masking anything shorter would garble ordinary words, and so give it away. */
const SHORTEST_SECRET = 4;
/** What these return is not on the screen, and may be anything. */
const UNSHOWN = new Set(["clipboard", "script"]);

function textOf(value: unknown): string | undefined {
  return ["string", "number", "boolean"].includes(typeof value) ? String(value) : undefined;
}

export function entryOf(info: CallInfo, passwords: Passwords): Entry {
  const { id, parent, session, verb, args } = info;
  const [app, target] = [args.app, args.target].map(
    (each) => textOf(each) && clip(passwords.mask(String(each)), LENGTH),
  );
  const client = session.role === "user" ? undefined : session.client;
  return { id, parent, client, session: session.id, verb, app, target, started: Date.now(), pictures: 0 };
}

/** What is known of a call once it has ended. The runner has masked its result. */
export function ending(record: CallRecord, result: Result, passwords: Passwords): Partial<Entry> {
  const { args, element, secret, handle, verb } = record;
  const typed = textOf(args.text ?? args.value);
  // Text that went where it cannot be read, as into a terminal, may be a password too. Its agent may see it again.
  const blind = secret && typed && typed.length >= SHORTEST_SECRET ? new Spellings(typed) : undefined;
  const mask = (text: string): string => clip(blind ? blind.maskLine(text) : text, LENGTH);
  const { status, code, summary, evidence, changes, next, data, ms } = result;
  const masked = (lines: string[]): string[] => lines.slice(0, LINES).map(mask);
  // Until the field has been found, nothing says that it is not a password's.
  const inPlainSight = element && !element.node.password && !secret;
  return {
    ...(handle && { app: handle.window.app.name }),
    typed: inPlainSight && typed !== undefined ? clip(passwords.mask(typed), LENGTH) : undefined,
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
