import fc from "fast-check";
import { expect, test } from "vitest";
import { Problem } from "../../src/protocol/errors.ts";
import { quote } from "../../src/protocol/text.ts";
import { adviceToUser, explain, toUser } from "../../src/protocol/wording.ts";

test.each([
  ["Ask the user to unlock it.", "Unlock it."],
  ["Ask the user.", ""],
  ["Ask the user how to go on.", ""],
  ["Use ASCII text, or ask the user to enter it.", "Use ASCII text, or enter it."],
  ['Input was sent. Once that is fixed, resume; range "8-" skips the step.', "Input was sent."],
  ["Start it with open, or use one of:", ""],
  ["Give an origin such as https://example.com.", "Give an origin such as https://example.com."],
])("the next step %s", (next, advice) => expect(adviceToUser(next)).toBe(advice));

test("an error speaks to the user", () => {
  const problem = new Problem("paused", "the user has paused Deskhand", { next: "Ask the user before going on." });
  expect(explain(problem)).toBe("You have paused Deskhand.");
});

test("text from the screen is never reworded", () => {
  const words = fc
    .array(fc.constantFrom("the user", " has", '"', "\\", ". ", "ask "))
    .map((parts) => quote(parts.join("")));
  fc.assert(
    fc.property(words, (text) => void expect(toUser(`the user denied ${text}`)).toBe(`you denied ${text}`)),
    { seed: 1 },
  );
});
