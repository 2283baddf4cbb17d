import { expect, onTestFinished, test } from "vitest";
import { OPEN } from "../../support/agent.ts";
import { useWeb } from "../../support/web.ts";

const web = useWeb();

test("gives what a page logged and requested before it was first used", async () => {
  const page = await web.show(`<script src=/missing.js></script><script>
console.log("%cready%c in %d ms", "color: red", "", 12);
console.warn("slow");
nowhere();</script>`);
  const { status, text } = await page.call("logs");
  expect(status).toBe("ok");
  expect(text).toMatch(/\d\d:\d\d:\d\d log "ready in 12 ms"\n/);
  expect(text).toMatch(/warning "slow" at "\/page-\d+\.html:3:9"/);
  expect(text).toMatch(/uncaught "ReferenceError: nowhere is not defined" at "\/page-\d+\.html:4:1"/);
  expect(text).toMatch(/404 in \d+ ms "\/missing\.js"/);
});

test("open tells of a working page's errors alike in a new tab and in one that it names", async () => {
  const html = `<h1>Shop</h1><link rel=stylesheet href=/missing.css><script>console.error("no locale"); nowhere()</script>`;
  const [page, url] = [await web.show("<p>Start"), web.site.page(html)];
  const replies = [await page.call("open", { url, window: undefined }), await page.call("open", { url })];
  for (const { text } of replies) {
    expect(text).toMatch(
      /^verified.*status 404 "\/missing\.css".*threw while loading "Ref.*logged an error.*"no locale/s,
    );
  }
  const [inNew, inNamed] = replies.map(({ text }) => text.match(/^(?:a request of )?the page .*/gm));
  expect(inNew).toEqual(inNamed);
});

test("gives requests with their status, time and bodies, and is searched and narrowed", async () => {
  const page = await web.show(`<button onclick='console.log({ sku: "A1", tags: [1] });
    fetch("/api?status=422&body=" + encodeURIComponent(JSON.stringify({ sku: "taken" })), { method: "POST", body: "sku=A1" })'>Go</button>`);
  await page.call("click", { target: "Go" });
  const request = /422 in \d+ ms "POST \/api\?status=422\S+" sent "sku=A1" received "\{\\"sku\\":\\"taken\\"\}"/;
  const [all, network, found] = await Promise.all(
    [{}, { kind: "network" }, { find: "TAGS" }].map(async (args) => (await page.call("logs", args)).text),
  );
  expect(all).toMatch(request);
  expect(all.match(/\/api/g)).toHaveLength(1);
  expect(network).toMatch(request);
  expect(network).not.toContain("tags");
  expect(found).toMatch(/^ok: 1 line holding "TAGS".*log "\{sku: \\"A1\\", tags: /s);
  expect((await page.call("logs", { kind: "output" })).code).toBe("unsupported");
});

test("starts afresh when the page is loaded again", async () => {
  const page = await web.show(
    `<script>console.error("load " + (sessionStorage.n = Number(sessionStorage.n ?? 0) + 1))</script>`,
  );
  expect((await page.call("logs")).text).toContain("load 1");
  await page.goto(await page.evaluate("location.href + '?again'"));
  const { text } = await page.call("logs");
  expect([text.includes("load 1"), text.includes("load 2")]).toEqual([false, true]);
  expect(text).toMatch(/200 in \d+ ms "GET \/page-\d+\.html\?again"/);
});

test("stays short under a flood, and keeps the error", async () => {
  const page = await web.show("<p>Flood");
  await page.call("snapshot");
  await page.evaluate(`console.error("the cause"); for (let i = 0; i < 1500; i++) console.log("line " + i + " ".repeat(i));
    for (let i = 0; i < 5; i++) console.log("again")`);
  const { text } = await page.call("logs", { kind: "console" });
  expect(text.length).toBeLessThan(8_500);
  expect(text).toMatch(/older entries were not kept.*"the cause".*"line 1499.*"again" \(5 times\).*Use kind or find/s);
});

test("shows no cookie, token or password, and does not find them", async () => {
  const page = await web.show(`<button onclick='document.cookie = "prefs=c00kievalue9";
    fetch("/api?access_token=qu3ry&body=" + encodeURIComponent(JSON.stringify({ user: "ann", refreshToken: "r3fresh" })),
      { method: "POST", headers: { authorization: "Bearer h3adervalue" }, body: JSON.stringify({ password: "hunt er2" }) });
    console.error("have", document.cookie, "and", "h3adervalue", { apiKey: "k3y" })'>Go</button>`);
  const clicked = await page.call("click", { target: "Go" });
  const { text } = await page.call("logs");
  expect(text).toMatch(
    /error "have prefs=\[hidden\] and \[hidden\].*received "\{\\"user\\":\\"ann|received "\{\\"user\\":\\"ann.*error "have prefs=\[hidden\] and/s,
  );
  for (const secret of ["c00kie", "qu3ry", "r3fresh", "h3ader", "er2", "k3y"]) {
    expect(clicked.text + text).not.toContain(secret);
    expect((await page.call("logs", { find: secret })).text).toMatch(/^ok: 0 lines/);
  }
});

test("needs the page's approval, and withholds what a frame that is not approved has logged", async () => {
  web.deskhand.configure({ ...OPEN, allowOrigins: [web.site.origin] });
  onTestFinished(() => web.deskhand.configure(OPEN));
  const code = `<script>console.log("private words"); setInterval(() => fetch("/api?private"), 50)</script>`;
  const foreign = web.site.page(`${code}<iframe srcdoc='${code}'></iframe>`, web.site.other);
  const page = await web.show(`<iframe src="${foreign}"></iframe><script>console.log("own words")</script>`);
  await expect.poll(async () => (await page.call("logs")).text, { timeout: 10_000 }).toMatch(/is withheld.*own words/s);
  expect((await page.call("logs")).text).not.toContain("private");
  expect((await (await web.visit(foreign)).call("logs")).status).toBe("refused");
});
