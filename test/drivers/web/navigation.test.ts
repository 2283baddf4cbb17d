import { expect, test } from "vitest";
import { startDeskhand } from "../../support/agent.ts";
import { useWeb } from "../../support/web.ts";

const web = useWeb();

test("a page that comes with an error status fails in a new tab too, and is shown", async () => {
  const { text } = await web.deskhand.call("open", { app: web.browser.app, url: `${web.site.origin}/missing` });
  expect(text).toMatch(/^failed[\s\S]*status 404[\s\S]*Not found/);
});

test("helpers of two homes work in one tab by turns", async ({ onTestFinished }) => {
  const other = await startDeskhand();
  onTestFinished(() => other.stop());
  const page = await web.show(`<p id=count>0</p><button onclick="count.textContent++">Add</button>`);
  for (const hand of [web.deskhand, other, web.deskhand, other]) {
    const { text } = await hand.call("click", { app: web.browser.app, window: page.window, target: "Add" });
    expect(text).toMatch(/^verified/);
  }
  expect(await page.evaluate("count.textContent")).toBe("4");
});

test("open says where it went once, however the address was written, and leaves the page's functions as they were", async () => {
  const page = await web.show("<p>Start");
  const url = web.site.page("<p>Next<script>var during = Notification.requestPermission</script>");
  const { text } = await page.call("open", { url: url.replace("/page", "/./page") });
  expect(text).toMatch(/^verified: went to/);
  expect(text).not.toMatch(/navigated to/);
  expect(
    await page.evaluate("[during === Notification.requestPermission, String(Notification.requestPermission)]"),
  ).toEqual([false, "function requestPermission() { [native code] }"]);
});

test("an alert that a page raises while it loads is named, without the page that was left behind it", async () => {
  const page = await web.show("<p>Start");
  const { text } = await page.call("open", { url: web.site.page("<script>alert('Welcome')</script>") });
  expect(text).toMatch(/alert dialog opened[\s\S]*dialog "Welcome"/);
  expect(text).not.toMatch(/Start/);
  await page.call("click", { target: "OK" });
});
