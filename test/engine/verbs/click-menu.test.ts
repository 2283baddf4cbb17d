import { expect, test } from "vitest";
import { startHeaded } from "../../support/headed.ts";

const PAGE = `<title>Notes</title><div role=menubar><span role=menuitem onclick="items.hidden = false">File</span></div>
  <div id=items role=menu hidden><div role=menuitem onclick="items.hidden = true; saves++">Save Note Ctrl+S</div></div>
  <script>var saves = 0</script>`;

test("a menu path that a browser's own window lacks is followed in its page", { timeout: 180_000 }, async () => {
  const { browser, site, deskhand } = await startHeaded();
  const tab = await browser.open(site.page(PAGE));
  const call = async (verb: string, args: object = {}) =>
    (await deskhand.call(verb, { app: "Chromium", timeout: 40_000, ...args })).text;
  const both = /^(?=[\s\S]*tab "Notes".* active)(?=[\s\S]*window ")/;
  await expect.poll(() => call("apps"), { timeout: 60_000 }).toMatch(both);

  expect(await call("click", { target: "menu:Format > Bold" })).toMatch(/^refused[\s\S]*menuitem "File"/);
  expect(await call("click", { target: "menu:File > Save Note" })).toMatch(/^verified/);
  expect(await tab.evaluate("saves")).toBe(1);
});
