/** What requests, errors, downloads and dialogs do to a verdict, and how the reply names the cause. */
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { useWeb } from "../../support/web.ts";
import { GO, onClick, runCases } from "./cases.ts";

const web = useWeb();
const answer = (body: object, status = 200) =>
  `"/api?status=${status}&body=${encodeURIComponent(JSON.stringify(body))}"`;
const post = (body: object, status?: number) => `fetch(${answer(body, status)}, { method: "POST" })`;
const REFUSAL = { errors: [{ message: "Not authorised" }], data: null };
const PARTIAL = { ...REFUSAL, data: { pin: { __typename: "Result", item: null } } };
const graphql = (query: string, body: object) =>
  `fetch(${answer(body)}, { method: "POST", body: '${JSON.stringify({ query })}' })`;
const MENU = `<div role=menu id=menu style="position: absolute; top: 200px"><button role=menuitem id=item>Item</button></div>`;

runCases(web, "failed", {
  "a GraphQL query that gets nothing but an error": {
    html: onClick(graphql("{ pins { id } }", REFUSAL)),
    shows: /Not authorised/,
  },
  "an error in the body of an accepted write": {
    html: onClick(`const { errors } = await (await ${post(REFUSAL)}).json(); if (!errors) done()`),
    shows: /status 200 and an error "POST \/api → Not authorised"/,
  },
  "such an error behind a hopeful message, in a body that the page never reads": {
    html: onClick(`note.textContent = "Saved"; ${post({ ok: false, error: "quota" })}`),
    shows: /→ quota/,
  },
  "a rejected write, with its reason": {
    html: onClick(post({ sku: "must be unique" }, 422)),
    shows: /status 422 "POST \/api → \{\\"sku\\":\\"must be unique/,
  },
  "a rejected XMLHttpRequest": {
    html: onClick(`const x = new XMLHttpRequest(); x.open("PUT", ${answer({ message: "Locked" }, 409)}); x.send()`),
    shows: /status 409 "PUT \/api → Locked"/,
  },
  "an error that is caught and logged": {
    html: onClick("try { null.id } catch (error) { console.error('share failed', error) }"),
    shows: /logged an error "share failed TypeError: Cannot read .* at \/page-\d+\.html:\d+:\d+"/,
  },
  "an exception, with its line": {
    html: `<button onclick="null.id">Go</button>`,
    shows: /threw "TypeError: Cannot read .* at \/page-\d+\.html:\d+:\d+"/,
  },
  "the read that a view is for": {
    html: onClick(`await fetch(${answer({ error: "No database" }, 500)}); note.textContent = "Try again"`),
    shows: /status 500 "GET \/api → No database"/,
  },
});

runCases(web, "verified", {
  "an optional read that fails after the write": {
    html: onClick(`await ${post({})}; done(); fetch("/api?status=404")`),
    shows: /status 404 "GET \/api"/,
  },
  "a warning beside a real effect": {
    html: onClick("console.error('Each child needs a key'); done()"),
    shows: /logged an error "Each child needs a key.*Finished/s,
  },
  "a read, which is left out of the reply": {
    html: onClick("await fetch('/api'); done()"),
    shows: /^(?!.*\/api).*Finished/s,
  },
  "a GraphQL query that gets some data beside an error": {
    html: onClick(`await (await ${graphql("query Pins { pins { id } }", PARTIAL)}).json(); done()`),
    shows: /Not authorised/,
  },
  "a menu item that works": {
    html: `${MENU}<script>item.onclick = () => done(); onclick = () => { menu.hidden = true }</script>`,
    act: ["click", { target: "Item" }],
  },
  "a button that closes its own menu": { html: onClick("hits++; menu.hidden = true", MENU), shows: /^- menu/m },
  "keys for an unseen field that keeps no text": {
    html: `<pre id=out>$ </pre><input id=sink aria-label=Go style="opacity: 0"><script>let line = "";
      sink.onkeydown = ({ key }) => { sink.value = ""; if (key === "Enter") out.append("\\nran " + line); else { line += key; out.append(key) } }</script>`,
    act: ["type", { text: "ls", mode: "keys", submit: true }],
    truth: `out.textContent === "$ ls\\nran ls"`,
  },
});

