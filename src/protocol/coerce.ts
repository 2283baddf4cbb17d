/** Brings arguments as models send them to the schema's types, where they have one meaning. The rest is left to be refused. */
import * as z from "zod";
import { requireShallow } from "./nesting.ts";

/** Keys that a client adds to every tool for its own use: Gemini CLI's, Cline's, and any with a leading underscore. */
const CLIENTS_OWN = /^(?:wait_for_previous|task_progress|_.*)$/;
/** A JSON number with more digits than these may already have lost some. */
const EXACT_DIGITS = 15;

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function fromJson(value: unknown): unknown {
  if (typeof value !== "string" || !/^\s*[[{]/.test(value)) return value;
  try {
    const parsed: object = JSON.parse(value);
    requireShallow(parsed);
    return parsed;
  } catch {
    return value;
  }
}

function asText(value: unknown): unknown {
  if (typeof value !== "number" && typeof value !== "boolean") return value;
  const text = String(value);
  return typeof value === "boolean" || (!text.includes("e") && text.replace(/\D/g, "").length <= EXACT_DIGITS)
    ? text
    : value;
}

function coerce(schema: z.core.$ZodType, value: unknown): unknown {
  const { def } = (schema as z.core.$ZodTypes)._zod;
  const word = typeof value === "string" && value.length < 100 ? value.trim().toLowerCase() : "";
  switch (def.type) {
    case "optional":
      return coerce(def.innerType, value);
    case "string":
      // A string with a rule of its own is one of a few words.
      return def.checks?.some(({ _zod }) => _zod.def.check === "custom") && z.safeParse(schema, word).success
        ? word
        : asText(value);
    case "number":
      return /^-?\d+(?:\.\d+)?$/.test(word) ? Number(word) : value;
    case "boolean":
      return word === "true" || word === "false" ? word === "true" : value;
    case "enum":
      return Object.values(def.entries).find((option) => String(option).toLowerCase() === word) ?? value;
    case "array": {
      // One word is a list of one. Several might be one item or many.
      const list = /^\w+$/.test(word) ? [value] : fromJson(value);
      return Array.isArray(list) ? list.map((item) => coerce(def.element, item)) : value;
    }
    case "record":
      return fromJson(value);
    case "object": {
      const fields = fromJson(value);
      return isRecord(fields) ? coerceFields(def.shape, fields) : value;
    }
    default:
      return value;
  }
}

/** Models write null for an argument that they mean to leave out, so null counts as absent. */
export function coerceFields(shape: z.core.$ZodShape, fields: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(fields).flatMap(([name, value]) => {
      const schema = Object.hasOwn(shape, name) ? shape[name] : undefined;
      if (value === null || (!schema && CLIENTS_OWN.test(name))) return [];
      return [[name, schema ? coerce(schema, value) : value]];
    }),
  );
}
