/** Searches log entries, and fits the lines of those that matter most into one reply. */

import { LIMITS } from "../../../src/protocol/limits.ts";
import { quote } from "../../../src/protocol/text.ts";
import type { LogEntry } from "../../drivers/common/logs.ts";
import type { Passwords } from "../../passwords/passwords.ts";
import { redact } from "./redact.ts";

/** Characters shown of one text: among many entries, and among so few that there is room for more. */
const BRIEF = 240;
const FULL = 2_000;
const FEW = 3;

interface Row {
  entry: LogEntry;
  /** The entry's own text first, under no name. */
  texts: [name: string, text: string][];
  times: number;
}

/** Credentials go before the search, which would otherwise give them away guess by guess. */
function rowsOf(entries: LogEntry[]): Row[] {
  const rows: Row[] = [];
  let previous = "";
  for (const entry of entries.toSorted((a, b) => a.at - b.at)) {
    const parts = Object.entries(entry.parts ?? {}).filter((part): part is [string, string] => Boolean(part[1]));
    const identity = JSON.stringify([entry.label, entry.text, parts]);
    const last = rows.at(-1);
    if (last && identity === previous) last.times++;
    else {
      const texts: Row["texts"] = [["", entry.text], ...parts];
      rows.push({ entry, texts: texts.map(([name, text]) => [name, redact(text)]), times: 1 });
    }
    previous = identity;
  }
  return rows;
}

/** The start of a text, or if what is sought lies beyond that, the part around it. */
function excerpt(text: string, sought: string, length: number): string {
  const at = text.toLowerCase().indexOf(sought);
  return quote(at + sought.length > length && at > length / 4 ? `…${text.slice(at - length / 4)}` : text, length);
}

function lineOf({ entry, texts, times }: Row, sought: string, length: number): string {
  const time = new Date(entry.at).toTimeString().slice(0, 8);
  const shown = texts.map(([name, text]) => `${name} ${excerpt(text, sought, length)}`.trimStart());
  return [time, entry.label, ...shown, ...(times > 1 ? [`(${times} times)`] : [])].join(" ");
}

/** Oldest first. If not all that match fit, errors are chosen before the rest, and newer entries before older. */
export function logLines(entries: LogEntry[], passwords: Passwords, find = ""): { lines: string[]; matching: number } {
  const sought = find.toLowerCase();
  const rows = rowsOf(entries).filter(({ entry, texts }) =>
    [entry.label, ...texts.map(([, text]) => text)].some((text) =>
      passwords.holds(text, find, (whole, part) => whole.toLowerCase().includes(part.toLowerCase())),
    ),
  );
  const chosen = new Map<Row, string>();
  let size = 0;
  for (const row of rows.toReversed().sort((a, b) => Number(b.entry.error ?? false) - Number(a.entry.error ?? false))) {
    const line = lineOf(row, sought, rows.length > FEW ? BRIEF : FULL);
    size += line.length + 1;
    if (size > LIMITS.page && chosen.size > 0) break;
    chosen.set(row, line);
  }
  return { lines: rows.flatMap((row) => chosen.get(row) ?? []), matching: rows.length };
}
