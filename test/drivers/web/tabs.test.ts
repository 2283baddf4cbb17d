import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { useWeb } from "../../support/web.ts";

const web = useWeb();
const folder = mkdtempSync(join(tmpdir(), "deskhand-test-files-"));
const SAVE = `<button onclick="hits++; setTimeout(() => requestAnimationFrame(() => this.after('Stored')), 10)">Store</button><script>var hits = 0</script>`;
const apps = async () => (await web.deskhand.call("apps", { app: web.browser.app })).text;

beforeAll(async () => {
  await web.deskhand.approver(() => "session");
  await web.browser.send("Browser.setDownloadBehavior", { behavior: "allow", downloadPath: folder });
});
afterAll(() => rmSync(folder, { recursive: true, force: true }));

describe("tabs", () => {
  test("works in a background tab and leaves the front one in front", async () => {
    const front = await web.show("<title>Front</title>");
    const back = await web.show(`<title>Back</title>${SAVE}`, { background: true });
    expect((await back.call("click", { target: "Store" })).text).toMatch(/^verified[\s\S]*Stored/);
    expect((await back.call("screenshot")).image?.data.length).toBeGreaterThan(500);
    expect(await front.evaluate("document.visibilityState")).toBe("visible");
    expect(await apps()).toMatch(/"Front".* active\n(?!.*active)/);
    expect((await back.call("window", { action: "raise" })).status).toBe("verified");
    expect(await front.evaluate("document.visibilityState")).toBe("hidden");
  });

  test("opens, navigates, goes back and forward, and closes", async () => {
    const [first, second] = [
      web.site.page("<title>First</title><h1>One</h1>"),
      web.site.page("<h1>Two</h1>", web.site.other),
    ];
    const call = (verb: string, args: object) => web.deskhand.call(verb, { app: web.browser.app, ...args });
    expect((await call("open", { url: first })).text).toMatch(/^verified[\s\S]*heading "One"/);
    expect((await call("press", { keys: "back" })).text).toMatch(/^refused.*no page to go back/);
    expect((await call("open", { window: "First", url: second })).text).toMatch(/^verified[\s\S]*heading "Two"/);
    expect((await call("press", { keys: "back" })).text).toMatch(/^verified[\s\S]*heading "One"/);
    expect((await call("press", { keys: "forward" })).text).toMatch(/^verified[\s\S]*heading "Two"/);
    expect((await call("window", { action: "close" })).status).toBe("verified");
    expect(await apps()).not.toContain(second);
  });

  test("says when an address cannot be loaded", async () => {
    const page = await web.show("");
    expect((await page.call("open", { url: "http://nowhere.invalid/" })).text).toMatch(
      /^(failed|unverified)[\s\S]*ERR_NAME_NOT_RESOLVED/,
    );
  });

  test("waits for a slow page behind a redirect", async () => {
    const page = await web.show(`<a href="/api?delay=700&to=${web.site.page("<h1>Arrived</h1>")}">Go</a>`);
    expect((await page.call("click", { target: "Go" })).text).toMatch(/^verified[\s\S]*heading "Arrived"/);
  });

  test.each([
    ["a link", (url: string) => `<a target=_blank href="${url}">Go</a>`, {}],
    ["script", (url: string) => `<button onclick="window.open('${url}')">Go</button>`, {}],
    ["the middle button", (url: string) => `<a href="${url}">Go</a>`, { button: "middle" }],
  ])("reports a tab opened by %s, which can close itself", async (_, html, args) => {
    const page = await web.show(html(web.site.page(`<button onclick="window.close()">Leave</button>`)));
    const { text } = await page.call("click", { target: "Go", ...args });
    expect(text).toMatch(/^verified[\s\S]*new tab/);
    const window = /the id (t\w+)/.exec(text)?.[1];
    expect((await page.call("check", { window, target: "Leave", timeout: 10_000 })).status).toBe("ok");
    expect((await page.call("click", { window, target: "Leave" })).status).not.toBe("refused");
    await expect.poll(apps).not.toContain(window);
  });

  test("lists a hung tab and a crashed one, and works beside them", async () => {
    const hung = await web.visit(web.site.page("<title>Hung</title>", web.site.other));
    const crashed = await web.show("<title>Crashed</title>");
    await crashed.call("snapshot");
    crashed.send("Page.crash").catch(() => {});
    hung
      .evaluate(`{ const x = new XMLHttpRequest(); x.open("GET", "/api?delay=30000", false); x.send() }`)
      .catch(() => {});
    await expect.poll(() => web.site.requests).toContain("GET /api?delay=30000");
    const healthy = await web.show(SAVE);
    expect(await apps()).toMatch(/(?=[\s\S]*"Hung")(?=[\s\S]*"Crashed")/);
    expect((await hung.call("snapshot", { timeout: 800 })).code).toBe("timeout");
    expect((await crashed.call("snapshot")).text).toContain("has crashed");
    expect((await healthy.call("click", { target: "Store" })).status).toBe("verified");
    expect((await crashed.call("open", { url: web.site.page("<h1>Back again</h1>") })).text).toMatch(
      /^verified[\s\S]*Back again/,
    );
    expect((await hung.call("window", { action: "close" })).status).toBe("verified");
  });

  test("wakes a check when the page changes", async () => {
    const page = await web.show("<p id=note></p><input id=field aria-label=Field>");
    const waiting = page.call("check", { target: "Ready", timeout: 20_000 });
    await page.evaluate(
      "setTimeout(() => { note.textContent = 'Ready'; setTimeout(() => { field.value = 'Set' }, 500) }, 500)",
    );
    expect((await waiting).status).toBe("ok");
    expect((await page.call("check", { target: "Field", value: "Set", timeout: 20_000 })).status).toBe("ok");
  });
});

