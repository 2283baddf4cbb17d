/** Faults that users of similar tools have met in pages. Each is held against the page's own state. */
import { expect, test } from "vitest";
import { LIMITS } from "../../../src/protocol/limits.ts";
import { refAfter } from "../../recipes/support.ts";
import { useWeb } from "../../support/web.ts";
import { GO, runCases } from "./cases.ts";

const web = useWeb();
const FAR = `<div style="height: 3000px"></div>`;
const tabs = (condition: string) =>
  `<div role=tablist><div role=tab aria-selected=true>Home</div><div id=go role=tab aria-selected=false tabindex=0
  onclick="if (${condition}) { hits++; this.previousSibling.ariaSelected = false; this.ariaSelected = true }">Go</div></div>`;

runCases(web, "verified", {
  "a tab that ignores scripted clicks": {
    html: tabs("event.isTrusted"),
    truth: "hits === 1 && go.ariaSelected === 'true'",
    shows: /tab "Go" e\d+.* selected/,
  },
  "a button 3,000 px down": {
    html: `${FAR}${GO}<script>go.onclick = () => { hits++; go.after("Finished") }</script>`,
    truth: "hits === 1 && go.getBoundingClientRect().bottom <= innerHeight",
  },
  "one press and one release, although the page would take a key or a script's click too": {
    html: `${GO}<script>var seen = []; go.onclick = () => done();
      for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "keydown", "touchstart"])
        go.addEventListener(type, () => seen.push(type))</script>`,
    truth: "hits === 1 && seen.join() === 'pointerdown,mousedown,pointerup,mouseup,click'",
  },
  "a field that shows 4 of 12 characters at once, and the rest later": {
    html: `<input id=go aria-label=Go oninput="hits++; const all = this.value; this.value = all.slice(0, 4); setTimeout(() => { this.value = all }, 200)">`,
    act: ["type", { text: "twelve chars" }],
    truth: "hits === 1 && go.value === 'twelve chars'",
  },
});

runCases(web, "refused", {
  "a covered button 3,000 px down": {
    html: `${FAR}<div style="position: relative"><button onclick="done()">Go</button><div style="position: absolute; inset: 0" onclick="strays++">Cookie notice</div></div>`,
    shows: /covered.*Cookie notice/,
  },
});

test("a tab that ignores every click is not verified by a clock", async () => {
  const page = await web.show(
    `${tabs("false")}<p id=clock></p><script>setInterval(() => { clock.textContent = performance.now() }, 30)</script>`,
  );
  expect((await page.call("click", { target: 'tab "Go"' })).status).toMatch(/^(unverified|failed)$/);
  expect(await page.evaluate("go.ariaSelected")).toBe("false");
});

test("a ref stays with Send when a button comes before it, and is refused once Send has gone", async () => {
  const page =
    await web.show(`<div id=bar><button>Save</button><button id=send>Send</button><button>Delete</button></div>
    <script>var log = []; bar.onclick = ({ target }) => { log.push(target.textContent); bar.after("Pressed") }</script>`);
  const target = refAfter(await page.call("snapshot"), '"Send"');
  await page.evaluate("bar.insertAdjacentHTML('afterbegin', '<button>Print</button>')");
  expect(refAfter(await page.call("snapshot"), '"Send"')).toBe(target);
  expect((await page.call("click", { target })).status).toBe("verified");
  await page.evaluate("send.remove()");
  expect((await page.call("click", { target })).text).toMatch(/^refused \(stale\).*new snapshot/s);
  expect(await page.evaluate("log")).toEqual(["Send"]);
});

test("of 20,000 rows a snapshot says what it cut and how to get more, and an action shows only its change", async () => {
  const rows = Array.from({ length: 20_000 }, (_, index) => `<tr><td>Invoice ${index + 1}`).join("");
  const page =
    await web.show(`<button onclick="hits++; this.after('Sorted')">Sort</button><table><tr><th>Name${rows}</table>
    <script>var hits = 0</script>`);
  const { text } = await page.call("snapshot");
  expect(text.length).toBeLessThan(LIMITS.page + 500);
  expect(text).toMatch(/rows 1-\d+ of 20001.*\b(page|find)\b/s);
  const clicked = await page.call("click", { target: "Sort" });
  expect([clicked.status, clicked.text.includes("Invoice"), await page.evaluate("hits")]).toEqual([
    "verified",
    false,
    1,
  ]);
});

test("a confirm from a zero-delay timer is reported with its kind and text, and can be answered", async () => {
  const page = await web.show(
    `<button onclick="setTimeout(() => { answers.push(confirm('Leave it?')); this.after('Asked') })">Ask</button><script>var answers = []</script>`,
  );
  const { text } = await page.call("click", { target: "Ask" });
  expect(text).toMatch(/^verified.*dialog "Leave it\?"/s);
  expect(text).toContain("confirm");
  expect((await page.call("click", { target: "OK" })).status).toBe("verified");
  expect(await page.evaluate("answers")).toEqual([true]);
});

test("of three tabs one answers no command: all are listed, and the other two work", async () => {
  const html = (title: string) =>
    `<title>${title}</title><button onclick="hits++; this.after('Stored')">Store</button><script>var hits = 0</script>`;
  const healthy = [await web.show(html("First")), await web.show(html("Second"))];
  const mute = await web.visit(web.site.page(html("Third"), web.site.other));
  const request = `{ const x = new XMLHttpRequest(); x.open("GET", "/api?delay=60000", false); x.send() }`;
  mute.evaluate(request).catch(() => {});
  await expect.poll(() => web.site.requests).toContain("GET /api?delay=60000");
  const { text } = await web.deskhand.call("apps", { app: web.browser.app });
  for (const title of ["First", "Second", "Third"]) expect(text).toContain(`"${title}"`);
  expect((await mute.call("click", { target: "Store", timeout: 800 })).text).toMatch(/^refused \(timeout\)/);
  for (const page of healthy)
    expect([(await page.call("click", { target: "Store" })).status, await page.evaluate("hits")]).toEqual([
      "verified",
      1,
    ]);
});
