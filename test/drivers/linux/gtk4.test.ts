/** What differs between the versions of GTK 4. */
import { afterAll, beforeAll, expect, test } from "vitest";
import { type Stage, startStage } from "./support.ts";
import { ALL_TOOLKITS, on } from "./toolkits.ts";

let stage: Stage;

beforeAll(async () => {
  stage = await startStage();
});
afterAll(() => stage.stop());

test.each(ALL_TOOLKITS.filter(({ form }) => form === "gtk4"))("$name: pages, popovers and a long list", async (gtk) => {
  const app = await stage.fixture(...on(gtk, [], {}, "gtk4_views"));
  const click = async (target: string, more: object = {}) => {
    const reply = await app.call("click", { target, foreground: true, timeout: 30_000, ...more });
    expect(reply.status, reply.text).toBe("verified");
  };
  const { text } = await app.call("snapshot");
  for (const part of ['tab "One"', 'tab "Two"', 'button "On One"', 'button "More"', 'listitem "Row 1"'])
    expect(text).toContain(part);
  expect(text).not.toMatch(/On Two|group "Two"/);
  expect(text.match(/".*" e\d+ \(from pixels\)/g)).toEqual([expect.stringContaining("Pineapple")]);

  await click('tab "Two"');
  expect((await app.call("snapshot")).text).not.toMatch(/On One|group "One"/);
  await click("On Two");
  await click("menu:Menu > Alpha");
  await click("More");
  // A modifier makes it the real pointer, which has to find the popover.
  await click("Second", { modifiers: ["shift"] });
  await app.call("press", { keys: "escape", foreground: true });
  await click("Row 2");
  expect(app.events()).toEqual([
    ["On Two", null],
    ["Alpha", null],
    ["Second", null],
    ["row", 2],
  ]);
  // GTK 4.8's list is not searched reliably beyond its first rows.
  if (gtk.name !== "gtk4") {
    await click("Row 60");
    expect(app.events()).toEqual([["row", 60]]);
  }
  await app.end();
});
