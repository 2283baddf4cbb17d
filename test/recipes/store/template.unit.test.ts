import fc from "fast-check";
import { expect, test } from "vitest";
import { stepList } from "../../../native-helper/recipes/batch/report.ts";
import { parseRange } from "../../../native-helper/recipes/range.ts";
import { fill, mark } from "../../../native-helper/recipes/store/template.ts";
import { decisionIn } from "../../../src/agent/decision.ts";
import { parseTarget } from "../../../src/protocol/target.ts";

const SEED = { seed: 7, numRuns: 500 };
const pieces = [
  "{",
  "}",
  "{{",
  "}}",
  "{{v}}",
  '"',
  "\\",
  " > ",
  " #2",
  "e12",
  "a",
  "b",
  " ",
  "$&",
  "/",
  "?",
  "&",
  "\n",
  "é",
  "你",
];
const tricky = fc.array(fc.constantFrom(...pieces), { maxLength: 8 }).map((parts) => parts.join(""));
const withValue = (value: string) => new Map([["v", value]]);

test("filling in what was marked gives the text back", () => {
  fc.assert(
    fc.property(tricky, tricky, tricky, (text, v, w) => {
      const values = new Map([
        ["v", v],
        ["w", w],
      ]);
      expect(fill({ text: mark(text, "text", values) }, values).text).toBe(text);
    }),
    SEED,
  );
});

test("a value stays one name inside a target", () => {
  fc.assert(
    fc.property(tricky, (name) => {
      const filled = (target: string) => parseTarget(fill({ target }, withValue(name)).target);
      fc.pre(name !== "{{v}}");
      expect(filled("{{v}}")).toEqual({ kind: "path", steps: [{ name }] });
      expect(filled('row "{{v}}" > button #2')).toEqual({
        kind: "path",
        steps: [
          { role: "row", name },
          { role: "button", nth: 2 },
        ],
      });
      expect(filled("menu:Open > {{v}}")).toEqual({ kind: "menu", path: ["Open", name] });
      expect(fill({ target: 'css:[title="{{v}}"]' }, withValue(name)).target).toMatch(
        /^css:\[title="(?:[a-z]|\\[\da-f]{6} )*"\]$/,
      );
    }),
    SEED,
  );
});

test("a value stays one piece of a URL", () => {
  fc.assert(
    fc.property(tricky, (value) => {
      const url = new URL(fill({ url: "https://example.com/p/{{v}}?q={{v}}&n=1" }, withValue(value)).url);
      expect([url.pathname.split("/").map(decodeURIComponent), [...url.searchParams]]).toEqual([
        ["", "p", value],
        [
          ["q", value],
          ["n", "1"],
        ],
      ]);
    }),
    SEED,
  );
  expect(() => fill({ url: "https://example.com/a/{{v}}/b" }, withValue(".."))).toThrow("cannot be a part");
  expect(() => fill({ path: "/notes/{{v}}.txt" }, withValue("../x"))).toThrow("cannot be a part");
  expect(fill({ source: "{{v}}", args: ["{{v}}"] }, withValue("x"))).toEqual({ source: "{{v}}", args: ["x"] });
});

test.for([
  ["Annual report for Ann.", "text", "Ann", "Annual report for {{v}}."],
  ["17 of 7", "text", "7", "17 of {{v}}"],
  ["给小明发", "text", "小明", "给{{v}}发"],
  ["https://example.com/?q=example", "url", "example", "https://example.com/?q={{v}}"],
  ["https://example.com/?q=a+b%26c", "url", "a b&c", "https://example.com/?q={{v}}"],
  ["https://example.com/inbox", "url", "https://example.com", "{{v}}/inbox"],
] as const)("%s is marked", ([text, slot, value, marked]) => {
  expect(mark(text, slot, withValue(value))).toBe(marked);
});

test("ranges are read and written", () => {
  expect(["2-4", "2-", " 2 ", "1 - 5"].map((text) => parseRange(text, 5))).toEqual([
    [2, 4],
    [2, 5],
    [2, 2],
    [1, 5],
  ]);
  for (const text of ["", "0-1", "4-2", "6", "-2", "a"]) expect(() => parseRange(text, 5)).toThrow("not a range");
  expect([stepList([3]), stepList([1, 2, 3, 5, 7, 8])]).toEqual(["step 3", "steps 1-3, 5, 7-8"]);
});

test("any reply of a model's is a decision", () => {
  fc.assert(
    fc.property(fc.oneof(fc.string(), fc.json(), tricky), (reply) => {
      expect(decisionIn(`{"verb":${reply}`).kind).toBeTypeOf("string");
    }),
    SEED,
  );
  expect(decisionIn('{"verb":"click"} {"verb":"press"}').kind).toBe("invalid");
  expect(decisionIn(`{"verb":${"[".repeat(100_000)}}`).kind).toBe("invalid");
});
