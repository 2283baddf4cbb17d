/**
 * The verbs as plain data. Clients import this with `?static`, which has the bundler work it out at build time, so that
 * neither a CLI call nor `tools/list` pays for loading the schema library.
 */
import * as z from "zod";
import { SHARED_ARGUMENTS, VERBS, type VerbDefinition } from "./verbs.ts";

export interface JsonSchema {
  type?: string | string[];
  description?: string;
  enum?: string[];
  properties?: Record<string, JsonSchema>;
  additionalProperties?: JsonSchema | boolean;
  required?: string[];
  items?: JsonSchema;
  anyOf?: JsonSchema[];
}

export interface CatalogEntry extends Omit<VerbDefinition, "schema"> {
  name: string;
  inputSchema: JsonSchema & { type: "object" };
}

/**
 * Keeps what the strictest clients accept and a model needs. The helper enforces the rest. A choice of types is
 * written as text, which the helper takes for any of them, unless `unions` is set.
 */
function plain(schema: JsonSchema, unions: boolean): JsonSchema {
  const { type, description, properties, additionalProperties: extra, required, items, anyOf } = schema;
  const types = anyOf?.flatMap((each) => each.type ?? []) ?? type;
  const inner = (each: JsonSchema): JsonSchema => plain(each, unions);
  return {
    type: Array.isArray(types) && !unions ? "string" : types,
    description,
    enum: schema.enum,
    properties: properties && Object.fromEntries(Object.entries(properties).map(([name, each]) => [name, inner(each)])),
    additionalProperties: typeof extra === "object" ? (extra.type ? inner(extra) : true) : undefined,
    required,
    items: items && inner(items),
  };
}

function catalog(unions: boolean): CatalogEntry[] {
  return Object.entries<VerbDefinition>(VERBS).map(([name, { schema, ...rest }]) => ({
    name,
    ...rest,
    inputSchema: { ...plain(z.toJSONSchema(schema) as JsonSchema, unions), type: "object" },
  }));
}

export const CATALOG: CatalogEntry[] = catalog(false);
/** For a client that checks arguments itself, and would refuse `value: true` where the schema says text. */
export const CATALOG_WITH_UNIONS: CatalogEntry[] = catalog(true);

export const ARGUMENT_NOTES: Record<string, string> = SHARED_ARGUMENTS;
