import { expect, test } from "vitest";
import { fold } from "../../src/protocol/text.ts";

test("names with typographic quotes match those typed on a keyboard", () => {
  expect(fold("Don’t Save")).toBe(fold("Don't Save"));
  expect(fold("Open “Notes”…")).toBe(fold('open "notes"'));
});
