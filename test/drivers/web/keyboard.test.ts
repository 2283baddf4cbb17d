import fc from "fast-check";
import { expect, test } from "vitest";
import { useWeb, verified } from "../../support/web.ts";

const web = useWeb();
const AREA = `<textarea id=notes aria-label=Notes oninput="edits.push(event.isTrusted)">Old</textarea><script>var edits = []</script>`;
const LINES = "A line\n".repeat(30);
const typing = (text: string, mode = "replace") => ({ target: "Notes", text, mode });

test("many lines reach a text area as they are, in one trusted edit", async () => {
  const page = await web.show(AREA);
  const pieces = fc.constantFrom(
    "\n",
    " ",
    "  ",
    "\t",
    "\u00a0",
    "a",
    "é🙂",
    "<b>",
    "</textarea>",
    "&amp;",
    "<!--",
    "\"'",
  );
  const part = fc.array(pieces, { maxLength: 8 }).map((each) => each.join(""));
  for (const [index, [head, tail]] of fc.sample(fc.tuple(part, part), { seed: 1, numRuns: 25 }).entries()) {
    const text = `${head}${index}${LINES}${tail}`;
    await verified(page, [["type", typing(text)]]);
    expect(await page.evaluate("[notes.value, edits.splice(0)]")).toEqual([text, [true]]);
  }
});

test("100 kB of lines are appended", async () => {
  const page = await web.show(AREA);
  const text = `\n${"The quick brown fox jumps over the lazy dog.\n".repeat(2200)}`;
  await verified(page, [["type", typing(text, "append")]]);
  expect(await page.evaluate("notes.value")).toBe(`Old${text}`);
});

test.each([
  ["a limit on the length", "notes.maxLength = 10", "A line\nA l"],
  ["a handler that declines the text", "notes.onbeforeinput = () => false", "Old"],
])("many lines fail at %s", async (_, script, left) => {
  const page = await web.show(`${AREA}<script>${script}</script>`);
  expect((await page.call("type", typing(LINES))).status).toBe("failed");
  expect(await page.evaluate("notes.value")).toBe(left);
});

test("many lines reach a page that forbids markup", async () => {
  const policy = `<meta http-equiv="Content-Security-Policy" content="require-trusted-types-for 'script'">`;
  const page = await web.show(policy + AREA);
  await verified(page, [["type", typing(LINES)]]);
  expect(await page.evaluate("notes.value")).toBe(LINES);
});

test("a text that is submitted is not reported in the field that has let go of it", async () => {
  const page = await web.show(`<form onsubmit="this.after(item.value); item.value = ''; return false">
    <input id=item aria-label=Item></form>`);
  const { text } = await page.call("type", { target: "Item", text: "Tea", submit: true });
  expect(text).toMatch(/^verified[\s\S]*\+ text "Tea"/);
  expect(text).not.toContain('= "Tea"');
});
