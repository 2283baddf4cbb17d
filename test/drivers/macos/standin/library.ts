/** Builds the stand-in library, and turns values into the form in which it takes them. */
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { FUNCTIONS, METHODS, STRUCTS } from "../../../../native-helper/drivers/macos/native/abi.ts";
import { K } from "../../../../native-helper/drivers/macos/native/constants.ts";
import { abi, abiMethod } from "../recorded.ts";

const cType = (type: string) => (type === "pointer" ? "void *" : /int\d/.test(type) ? `${type}_t` : type);

function prototype(name: string, [result, ...params]: string[]) {
  return `${cType(result)} ${name}(${params.map(cType).join(", ") || "void"});`;
}

/** The names are those that the driver uses. Their types and values are the ABI table's, where that is at hand. */
function header() {
  const structs = Object.entries(STRUCTS).map(([name, own]) => {
    const fields = abi?.structs[name].fields.map((field) => [field.name, field.type]) ?? Object.entries(own);
    return `typedef struct { ${fields.map(([field, type]) => `${cType(type)} ${field};`).join(" ")} } ${name};`;
  });
  const constants = Object.entries(K).map(([name, own]) => `#define ${name} (${abi?.constants[name].value ?? own})`);
  const functions = Object.values(FUNCTIONS)
    .flatMap(Object.entries)
    .map(([name, own]) => {
      const known = abi?.functions[name];
      return prototype(name, known ? [known.returns, ...known.params.map(({ type }) => type)] : own);
    });
  const methods = Object.values(METHODS)
    .flatMap(Object.entries)
    .flatMap(([className, selectors]) =>
      Object.entries<string[]>(selectors).map(([selector, own]) => {
        const known = abi && abiMethod(className, selector);
        const [result, ...params] = known ? [known.returns, ...known.params] : own;
        const name = `${className}_${selector.slice(1).split(":")[0]}`;
        return {
          line: `static ${prototype(name, [result, "pointer", "pointer", ...params])}`,
          entry: `{"${className}", "${selector}", ${name}}`,
        };
      }),
    );
  const table = `#define METHODS ${methods.map(({ entry }) => entry).join(", ")}`;
  return [...structs, ...constants, ...functions, ...methods.map(({ line }) => line), table, ""].join("\n");
}

export function buildLibrary() {
  const here = import.meta.dirname;
  const declarations = header();
  const sources = readdirSync(here).filter((name) => name.endsWith(".c"));
  const hash = createHash("sha256").update(declarations + sources.map((name) => readFileSync(join(here, name))).join());
  const cache = join(here, "../../../node_modules/.cache/deskhand");
  const library = join(cache, `standin-${process.arch}-${hash.digest("hex").slice(0, 16)}.so`);
  if (existsSync(library)) return library;
  mkdirSync(cache, { recursive: true });
  const folder = mkdtempSync(join(cache, "standin-"));
  try {
    writeFileSync(join(folder, "abi.h"), declarations);
    execFileSync("cc", [
      "-std=gnu11",
      "-O1",
      "-shared",
      "-fPIC",
      "-pthread",
      `-I${folder}`,
      "-o",
      join(folder, "out"),
      join(here, "standin.c"),
    ]);
    renameSync(join(folder, "out"), library);
  } finally {
    rmSync(folder, { recursive: true });
  }
  return library;
}

/** In the order of `Type` in objects.c. */
// biome-ignore format: a table
const TYPES = [
  "any", "string", "number", "boolean", "array", "dictionary", "url", "data", "date", "attributed", "element", "axvalue",
  "observer", "source", "loop", "port", "event",
] as const;

/** A value of a type that JavaScript has none for. */
export class Native {
  parts: [(typeof TYPES)[number], number[], string, unknown[]];

  constructor(type: (typeof TYPES)[number], numbers: number[] = [], characters = "", items: unknown[] = []) {
    this.parts = [type, numbers, characters, items];
  }
}

export const url = (text: string) => new Native("url", [], "", [text]);
export const data = (units: string) => new Native("data", [units.length * 2], units);
export const members = (object: object) => Object.entries(object).flatMap((entry) => (entry[1] == null ? [] : entry));

function toNative(value: any): Native {
  if (value instanceof Native) return value;
  if (value.toNative) return value.toNative();
  if (typeof value === "string") return new Native("string", [], value);
  if (typeof value === "number") return new Native("number", [value]);
  if (typeof value === "boolean") return new Native("boolean", [Number(value)]);
  if (value instanceof Date) return new Native("date", [(value.getTime() - Date.UTC(2001, 0)) / 1000]);
  return Array.isArray(value) ? new Native("array", [], "", value) : new Native("dictionary", [], "", members(value));
}

export function encode(root: unknown) {
  const out: number[] = [];
  const write = (value: unknown) => {
    const [type, [a = 0, b = 0, c = 0], characters, items] = toNative(value).parts;
    out.push(TYPES.indexOf(type), a, b, c, characters.length);
    for (let i = 0; i < characters.length; i++) out.push(characters.charCodeAt(i));
    out.push(items.length);
    items.forEach(write);
  };
  write(root);
  return Float64Array.from(out);
}
