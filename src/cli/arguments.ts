import { resolve } from "node:path";
import type { CatalogEntry, JsonSchema } from "../protocol/catalog.ts";
import { messageOf, Problem } from "../protocol/errors.ts";
import { withPaths } from "../protocol/paths.ts";
import { quote } from "../protocol/text.ts";

/** Options of the command itself, which the helper never sees. */
const OWN: Record<string, JsonSchema> = {
  json: { type: "boolean" },
  out: { type: "string" },
  help: { type: "boolean" },
};

export interface Invocation {
  args: Record<string, unknown>;
  json?: boolean;
  help?: boolean;
  out?: string;
}

export function flagOf(name: string): string {
  return `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

function convert(name: string, text: string, schema: JsonSchema | undefined, earlier: unknown): unknown {
  if (schema?.type === "integer" || schema?.type === "number")
    return text.trim() === "" || Number.isNaN(Number(text)) ? text : Number(text);
  if (schema?.type === "boolean") return text === "true" ? true : text === "false" ? false : text;
  if (schema?.type !== "array" && schema?.type !== "object") return text;
  if (!/^\s*[[{]/.test(text)) {
    if (name === "command") return [text];
    if (schema.items?.type === "string")
      return [...((earlier as string[]) ?? []), ...(name === "args" || name === "via" ? [text] : text.split(/[,+]/))];
    if (name === "expect") return { target: text };
    const [, key, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
    if (key) return { ...(earlier as object), [key]: value };
  }
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Problem("bad-arguments", `${flagOf(name)} is not JSON: ${messageOf(error)}`, {
      next: "Check its quoting.",
    });
  }
}

/** Positional arguments that may be left out are dropped from the front: `type App text` has no target. */
function slotsFor({ positional, inputSchema }: CatalogEntry, count: number, given: Record<string, unknown>): string[] {
  const slots = positional.filter((name) => !(name in given));
  const needed = (name: string): boolean => inputSchema.required?.includes(name) === true || name === "direction";
  while (slots.length > count) {
    const optional = slots.findLastIndex((name) => !needed(name) && name !== "app");
    const dropped = optional === -1 ? slots.findLastIndex((name) => !needed(name)) : optional;
    slots.splice(dropped === -1 ? -1 : dropped, 1);
  }
  return slots;
}

/** Reads `deskhand <verb> …` by the verb's schema. Text that starts with a dash is text unless it starts with two. */
export function parseInvocation(entry: CatalogEntry, words: string[]): Invocation {
  const schemas: Record<string, JsonSchema> = { ...entry.inputSchema.properties, ...OWN };
  const given: Record<string, unknown> = {};
  const loose: string[] = [];
  for (let index = 0; index < words.length; index++) {
    const word = words[index] as string;
    if (word === "--") {
      loose.push(...words.slice(index + 1));
      break;
    }
    const [, flag, inline] = /^(--[a-zA-Z][\w-]*)(?:=(.*))?$/s.exec(word === "-h" ? "--help" : word) ?? [];
    if (flag === undefined) {
      loose.push(word);
      continue;
    }
    const name = Object.keys(schemas).find((key) => flag === flagOf(key) || flag === `--${key}`);
    if (!name)
      throw new Problem("bad-arguments", `${entry.name} has no option ${quote(flag)}`, {
        next: `See deskhand ${entry.name} --help.`,
      });
    // A command has options of its own, so it takes the rest of the line.
    if (name === "command" && inline === undefined && !/^\s*\[/.test(words[index + 1] ?? "[")) {
      given.command = words.slice(index + 1);
      break;
    }
    const text = inline ?? (schemas[name]?.type === "boolean" ? "true" : words[++index]);
    if (text === undefined) throw new Problem("bad-arguments", `${flag} needs a value`, { next: "Give one after it." });
    given[name] = convert(name, text, schemas[name], given[name]);
  }
  const targetOnly =
    entry.name === "scroll" && loose.length === 2 && !schemas.direction?.enum?.includes(loose[1] as string);
  const slots = targetOnly ? ["app", "target"] : slotsFor(entry, loose.length, given);
  if (loose.length > slots.length) {
    throw new Problem("bad-arguments", `${quote(loose[slots.length] as string)} is one argument too many`, {
      next: "Quote text that holds spaces.",
    });
  }
  for (const [index, text] of loose.entries()) {
    const name = slots[index] as string;
    given[name] = convert(name, text, schemas[name], undefined);
  }
  for (const call of [given, ...(Array.isArray(given.steps) ? given.steps : [])]) if (call?.command) call.cwd ??= ".";
  const { json, out, help, ...args } = withPaths(given, (path) => (path.startsWith("~/") ? path : resolve(path)));
  return { args, json, out, help } as Invocation;
}
