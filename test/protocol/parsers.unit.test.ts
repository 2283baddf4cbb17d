import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Problem } from "../../src/protocol/errors.ts";
import { formatKeys, MODIFIERS, NAMED_KEYS, parseKeys } from "../../src/protocol/keys.ts";
import { formatSteps, parseTarget } from "../../src/protocol/target.ts";
import { fold, mention, quote } from "../../src/protocol/text.ts";

const seeded = { seed: 7, numRuns: 500 };
const anyText = fc.string({ unit: "binary" });
const grammarSoup = fc
  .array(
    fc.constantFrom(
      '"',
      "\\",
      " > ",
      ">",
      " ",
      "#",
      "2",
      "e1",
      "button",
      "menu:",
      "css:",
      "@",
      ",",
      "s",
      "+",
      "cmd",
      "\n",
    ),
  )
  .map((parts) => parts.join(""));

function parsesOrExplains(parse: (text: string) => unknown, text: string) {
  try {
    expect(parse(text)).toBeDefined();
  } catch (error) {
    expect(error).toBeInstanceOf(Problem);
    expect((error as Problem).next).toBeTruthy();
  }
}

describe("targets", () => {
  test.each([
    ["e12", { steps: [{ ref: "e12" }] }],
    ["Save As", { steps: [{ name: "Save As" }] }],
    ['"e12"', { steps: [{ name: "e12" }] }],
    ['button "Save"', { steps: [{ role: "button", name: "Save" }] }],
    ['button "Save" e4', { steps: [{ ref: "e4" }] }],
    ["dialog", { steps: [{ role: "dialog" }], literal: "dialog" }],
    [
      'row "a > b" > button "Delete" #2',
      {
        steps: [
          { role: "row", name: "a > b" },
          { role: "button", name: "Delete", nth: 2 },
        ],
      },
    ],
    ["Issue #7", { literal: "Issue #7" }],
    ['5" disk', { steps: [{ name: '5" disk' }] }],
    ["menu:File > Save As", { kind: "menu", path: ["File", "Save As"] }],
    ["css:ul > li", { kind: "css", selector: "ul > li" }],
    ["s3@120,340", { kind: "point", picture: "s3", point: { x: 120, y: 340 } }],
    ["@ann", { steps: [{ name: "@ann" }] }],
  ])("reads %s", (text, target) => expect(parseTarget(text)).toMatchObject(target));

  test("whatever is printed reads back as it was", () => {
    const step = fc.record(
      { role: fc.constantFrom("button", "row"), name: anyText, nth: fc.integer({ min: 1, max: 99 }) },
      { requiredKeys: ["name"] },
    );
    fc.assert(
      fc.property(fc.array(step, { minLength: 1, maxLength: 4 }), (steps) => {
        expect(parseTarget(formatSteps(steps))).toEqual({ kind: "path", steps });
      }),
      seeded,
    );
  });

  test("any text parses or is explained", () => {
    fc.assert(
      fc.property(fc.oneof(anyText, grammarSoup), (text) => parsesOrExplains(parseTarget, text)),
      seeded,
    );
  });

  test("too many steps are refused", () => {
    expect(() => parseTarget(Array(17).fill("a").join(" > "))).toThrow("more than 16 steps");
  });
});

describe("keys", () => {
  test.each([
    ["Cmd+S", "cmd+s"],
    ["shift+Control+ArrowUp", "ctrl+shift+up"],
    ["ctrl++", "ctrl++"],
    ["A", "shift+a"],
    ["Tab  tab Return", "tab tab enter"],
  ])("reads %s", (text, plain) => expect(formatKeys(parseKeys(text))).toBe(plain));

  test("a word that is no key is refused", () => {
    expect(() => parseKeys("hello")).toThrow('"hello" is not a key');
    expect(() => parseKeys("hyper+a")).toThrow('"hyper" is not a modifier');
  });

  test("whatever is printed reads back as it was", () => {
    const chord = fc.record({
      modifiers: fc.subarray([...MODIFIERS]),
      key: fc.constantFrom(...NAMED_KEYS, "a", "+", "é", "🙂"),
    });
    fc.assert(
      fc.property(
        fc.array(chord, { minLength: 1 }),
        (chords) => void expect(parseKeys(formatKeys(chords))).toEqual(chords),
      ),
      seeded,
    );
  });

  test("any text parses or is explained", () => {
    fc.assert(
      fc.property(fc.oneof(anyText, grammarSoup), (text) => parsesOrExplains(parseKeys, text)),
      seeded,
    );
  });
});

describe("screen text", () => {
  test("is quoted on one line and loses nothing", () => {
    fc.assert(
      fc.property(anyText, (text) => {
        expect(quote(text, 1000) + mention(text)).not.toMatch(/[\n\r\u0085\u2028\u2029\u202e]/);
        expect(JSON.parse(quote(text, 1000))).toBe(text);
      }),
      seeded,
    );
  });

  test("is compared without case, spacing, ellipsis or colon", () => {
    expect(["Save As…", "save  as...", "SAVE\u00a0AS:"].map(fold)).toEqual(["saveas", "saveas", "saveas"]);
    expect(fold("…")).not.toBe(fold(":"));
  });
});
