import { expect, onTestFinished, test } from "vitest";
import { startSite } from "../../support/browser.ts";
import { FIXTURES, useWeb } from "../../support/web.ts";
import { GO, onClick, runCases } from "./cases.ts";

const web = useWeb({ folders: { fixtures: FIXTURES } });
const worker = (code: string) => `new Worker(URL.createObjectURL(new Blob([${JSON.stringify(code)}])))`;
const KEPT_FRAMES = `<p id=sign></p><script>const kept = requestAnimationFrame.bind(window); let shown = 0;
  (function loop() { sign.textContent = ["Sale", "Today", "Only"][shown++ % 3]; kept(loop) })()</script>`;

runCases(web, "verified", {
  "timers within timers": { html: onClick("setTimeout(() => setTimeout(() => setTimeout(done, 60), 60), 60)") },
  "a timer of 1.5 s": { html: onClick("setTimeout(done, 1500)") },
  "an interval's first tick": { html: onClick("const id = setInterval(() => { clearInterval(id); done() }, 100)") },
  "two animation frames": { html: onClick("requestAnimationFrame(() => requestAnimationFrame(() => done()))") },
  "a long chain of awaits": { html: onClick("for (let i = 0; i < 100; i++) await null; done()") },
  "a slow request and its body": { html: onClick("await (await fetch('/api?delay=500')).json(); done()") },
  "an XMLHttpRequest": {
    html: onClick("const x = new XMLHttpRequest(); x.onload = () => done(); x.open('GET', '/api?delay=80'); x.send()"),
  },
  "a fetch that the page took hold of at load": {
    html: onClick("await kept('/api?delay=80'); done()", "<script>const kept = fetch.bind(window)</script>"),
  },
  "a timer function that the page took hold of at load": {
    html: onClick("kept(done, 200)", "<script>const kept = setTimeout.bind(window)</script>"),
  },
  "an animation frame that the page took hold of at load, beside a loop that uses it too": {
    html: onClick("kept(() => kept(() => done()))", KEPT_FRAMES),
  },
  "a module that is loaded on demand": {
    html: onClick("(await import('/api?delay=60&to=/fixtures/module.js')).finish()"),
  },
  "a render put off by a message channel": {
    html: onClick(
      "pipe.port2.postMessage(0)",
      "<script>const pipe = new MessageChannel(); pipe.port1.onmessage = () => done()</script>",
    ),
  },
  "a worker's reply": {
    html: onClick(
      "helper.postMessage(0)",
      `<script>const helper = ${worker("onmessage = () => postMessage(0)")}; helper.onmessage = () => done()</script>`,
    ),
  },
  "a database write": {
    html: onClick("const r = indexedDB.open('d' + Math.random()); r.onsuccess = () => done()"),
  },
  "a handler that stops propagation": { html: onClick("event.stopImmediatePropagation(); done()") },
  "a listener that the page put on the window first": {
    html: `${GO}<script>addEventListener("click", (event) => { event.stopImmediatePropagation(); done() }, true)</script>`,
  },
  "a handler on mousedown": { html: `${GO}<script>go.onmousedown = () => done()</script>` },
  "a toast that goes after a while": {
    html: onClick("done(); setTimeout(() => { note.textContent = '' }, 2900)"),
  },
  "an effect far below the fold": {
    html: onClick("hits++; far.textContent = 'Finished'", `<div style="height: 5000px"></div><p id="far">Waiting</p>`),
  },
  "a panel shown by a class": {
    html: onClick(
      "hits++; document.body.classList.add('open')",
      "<style>#panel { display: none } .open #panel { display: block }</style><div id=panel>Finished</div>",
    ),
  },
  "a drawer that slides in": {
    html: onClick(
      "hits++; drawer.style.translate = '0'",
      `<div id=drawer style="position: fixed; right: 0; top: 0; translate: 120%; transition: translate .3s">Finished</div>`,
    ),
  },
  "a message that fades in": {
    html: onClick(
      "hits++; faded.style.opacity = 1",
      `<div id=faded style="opacity: 0; transition: opacity .2s">Finished</div>`,
    ),
  },
  "a change of the page's colours": {
    html: onClick(
      "hits++; document.body.className = 'dark'",
      "<style>.dark { background: black; color: white }</style>",
    ),
    shows: /look/,
  },
  "a lamp that lights": {
    html: onClick("hits++; lamp.style.background = 'lime'", `<div id=lamp style="height: 20px"></div>`),
    shows: /look "lamp"/,
  },
  "a field filled in by script": {
    html: onClick("hits++; field.value = 'Finished'", `<input id=field aria-label=Result>`),
  },
  "a field filled in from a response": {
    html: onClick(
      "const x = new XMLHttpRequest(); x.onload = () => { hits++; field.value = 'Finished' }; x.open('GET', '/api'); x.send()",
      `<input id=field aria-label=Result>`,
    ),
  },
  "a list that is sorted in place": {
    html: onClick("hits++; list.append(list.firstChild)", "<ul id=list><li>B</li><li>A</li></ul>"),
    shows: /reordered/,
  },
  "a details element": {
    html: "<details id=box><summary>Go</summary>Finished</details>",
    truth: "box.open",
    shows: /Finished/,
  },
  "a popover without script": {
    html: "<button popovertarget=tip>Go</button><div id=tip popover>Finished</div>",
    truth: "tip.matches(':popover-open')",
    shows: /Finished/,
  },
  "a modal dialog": {
    html: onClick("hits++; box.showModal()", "<dialog id=box aria-label=Finished><button>Close</button></dialog>"),
    shows: /dialog "Finished".* modal/,
  },
  "a route in the address's fragment": {
    html: `<a href="#/next">Go</a><script>onhashchange = () => done()</script>`,
  },
  "a route pushed onto the history": {
    html: onClick("history.pushState(0, '', '/next'); done()"),
    shows: /navigated to .*\/next/,
  },
  "a smooth scroll": {
    html: onClick(
      "hits++; end.scrollIntoView({ behavior: 'smooth' })",
      `<div style="height: 1500px"></div><p id=end>Finished</p>`,
    ),
    shows: /scrolled/,
  },
  "a write that the server accepts": {
    html: onClick("hits++; fetch('/api?delay=50', { method: 'PUT' })"),
    shows: /status 200 "PUT \/api"/,
  },
  "a blocked report beside a real effect": {
    html: onClick("fetch('http://analytics.invalid/collect', { method: 'POST' }).catch(() => {}); done()"),
  },
  "a poller that fails meanwhile": {
    html: onClick(
      "setTimeout(done, 300)",
      "<script>setInterval(() => fetch('/api?status=500'), 50); setInterval(() => { throw new Error('Unrelated') }, 50)</script>",
    ),
  },
  "a page that has replaced its built-ins": {
    html: onClick(
      "setTimeout(done, 20)",
      "<script>JSON.stringify = Array.from = Array.prototype.map = Element.prototype.getBoundingClientRect = () => 0</script>",
    ),
  },
  "a page that forbids scripts of others": {
    html: `<script>document.head.insertAdjacentHTML("beforeend", \`<meta http-equiv="Content-Security-Policy" content="script-src 'unsafe-inline'; require-trusted-types-for 'script'">\`)</script>${onClick("setTimeout(done, 20)")}`,
  },
});

