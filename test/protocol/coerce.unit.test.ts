import fc from "fast-check";
import { expect, test } from "vitest";
import { coerceArgs, parseArgs, VERBS, type VerbName } from "../../src/protocol/verbs.ts";

const [app, target] = ["a", "t"];

test.each<[VerbName, object, object]>([
  ["check", { target, timeout: "5000", absent: "false" }, { target, timeout: 5000, absent: false }],
  ["check", { target, state: "Disabled" }, { target, state: "disabled" }],
  ["type", { text: 12, submit: "True" }, { text: "12", submit: true }],
  ["scroll", { direction: "DOWN", amount: " 0.5" }, { direction: "down", amount: 0.5 }],
  ["click", { target: 7, modifiers: "shift" }, { target: "7", modifiers: ["shift"] }],
  [
    "click",
    { target, expect: '{"target":"b","count":"2","value":null}' },
    { target, expect: { target: "b", count: 2 } },
  ],
  ["click", { target, wait_for_previous: true, _meta: {} }, { target }],
  ["set", { target, value: "007" }, { target, value: "007" }],
  ["type", { text: '{"a":1}' }, { text: '{"a":1}' }],
  ["batch", { steps: '[{"verb":"Type","text":12}]' }, { steps: [{ verb: "type", text: "12" }] }],
  ["recipe", { action: "RUN", params: '{"n":1}' }, { action: "run", params: { n: 1 } }],
])("%s takes %j", (verb, given, meant) => {
  expect(parseArgs(verb, { app, ...given })).toEqual({ app, ...meant });
});

test.each<[VerbName, object, string]>([
  ["click", { target, wait_for_previuos: true }, "is unknown"],
  ["click", { target, expect: '{"taget":"b"}' }, '"expect.taget" is unknown'],
  ["click", { target, expect: "{" }, "expect"],
  ["click", { target, timeout: "5s" }, "timeout"],
  ["click", { target, timeout: "" }, "timeout"],
  ["click", { target, foreground: "no" }, "foreground"],
  ["click", { target, modifiers: "ctrl shift" }, "modifiers"],
  ["type", { text: JSON.parse("4111111111111111111") }, "text"],
  ["batch", { steps: `${"[".repeat(50_000)}${"]".repeat(50_000)}` }, "steps"],
])("%s refuses what has no one meaning (%#)", (verb, given, cause) => {
  expect(() => parseArgs(verb, { app, ...given })).toThrow(cause);
});

test("coercing never throws, and a second time changes nothing", () => {
  const value = fc.oneof(fc.jsonValue(), fc.json(), fc.constantFrom("1", "TRUE", "Left"));
  const calls = Object.entries(VERBS).map(([verb, { schema }]) =>
    fc.tuple(fc.constant(verb), fc.dictionary(fc.constantFrom(...Object.keys(schema.shape)), value)),
  );
  fc.assert(
    fc.property(fc.oneof(...calls), ([verb, args]) => {
      const once = coerceArgs(verb, args);
      expect(coerceArgs(verb, once)).toEqual(once);
    }),
    { seed: 18, numRuns: 500 },
  );
});