describe("JavaScript dialogs", () => {
  test("takes text for a prompt, and refuses the page meanwhile", async () => {
    const page = await web.show(
      `<button onclick="setTimeout(() => this.after('Hello ' + prompt('Name?', 'Ann')))">Ask</button>`,
    );
    expect((await page.call("click", { target: "Ask" })).text).toMatch(/^verified[\s\S]*dialog "Name\?"/);
    expect((await page.call("click", { target: "Ask" })).code).toBe("covered");
    expect((await page.call("type", { target: "textbox", text: "Bo" })).status).toBe("verified");
    expect((await page.call("click", { target: "OK" })).text).toMatch(/^verified[\s\S]*Hello Bo/);
  });

  test("reports what goes wrong after the answer, and a second dialog", async () => {
    const page = await web.show(
      `<button onclick="if (!confirm('Keep?')) alert('Sure?'); fetch('/api?status=500')">Ask</button>`,
    );
    await page.call("click", { target: "Ask" });
    expect((await page.call("click", { target: "Cancel" })).text).toMatch(/^verified[\s\S]*dialog "Sure\?"/);
    expect((await page.call("press", { keys: "enter" })).text).toMatch(/^failed[\s\S]*status 500/);
  });

  test("shows a dialog that came by itself, and does not credit it to a click", async () => {
    const page = await web.show(`<button onclick="pressed = 1; setTimeout(() => {}, 1500)">Idle</button>
      <script>var pressed; setInterval(() => { if (pressed && ++pressed > 4) { pressed = 0; alert("Session ends") } }, 100)</script>`);
    expect((await page.call("click", { target: "Idle" })).status).toBe("unverified");
    expect((await page.call("snapshot")).text).toContain('dialog "Session ends"');
    expect((await page.call("click", { target: "OK" })).status).toBe("verified");
  });

  test("asks before leaving a page that wants to", async () => {
    const page = await web.show(
      `<a href="${web.site.page("<h1>Away</h1>")}">Go</a><script>onbeforeunload = () => "Wait"</script>`,
    );
    expect((await page.call("click", { target: "Go" })).text).toMatch(/dialog "Leave this page/);
    expect((await page.call("click", { target: "OK" })).text).toMatch(/^verified[\s\S]*heading "Away"/);
  });
});

describe("files", () => {
  const path = join(folder, "notes.txt");
  const TAKE = `onchange="this.files[0].text().then((text) => { window.taken = text })"`;
  beforeAll(() => writeFileSync(path, "From disk"));

  test.each([
    ["an input", `<input type=file aria-label=Attach ${TAKE}>`, "Attach"],
    ["an input hidden behind its label", `<label>Attach <input type=file hidden ${TAKE}></label>`, "Attach"],
    ["a hidden input named by CSS", `<input type=file hidden ${TAKE}>`, "css:input"],
    [
      "a button that opens a chooser",
      `<input id=real type=file hidden ${TAKE}><button onclick="real.click()">Attach</button>`,
      "Attach",
    ],
    [
      "an input that is emptied at once",
      `<input type=file aria-label=Attach ${TAKE.slice(0, -1)}; this.after('Got it'); this.value = ''">`,
      "Attach",
    ],
  ])("uploads through %s", async (_, html, target) => {
    const page = await web.show(html);
    expect((await page.call("set", { target, value: path })).text).toMatch(/^verified/);
    await expect.poll(() => page.evaluate("window.taken")).toBe("From disk");
  });

  test.each([
    ["served.json", `<a href="/api?file=served.json&delay=200">Get</a>`],
    [
      "made.json",
      `<button onclick="Object.assign(document.createElement('a'), { download: 'made.json', href: window.URL.createObjectURL(new Blob(['{}'])) }).click()">Get</button>`,
    ],
  ])("reports the download of %s", async (name, html) => {
    const page = await web.show(html);
    expect((await page.call("click", { target: "Get" })).text).toMatch(
      new RegExp(`^verified[\\s\\S]*download was saved as "${join(folder, name)}"`),
    );
    await expect.poll(() => readFileSync(join(folder, name), "utf8")).toBe("{}");
  });
});

describe("script", () => {
  test.each([
    ["document.title", "Ledger"],
    ["const a = await Promise.resolve(2); ({ a })", '{\\"a\\":2}'],
    ["if (args[0]) return args[0] + '!'; return 0", "it's </script>!"],
    ["fetch('/api?status=418').then((response) => response.status)", "418"],
  ])("runs %s", async (source, result) => {
    const page = await web.show("<title>Ledger</title>");
    expect((await page.call("script", { language: "javascript", source, args: ["it's </script>"] })).text).toContain(
      result,
    );
  });

  test("refuses what does not parse, and reports what throws", async () => {
    const page = await web.show("");
    expect((await page.call("script", { language: "javascript", source: "let = (" })).status).toBe("refused");
    expect((await page.call("script", { language: "javascript", source: "null.x" })).text).toMatch(
      /^(unverified|failed).*TypeError/,
    );
  });
});
