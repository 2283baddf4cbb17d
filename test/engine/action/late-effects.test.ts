import { expect, onTestFinished, test } from "vitest";
import { startBrowser } from "../../support/browser.ts";
import { useWeb } from "../../support/web.ts";

const web = useWeb();

test("a late effect is told when the session is back in that app, and not while it works in another", async () => {
  const other = await startBrowser();
  onTestFinished(() => other.stop());
  await other.open(web.site.page(`<button onclick="this.after('Done')">Go</button>`));
  const page = await web.show("<button>Slow</button>");
  expect((await page.call("click", { target: "Slow" })).status).toBe("unverified");
  await page.evaluate("document.body.append('Arrived')");
  const elsewhere = await web.deskhand.call("click", { app: other.app, target: "Go", timeout: 50_000 });
  expect(elsewhere.text).toMatch(/^verified(?!.*later:)/s);
  expect((await page.call("snapshot")).text).toMatch(/later: .*Arrived/);
});
