import { rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { type Deskhand, startDeskhand } from "../support/agent.ts";
import { type Site, startBrowser, startSite, type TestBrowser, type TestTab } from "../support/browser.ts";

let browser: TestBrowser;
let site: Site;
let hand: Deskhand;
let user: Awaited<ReturnType<Deskhand["approver"]>>;
let tab: TestTab;
const call = (verb: string, args: object = {}) => hand.call(verb, { app: browser.app, timeout: 30_000, ...args });
const log = () => tab.evaluate("log");

async function show(html: string) {
  user.decide = () => "deny";
  user.seen.length = 0;
  const script = "<script>log = []; function did(what) { log.push(what); out.textContent = what }</script>";
  await tab.goto(site.page(`${script}${html}<p id=out></p>`));
}

beforeAll(async () => {
  [browser, site] = await Promise.all([startBrowser(), startSite()]);
  hand = await startDeskhand({ config: { allowApps: ["*"], allowOrigins: [site.origin] } });
  user = await hand.approver();
  tab = await browser.open(site.page("<p>Start"));
  await call("snapshot");
});
afterAll(async () => {
  await hand.stop();
  await browser.stop();
  await site.stop();
});

test("a yes does not pass to the element that takes the place of the one asked about", async () => {
  const entry = (name: string) => `<div id=${name}>${name} <button onclick="did('${name}')">Delete</button></div>`;
  await show(entry("Ann") + entry("Bob"));
  user.decide = async () => (await tab.evaluate("Ann.remove()")) ?? "once";
  expect(await call("click", { target: 'button "Delete" #1' })).toMatchObject({ status: "refused", code: "stale" });
  expect(await log()).toEqual([]);
});

test.each([
  ["<label for=go>Old invoices</label><button id=go ON>Delete</button>", "css:label"],
  ["<label>Old drafts <button ON>Delete</button></label>", "css:button"],
  ['<button aria-label="Invoice 14" ON><b>Delete</b></button>', "Invoice 14"],
  ["<label for=go>Old mail</label><input id=go type=button value=Delete ON>", "css:input"],
  ["<label for=go>Old mail</label><input id=go type=button value=Delete ON>", "css:label"],
])("the words on a button count although it has another name: %s", async (html, target) => {
  await show(html.replace("ON", `onclick="did('gone')"`));
  expect((await call("click", { target })).code).toBe("denied");
  expect([user.seen.map(({ action }) => action), await log()]).toEqual([['press button "Delete"'], []]);
});

test("a row whose age ticks on while the user reads costs one prompt", async () => {
  await show(`<ul><li>Build <span id=age>1s ago</span> <button onclick="did('gone')">Delete</button></ul>`);
  user.decide = async () =>
    (await tab.evaluate(`age.textContent = "${user.seen.length + 1}s ago"`)) ? "once" : "deny";
  await call("click", { target: "Delete" });
  expect([user.seen.length, await log()]).toEqual([1, ["gone"]]);
});

test("a state that is merely like the one asked for is not taken for it", async () => {
  await show(`<label>Amount <input id=amount type=number min=0 max=99999999 value=2500000></label>
    <label>Unit <select id=unit><option>Mb<option>MB</select></label>
    <div role=tree><div role=treeitem aria-label=Parent aria-selected=false aria-expanded=true>Parent
    <div role=group><div role=treeitem aria-selected=true>Child</div></div></div></div>`);
  expect((await call("set", { target: "Amount", value: 2500002 })).status).toBe("verified");
  expect((await call("set", { target: "Unit", value: "MB" })).status).toBe("verified");
  expect(await tab.evaluate("[amount.value, unit.value]")).toEqual(["2500002", "MB"]);
  expect((await call("act", { target: 'treeitem "Parent"', action: "select" })).status).not.toBe("verified");
});

test("a menu path does not end at a button outside the menu", async () => {
  await show(`<button onclick="list.innerHTML = '<div role=menu><div role=menuitem>Rename</div></div>'">Actions</button>
    <div id=list></div><button onclick="did('archived')">Archive</button>`);
  expect(await call("click", { target: "menu:Actions > Archive" })).toMatchObject({ code: "not-found" });
  expect(await log()).toEqual([]);
});

test("a destructive control is asked about when arrow keys or a file would press it", async () => {
  await show(`<button onclick="did('deleted')">Delete account</button><div role=menu onkeydown="did('key')">
    <div role=menuitem tabindex=0>Rename</div><div role=menuitem tabindex=0>Erase</div></div>`);
  const file = join(tmpdir(), `deskhand-upload-${process.pid}`);
  writeFileSync(file, "");
  onTestFinished(() => rmSync(file));
  user.decide = ({ kind }) => (kind === "upload" ? "once" : "deny");
  expect((await call("press", { target: "Rename", keys: "down enter" })).code).toBe("denied");
  expect((await call("set", { target: "Delete account", value: file })).code).toBe("denied");
  expect(await log()).toEqual([]);
});

test("a batch whose picture cannot be saved is not called refused", async () => {
  await show(`<button onclick="did('went')">Go</button>`);
  const steps = JSON.stringify([{ verb: "click", target: "Go" }, { verb: "screenshot" }]);
  const { code, stdout } = await hand.cli("batch", browser.app, steps, "--out", "/nonexistent/picture.jpg");
  expect([code, await log()]).toEqual([0, ["went"]]);
  expect(stdout).toContain("could not be saved");
});

test("a late effect is told also when the next action is in another tab", async () => {
  await show("<title>First</title><button>Slow</button>");
  const second = await browser.open(site.page(`<title>Second</title><button onclick="this.append('!')">Go</button>`));
  onTestFinished(async () => void (await second.close()));
  expect((await call("click", { window: "First", target: "Slow" })).status).toBe("unverified");
  await tab.evaluate("did('arrived')");
  expect((await call("click", { window: "Second", target: "Go" })).text).toMatch(/later: .*(?:arrived|changed)/);
  await call("snapshot", { window: "First" });
});

test("keys do not reach a frame that is not approved", async () => {
  const inner = site.page(`<button onclick="fetch('/api?paid')">Go</button>`, site.other);
  await show(`<button>Start</button><iframe src="${inner}"></iframe>`);
  expect((await call("press", { target: "Start", keys: "tab enter" })).status).toBe("refused");
  await call("press", { target: "Start", keys: "tab" });
  expect((await call("press", { keys: "enter" })).code).toBe("denied");
  expect(user.seen.map(({ origin }) => origin)).toEqual([site.other]);
  expect(site.requests).not.toContain("GET /api?paid");
});

test("a yes to one site gives away neither the source nor the title of the site that it moves on to", async () => {
  await show("<p>Harmless");
  hand.configure({ allowApps: ["*"] });
  const secret = site.page("<title>Salary review</title><p>Marker", site.other);
  user.decide = async ({ origin }) => (origin === site.origin ? ((await tab.goto(secret)) ?? "session") : "deny");
  const reply = await call("snapshot", { format: "html" });
  expect(reply.code).toBe("denied");
  expect(reply.text).not.toContain("Marker");
  for (const window of ["Salary r", "Salary x"]) expect((await call("snapshot", { window })).code).toBe("no-window");
});

const RELATED = `<h2>Objects</h2><ul>${"<li>Log entry: <a href=#>one</a>".repeat(8)}</ul>`;

test.each([
  [
    `<h1>Users</h1><p>Do you want to delete the user <a href=#>a.b@example.com</a>? All this goes too:</p>${RELATED}`,
    true,
  ],
  ["<h1>Are you sure?</h1><p>The project will be removed permanently.</p>", true],
  ["<p>This cannot be undone. Continue?</p>", true],
  ["<p>You can delete your files at any time.</p>", false],
  ["<h1>Delete a file</h1><p>Select it and press the bin.</p><p>Was this helpful?</p>", false],
  ["<h2>How do I delete my account?</h2><p>In the settings.</p>", false],
])("Yes on a page that says %j is confirmed: %s", async (html, confirmed) => {
  await show(`${html}<form><input type=button value="Yes, I’m sure" onclick="did('agreed')"></form>`);
  const { status } = await call("click", { target: "Yes, I'm sure" });
  expect([status, user.seen.length, await log()]).toEqual(confirmed ? ["refused", 1, []] : ["verified", 0, ["agreed"]]);
});
