/** Moving, drawing, formatting, selecting and copying change no name or state, and are evidence all the same. */
import { expect, test } from "vitest";
import { useWeb, verified } from "../../support/web.ts";
import { runCases } from "./cases.ts";

const web = useWeb();
const box = (
  onRelease: string,
) => `<style>#box { position: absolute; left: 20px; top: 200px }</style><div id=box>Go</div>
  <script>box.onmousedown = (event) => { event.preventDefault(); onmousemove = ({ x, y }) => { box.style.left = x + "px"; box.style.top = y + "px"; }; };
  onmouseup = () => { onmousemove = null; ${onRelease} };</script>`;
const editor = (code: string) => `<button onmousedown="event.preventDefault()" onclick="${code}">Go</button>
  <div id=letter contenteditable aria-label=Body><p>Hello world</p></div>`;
const SELECT_ALL = "<script>letter.focus(); getSelection().selectAllChildren(letter)</script>";

runCases(web, "verified", {
  "a drag moves a box": {
    html: box(""),
    act: ["drag", { to: "@300,300" }],
    truth: "box.style.left === '300px'",
    shows: /moved or resized "Go"/,
  },
  "a drag puts a card at the end of another column": {
    html: `<section aria-label=Open><p id=card>Go</p></section><section id=finished aria-label=Closed><p>Shop</p></section>
      <script>finished.onmouseup = () => finished.append(card)</script>`,
    act: ["drag", { to: "Closed" }],
    truth: "card.parentElement === finished",
    shows: /moved or resized "Go"/,
  },
  "a drag draws a line through each point of via": {
    html: `<svg id=pad width=400 height=200 style="position: absolute; left: 0; top: 200px"><path id=ink fill=none stroke=black /></svg>
      <script>var line = ""; pad.onmousemove = ({ x, y, buttons }) => buttons && ink.setAttribute("d", line += (line ? "L" : "M") + x + "," + (y - 200));</script>`,
    act: ["drag", { target: "@20,220", via: ["@200,220", "@200,380"], to: "@20,380" }],
    truth: "/L200,20L.*L200,180L.*L20,180$/.test(line)",
    shows: /through 2 points[\s\S]*a shape was drawn/,
  },
  "a button makes text bold": {
    html: editor("letter.innerHTML = '<p><strong>Hello world</strong></p>'"),
    truth: "letter.querySelector('strong') !== null",
    shows: /formatting of text changed/,
  },
  "a shortcut makes text italic": {
    html: editor("") + SELECT_ALL,
    act: ["press", { target: "Body", keys: "cmd+i" }],
    truth: "document.querySelector('i') !== null",
    shows: /formatting of text changed/,
  },
  "a triple click selects a paragraph": {
    html: "<p>Go</p>",
    act: ["click", { count: 3 }],
    truth: "getSelection().toString().trim() === 'Go'",
    shows: /text was selected "Go"/,
  },
  "a shortcut copies a selection": {
    html: "<textarea id=source aria-label=Go oncopy=hits++>copy me</textarea><script>source.focus(); source.select()</script>",
    act: ["press", { keys: "cmd+c" }],
    truth: "hits === 1",
    shows: /selection was copied/,
  },
});

runCases(web, "unverified", {
  "a box that springs back has not moved": {
    html: box("box.style.left = '20px'; box.style.top = '200px'"),
    act: ["drag", { to: "@300,300" }],
  },
  "an editor that is rebuilt as it was is not formatted": {
    html: editor("letter.innerHTML = '<p class=active><span>Hello</span> world</p>'"),
  },
  "a double click that only selects an item's word has done nothing": {
    html: "<ul><li><p style='display: inline'>Go</p></ul>",
    act: ["click", { count: 2 }],
  },
  "a copy of nothing is none": {
    html: "<textarea aria-label=Go>copy me</textarea>",
    act: ["press", { keys: "cmd+c" }],
  },
});

test("what a page scrolls into view under a drag is no effect of the drag", async () => {
  const page =
    await web.show(`<body style="user-select: none"><p id=card>Card</p><p>Goal</p>${"<p style='margin: 40px'>Filler</p>".repeat(40)}<script>
    card.onpointerdown = () => { document.body.className = "dragged"; document.documentElement.scrollTop = 200 }</script>`);
  expect((await page.call("drag", { target: "Card", to: "Goal" })).status).toBe("unverified");
  expect(await page.evaluate("scrollY")).toBe(200);
});

test("a drag keeps off the window's edge, where the page would scroll, and crosses its goal's middle", async () => {
  const page = await web.show(`<div style="height: calc(100vh - 90px)"></div><p id=first>First</p><p id=last>Last</p>
    <div style="height: 100vh; user-select: none"></div><script>
    onpointermove = ({ buttons, y }) => { if (buttons && y > innerHeight - 50) document.documentElement.scrollTop += 100 };
    onpointerup = ({ target, y }) => { const { top, height } = target.getBoundingClientRect(); if (target === first && y < top + height / 2) first.before(last) }</script>`);
  await verified(page, [["drag", { target: "Last", to: "First" }]]);
  expect(await page.evaluate("last.nextElementSibling.id")).toBe("first");
});
