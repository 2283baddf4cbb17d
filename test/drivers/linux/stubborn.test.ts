/** An app that ignores an accessibility action, moves its rows, or will not give up the focus. */
import { afterAll, beforeAll, expect, test } from "vitest";
import { type Fixture, type Stage, startStage } from "./support.ts";

const foreground = { foreground: true, timeout: 30_000 };
let stage: Stage;
let app: Fixture;

beforeAll(async () => {
  stage = await startStage();
  app = await stage.fixture("stubborn");
});
afterAll(() => stage.stop());

test("a submit that was ignored takes the real key when it is repeated, also with other text", async () => {
  const entry = { target: "Formula", submit: true };
  expect((await app.call("type", { ...entry, text: "12" })).status).toBe("unverified");
  expect(app.events()).toEqual([]);
  expect((await app.call("type", { ...entry, text: "30", ...foreground })).status).toBe("verified");
  expect(app.events()).toEqual([["entered", "30"]]);
});

test("submitting what a field holds already is not called typing", async () => {
  await app.call("type", { target: "Formula", text: "7" });
  const { text } = await app.call("type", { target: "Formula", text: "7", submit: true, ...foreground });
  expect(text).toContain('submitted the text that textbox "Formula" held');
});

test("a real click that selects another row, because the list has moved, is not verified", async () => {
  const { text } = await app.call("click", { target: "Song 3", duration: 100, ...foreground });
  expect(app.events().at(-1)).toEqual(["row", "Song 4"]);
  expect(text).toMatch(/^unverified.*"Song 4" was selected instead/);
});

test("an app that takes the focus back is given as the reason why keys are not sent", async () => {
  const other = await stage.fixture("gtk3");
  await app.call("window", { action: "raise" });
  await app.call("click", { target: "Cling" });
  app.events();
  const { status, text } = await other.call("press", { keys: "enter", ...foreground });
  expect(status, text).toBe("refused");
  expect(text).toMatch(/another app keeps the focus|the focus went to another app/);
  expect(app.events()).toEqual([]);
});
