import { describe, expect, test } from "vitest";
import { OPEN } from "../../support/agent.ts";
import { useWeb } from "../../support/web.ts";

const web = useWeb();
const PAY = `<button onclick="this.after('Paid'); top.postMessage('paid', '*')">Pay</button>`;
const COUNT = `<script>var hits = 0; onmessage = () => { hits++ }</script>`;
const frame = (url: string, style = "") =>
  `<iframe title="Frame" src="${url}" style="margin: 40px; padding: 9px; width: 500px; height: 300px; ${style}"></iframe>`;
const foreign = (html: string, style = "") => frame(web.site.page(html, web.site.other), style);
const own = (html: string) => frame(web.site.page(html));
const FAR = `<div style="height: 2500px"></div>`;

test.each(
  Object.entries({
    "of the same site": () => own(PAY),
    "written inline": () => `<iframe srcdoc="${PAY.replaceAll('"', "&quot;")}"></iframe>`,
    "of our site inside one of another": () => foreign(own(PAY)),
    "of another site inside a second of that site": () => foreign(foreign(PAY)),
    "below the fold, and scrolled itself": () => FAR + foreign(FAR + PAY),
    "that is scaled down": () => foreign(`<div style="margin: 200px 0 0 300px">${PAY}</div>`, "scale: .5"),
    "that is sandboxed": () => own(PAY).replace("<iframe", `<iframe sandbox="allow-scripts"`),
  }),
)("clicks once in a frame %s", async (_, html) => {
  const page = await web.show(COUNT + html());
  expect((await page.call("click", { target: "Pay" })).text).toMatch(/^verified[\s\S]*Paid/);
  await expect.poll(() => page.evaluate("hits")).toBe(1);
});

test("types into a frame of another site, also in a background tab", async () => {
  const field = `<input aria-label="Card" oninput="top.postMessage(this.value, '*')">`;
  const page = await web.show(`<script>onmessage = ({ data }) => { window.card = data }</script>${foreign(field)}`, {
    background: true,
  });
  expect((await page.call("type", { target: "Card", text: "4242" })).status).toBe("verified");
  expect((await page.call("type", { text: " 1", mode: "keys" })).status).toBe("verified");
  await expect.poll(() => page.evaluate("card")).toBe("4242 1");
});

test("follows an effect from a frame into the page around it", async () => {
  const direct = own(`<button onclick="parent.note.textContent = 'Written'">Write</button>`);
  const posted = foreign(`<button onclick="parent.postMessage('Posted', '*')">Post</button>`);
  const page = await web.show(
    `<p id=note></p><script>onmessage = ({ data }) => { note.textContent = data }</script>${direct}${posted}`,
  );
  expect((await page.call("click", { target: "Write" })).text).toMatch(/^verified[\s\S]*Written/);
  expect((await page.call("click", { target: "Post" })).text).toMatch(/^verified[\s\S]*Posted/);
});

test("does not take a frame's heartbeat for an effect", async () => {
  const beating = foreign(
    `<button>Post</button><script>setInterval(() => parent.postMessage("Beat " + Math.random().toString(36), "*"), 10)</script>`,
  );
  const page = await web.show(
    `<p id=note></p><script>onmessage = ({ data }) => { note.textContent = data }</script>${beating}`,
  );
  expect((await page.call("click", { target: "Post" })).status).toBe("unverified");
});

test("refuses a target whose frame is covered", async () => {
  const page = await web.show(`${COUNT}${foreign(PAY)}<div style="position: fixed; inset: 0">Sign in first</div>`);
  expect((await page.call("click", { target: "Pay" })).text).toMatch(/^refused \(covered\).*Sign in first/);
  expect(await page.evaluate("hits")).toBe(0);
});

test("follows a link that takes a frame to another site, and one that takes the whole tab", async () => {
  const last = web.site.page("<h1>Receipt</h1>");
  const page = await web.show(
    own(`<a href="${web.site.page(`<a target=_top href="${last}">Finish</a>`, web.site.other)}">Next</a>`),
  );
  expect((await page.call("click", { target: "Next" })).text).toMatch(/^verified[\s\S]*link "Finish"/);
  expect((await page.call("click", { target: "Finish" })).text).toMatch(/^verified[\s\S]*heading "Receipt"/);
});

