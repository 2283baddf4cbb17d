import { expect, test } from "vitest";
import { textChangeLines } from "../../../native-helper/engine/tree/text-change.ts";

const screen = (from: number, to: number) =>
  Array.from({ length: to - from }, (_, at) => `line ${from + at}`).join("\n");

test("a text that has scrolled is told by its new lines, the last ones if they are many", () => {
  expect(textChangeLines(screen(0, 50), `${screen(2, 52)}\n\n`)).toEqual(['"line 50"', '"line 51"']);
  const many = textChangeLines("", screen(0, 100));
  expect([many[0], many.at(-1), many.length]).toEqual(["(80 earlier lines)", '"line 99"', 21]);
  expect(textChangeLines(screen(0, 50), `${screen(0, 50)}\nline 3`)).toEqual(['"line 3"']);
});

test("one long line is shown where it changed, and a short text is left to be shown whole", () => {
  expect(textChangeLines("a".repeat(900), `${"a".repeat(900)} done`)[0]).toMatch(/^…"a+ done"$/);
  expect(textChangeLines("one", "two")).toBeUndefined();
});
