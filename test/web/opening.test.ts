import { expect, test } from "vitest";
import { useWeb } from "./support.ts";

const web = useWeb();

test("a page that comes with an error status fails in a new tab too, and is shown", async () => {
  const { text } = await web.deskhand.call("open", { app: web.browser.app, url: `${web.site.origin}/missing` });
  expect(text).toMatch(/^failed[\s\S]*status 404[\s\S]*Not found/);
});
