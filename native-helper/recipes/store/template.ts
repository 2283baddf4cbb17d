/** Parameters in steps. `{{name}}` stands for a parameter's value, and `{{{{` for a literal `{{`. */
import { Problem } from "../../../src/protocol/errors.ts";
import { LIMITS } from "../../../src/protocol/limits.ts";
import { formatSteps, parseTarget } from "../../../src/protocol/target.ts";
import { quote } from "../../../src/protocol/text.ts";

const PLACEHOLDER = /\{\{\{\{|\{\{([^{}]{1,60})\}\}/g;
/** A letter or a digit of a script that puts spaces between its words. */
const IN_WORD = /^(?![\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Thai}])[\p{L}\p{N}\p{M}]/u;

/** Where a text stands, which decides what could be mistaken for syntax. A `name` is an element's, inside a target. */
export type Slot = "text" | "name" | "css" | "url" | "path" | "keys";
type Rewrite = (text: string, slot: Slot) => string;
export type Values = ReadonlyMap<string, string>;

const SLOTS = new Map<string, Slot>([
  ["text", "text"],
  ["value", "text"],
  ["args", "text"],
  ["window", "name"],
  ["find", "name"],
  ["url", "url"],
  ["site", "url"],
  ["path", "path"],
  ["file", "path"],
  ["contains", "text"],
  ["keys", "keys"],
]);

/** The target is taken apart first and put together afterwards, so a new name cannot change its shape. */
function rewriteTarget(written: string, rewrite: Rewrite): string {
  const target = parseTarget(written);
  if (target.kind === "point") return written;
  if (target.kind === "css") return `css:${rewrite(target.selector, "css")}${target.nth ? ` #${target.nth}` : ""}`;
  const names = target.kind === "menu" ? target.path : target.steps.map(({ name }) => name);
  const rewritten = names.map((name) => (name === undefined ? name : rewrite(name, "name")));
  if (rewritten.every((name, index) => name === names[index])) return written;
  return target.kind === "menu"
    ? menuTarget(rewritten as string[])
    : formatSteps(target.steps.map((step, index) => ({ ...step, name: rewritten[index] })));
}

export function menuTarget(path: string[]): string {
  const written = path.map((name) =>
    /^[\p{L}\p{N}][\p{L}\p{N} .…]*(?<! )$/u.test(name) ? name : quote(name, LIMITS.target),
  );
  return `menu:${written.join(" > ")}`;
}

function rewriteField(key: string, value: unknown, rewrite: Rewrite): unknown {
  const slot = SLOTS.get(key);
  if (key === "expect" && typeof value === "object" && value !== null) return rewriteTexts(value, rewrite);
  if ((key === "target" || key === "to") && typeof value === "string") return rewriteTarget(value, rewrite);
  if (key === "via" && Array.isArray(value)) return value.map((each) => rewriteField("to", each, rewrite));
  if (!slot) return value;
  const one = (each: unknown): unknown => {
    if (!["string", "number", "boolean"].includes(typeof each)) return each;
    const text = rewrite(String(each), slot);
    return text === String(each) ? each : text;
  };
  return Array.isArray(value) ? value.map(one) : one(value);
}

/** A copy of a step with each text rewritten that may hold a parameter. A script's source never does. */
export function rewriteTexts<T extends object>(step: T, rewrite: Rewrite): T {
  return Object.fromEntries(Object.entries(step).map(([key, value]) => [key, rewriteField(key, value, rewrite)])) as T;
}

/** The texts of a step that stand in one of these slots. */
export function textsIn(step: object, ...slots: Slot[]): string[] {
  const texts: string[] = [];
  rewriteTexts(step, (text, slot) => {
    if (slots.length === 0 || slots.includes(slot)) texts.push(text);
    return text;
  });
  return texts;
}

export function parametersIn(step: object): string[] {
  return textsIn(step).flatMap((text) => [...text.matchAll(PLACEHOLDER)].flatMap(([, name]) => name?.trim() ?? []));
}

/** A text less its placeholders. */
export function literalPart(text: string): string {
  return text.replace(PLACEHOLDER, "");
}

/** A parameter that starts an address or a path says where it leads. Further on it is one piece of it. */
function spliced(name: string, value: string, slot: Slot, starts: boolean): string {
  if (slot === "css")
    return value.replace(/[^a-z]/giu, (char) => `\\${char.codePointAt(0)?.toString(16).padStart(6, "0")} `);
  if (starts || (slot !== "url" && slot !== "path")) return value;
  if (/^\.\.?$|\p{Surrogate}/u.test(value) || (slot === "path" && value.includes("/"))) {
    throw new Problem("bad-arguments", `the value of ${quote(name)} cannot be a part of the ${slot}`, {
      next: "Give plain text that leads to no other folder.",
    });
  }
  return slot === "url" ? encodeURIComponent(value) : value;
}

export function fill<T extends object>(step: T, values: Values): T {
  return rewriteTexts(step, (text, slot) => {
    let length = text.length;
    return text.replace(PLACEHOLDER, (_, written: string | undefined, offset: number) => {
      if (written === undefined) return "{{";
      const value = values.get(written.trim()) ?? "";
      length += value.length;
      if (length > 2 * LIMITS.text) throw new Problem("too-large", "the parameters make its text too long");
      return spliced(written.trim(), value, slot, offset === 0);
    });
  });
}

function joins(left: string, right: string): boolean {
  return IN_WORD.test([...left].at(-1) ?? "") && IN_WORD.test(right);
}

/** Splits text at each place where `value` stands as whole words, so that "Ann" is not found in "Annual". */
function splitAt(text: string, value: string): string[] {
  const parts: string[] = [];
  let start = 0;
  for (let at = text.indexOf(value); at !== -1; at = text.indexOf(value, Math.max(at + 1, start))) {
    const end = at + value.length;
    if (joins(text.slice(Math.max(0, at - 2), at), value) || joins(value.slice(-2), text.slice(end, end + 2))) continue;
    parts.push(text.slice(start, at));
    start = end;
  }
  return [...parts, text.slice(start)];
}

function marked(text: string, spellings: [name: string, spelling: string][]): string {
  const at = spellings.findIndex(([, spelling]) => spelling !== "" && text.includes(spelling));
  if (at === -1) return text.replaceAll("{{", "{{{{");
  const [name, spelling] = spellings[at] as [string, string];
  return splitAt(text, spelling)
    .map((part) => marked(part, spellings.slice(at + 1)))
    .join(`{{${name}}}`);
}

/** The reverse of `fill` for one text: puts a placeholder wherever a value stands, the longest first. */
export function mark(text: string, slot: Slot, values: Values): string {
  const pairs = [...values].sort(([, a], [, b]) => b.length - a.length);
  const [whole] = pairs.filter(([, value]) => value === text);
  if (whole && slot !== "css") return `{{${whole[0]}}}`;
  if (slot === "keys" || slot === "css") return marked(text, []);
  if (slot !== "url") return marked(text, pairs);
  const encoded = pairs.flatMap(([name, value]): [string, string][] => {
    const form = new URLSearchParams({ v: value }).toString().slice(2);
    const spellings = /\p{Surrogate}/u.test(value) ? [] : [encodeURIComponent(value), form];
    return [...spellings, ...(value.includes("/") ? [] : [value])].map((spelling) => [name, spelling]);
  });
  const start = pairs.find(([, value]) => value.includes("://") && text.startsWith(value));
  if (start) return `{{${start[0]}}}${marked(text.slice(start[1].length), encoded)}`;
  // The host is left alone: a search for "example" must not make example.com vary.
  const [host = ""] = /^(?:[a-z][\w+.-]*:\/\/)?[^/?#]*/i.exec(text) ?? [];
  return marked(host, []) + marked(text.slice(host.length), encoded);
}
