/** Each verb works a widget as its ARIA pattern expects. */
import { describe } from "vitest";
import { useWeb } from "../../support/web.ts";
import { runCases } from "./cases.ts";

const web = useWeb();
const ARROWS = `onkeydown="if (/Right|Left/.test(event.key)) this.ariaExpanded = event.key === 'ArrowRight'"`;
const MIXED = (next: string) =>
  `<span id=box role=checkbox tabindex=0 aria-checked=mixed onclick="hits++; box.ariaChecked = ${next}">Go</span>`;
const NAMES = `<select id=names multiple aria-label=Names><option selected>Ann<option>Bo<option selected>Cy</select>`;
const CHOSEN = "[...names.selectedOptions].map((each) => each.label).join()";
const boxes = (lengths: number[], handsOn: boolean, more = "") =>
  `<div id=code>${lengths.map((length, index) => `<input size=2 maxlength=${length} aria-label="${index ? index : "Go"}" ${more}>`).join("")}</div>
  <script>code.oninput = ({ target }) => ${handsOn} && target.value.length === target.maxLength && target.nextSibling?.focus()</script>`;
const CODE = "[...code.children].map((each) => each.value).join()";
const formatted = (code: string) =>
  `<input id=field aria-label=Go oninput="const digits = value.replace(/\\D/g, ''); value = ${code}">`;

describe("widgets", () => {
  runCases(web, "verified", {
    "an editor that is a whole frame takes text": {
      html: `<iframe srcdoc="<body contenteditable role=textbox aria-label=Letter>"></iframe>`,
      act: ["type", { target: "Letter", text: "Dear Ann" }],
      truth: "frames[0].document.body.textContent === 'Dear Ann'",
    },
    "a code editor whose text area is boxed in takes text": {
      html: `<div style="position: relative"><div style="overflow: hidden; position: relative; width: 3px; height: 0">
        <textarea id=keys aria-label=Go style="position: absolute; bottom: -1em; width: 1000px; height: 1em"
          oninput="code.textContent = (window.all ? '' : code.textContent) + value; value = ''"
          onkeydown="window.all = event.key === 'a'"></textarea></div><pre id=code>let a</pre></div>`,
      act: ["type", { text: "let b", mode: "replace" }],
      truth: "code.textContent === 'let b'",
    },
    "a switch that cancels its click and keeps its state in aria-checked": {
      html: `<input id=box type=checkbox role=switch aria-label=Go aria-checked=false
        onclick="hits++; this.ariaChecked = true; return false">`,
      act: ["set", { value: true }],
      truth: "hits === 1",
    },
    "a checkbox whose aria-checked was written once": {
      html: "<input id=box type=checkbox aria-label=Go aria-checked=false>",
      act: ["set", { value: true }],
      truth: "box.checked",
    },
    "a select whose field takes no press or text, is rewritten at each hover, and stays empty": {
      html: `<div role=combobox style="height: 80px" onmouseenter="field.setAttribute('value', '')" onclick="field.ariaExpanded = true; list.hidden = false">
        <input id=field role=combobox aria-label=Go aria-expanded=false inputmode=none value="" style="pointer-events: none">
        <span id=chosen class=placeholder>Choose</span></div>
        <ul id=list role=listbox hidden><li role=option onclick="chosen.textContent = 'South'; list.hidden = true">South</ul>`,
      act: ["set", { value: "South" }],
      truth: "chosen.textContent === 'South'",
    },
    "a menu path hovers over a parent that a click would choose": {
      html: `<style>li ul { display: none; position: absolute; left: 120px; top: 0 } li:hover > ul { display: block } li { position: relative; width: 120px }</style>
        <ul role=menu><li role=none><div role=menuitem aria-haspopup=true onclick="strays++">Shoes</div>
        <ul role=menu><li role=menuitem onclick="done()">Boots</ul></ul>`,
      act: ["click", { target: "menu:Shoes > Boots" }],
    },
    "a menu path clicks a parent that hovering does not open": {
      html: `<div role=menubar><div role=menuitem onclick="list.hidden = false">File</div></div>
        <div id=list role=menu hidden><div role=menuitem onclick="done()">New</div></div>`,
      act: ["click", { target: "menu:File > New" }],
    },
    "expand leaves a tree item's link alone": {
      html: `<div role=tree><a id=item role=treeitem href="#about" aria-expanded=false onclick="strays++" ${ARROWS}>Go</a></div>`,
      act: ["act", { action: "expand" }],
      truth: "item.ariaExpanded === 'true'",
    },
    "collapse presses the arrow of an item that takes no keys": {
      html: `<div role=tree><div id=item role=treeitem aria-expanded=true onclick="strays++"><span class=tree-switcher
        onclick="event.stopPropagation(); item.ariaExpanded = false">▾</span> Go</div></div>`,
      act: ["act", { target: "treeitem", action: "collapse" }],
      truth: "item.ariaExpanded === 'false'",
    },
    "set opens a disclosure": {
      html: "<details id=more><summary>Go</summary>Text</details>",
      act: ["set", { value: true }],
      truth: "more.open",
    },
    "set false takes a mixed box through ticked": {
      html: MIXED("box.ariaChecked !== 'true'"),
      act: ["set", { value: false }],
      truth: "box.ariaChecked === 'false' && hits === 2",
    },
    "set false presses a mixed box once if that clears it": {
      html: MIXED("box.ariaChecked === 'false'"),
      act: ["set", { value: false }],
      truth: "box.ariaChecked === 'false' && hits === 1",
    },
    "set opens a combobox that listens for keys": {
      html: `<input id=field role=combobox aria-label=Go aria-expanded=false
          onkeyup="choices.innerHTML = '<li role=option>' + value; ariaExpanded = true">
        <ul id=choices role=listbox onclick="done(); innerHTML = ''; field.ariaExpanded = false"></ul>`,
      act: ["set", { value: "Texas" }],
      truth: "hits === 1 && field.value === 'Texas'",
    },
    "set chooses from the list that a button opens": {
      html: `<button id=go aria-haspopup=listbox onclick="choices.hidden = false">Go</button>
        <ul id=choices role=listbox hidden onclick="hidden = true; go.textContent = event.target.textContent"><li role=option>Tin<li role=option>Zinc</ul>`,
      act: ["set", { value: "Zinc" }],
      truth: "go.textContent === 'Zinc'",
    },
    "set adds an option to a multiple list": {
      html: NAMES,
      act: ["set", { target: 'option "Bo"', value: true }],
      truth: `${CHOSEN} === "Ann,Bo,Cy"`,
    },
    "set takes an option out of a multiple list": {
      html: NAMES,
      act: ["set", { target: 'option "Ann"', value: false }],
      truth: `${CHOSEN} === "Cy"`,
    },
    "a click with Shift selects a range of options": {
      html: "<select id=names multiple><option selected>Ann<option>Bo<option>Go</select>",
      act: ["click", { modifiers: ["shift"] }],
      truth: `${CHOSEN} === "Ann,Bo,Go"`,
    },
    "set pages through a long slider": {
      html: `<div id=bar role=slider tabindex=0 aria-label=Go aria-orientation=vertical aria-valuemin=0 aria-valuemax=9000 aria-valuenow=0
        onkeydown="event.preventDefault(); ariaValueNow = +ariaValueNow + ({ ArrowUp: 1, ArrowDown: -1, PageUp: 500, PageDown: -500 }[event.key] ?? 0)">|</div>`,
      act: ["set", { value: 1495 }],
      truth: "bar.ariaValueNow === '1495'",
    },
  });
  runCases(web, "refused", {
    "set does not press a plain button": {
      html: "<button onclick=done()>Go</button>",
      act: ["set", { value: "Zinc" }],
    },
  });
});

