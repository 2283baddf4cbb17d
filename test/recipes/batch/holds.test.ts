import { afterAll, beforeAll, expect, test } from "vitest";
import { PATIENTLY, startStage } from "../../drivers/linux/support.ts";

let stage: Awaited<ReturnType<typeof startStage>>;
let app: Awaited<ReturnType<typeof stage.fixture>>;
const set = (target: string, value = true) => ({ verb: "set", target, value });
const SAVE = { verb: "click", target: "Save", expect: { target: "Saved", timeout: 30_000 } };
const batch = async (...steps: object[]) => (await app.call("batch", { steps, timeout: 100_000 })).text;

beforeAll(async () => {
  stage = await startStage();
  app = await stage.fixture("options");
});
afterAll(() => stage.stop());

test("a checkbox that is undone while the next is set fails its batch, and nothing that commits runs", async () => {
  const text = await batch(set("Option 1"), set("Defaults"), set("Option 2"), SAVE);
  expect(text).toMatch(/^failed \(reverted\): stopped at step 2 of 4/);
  expect(text).toMatch(/^2\. failed .*it is unchecked/m);
  expect(text).toContain("Input was sent for steps 1-3. Look before repeating any of it. Not run: step 4.");
  expect(app.events()).toEqual([]);
});

test("checkboxes in a row are all verified, and one that is set the other way may undo an earlier one", async () => {
  const options = Array.from({ length: 8 }, (_, n) => `Option ${n + 1}`);
  const text = await batch(...options.map((option) => set(option)), set("Defaults"), set("Option 8", false), SAVE);
  expect(text).toMatch(/^verified: ran 11 steps/);
  await expect.poll(() => app.events(), PATIENTLY).toEqual([["saved", options.slice(0, 7)]]);
});
