/** The title of a page that is not approved is withheld, wherever a browser shows it. */
import { once } from "node:events";
import { createServer } from "node:http";
import { expect, test } from "vitest";
import { OPEN } from "../../support/agent.ts";
import { useWeb } from "../../support/web.ts";

const web = useWeb();

test("while its tab is on the way to an approved site", async () => {
  const slow = createServer(() => {}).listen(0, "127.0.0.1");
  await once(slow, "listening");
  const origin = `http://127.0.0.1:${(slow.address() as any).port}`;
  web.deskhand.configure({ ...OPEN, allowOrigins: [origin] });
  const page = await web.show("<title>Private diagnosis</title>");
  const list = async () => (await web.deskhand.call("apps", { app: web.browser.app })).text;
  expect(await list()).not.toContain("Private");
  const asked = once(slow, "request");
  page.goto(`${origin}/`).catch(() => {});
  await asked;
  expect(await list()).not.toContain("Private");
  expect((await page.call("window", { action: "raise", timeout: 2000 })).text).not.toContain("Private");
  slow.closeAllConnections();
  slow.close();
});
