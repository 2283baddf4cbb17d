import { expect, test } from "vitest";
import { startHeaded } from "../../support/headed.ts";

test("works by name in a browser on the desktop, behind the tab that the user has in front", {
  timeout: 180_000,
}, async () => {
  const { browser, site, deskhand } = await startHeaded();
  const front = await browser.open(site.page("<title>Reading</title>"));
  const call = (verb: string, args: object = {}) => deskhand.call(verb, { app: "Chromium", timeout: 40_000, ...args });
  await expect.poll(async () => (await call("apps")).text, { timeout: 60_000 }).toMatch(/tab "Reading".* active/);

  const url =
    site.page(`<title>Order</title><select aria-label=Size><option>Small<option>Large</select><input aria-label=Note>
    <button onclick="setTimeout(() => this.after(confirm('Sure?') ? 'Placed' : 'Kept'), 20)">Place</button><div style="height: 3000px"></div>`);
  expect((await call("open", { url })).text).toMatch(/^verified[\s\S]*button "Place"/);
  expect((await call("set", { target: "Size", value: "Large" })).text).toMatch(/^verified/);
  expect((await call("type", { target: "Note", text: "Ring twice", mode: "keys" })).text).toMatch(/^verified/);
  expect((await call("screenshot")).image?.data.length).toBeGreaterThan(1000);
  expect((await call("scroll", { direction: "down" })).text).toMatch(/^verified/);
  const { text } = await call("apps");
  expect(text.match(/^\s*tab /gm)).toHaveLength(3);
  expect(text).toMatch(/tab "Reading".* active/);
  expect(await front.evaluate("document.visibilityState")).toBe("visible");

  expect((await call("click", { target: "Place" })).text).toMatch(/^verified[\s\S]*dialog "Sure\?"/);
  expect((await call("click", { target: "OK" })).text).toMatch(/^verified[\s\S]*Placed/);

  const state = async () => (await browser.send("Browser.getWindowForTarget", { targetId: front.targetId })).bounds;
  expect((await call("window", { action: "minimize" })).text).toMatch(/^verified: minimized tab/);
  expect(await state()).toMatchObject({ windowState: "minimized" });
  expect((await call("window", { action: "maximize" })).text).toMatch(/^verified: maximized tab/);
  await expect.poll(state).toMatchObject({ windowState: "maximized", width: 1600 });
});
