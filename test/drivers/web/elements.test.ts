import { useWeb } from "../../support/web.ts";
import { GO, onClick, runCases } from "./cases.ts";

const web = useWeb();
const FAR = `<div style="height: 3000px"></div>`;
const type = (text: string, more: object = {}): [string, object] => ["type", { text, ...more }];
const set = (value: unknown): [string, object] => ["set", { value }];
const closedRoot = (host: string, html: string) =>
  `<script>{ const root = ${host}.attachShadow({ mode: "closed" }); root.innerHTML = ${JSON.stringify(html)};
  root.querySelector("button").onclick = () => { hits++; root.querySelector("p").textContent = "Finished" } }</script>`;
const SLIDER = `<div id=go role=slider tabindex=0 aria-label=Go aria-valuemin=0 aria-valuemax=10 aria-valuenow=2 style="height: 20px"
  onkeydown="this.ariaValueNow = +this.ariaValueNow + (event.key === 'ArrowRight' ? 1 : -1)"></div>`;

runCases(web, "verified", {
  "a closed shadow root": { html: `<div id=host></div>${closedRoot("host", "<button>Go</button><p></p>")}` },
  "a closed root below the fold": {
    html: `${FAR}<x-card id=host></x-card><script>customElements.define("x-card", class extends HTMLElement {})</script>${closedRoot("host", "<button>Go</button><p></p>")}`,
  },
  "a slotted label in a closed root": {
    html: `<div id=host>Go</div>${closedRoot("host", "<button><slot></slot></button><p></p>")}`,
  },
  "a div with a handler": { html: `<div onclick="done()"><span>G</span>o</div>` },
  "a link that wraps over two lines": {
    html: `<p style="width: 9ch; font-family: monospace">abcdef <a href="#" onclick="done(); return false">Go on</a> abcdef</p>`,
    act: ["click", { target: "Go on" }],
  },
  "a target under a sticky header": {
    html: `<div style="position: fixed; inset: 0 0 auto; height: 200px; background: white" onclick="strays++"></div>${FAR}${onClick("hits++; go.after('Finished')")}${FAR}<script>scrollTo(0, go.offsetTop - 50)</script>`,
  },
  "a target whose middle is covered": {
    html: `<button style="width: 300px" onclick="done()">Go</button><i style="position: absolute; left: 100px; width: 120px; height: 30px" onclick="strays++"></i>`,
  },
  "a target in a pane within a pane": {
    html: `<div style="height: 200px; overflow: auto">${FAR}<div style="height: 100px; overflow: auto">${FAR}${onClick("done()")}</div></div>`,
  },
  "a target that is still sliding in": {
    html: `<style>@keyframes in { from { translate: 900px } }</style><div style="animation: in 1.2s linear">${onClick("done()")}</div>`,
  },
  "a row, and not the button in its middle": {
    html: `<div role=option aria-label=Go style="text-align: center" onclick="done()"><button onclick="strays++">Remove</button></div>`,
  },
  "a double click": { html: `<button ondblclick="done()">Go</button>`, act: ["click", { count: 2 }] },
  "a right click": {
    html: `<button oncontextmenu="done(); return false">Go</button>`,
    act: ["click", { button: "right" }],
  },
  "a click with Shift": { html: onClick("if (event.shiftKey) done()"), act: ["click", { modifiers: ["shift"] }] },
  "a long press": {
    html: `${GO}<script>let timer; go.onpointerdown = () => { timer = setTimeout(done, 200) }; go.onpointerup = () => clearTimeout(timer)</script>`,
    act: ["click", { duration: 600 }],
  },
  "a point": {
    html: `<canvas style="position: fixed; left: 0; top: 300px" onclick="if (event.offsetX === 40) done()"></canvas>`,
    act: ["click", { target: "@40,320" }],
  },
  "a menu that hovering opens by style alone": {
    html: `<style>#menu ul { display: none } #menu:hover ul { display: block }</style><div id=menu>${GO}<ul><li>Finished</ul></div>`,
    act: ["hover", {}],
    truth: "menu.matches(':hover')",
    shows: /Finished/,
  },
  "a tooltip that comes after a delay": {
    html: `<button onmouseenter="setTimeout(done, 300)">Go</button>`,
    act: ["hover", {}],
  },
  "a checkbox hidden behind its label": {
    html: `<input id=box type=checkbox hidden><label for=box>Go</label>`,
    act: set(true),
    truth: "box.checked",
  },
  "a checkbox of one pixel": {
    html: `<label><input id=box type=checkbox checked style="position: absolute; clip: rect(0 0 0 0); width: 1px; height: 1px"><span>Go</span></label>`,
    act: set(false),
    truth: "!box.checked",
  },
  "a label with a link in its middle": {
    html: `<input id=box type=checkbox hidden><label for=box>I agree <a href="#" onclick="strays++">to the terms</a> as set</label>`,
    act: ["set", { target: "checkbox", value: true }],
    truth: "box.checked",
  },
  "a switch": {
    html: `<button id=go role=switch aria-checked=false onclick="this.ariaChecked = true">Go</button>`,
    act: set(true),
    truth: "go.ariaChecked === 'true'",
  },
  "a select, by one trusted change": {
    html: `<select id=go aria-label=Go onchange="event.isTrusted ? hits++ : strays++"><option>Lima<option>Lisbon<option disabled>Lodz<option>London<option>Oslo</select>`,
    act: set("London"),
    truth: "hits === 1 && go.value === 'London'",
  },
  "a select's first option": {
    html: `<select id=go aria-label=Go onchange="hits++"><option>Élan<option selected>Oslo<option>Rome</select>`,
    act: set("Élan"),
    truth: "hits === 1 && go.selectedIndex === 0",
  },
  "an option that no key leads to": {
    html: `<select id=go aria-label=Go onchange="hits++"><option>Oslo<option>🙂 Home</select>`,
    act: set("🙂 Home"),
    truth: "hits === 1 && go.selectedIndex === 1",
  },
  "a list box": {
    html: `<select id=go size=2 aria-label=Go><option>A<option>B<option>C<option>D</select>`,
    act: set("D"),
    truth: "go.value === 'D'",
  },
  "a date": {
    html: `<input id=go type=date aria-label=Go onchange="hits++">`,
    act: set("2027-03-14"),
    truth: "hits === 1 && go.value === '2027-03-14'",
  },
  "a range": {
    html: `<input id=go type=range aria-label=Go oninput="hits++">`,
    act: set(73),
    truth: "hits === 1 && go.value === '73'",
  },
  "a slider of the page's own": { html: SLIDER, act: set(7), truth: "go.ariaValueNow === '7'" },
  "an increment": {
    html: `<input id=go type=number value=4 aria-label=Go>`,
    act: ["act", { action: "increment" }],
    truth: "go.value === '5'",
  },
  "an email field that holds text": {
    html: `<input id=go type=email value=a@b.c aria-label=Go>`,
    act: type("om", { mode: "append" }),
    truth: "go.value === 'a@b.com'",
  },
  "emptying a field": { html: `<input id=go value=Old aria-label=Go>`, act: type(""), truth: "go.value === ''" },
  "keys with their codes": {
    html: `<input id=go aria-label=Go onkeydown="codes.push(event.code)"><script>var codes = []</script>`,
    act: type("A-b ?", { mode: "keys" }),
    truth: "go.value === 'A-b ?' && codes.join() === 'KeyA,Minus,KeyB,Space,Slash'",
  },
  "a line break that must not send": {
    html: `<div id=go contenteditable aria-label=Go onkeydown="if (event.key === 'Enter') strays++"></div>`,
    act: type("one\ntwo", { mode: "keys" }),
    truth: "go.innerText === 'one\\ntwo'",
  },
  "an editable region": {
    html: `<div id=go contenteditable aria-label=Go><p>Old <b>text</b></p><p>More</p></div>`,
    act: type("one\n\n two", { mode: "replace" }),
    truth: "/^one\\s+two$/.test(go.innerText)",
  },
  "a field under its floating label": {
    html: `<div style="position: relative"><input id=go aria-label=Go><span style="position: absolute; inset: 0">Type here</span></div>`,
    act: type("x"),
    truth: "go.value === 'x'",
  },
  "a shortcut": {
    html: `${GO}<script>onkeydown = (event) => { if (event.ctrlKey && event.code === "KeyK") done() }</script>`,
    act: ["press", { target: undefined, keys: "ctrl+k" }],
  },
  "a Tab that moves focus": {
    html: `${GO}<button id=next>Next</button>`,
    act: ["press", { keys: "tab" }],
    truth: "document.activeElement === next",
  },
  "scrolling the page": {
    html: `${FAR}`,
    act: ["scroll", { target: undefined, direction: "down" }],
    truth: "scrollY > innerHeight / 2 && scrollY <= innerHeight",
  },
  "scrolling a pane": {
    html: `<section id=go aria-label=Go style="height: 200px; overflow: auto">${FAR}</section>${FAR}`,
    act: ["scroll", { direction: "down", amount: 2 }],
    truth: "go.scrollTop === 360 && scrollY === 0",
  },
  "bringing a target into view": {
    html: FAR + GO,
    act: ["scroll", {}],
    truth: "go.getBoundingClientRect().bottom <= innerHeight",
  },
  "a drag made of pointer events": {
    html: `${GO}<p id=goal style="margin-top: 200px">Goal</p><script>let held; go.onpointerdown = () => { held = true }; goal.onpointerup = () => held && done()</script>`,
    act: ["drag", { to: "Goal" }],
  },
  "a native drag to a goal below the fold": {
    html: `<button draggable=true ondragstart="event.dataTransfer.setData('text', 'x')">Go</button>${FAR}<p ondragover="return false" ondrop="hits++; this.after('Finished'); return false">Goal</p>`,
    act: ["drag", { to: "Goal" }],
    truth: "hits === 1",
  },
});

