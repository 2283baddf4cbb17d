/** What a page uses as a control without a role or a name. */
import { expect, test } from "vitest";
import { OPEN } from "../../support/agent.ts";
import { useWeb, verified } from "../../support/web.ts";

const web = useWeb({ config: { ...OPEN, confirmDestructive: true } });
const STYLE = `<style>.hand { cursor: pointer } i, svg, img { display: inline-block; width: 16px; height: 16px; background: red }</style>`;
const LOG = `<output id=out></output><script>var hits = [];
  for (const each of document.querySelectorAll("[data-hit]")) each.addEventListener("click", (event) => {
    event.stopPropagation(); hits.push(each.dataset.hit); out.value = "hit " + hits;
  });</script>`;

test("each is listed, marked and clicked by the best name there is", async () => {
  const page = await web.show(`${STYLE}
    <p>Read the <span class=hand data-hit=a>terms</span> first. Phone: <a data-hit=b>555-0100</a></p>
    <div>Helena <i class="fa fa-pencil" aria-hidden=true data-hit=c></i> <i class="decoration"></i></div>
    <div><img src="/pictures/zoom-in.png" data-hit=d> <i title=Refresh data-hit=e></i></div>
    <div>Price <i tabindex=0 data-hit=f></i></div>
    <div role=button tabindex=0>sale <svg data-testid=CancelIcon aria-hidden=true data-hit=g></svg></div>
    <button><i class=icon-disk></i> Keep</button>
    <div style="margin-top: 3000px"><i class="w-4 h-4 icon-printer" data-hit=h></i></div>${LOG}`);
  const names = ["terms", "555-0100", "pencil", "zoom in", "Refresh", "beside Price", "cancel"];
  for (const [verb, args] of [["snapshot"], ["screenshot", { marks: true }]] as const) {
    const { text } = await page.call(verb, args);
    expect(
      [...text.matchAll(/"([^"]*)" e\d+ clickable/g)].slice(0, names.length).map(([, name]) => name),
      text,
    ).toEqual(names);
  }
  await verified(
    page,
    [...names, "printer", 'text "terms"'].map((target) => ["click", { target }]),
  );
  expect(await page.evaluate("hits.join('')")).toBe("abcdefgha");
});

test("nameless toolbar buttons, slider handles and fields with a loose label go by a hint", async () => {
  const page = await web.show(`${STYLE}<button class="btn btn-sm ed-bold" data-hit=bold><svg></svg></button>
    <button data-hit=undo><svg><use href="#icon-undo"/></svg></button>
    <div><b>Volume</b><div><input type=range id=r1></div></div><div><label>Town</label><input></div>${LOG}`);
  await verified(page, [
    ["click", { target: 'button "bold"' }],
    ["click", { target: "undo" }],
    ["set", { target: "Volume", value: 7 }],
    ["type", { target: "Town", text: "Bern" }],
  ]);
  expect(
    await page.evaluate("[...hits, ...[...document.querySelectorAll('input')].map((each) => each.value)]"),
  ).toEqual(["bold", "undo", "7", "Bern"]);
});

test("an icon that deletes is pressed only after a yes, however it is reached", async () => {
  const page = await web.show(`${STYLE}<p>Note</p><p>Shelf</p>
    <div class=hand id=row style="width: 16px; padding: 0"><i class="trash" data-hit=trash></i></div>
    <p><span class=hand data-hit=text>Delete account</span></p>${LOG}`);
  const calls: [string, object][] = [
    ["click", { target: "css:.trash" }],
    ["click", { target: "css:#row" }],
    ["click", { target: "Delete account" }],
    ["act", { target: "css:.trash", action: "press" }],
    ["drag", { target: "Note", via: ["css:.trash"], to: "Shelf" }],
    ["drag", { target: "Note", via: ["Delete account"], to: "Shelf" }],
  ];
  await page.evaluate("onpointerdown = () => hits.push('down')");
  for (const [verb, args] of calls) {
    const { status, text } = await page.call(verb, { ...args, timeout: 4000 });
    expect([status, text]).toEqual(["refused", expect.stringMatching(/approv|confirm|asked/)]);
  }
  expect(await page.evaluate("hits")).toEqual([]);
});

test("a titled icon that deletes needs a yes also where only the box around it listens", async () => {
  const page = await web.show(
    `${STYLE}<div id=pad data-hit=pad style="width: 16px; display: flex"><i title=Delete></i></div>${LOG}`,
  );
  await page.evaluate("pad.ariaLabel = 'Tools'");
  expect((await page.call("click", { target: "Tools", timeout: 4000 })).status).toBe("refused");
  expect(await page.evaluate("hits")).toEqual([]);
});

test("a click on a row keeps off the icon in its middle", async () => {
  const page =
    await web.show(`${STYLE}<div class=hand data-hit=row style="width: 300px; display: flex; justify-content: space-between">
    <b style="width: 99px">Ann</b><i class=star data-hit=star></i><b style="width: 99px">Monday</b></div>${LOG}`);
  await verified(page, [["click", { target: "css:[data-hit=row]" }]]);
  expect(await page.evaluate("hits")).toEqual(["row"]);
});

test("a class that stays is a clickable's state, and a cursor that comes with the pointer is no effect", async () => {
  const page = await web.show(`${STYLE}<style>b:hover { cursor: pointer }</style><p>Some <b>word</b></p>
    <i class="star" onclick="this.classList.toggle('on')"></i> <i class=pin onclick="this.classList.add('is-pressed')"></i>`);
  expect((await page.call("click", { target: "star" })).text).toMatch(/^verified[\s\S]*changed its look/);
  expect((await page.call("click", { target: "pin" })).status).toBe("unverified");
  expect((await page.call("hover", { target: "css:b" })).status).toBe("unverified");
});

test("text of no size is left out, and a box under a point is not said to have gone", async () => {
  const page = await web.show(`<div style="height: 200px" onmouseup="this.className = 'on'"></div>
    <p>Swatches <span style="font-size: 0">unseen 9</span></p>`);
  expect((await page.call("snapshot")).text).not.toContain("unseen");
  const { status, text } = await page.call("click", { target: "@50,50" });
  expect([status, text]).toEqual(["unverified", expect.not.stringMatching(/^- /m)]);
});

test("a number picks among the matches of a selector", async () => {
  const page = await web.show(`<button data-hit=1>Go</button><button data-hit=2>Go</button>${LOG}`);
  await verified(page, [["click", { target: "css:button #2" }]]);
  expect((await page.call("click", { target: "css:button #3" })).text).toMatch(/^refused \(not-found\)/);
  expect(await page.evaluate("hits")).toEqual(["2"]);
});

test("a tab whose listeners have been listed survives its next garbage collection", async () => {
  const page = await web.show(`<input id=note aria-label=Note>
    <script>document.querySelector("input").onkeydown = () => {}</script>`);
  const collect = "for (let i = 0; i < 3e6; i++) window.junk = [i, {}]";
  await page.evaluate(collect);
  await page.call("snapshot");
  void page.evaluate(collect).catch(() => {});
  expect((await page.call("snapshot")).text).toContain('textbox "Note"');
});

test("text of no size is no part of a neighbour's name", async () => {
  const page = await web.show(
    `${STYLE}<p>Swatches <span style="font-size: 0">secret</span></p><div><i style="cursor: pointer"></i></div>`,
  );
  expect((await page.call("snapshot")).text).toContain('generic "beside Swatches"');
});
