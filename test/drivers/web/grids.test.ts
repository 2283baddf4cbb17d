import { expect, test } from "vitest";
import { useWeb } from "../../support/web.ts";

const web = useWeb();

test("a grid whose head has more parts than its body is still known to build only the rows in view", async () => {
  const page = await web.show(`<div role=grid id=grid style="height: 300px; overflow: auto"><div>
    <div style="position: sticky; top: 0"><span>Name</span><span>Price</span></div>
    <div><div id=body style="position: relative; height: 3000px"></div></div></div></div>
    <script>(grid.onscroll = () => {
      const first = Math.floor(grid.scrollTop / 30);
      body.innerHTML = Array.from({ length: 11 }, (_, step) => first + step).filter((index) => index < 100).map((index) =>
        '<div role=row style="position: absolute; height: 30px; top: ' + index * 30 + 'px">Item ' + index + "</div>").join("");
    })()</script>`);
  expect((await page.call("check", { target: "Item 60", absent: true })).text).toMatch(/^refused[\s\S]*unbuilt items/);
  expect((await page.call("hover", { target: "Item 60" })).text).toMatch(/healed: scrolled/);
});

test("a grid that numbers its rows says how many there are", async () => {
  const row = (index: number, role: string) =>
    `<div role=row aria-rowindex=${index}><span role=${role}>Item ${index}</span></div>`;
  const page = await web.show(
    `<div role=grid aria-rowcount=2001>${row(1, "columnheader")}<div role=rowgroup>${row(40, "gridcell")}${row(41, "gridcell")}</div></div>`,
  );
  expect((await page.call("snapshot")).text).toMatch(/grid .*\(rows 40-41 of 2001\)/);
});

test("a field whose title has become its name is still found by its placeholder", async () => {
  const page = await web.show(`<input placeholder=limit title="Required field">`);
  expect((await page.call("type", { target: "limit", text: "5" })).status).toBe("verified");
});
