/** Pictures of, and the pointer on, what GTK opens over a window. */
import sharp from "sharp";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { type Fixture, type Stage, startStage } from "./support.ts";

const foreground = { foreground: true, timeout: 30_000 };
let stage: Stage;
let app: Fixture;

beforeAll(async () => {
  stage = await startStage();
});
afterEach(() => app.end());
afterAll(() => stage.stop());

async function pixels(): Promise<Buffer> {
  return sharp((await app.call("screenshot", { preset: "none" })).image?.data)
    .extract({ left: 0, top: 40, width: 80, height: 40 })
    .removeAlpha()
    .raw()
    .toBuffer();
}

test("a window's picture shows its open menu, whose items are marked in place of what they cover", async () => {
  app = await stage.fixture("edges");
  const closed = await pixels();
  expect((await app.call("screenshot", { marks: true })).text).toContain('textbox "Title"');
  await app.call("click", { target: 'menuitem "Edit"' });
  await expect.poll(async () => (await pixels()).equals(closed)).toBe(false);
  const { text } = await app.call("screenshot", { marks: true });
  expect(text).toContain('menuitem "Cut"');
  expect(text).toContain('button "Prompt"');
  expect(text).not.toContain('textbox "Title"');
});

test("a point in the picture of an open menu is not taken for what lies under it", async () => {
  app = await stage.fixture("edges");
  await app.call("click", { target: 'menuitem "Edit"' });
  const [picture] = /s\d+/.exec((await app.call("screenshot", { preset: "none" })).text) ?? [];
  expect((await app.call("click", { target: `${picture}@30,40`, ...foreground })).text).toMatch(
    /^refused.*open menu, which/,
  );
  expect(app.events()).toEqual([]);
});

test("an option of an open combobox takes the real pointer", async () => {
  app = await stage.fixture("gtk3");
  await app.call("click", { target: 'combobox "Colour"' });
  const hovered = await app.call("hover", { target: 'option "Green"', ...foreground });
  expect(hovered.status, hovered.text).toBe("verified");
  const clicked = await app.call("click", { target: 'option "Blue"', button: "right", ...foreground });
  expect(clicked.status, clicked.text).toBe("verified");
  expect(app.events()).toEqual([["Colour", "Blue"]]);
});
