/** One run of the self-test: sends its steps and keeps what came of each. */
import { messageOf } from "../protocol/errors.ts";
import type { Diagnosis } from "../protocol/messages.ts";
import { type Result, type Status, succeeded } from "../protocol/result.ts";

/** What the steps are evidence for. The report is laid out by these. */
export const TOPICS = {
  launch: "The helper starts and holds its permissions",
  grants: "Whether a new permission needs a restart",
  entitlements: "The entitlements suffice",
  frameworks: "Apps are listed, read and watched, and text is recognized",
  background: "Input in the background",
  foreground: "Input in the foreground",
  keys: "Keys under this layout, input method and secure input",
  capture: "Capture",
  displays: "Displays, Spaces and minimized windows",
  clipboard: "The clipboard",
  devices: "Attached devices",
  latency: "Latency",
  cleanup: "Nothing is left behind",
} as const;
export type Topic = keyof typeof TOPICS;

export interface Finding {
  topic: Topic;
  name: string;
  /** `seen` records how the system behaves, where either answer is legitimate. */
  outcome: "pass" | "fail" | "seen" | "not run";
  detail: string;
  ms?: number;
}

/** The helper under test. */
export interface Subject {
  call(verb: string, args: Record<string, unknown>): Promise<Result>;
  diagnose(): Promise<Diagnosis[]>;
}

interface Step {
  /** By default `ok` or `verified`. With `any`, the result is only recorded. */
  want?: Status | "any";
  /** A refusal for this reason is a limit of the desktop, and is only recorded. */
  limit?: Result["code"];
  /** Even the verdict's line could name something of the user's, so only its status is kept. */
  confidential?: true;
  /** What must hold besides, judged from outside Deskhand where that can be done. Resolves to what is wrong. */
  fault?: (result: Result) => Promise<string | undefined> | string | undefined;
}

/** Leaves time within two minutes for the step under way and for cleaning up. */
const BUDGET_MS = 90_000;
const STEP_MS = 10_000;
const INPUT_VERBS = new Set(["click", "type", "press"]);

export class Trial {
  readonly findings: Finding[] = [];
  readonly subject: Subject;
  /** A click, a key or a text has been verified. */
  sentInput = false;
  readonly #end = performance.now() + BUDGET_MS;
  readonly #onFinding: (finding: Finding) => void;

  constructor(subject: Subject, onFinding: (finding: Finding) => void = () => {}) {
    this.subject = subject;
    this.#onFinding = onFinding;
  }

  note(topic: Topic, name: string, outcome: Finding["outcome"], detail: string, ms?: number): void {
    const finding = { topic, name, outcome, detail, ms };
    this.findings.push(finding);
    this.#onFinding(finding);
  }

  /** Only the verdict's own line is kept, since a result's other lines can show the user's windows. */
  async step(
    topic: Topic,
    name: string,
    verb: string,
    args: Record<string, unknown>,
    { want, limit, fault, confidential }: Step = {},
  ): Promise<Result | undefined> {
    if (performance.now() > this.#end && topic !== "cleanup") {
      this.note(topic, name, "fail", "there was no time left for this");
      return undefined;
    }
    const result = await this.subject.call(verb, { timeout: STEP_MS, ...args });
    this.sentInput ||= INPUT_VERBS.has(verb) && result.status === "verified";
    const expected = want && want !== "any" ? result.status === want : succeeded(result.status);
    const wrong = expected ? await Promise.resolve(fault?.(result)).catch(messageOf) : undefined;
    const good = expected && !wrong;
    const verdict = `${result.status}${result.code ? ` (${result.code})` : ""}${confidential ? "" : `: ${result.summary}`}`;
    this.note(
      topic,
      name,
      want === "any" || (limit && result.code === limit) ? "seen" : good ? "pass" : "fail",
      wrong ? `${verdict}, but ${wrong}` : verdict,
      result.ms,
    );
    return good ? result : undefined;
  }
}

export function shows(text: string): (result: Result) => string | undefined {
  return ({ data }) => (data?.lines?.join("\n").includes(text) ? undefined : `"${text}" is not in it`);
}
