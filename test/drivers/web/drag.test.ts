import { expect, test } from "vitest";
import { useWeb } from "../../support/web.ts";

const web = useWeb();

test("a card that is dragged into another nameless column is an effect", async () => {
  const page = await web.show(`<h2>Todo</h2><div id=todo><div id=card draggable=true>Write</div><div>Ship</div></div>
    <h2>Done</h2><div id=done style="height: 80px" ondragover="event.preventDefault()" ondrop="this.append(card)"></div>`);
  expect((await page.call("drag", { target: "Write", to: "css:#done" })).text).toMatch(/^verified/);
  expect(await page.evaluate("card.parentNode.id")).toBe("done");
});

test("a new order is an effect also beside a live region that only one reading holds", async () => {
  const page = await web.show(`<div id=list><button id=wash>Wash</button><button id=dry>Dry</button>
    <div role=status style="position: fixed; top: -9px; height: 1px; overflow: hidden">Moved Wash</div></div>
    <script>dry.onpointerup = () => list.prepend(dry)</script>`);
  expect((await page.call("drag", { target: 'button "Wash"', to: 'button "Dry"' })).text).toMatch(/^verified/);
  expect(await page.evaluate("list.firstChild.id")).toBe("dry");
});
