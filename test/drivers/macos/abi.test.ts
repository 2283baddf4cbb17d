import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import {
  CALLBACKS,
  FUNCTIONS,
  LIBRARIES,
  METHODS,
  STRUCTS,
  SYMBOLS,
} from "../../../native-helper/drivers/macos/native/abi.ts";
import { bind } from "../../../native-helper/drivers/macos/native/bind.ts";
import { K } from "../../../native-helper/drivers/macos/native/constants.ts";
import { abi, abiMethod } from "./recorded.ts";
import { buildLibrary } from "./standin/library.ts";

const DRIVER = join(import.meta.dirname, "../../../native-helper/drivers/macos");
const source = readdirSync(DRIVER, { recursive: true, encoding: "utf8" })
  .filter((file) => file.endsWith(".ts") && !/(abi|constants)\.ts$/.test(file))
  .map((file) => readFileSync(join(DRIVER, file), "utf8"))
  .join("\n");
const flat = (table: object) =>
  Object.entries(table).flatMap(([library, entries]) =>
    Object.entries<any>(entries).map(([name, entry]) => ({ library, name, entry })),
  );
const methods = flat(METHODS).flatMap(({ library, name, entry }) =>
  Object.entries(entry).map(([selector, signature]) => ({ library, name, selector, signature })),
);

/** Private, so not in the table. They are declared as open-source drivers and window switchers declare them. */
const PRIVATE = {
  CGEventSetWindowLocation: ["void", "pointer", "CGPoint"],
  CGSCopySpacesForWindows: ["pointer", "int32", "int32", "pointer"],
  CGSMainConnectionID: ["int32"],
};
/** Names that AppKit, WebKit, Chromium or Electron use and the C headers do not define. */
// biome-ignore format: a table
const BEYOND_THE_HEADERS = [
  "AXDateTimeArea", "AXEnhancedUserInterface", "AXFunctionRowTopLevelElement", "AXLink", "AXManualAccessibility",
  "AXOpen", "AXScrollToVisible", "AXTabButton", "AXWebArea",
];

test("everything that is declared is used, and binds", () => {
  const names = [
    ...[...flat(FUNCTIONS), ...flat(SYMBOLS)].map(({ name }) => name),
    ...Object.keys(K),
    ...methods.map(({ selector }) => selector),
  ];
  expect(names.filter((name) => !source.includes(name))).toEqual([]);
  const { c, objc, symbols } = bind(buildLibrary()) as any;
  for (const { name } of flat(FUNCTIONS)) expect(c[name], name).toBeTypeOf("function");
  for (const { name } of flat(SYMBOLS)) expect(symbols[name], name).toBeTypeOf("bigint");
  for (const { name, selector } of methods) expect(objc[name][selector], selector).toBeTypeOf("function");
});

test("the environment has no say in what the driver loads or runs", () => {
  expect(source.match(/.*process\.env.*/g)).toEqual([expect.stringContaining("const { HOME, USER, TMPDIR }")]);
});

if (!abi) console.log("The ABI table is not beside the project, so the bindings were not checked against it.");
else
  describe("against the ABI table", () => {
    test("libraries, constants and structs", () => {
      expect(abi.libraries).toMatchObject(LIBRARIES);
      expect(K).toEqual(Object.fromEntries(Object.keys(K).map((name) => [name, abi.constants[name]?.value])));
      for (const [name, fields] of Object.entries(STRUCTS)) {
        expect(Object.entries(fields)).toEqual(abi.structs[name].fields.map((field) => [field.name, field.type]));
      }
    });

    test("functions and their callbacks", () => {
      for (const { library, name, entry } of flat(FUNCTIONS)) {
        const known = abi.functions[name];
        expect(entry, name).toEqual(known ? [known.returns, ...known.params.map(({ type }) => type)] : PRIVATE[name]);
        expect(known?.framework ?? library, name).toBe(library);
        expect(known?.variadic, name).toBeUndefined();
      }
      for (const [name, signature] of Object.entries(CALLBACKS)) {
        const { returns, params } = abi.functions[name].params.find(({ callback }) => callback).callback;
        expect(signature, name).toEqual([returns, ...params]);
      }
    });

    test("symbols", () => {
      for (const { library, name, entry } of flat(SYMBOLS))
        expect(abi.symbols[name], name).toMatchObject({ framework: library, use: entry });
    });

    test("selectors", () => {
      for (const { library, name, selector, signature } of methods) {
        const { returns, params, stretOnX86_64 = false } = abiMethod(name, selector);
        expect([abi.objc[name].framework, signature, stretOnX86_64], selector).toEqual([
          library,
          [returns, ...params],
          returns === "CGRect",
        ]);
      }
    });

    test("attribute, role, action and notification names", () => {
      const known = new Set(Object.values(abi.stringMacros));
      const used = new Set(
        source.match(/\bAX(?!UIElement(?!Destroyed)|Observer|IsProcess|Value(Get|Create))[A-Z]\w+/g),
      );
      expect([...used].filter((name) => !known.has(name)).sort()).toEqual(BEYOND_THE_HEADERS);
    });
  });
