import { expect, test } from "vitest";
import { useWeb } from "../../support/web.ts";

const web = useWeb();
const call = (verb: string, args: object = {}) =>
  web.deskhand.call(verb, { app: web.browser.app, timeout: 50_000, ...args });
const NEXT = `<button onclick="this.after('Clicked'); clicks++">Next</button><script>var clicks = 0</script>`;

test("after a sign-in popup has closed, the session is back in its opener and says so", async () => {
  const provider = web.site.page(
    `<title>Acorn ID</title><button onclick="window.close()">Authorize</button>`,
    web.site.other,
  );
  const opener = await web.show(
    `<title>Club</title>${NEXT}<button onclick="window.open('${provider}', 'id', 'width=420,height=420')">Sign in</button>`,
  );
  const [, window] = /with the id (\w+)/.exec((await opener.call("click", { target: "Sign in" })).text) ?? [];
  const theirs = await web.show(`<title>Theirs</title>${NEXT}`);
  expect((await call("click", { window, target: "Authorize" })).status).toBe("verified");
  await expect.poll(async () => (await call("apps")).text).not.toContain("Acorn");
  expect((await call("click", { target: "Next" })).text).toContain(`now in tab "Club" id ${opener.window}`);
  expect((await call("click", { target: "Next" })).text).not.toContain("now in");
  expect([await opener.evaluate("clicks"), await theirs.evaluate("clicks")]).toEqual([2, 0]);
});

test("when its tab has closed and no other is its own, input is refused and a read names the tab in front", async () => {
  const [own, theirs] = [await web.show(NEXT), await web.show(`<title>Theirs</title>${NEXT}`)];
  const { call: fresh } = await web.deskhand.connect("Another agent");
  const place = { app: web.browser.app, timeout: 50_000 };
  expect((await fresh("window", { ...place, window: own.window, action: "close" })).status).toBe("verified");
  expect((await fresh("click", { ...place, target: "Next" })).text).toMatch(/^refused.*has closed.*"Theirs"/s);
  expect(await theirs.evaluate("clicks")).toBe(0);
  expect((await fresh("snapshot", place)).text).toContain(`now in tab "Theirs"`);
});