runCases(web, "unverified", {
  "a handler that does nothing": { html: onClick("") },
  "a timer that does nothing": { html: onClick("setTimeout(() => {}, 300)") },
  "an idle animation frame that the page took hold of at load, beside a loop that uses it too": {
    html: onClick("kept(() => kept(() => {}))", KEPT_FRAMES),
  },
  "a clock on animation frames": {
    html: `${GO}<p id=frame></p><script>(function tick(time) { frame.textContent = time; requestAnimationFrame(tick) })()</script>`,
  },
  "a clock in a field": {
    html: `${GO}<input id=field aria-label=Time><script>setInterval(() => { field.value = performance.now() }, 20)</script>`,
  },
  "a clock in the button itself": {
    html: `<button id=go>Go 0</button><script>setInterval(() => { go.textContent = "Go " + Math.round(performance.now()) }, 20)</script>`,
    act: ["click", { target: "css:#go" }],
  },
  "a feed that grows by itself": {
    html: onClick(
      "await new Promise((resolve) => setTimeout(resolve, 200))",
      "<ul id=feed></ul><script>setInterval(() => { feed.insertAdjacentHTML('afterbegin', '<li>News ' + performance.now()); feed.children[8]?.remove() }, 30)</script>",
    ),
  },
  "a banner that comes by itself just then": {
    html: onClick(
      "setTimeout(() => {}, 400); pressed = true",
      "<script>var pressed; setInterval(() => { if (pressed) note.textContent = 'Offer' }, 100)</script>",
    ),
  },
  "a ripple and a pressed look": {
    html: `${GO}<style>.down { color: red }</style><script>go.onmousedown = () => { go.className = "down"; go.append(document.createElement("span")) }</script>`,
  },
  "a hint that hovering brings": {
    html: `${GO}<script>go.onmouseenter = () => { note.textContent = "Saves the draft" }</script>`,
  },
  "a hint that hovering brings through a framework's scheduler": {
    html: `${GO}<script>const pipe = new MessageChannel(); pipe.port1.onmessage = () => { note.textContent = "Saves the draft" }; go.onmouseover = () => pipe.port2.postMessage(0)</script>`,
  },
  "a tracker that posts a form into a hidden frame": {
    html: `${GO}<iframe name=sink hidden></iframe><script>document.onclick = () => document.body.appendChild(Object.assign(document.createElement("form"), { method: "post", target: "sink", action: "/api" })).submit()</script>`,
  },
  "a hint that focus brings": {
    html: `${GO}<script>go.onfocus = () => { note.textContent = "Saves the draft" }</script>`,
  },
  "a button that hovering uncovers, and a class that the press sets": {
    html: `<style>#row b { display: none } #row:hover b { display: inline }</style><div id=row>${GO}<b>Remove</b></div><script>onmousedown = () => { row.className = "by-mouse" }</script>`,
  },
  "a list built again as it was": {
    html: onClick("list.innerHTML = list.innerHTML", "<ul id=list><li>One<li>Two</ul>"),
  },
  "a change that is undone": {
    html: onClick("go.textContent = 'Liked'; setTimeout(() => { go.textContent = 'Go' }, 200)"),
  },
  "a link to nowhere": { html: `<a href="#">Go</a>` },
  "a link whose default is prevented": { html: `<a href="/elsewhere" onclick="return false">Go</a>` },
  "a tracker that reports every click": {
    html: `${GO}<script>document.addEventListener("click", () => { fetch("/api", { method: "POST" }); navigator.sendBeacon("/api") })</script>`,
  },
  "a read that leads to nothing": { html: onClick("await fetch('/api')") },
  "an address that a poller rewrites": {
    html: onClick(
      "setTimeout(() => {}, 200)",
      "<script>setInterval(() => history.replaceState(0, '', '?t=' + performance.now()), 60)</script>",
    ),
  },
  "a worker that ticks and ignores what it is sent": {
    html: onClick(
      "helper.postMessage(0)",
      `<script>const helper = ${worker("setInterval(() => postMessage(Date.now()), 400)")}; helper.onmessage = ({ data }) => { note.textContent = data }</script>`,
    ),
  },
  "an idle timer taken at load, beside a slow clock": {
    html: onClick(
      "kept(() => {}, 100)",
      "<p id=slow>0</p><script>const kept = setTimeout.bind(window); setInterval(() => slow.textContent++, 1500)</script>",
    ),
  },
  "a request that never ends": {
    html: onClick("await fetch('/api?delay=20000'); done()"),
    shows: /still running/,
  },
});

