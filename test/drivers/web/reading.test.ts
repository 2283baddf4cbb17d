import { expect, test } from "vitest";
import { LIMITS } from "../../../src/protocol/limits.ts";
import { FIXTURES, useWeb } from "../../support/web.ts";

const web = useWeb({ folders: { fixtures: FIXTURES } });
const FILLER = "<p>Filler <b>text</b></p>".repeat(600);

test("keeps a table of 5,000 rows within the budget, and reaches its last row", { timeout: 180_000 }, async () => {
  const rows = Array.from(
    { length: 5000 },
    (_, i) => `<tr><td>Invoice ${i + 1}<td>${i * 7}<td><button onclick="this.after('Paid ${i + 1}')">Pay</button>`,
  );
  const page = await web.show(`<table><tr><th>Name<th>Sum<th>Action${rows.join("")}</table>`);
  const { text } = await page.call("snapshot");
  expect(text.length).toBeLessThan(LIMITS.page + 500);
  expect(text).toMatch(/rows 1-\d+ of 5001/);
  expect((await page.call("snapshot", { find: "Invoice 5000" })).text).toContain("34993");
  expect((await page.call("click", { target: 'row "Invoice 5000" > button "Pay"' })).text).toMatch(
    /^verified[\s\S]*Paid 5000/,
  );
  expect((await page.call("snapshot")).text).toMatch(/rows \d+-5001 of 5001/);
  expect((await page.call("snapshot", { format: "table", page: 2 })).text).toMatch(/Invoice \d+/);
  expect((await page.call("click", { target: "Pay" })).code).toBe("ambiguous");
});

test("sees what floats over a long page from the end of its markup", async () => {
  const page =
    await web.show(`${FILLER}<footer><p>Legal</p><div style="position: fixed; inset: auto 0 0; height: 60px"><button>Accept cookies</button></div>
    <div role=dialog aria-label=Chat style="position: fixed; top: 130px; left: 330px">Hi</div></footer>`);
  const [inView] = (await page.call("snapshot")).text.split("out of view");
  expect(inView).toMatch(/Accept cookies[\s\S]*dialog "Chat"/);
});

test("reads the middle of a page whose body is only as high as the window", async () => {
  const page = await web.show(
    `<style>html, body, main { height: 100% }</style><main>${FILLER}<h1 id=middle>Middle</h1>${FILLER}</main><script>middle.scrollIntoView()</script>`,
  );
  expect((await page.call("snapshot")).text.split("out of view")[0]).toContain('heading "Middle"');
});

test("finds a name out of view whatever its case, spacing and markup", async () => {
  const page = await web.show(`${FILLER}<a href=/a>Ｔerms <b>of</b>\n use…</a><button><img alt="Print page"></button>
    <span id=label>Post code</span><input aria-labelledby=label><fieldset><legend>Billing</legend><button>Edit</button></fieldset>`);
  for (const target of ["terms of use", 'button "Print page"', 'textbox "Post code"', 'group "Billing" > button']) {
    expect((await page.call("check", { target })).text).toMatch(/^ok/);
  }
});

test("leaves out what a person could not reach", async () => {
  const go = "<button>Go</button>";
  const page =
    await web.show(`<div style="visibility: hidden">${go}</div><details><summary>More</summary>${go}</details>
    <div inert>${go}</div><div hidden>${go}</div><div aria-hidden=true>${go}</div>`);
  expect((await page.call("check", { target: 'button "Go"', absent: true })).status).toBe("ok");
});

test("marks a list that builds only the rows near its view, so that a search scrolls through it", async () => {
  const page =
    await web.show(`<div id=list style="height: 200px; overflow: auto"><div id=rows style="height: 1200px; position: relative"></div></div>
    <script>(list.onscroll = () => { const first = Math.floor(list.scrollTop / 20);
      rows.innerHTML = Array.from({ length: Math.min(11, 60 - first) }, (_, i) =>
        '<div style="position: absolute; top: ' + 20 * (first + i) + 'px" onclick="this.after((window.picked = this.textContent) + 1)">Item ' + (first + i) + '</div>').join("") })()</script>`);
  expect((await page.call("click", { target: "Item 45" })).status).toBe("verified");
  expect(await page.evaluate("picked")).toBe("Item 45");
});

test("finishes on a chain of elements 20,000 deep", async () => {
  const page = await web.show(
    `<button>Top</button><div id=root hidden></div><script>let at = root; for (let i = 0; i < 20000; i++) at = at.appendChild(document.createElement("span")); at.textContent = "Bottom"</script>`,
  );
  expect((await page.call("snapshot")).text).toContain('button "Top"');
  expect((await page.call("check", { target: "Bottom" })).status).toBe("failed");
  expect((await page.call("snapshot", { format: "html" })).status).toBe("ok");
});

test("refuses the ref of a button whose row now shows another item", async () => {
  const page = await web.show(
    `<ul><li><span id=item>Monday</span> <button onclick="hits++">Remove</button></ul><script>var hits = 0</script>`,
  );
  const [, ref] = /"Remove" (e\d+)/.exec((await page.call("snapshot")).text) ?? [];
  await page.evaluate("item.textContent = 'Tuesday'");
  expect((await page.call("click", { target: ref })).code).toBe("stale");
  expect(await page.evaluate("hits")).toBe(0);
});

