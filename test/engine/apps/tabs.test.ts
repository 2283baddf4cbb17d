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

test("open names its tab, and takes it again for the same site, but never the user's or another session's", async () => {
  const theirs = await web.show("<title>Theirs</title>");
  const [first, second] = [await web.deskhand.connect("First"), await web.deskhand.connect("Second")];
  async function open(url: string, args: object = {}, agent = first) {
    const { text } = await agent.call("open", { app: web.browser.app, url, timeout: 50_000, ...args });
    expect(text).toMatch(/^verified.*button "Next"/s);
    return /^showing .*, id (t\w+)$/m.exec(text)?.[1];
  }
  const own = await open(web.site.page(NEXT));
  const section = `${web.site.page(NEXT)}#section`;
  expect(await open(section)).toBe(own);
  await first.call("click", { app: web.browser.app, target: "Next", timeout: 50_000 });
  expect(await open(section)).toBe(own);
  expect((await first.call("check", { app: web.browser.app, target: "Clicked", absent: true })).status).toBe("ok");
  const others = [await open(section, {}, second), await open(web.site.page(NEXT, web.site.other))];
  await first.call("window", { app: web.browser.app, window: own, action: "raise", timeout: 50_000 });
  others.push(await open(section), await open(section, { window: "new" }));
  expect(new Set([theirs.window, own, ...others]).size).toBe(6);
  expect(await theirs.evaluate("document.title")).toBe("Theirs");
});

test("open makes a new tab if a dialog holds its own", async () => {
  const { call: fresh } = await web.deskhand.connect("Third");
  const place = { app: web.browser.app, timeout: 50_000 };
  await fresh("open", { ...place, url: web.site.page(`<button onclick="alert('Wait')">Ask</button>`) });
  expect((await fresh("click", { ...place, target: "Ask" })).text).toContain('dialog "Wait"');
  expect((await fresh("open", { ...place, url: web.site.page(NEXT) })).text).toMatch(/^verified.*button "Next"/s);
});