runCases(web, "failed", {
  "an exception after a hopeful message": {
    html: onClick("note.textContent = 'Saved'; missing()"),
    shows: /missing is not defined/,
  },
  "an exception in a plain handler": {
    html: `<button onclick="note.textContent = 'Saved'; null.x">Go</button>`,
    shows: /TypeError/,
  },
  "an exception in a timer": {
    html: onClick("note.textContent = 'Saved'; setTimeout(() => { throw new Error('Disk full') }, 150)"),
    shows: /Disk full/,
  },
  "an exception long after a message of progress": {
    html: onClick("note.textContent = 'Saving…'; setTimeout(() => { throw new Error('Disk full') }, 1400)"),
    shows: /Disk full/,
  },
  "a tick that is taken back after a second": {
    html: `<input type=checkbox aria-label=Go onchange="setTimeout(() => { this.checked = false }, 1200)">`,
    act: ["set", { value: true }],
  },
  "a hopeful message and a refused write": {
    html: onClick(
      "note.textContent = 'Saved'; setTimeout(() => fetch('/api?status=403&token=secret', { method: 'POST' }), 100)",
    ),
    shows: /status 403 "POST \/api"/,
  },
  "a refused write by a fetch taken at load": {
    html: onClick(
      "note.textContent = 'Saved'; kept('/api?status=500&delay=100')",
      "<script>const kept = fetch.bind(window)</script>",
    ),
    shows: /status 500/,
  },
  "a server that cannot be reached": {
    html: onClick("note.textContent = 'Saved'; fetch('http://save.invalid/').catch(() => {})"),
    shows: /net::ERR/,
  },
  "a link to a missing page": { html: `<a href="/missing">Go</a>`, truth: "true", shows: /status 404/ },
  "a cover that comes with the pointer": {
    html: `${GO}<div id=veil hidden style="position: fixed; inset: 0" onclick="strays++">Offer</div><script>go.onpointerover = () => { veil.hidden = false }; go.onclick = () => done()</script>`,
    shows: /stopped before it reached/,
  },
});

test("reports a refused write to the app's own API on another origin, made by a delegated handler", async () => {
  const api = await startSite();
  onTestFinished(() => api.stop());
  const page = await web.show(
    `${GO}<script>document.onclick = () => { go.after("Liked"); fetch("${api.origin}/api?status=500", { method: "POST" }).catch(() => {}) }</script>`,
  );
  expect((await page.call("click", { target: "Go" })).status).toBe("failed");
});

test("does not credit a dead button with what the field before it does on losing focus", async () => {
  const page = await web.show(
    `${GO}<input aria-label=Code onchange="this.value = this.value.toUpperCase(); this.after('Checked')">`,
  );
  await page.call("type", { target: "Code", text: "abc" });
  expect((await page.call("click", { target: "Go" })).status).toBe("unverified");
  expect(await page.evaluate("document.body.innerText")).toContain("Checked");
});
