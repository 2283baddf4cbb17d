import { type ErrorCode, messageOf, Problem } from "./errors.ts";
import { quote } from "./text.ts";

export type Status = "ok" | "verified" | "unverified" | "failed" | "refused";

export interface Picture {
  mimeType: "image/png" | "image/jpeg" | "image/webp";
  base64: string;
}

export interface Result {
  verb: string;
  status: Status;
  code?: string;
  summary: string;
  evidence: string[];
  /** Changed lines of the tree: `+` appeared, `-` went, `~` changed. */
  changes: string[];
  next?: string;
  /** `lines` is what a read has to show; the other fields depend on the verb. */
  data?: { lines?: string[]; picture?: Picture; [field: string]: unknown };
  ms: number;
}

/** What a verb reports. The runner adds the verb's name and the time taken. */
export type Outcome = Pick<Result, "status" | "summary"> & Partial<Omit<Result, "verb" | "ms">>;

export const EXIT_CODES: Record<Status, number> = { ok: 0, verified: 0, failed: 1, refused: 2, unverified: 3 };

export const LOOK_FIRST = "Input was sent. Look before repeating it.";
const MAY_LAND = "Input was sent and may still land. Look before repeating it.";

/** Errors that leave it open what became of the input. After any other, an earlier part of the call has landed. */
const CUT_OFF: ErrorCode[] = ["timeout", "unavailable", "cancelled", "paused", "stopped", "internal"];

export function isError(status: Status): boolean {
  return status === "failed" || status === "refused";
}

export function succeeded(status: Status): boolean {
  return status === "ok" || status === "verified";
}

export function toResult(verb: string, outcome: Outcome, ms: number): Result {
  const { status, code, summary, evidence = [], changes = [], next, data } = outcome;
  return { verb, status, code, summary, evidence, changes, next, data, ms: Math.round(ms * 10) / 10 };
}

/** The one place where an error becomes a status, so that `refused` always means that nothing was sent. */
export function outcomeOfError(error: unknown, sent: boolean): Outcome {
  const problem =
    error instanceof Problem ? error : new Problem("internal", `unexpected error ${quote(messageOf(error), 400)}`);
  const data = problem.lines.length > 0 ? { lines: problem.lines.map((line) => `  ${line}`) } : undefined;
  return sent
    ? {
        status: "unverified",
        code: problem.code,
        summary: problem.message,
        next: CUT_OFF.includes(problem.code) ? MAY_LAND : LOOK_FIRST,
        data,
      }
    : {
        status: "refused",
        code: problem.code,
        summary: `${problem.message}; nothing was sent.`,
        next: problem.next,
        data,
      };
}

/** The text that an agent or a person reads. Its first word is the status. */
export function renderResult(result: Result): string {
  const { status, code, summary, evidence, changes, next, data } = result;
  const head = `${status}${code ? ` (${code})` : ""}: ${summary}`;
  const lines = data?.lines ?? [];
  if (status === "refused") return [next ? `${head} ${next}` : head, ...lines, ...evidence].join("\n");
  return [head, ...evidence, ...changes, ...lines, ...(next ? [next] : [])].join("\n");
}

/** `why` follows what was done in the summary, when the status needs explaining. */
export interface Verdict {
  status: "verified" | "unverified" | "failed";
  code?: string;
  why?: string;
}
