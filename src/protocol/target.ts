import { Problem } from "./errors.ts";
import { LIMITS } from "./limits.ts";
import type { Point } from "./node.ts";
import { ROLES } from "./roles.ts";
import { quote } from "./text.ts";

export interface TargetStep {
  ref?: string;
  role?: string;
  name?: string;
  /** Which match, counted from 1. */
  nth?: number;
}

export type Target =
  /** `literal` is the text as written, when it may equally be a name: a button called "search" or "a > b". */
  | { kind: "path"; steps: TargetStep[]; literal?: string }
  | { kind: "menu"; path: string[] }
  | { kind: "css"; selector: string; nth?: number }
  | { kind: "point"; point: Point; picture?: string };

const STRING = /"(?:[^"\\]|\\.)*"/.source;
const POINT = /^(s\d+)?@(-?\d+(?:\.\d+)?), ?(-?\d+(?:\.\d+)?)$/;
const QUOTED_STEP = new RegExp(`^(?:([a-z]+)\\s+)?(${STRING})(?:\\s+(e\\d+))?$`);
const SEPARATOR = new RegExp(`${STRING}|\\s>\\s`, "g");

function bad(text: string, why: string): Problem {
  return new Problem("bad-arguments", `the target ${quote(text)} ${why}`, {
    next: 'Write it as a snapshot prints it, such as e12, Save, button "Save" or row "Ann" > button "Edit".',
  });
}

/** Splits at each ` > ` that stands outside quotes. */
function split(text: string): string[] {
  const parts: string[] = [];
  let start = 0;
  for (const match of text.matchAll(SEPARATOR)) {
    if (match[0].startsWith('"')) continue;
    parts.push(text.slice(start, match.index).trim());
    start = match.index + match[0].length;
  }
  parts.push(text.slice(start).trim());
  if (parts.length > LIMITS.targetSteps) throw bad(text, `has more than ${LIMITS.targetSteps} steps`);
  if (parts.includes("")) throw bad(text, "has an empty step");
  return parts;
}

function unquote(text: string): string {
  try {
    return JSON.parse(text) as string;
  } catch {
    throw bad(text, "is not a valid JSON string");
  }
}

function parseBody(text: string): TargetStep {
  if (ROLES.has(text)) return { role: text };
  const [, refRole, ref] = /^(?:([a-z]+) )?(e\d+)$/.exec(text) ?? [];
  if (ref && (!refRole || ROLES.has(refRole))) return { ref };
  const [, role, name, printedRef] = QUOTED_STEP.exec(text) ?? [];
  if (name === undefined) return { name: text };
  if (printedRef) return { ref: printedRef };
  return role ? { role, name: unquote(name) } : { name: unquote(name) };
}

/** Takes the `#2` off the end. No selector ends like that, since an id in CSS cannot start with a digit. */
function splitNumber(text: string): [body: string, count: { nth?: number }] {
  const numbered = /\s#(\d+)$/.exec(text);
  if (!numbered) return [text, {}];
  const nth = Number(numbered[1]);
  if (nth < 1) throw bad(text, "counts from #1");
  return [text.slice(0, numbered.index).trim(), { nth }];
}

function parseStep(text: string): TargetStep {
  const [body, count] = splitNumber(text);
  return { ...parseBody(body), ...count };
}

export function parseTarget(written: string): Target {
  const text = written.trim();
  if (text.length > LIMITS.target) throw bad(text, `is longer than ${LIMITS.target} characters`);
  const [, picture, x, y] = POINT.exec(text) ?? [];
  if (x && y) return { kind: "point", point: { x: Number(x), y: Number(y) }, picture };
  if (text.startsWith("css:")) {
    const [body, count] = splitNumber(text);
    if (body === "css:") throw bad(text, "has no selector");
    return { kind: "css", selector: body.slice(4).trim(), ...count };
  }
  if (text.startsWith("menu:")) {
    return { kind: "menu", path: split(text.slice(5)).map((part) => (/^".*"$/.test(part) ? unquote(part) : part)) };
  }
  const steps = split(text).map(parseStep);
  const unmistakable = text.includes('"') || steps.some((step) => step.ref) || steps[0]?.name === text;
  return unmistakable ? { kind: "path", steps } : { kind: "path", steps, literal: text };
}

/** Writes steps so that `parseTarget` reads them back as they are. */
export function formatSteps(steps: TargetStep[]): string {
  return steps
    .map(({ ref, role, name, nth }) =>
      [ref, role, name === undefined ? "" : quote(name, LIMITS.target), nth && `#${nth}`].filter(Boolean).join(" "),
    )
    .join(" > ");
}