test("never gives out a password", async () => {
  const page =
    await web.show(`<span id=label>Was <input type=password value="old-marker"></span><button aria-labelledby=label></button>
    <input id=field type=password aria-label=Password maxlength=12 oninput="this.setAttribute('value', this.value); this.dataset.copy = this.value">`);
  const replies = [await page.call("type", { target: "Password", text: "new-marker" })];
  for (const format of ["tree", "text", "html"]) replies.push(await page.call("snapshot", { format }));
  replies.push(await page.call("type", { target: "Password", text: "marker-that-is-too-long" }));
  expect(replies.map(({ status }) => status)).toEqual(["verified", "ok", "ok", "ok", "failed"]);
  for (const { text } of replies) expect(text).not.toContain("marker");
});

test("writes shadow roots out in the markup", async () => {
  const page = await web.show(
    `<div id=host><template shadowrootmode=closed><b title='"a"'>1 &lt; 2</b></template></div>`,
  );
  expect((await page.call("snapshot", { format: "html", target: "css:#host" })).text).toMatch(
    /&quot;a&quot;.*1 &lt; 2/,
  );
});

test("leaves nothing behind in the page", async () => {
  const page =
    await web.show(`<button onclick="setTimeout(() => fetch('/api').then(() => this.after('Done')), 10)">Go</button><input aria-label=Field><script>
    function inventory() {
      const owners = [window, ...Object.getOwnPropertyNames(window).map((name) => Object.getOwnPropertyDescriptor(window, name).value?.prototype).filter(Boolean)];
      return owners.flatMap((owner) => Reflect.ownKeys(owner).flatMap((key) => [key, Object.getOwnPropertyDescriptor(owner, key).value]));
    }
    var changes = [], before;
    before = inventory().map((each) => each === undefined ? null : each);
    new MutationObserver((records) => changes.push(...records.map(({ type }) => type))).observe(document, { subtree: true, attributes: true, childList: true });
    </script>`);
  await page.evaluate("changes.length = 0");
  expect((await page.call("click", { target: "Go" })).status).toBe("verified");
  expect((await page.call("type", { target: "Field", text: "x" })).status).toBe("verified");
  const differing =
    "inventory().filter((each, i) => (typeof each === 'function' || typeof each === 'string') && each !== before[i]).map(String)";
  await expect.poll(() => page.evaluate(differing)).toEqual([]);
  expect(await page.evaluate("changes")).toEqual(["childList"]);
  const { result } = await page.send("Runtime.evaluate", { expression: "window" });
  expect((await page.send("DOMDebugger.getEventListeners", { objectId: result.objectId })).listeners).toEqual([]);
});

test("works in a form whose fields are named like an element's own properties", async () => {
  const fields = ["labels", "children", "id", "role", "title", "style", "name", "value", "type", "hidden", "control"];
  const page =
    await web.show(`<div style="height: 100px; overflow: auto"><form aria-label=Trip style="height: 900px" onsubmit="this.after('Booked'); return false">
    <button>Book</button>${fields.map((name) => `<input name=${name}>`).join("")}</form></div>`);
  expect((await page.call("snapshot")).text).toContain('form "Trip"');
  expect((await page.call("click", { target: "Book" })).text).toMatch(/^verified[\s\S]*Booked/);
});

test.each([
  ["/fixtures/module.js", "export function"],
  ["/fixtures/picture.svg", 'link "Map"'],
])("reads %s, which is no HTML", async (path, shown) => {
  const page = await web.visit(web.site.origin + path);
  expect((await page.call("snapshot")).text).toContain(shown);
  expect((await page.call("click", { target: "@300,300" })).status).toBe("unverified");
});

test("find gives the rest of a sentence that a link has split, and no more", async () => {
  const page = await web.show(`<p>The limit is set in <a href=#a>config</a> to 4300. It is <a href=#b>old</a>.</p>
    <p>A second limit</p><p><a href=#c>Next</a></p>`);
  const { text } = await page.call("snapshot", { find: "limit" });
  expect(text).toMatch(/link "config"[\s\S]*to 4300[\s\S]*second limit/);
  expect(text).not.toMatch(/link "old"|Next/);
});

test("a button is found without its count, a file is not, and a twin out of view is told apart", async () => {
  const page =
    await web.show(`<button onclick="this.remove()">Clear done (2)</button><a href=#a>Report (1)</a><a href=#b>Report (B)</a>
    <input aria-label=Search><div style="height: 3000px"></div><input aria-label=Search>`);
  expect((await page.call("click", { target: "Clear done" })).status).toBe("verified");
  expect((await page.call("click", { target: "Report" })).text).toMatch(/^refused \(not-found\)/);
  const { text } = await page.call("type", { target: "Search", text: "tea" });
  expect(text).toMatch(/^refused \(ambiguous\)[\s\S]*= ""\n.*= "" \(out of view\)/);
});