runCases(web, "unverified", {
  "a GraphQL mutation that gets some data beside an error, behind a hopeful message": {
    html: onClick(`note.textContent = "Pinned"; await (await ${graphql("mutation { pin { item } }", PARTIAL)}).json()`),
    shows: /only a part of the change.*Not authorised/s,
  },
  "a GraphQL query that changes nothing": { html: onClick(graphql("{ pins { id } }", { data: { pins: [] } })) },
  "a change whose write has no answer yet": {
    html: onClick("go.textContent = 'Starred'; fetch('/api?status=504&delay=20000', { method: 'POST' })"),
    shows: /^(?!.*user name).*has not answered the handler's request "POST \/api".*Starred/s,
  },
  "an accepted write after which the page only logs an error": {
    html: onClick(`await ${post({ saved: 0 })}; console.error("not saved")`),
    shows: /not saved/,
  },
  "an error that a poller logs meanwhile": {
    html: onClick("setTimeout(() => {}, 200)", "<script>setInterval(() => console.error('Unrelated'), 20)</script>"),
    shows: /^(?!.*Unrelated)/s,
  },
  "a menu item that only closes its menu": {
    html: `${MENU}<script>item.onclick = () => menu.remove()</script>`,
    act: ["click", { target: "Item" }],
    shows: /a menu or a list closed/,
  },
  "a button beside a drop-down that any click closes": {
    html: `${GO}<div id=drop style="position: absolute; top: 200px"><a href=/a>Profile</a></div><script>document.onclick = () => { drop.hidden = true }</script>`,
    truth: "drop.hidden",
  },
  "a form that submits itself meanwhile": {
    html: onClick(
      "window.pressed = true; setTimeout(() => {}, 400)",
      "<iframe name=side srcdoc=Side></iframe><form id=form target=side action=/api></form><script>setInterval(() => { if (window.pressed) form.submit(); pressed = false }, 50)</script>",
    ),
  },
});

test("an unseen field that takes only keys is never sent an empty line", async () => {
  const page =
    await web.show(`<pre id=out>$ </pre><input id=sink aria-label=Terminal style="opacity: 0"><script>let line = "";
    sink.onkeydown = ({ key }) => { sink.value = ""; if (key === "Enter") out.append("\\nran " + line); else { line += key; out.append(key) } }</script>`);
  const typing = { target: "Terminal", text: "ls", submit: true };
  expect((await page.call("type", typing)).text).toMatch(/^refused.*Give mode/);
  expect((await page.call("type", { ...typing, mode: "replace" })).status).toBe("verified");
  expect(await page.evaluate("out.textContent")).toBe("$ ls\nran ls");
});

test("a download is verified with its path once it has ended, and fails if its connection drops", async () => {
  const folder = mkdtempSync(join(tmpdir(), "deskhand-downloads-"));
  const server = createServer(({ url }, response) => {
    response.writeHead(200, {
      "content-disposition": `attachment; filename="${url?.slice(1)}"`,
      "content-length": 4000,
    });
    response.write("a".repeat(2000));
    if (url === "/whole.csv") setTimeout(() => response.end("a".repeat(2000)), 300);
    if (url === "/cut.csv") setTimeout(() => response.destroy(), 600);
  });
  onTestFinished(() => {
    server.close().closeAllConnections();
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  await web.browser.send("Browser.setDownloadBehavior", { behavior: "allow", downloadPath: folder });
  const { port } = server.address() as AddressInfo;
  const page = await web.show(
    ["whole", "cut", "endless"].map((name) => `<a href="http://127.0.0.1:${port}/${name}.csv">${name}</a>`).join(" "),
  );
  const get = async (target: string) => (await page.call("click", { target })).text;
  expect(await get("whole")).toMatch(new RegExp(`^verified.*saved as "${join(folder, "whole.csv")}"`, "s"));
  expect(await get("cut")).toMatch(/^failed.*download failed.*cut\.csv/s);
  expect(await get("endless")).toMatch(/^unverified.*not ended: "endless\.csv"/s);
});

test("open names what broke while the page loaded, in a new tab and in an old one", async () => {
  const broken = web.site.page("<h1>Shop</h1><script src=/bundle.js></script>\n<script>undefinedThing()</script>");
  const page = await web.show("<p>Start");
  for (const window of [undefined, page.window]) {
    const { text } = await page.call("open", { url: broken, window });
    expect(text).toMatch(/^failed.*status 404 "\/bundle\.js.*undefinedThing is not defined at \/page-\d+\.html:2:9/s);
  }
  const working = web.site.page("<h1>Shop</h1><script>advert()</script>");
  expect((await page.call("open", { url: working })).text).toMatch(/^verified.*advert is not defined/s);
});

test.each([
  ["Cancel", "Draft"],
  ["OK", "Next"],
])("open is not verified while the page asks whether to leave, and %s is", async (target, title) => {
  const page = await web.show(
    "<title>Draft</title><input aria-label=Essay><script>onbeforeunload = (event) => event.preventDefault()</script>",
  );
  const address = await page.evaluate("location.href");
  await page.call("type", { target: "Essay", text: "Once" });
  const { text } = await page.call("open", { url: web.site.page("<title>Next</title><p>Next") });
  expect(text).toMatch(/^unverified.*dialog "Leave this page/s);
  expect(text).toContain(`still at "${address}"`);
  expect(text).toContain(`showing tab "Draft" at "${address}"`);
  const answered = await page.call("click", { target });
  expect(answered.status, answered.text).toBe("verified");
  expect(await page.evaluate("document.title")).toBe(title);
});

test("a dialog that is only hidden has closed, so a distant timer is named and not waited for", async () => {
  const page = await web.show(`<style>.shut { display: none }</style><div id=box><div role=dialog aria-label=Hold>
    <button onclick="box.className = 'shut'; setTimeout(() => {}, 1900)">OK</button></div></div>`);
  const { status, text } = await page.call("click", { target: "OK" });
  expect([status, text]).toEqual(["verified", expect.stringMatching(/still running: "a timer[\s\S]*- dialog "Hold"/)]);
});