test("works in and beside a frame that may run no script, as a mail's body is", async () => {
  const body = own("<input type=checkbox aria-label=Seen><input aria-label=Answer>").replace(
    "<iframe",
    "<iframe sandbox=allow-same-origin",
  );
  const page = await web.show(`<button onclick="this.after('Kept')">Keep</button>${body}`);
  const replies = [
    await page.call("click", { target: "Keep" }),
    await page.call("set", { target: "Seen", value: true }),
    await page.call("type", { target: "Answer", text: "Yes" }),
  ];
  for (const { text } of replies) expect(text).toMatch(/^verified(?![\s\S]*still running)/);
});

test("clicks a point inside a frame", async () => {
  const page = await web.show(`<body style="margin: 0">${COUNT}${foreign(`<body style="margin: 0">${PAY}`)}`);
  expect((await page.call("click", { target: "@60,60" })).text).toMatch(/^verified.*Pay/);
  await expect.poll(() => page.evaluate("hits")).toBe(1);
});

test("works in a page whose frame hangs", async () => {
  const hanging = foreign(
    `<script>onmessage = () => { for (const end = Date.now() + 9000; Date.now() < end; ) { const x = new XMLHttpRequest(); x.open("GET", "/api?delay=3000", false); x.send() } }</script>`,
  );
  const page = await web.show(`<button onclick="this.after('Kept')">Keep</button>${hanging}`);
  await page.call("snapshot");
  await page.evaluate("frames[0].postMessage(0, '*')");
  await expect.poll(() => web.site.requests).toContain("GET /api?delay=3000");
  expect((await page.call("click", { target: "Keep" })).text).toMatch(/^verified[\s\S]*Kept/);
});

describe("a frame whose site is not approved", () => {
  test("shows in no snapshot, markup, fact or dialog", async ({ onTestFinished }) => {
    web.deskhand.configure({ ...OPEN, allowOrigins: [web.site.origin] });
    onTestFinished(() => web.deskhand.configure(OPEN));
    const inner = `<title>Marker</title><p id=text>Marker</p><script>
      onmessage = ({ data }) => { text.textContent = "Marker two"; if (data) alert("Marker three"); else throw new Error("Marker four") }</script>`;
    const tell = (value: number) => `frames[0].postMessage(${value}, '*'); setTimeout(() => {}, 300)`;
    const page = await web.show(
      `<button onclick="${tell(0)}">Tell</button><button onclick="${tell(1)}">Ask</button>${foreign(inner)}`,
    );
    const replies = [
      await page.call("snapshot"),
      await page.call("snapshot", { format: "html" }),
      await page.call("snapshot", { format: "text" }),
      await page.call("snapshot", { find: "Mark" }),
      await page.call("click", { target: "Tell" }),
      await page.call("click", { target: "Ask" }),
      await page.call("snapshot"),
    ];
    expect(replies[0]?.text).toContain(web.site.other);
    for (const { text } of replies) expect(text).not.toContain("Marker");
  });

  test("is a placeholder also when an object element shows it", async ({ onTestFinished }) => {
    web.deskhand.configure({ ...OPEN, allowOrigins: [web.site.origin] });
    onTestFinished(() => web.deskhand.configure(OPEN));
    const page = await web.show(`<object data="${web.site.page("<p>Marker</p>", web.site.other)}"></object>`);
    const { text } = await page.call("snapshot");
    expect(text).toMatch(/^iframe /m);
    expect(text).not.toContain("Marker");
  });

  test("takes no keys, though it has the focus", async ({ onTestFinished }) => {
    web.deskhand.configure({ ...OPEN, allowOrigins: [web.site.origin], approvalTimeoutSec: 1 });
    onTestFinished(() => web.deskhand.configure(OPEN));
    const inner = `<input id=field onfocus="top.postMessage('focus', '*')" onkeydown="top.postMessage('key', '*')"><script>onmessage = () => field.focus()</script>`;
    const page = await web.show(
      `<script>var heard = []; onmessage = ({ data }) => heard.push(data)</script>${foreign(inner)}`,
    );
    await page.send("Emulation.setFocusEmulationEnabled", { enabled: true });
    await page.evaluate("frames[0].focus(); frames[0].postMessage(0, '*')");
    await expect.poll(() => page.evaluate("heard")).toEqual(["focus"]);
    expect((await page.call("press", { keys: "a enter" })).status).toBe("refused");
    expect((await page.call("type", { text: "b", mode: "keys" })).status).toBe("refused");
    expect(await page.evaluate("heard")).toEqual(["focus"]);
  });
});