runCases(web, "refused", {
  "a transparent cover": {
    html: `${onClick("done()")}<div id=veil style="position: fixed; inset: 0" onclick="strays++"></div>`,
    shows: /covered by an element "veil"/,
  },
  "a field under a cover": {
    html: `<input id=go aria-label=Go><div style="position: fixed; inset: 0">Accept cookies</div>`,
    act: type("x"),
    truth: "go.value === ''",
    shows: /Accept cookies/,
  },
  "a target behind a modal dialog": {
    html: `${onClick("done()")}<dialog id=box aria-label=Notice></dialog><script>box.showModal()</script>`,
    shows: /Notice/,
  },
  "a button that takes no pointer events": {
    html: `<button style="pointer-events: none" onclick="done()">Go</button>`,
  },
  "a button in a disabled fieldset": { html: `<fieldset disabled>${onClick("done()")}</fieldset>`, shows: /disabled/ },
  "a twin far below the fold": {
    html: `${onClick("done()")}${FAR}${"<p>Text</p>".repeat(700)}<button>Go</button>`,
    shows: /ambiguous/,
  },
  "a line break in a one-line field": {
    html: `<form onsubmit="strays++; return false"><input aria-label=Go></form>`,
    act: type("\n"),
  },
  "a date in another form": {
    html: `<input id=go type=date value=2020-01-01 aria-label=Go>`,
    act: set("14/03/2027"),
    truth: "go.value === '2020-01-01'",
    shows: /2027-03-14/,
  },
  "keys for a target that takes no focus, beside a field that has it": {
    html: `<main><input id=field value=abc><div>Go</div></main><script>field.focus(); field.select()</script>`,
    act: ["press", { keys: "backspace" }],
    truth: "field.value === 'abc'",
  },
  "a selector that would try out a password": {
    html: `<input type=password value=marker>`,
    act: ["check", { target: 'css:input[value^="m"]' }],
    shows: /password/,
  },
  "a selector that is not one": { html: GO, act: ["click", { target: "css:[[" }], shows: /not valid/ },
});

runCases(web, "unverified", {
  "scrolling past the end": { html: "", act: ["scroll", { target: undefined, direction: "down" }] },
  "hovering over nothing special": { html: GO, act: ["hover", {}] },
  "a drag that nothing takes": {
    html: `<button draggable=true>Go</button><p style="margin-top: 99px">Goal</p>`,
    act: ["drag", { to: "Goal" }],
  },
  "a key that nothing listens to": { html: GO, act: ["press", { keys: "f7" }] },
});

runCases(web, "failed", {
  "a select that the page puts back": {
    html: `<select id=go aria-label=Go onchange="this.value = 'Lima'"><option>Lima<option>Oslo<option>Rome</select>`,
    act: set("Rome"),
    truth: "go.value === 'Lima'",
  },
  "a field that rewrites its text a moment later": {
    html: `<input id=go aria-label=Go oninput="setTimeout(() => { this.value = 'Other' }, 300)">`,
    act: type("Mine"),
    shows: /Other/,
  },
});