describe("fields", () => {
  runCases(web, "verified", {
    "a code goes into boxes that hand the focus on, over an older one": {
      html: boxes([1, 1, 1, 1], true, "value=0"),
      act: ["type", { text: "4821" }],
      truth: `${CODE} === "4,8,2,1"`,
    },
    "a PIN goes into boxes that hide it": {
      html: boxes([1, 1, 1, 1], true, "type=password"),
      act: ["type", { text: "4821" }],
      truth: `${CODE} === "4,8,2,1"`,
    },
    "a number goes into its three parts": {
      html: boxes([3, 3, 4], true),
      act: ["type", { text: "555-010-0199" }],
      truth: `${CODE} === "555,010,0199"`,
    },
    "a field groups the digits": {
      html: formatted("digits.replace(/(...)(...)/, '($1) $2-')"),
      act: ["type", { text: "5550100199" }],
      truth: "field.value === '(555) 010-0199'",
      shows: /\(555\) 010-0199/,
    },
    "a mask takes only keys": {
      html: `<input id=field aria-label=Go onpaste="return false" oninput="value = ''"
        onkeypress="value += event.key + (/^(..|.....)$/.test(value + 0) ? '/' : ''); return false">`,
      act: ["type", { text: "03142027" }],
      truth: "field.value === '03/14/2027'",
    },
  });
  runCases(web, "failed", {
    "boxes that keep the focus lose the rest of a code": {
      html: boxes([1, 1, 1, 1], false),
      act: ["type", { text: "4821" }],
      truth: `${CODE} === "4,,,"`,
    },
    "a field makes cents of an amount": {
      html: formatted("(digits / 100).toFixed(2)"),
      act: ["type", { text: "1234" }],
      truth: "field.value === '12.34'",
    },
  });
});

describe("covers", () => {
  const fade = `<script>{ const start = Date.now(), timer = setInterval(() => {
    cover.style.opacity = 1 - (Date.now() - start) / 1500; if (cover.style.opacity <= 0) { cover.remove(); clearInterval(timer); } }, 13); }</script>`;
  const COVER = `<button onclick=done()>Go</button><div id=cover style="position: fixed; inset: 0; background: #ccc"></div>`;
  runCases(web, "verified", {
    "a label is pressed on its own shape": {
      html: `<svg><g><rect width=150 height=40 fill=tan onclick="done()" /><text x=30 y=25 style="pointer-events: none">Go</text></g></svg>`,
    },
    "a slider is reached on its drawing": {
      html: `<svg width=200 height=200><g id=dial role=slider tabindex=0 aria-label=Go aria-valuemin=10 aria-valuemax=30 aria-valuenow=20
        onkeydown="this.ariaValueNow++"><text y=20>20</text><rect x=170 y=180 width=20 height=10 /></g></svg>`,
      act: ["set", { value: 22 }],
      truth: "dial.ariaValueNow === '22'",
    },
    "a cover that a timer is fading out is waited for": { html: COVER + fade },
  });
  runCases(web, "refused", {
    "a backdrop is called by its dialog": {
      html: `${COVER}<div role=dialog aria-label=Cookies style="position: fixed; bottom: 0">Some text</div>`,
      shows: /covered by dialog "Cookies"/,
    },
    "a shape that is drawn over a label covers it": {
      html: `<svg><text x=30 y=25 style="pointer-events: none">Go</text><rect width=150 height=40 onclick="done()" /></svg>`,
      shows: /covered/,
    },
  });
});
