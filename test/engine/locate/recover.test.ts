import { afterAll, beforeAll, expect, test } from "vitest";
import { type Deskhand, startDeskhand } from "../../support/agent.ts";
import { type Site, startBrowser, startSite, type TestBrowser, type TestTab } from "../../support/browser.ts";
import { refOf } from "../../support/pixels.ts";
import { LOST, RECOVERABLE, STAGE, type Staged } from "./changes.ts";

let browser: TestBrowser;
let site: Site;
let hand: Deskhand;
let tab: TestTab;

beforeAll(async () => {
  [browser, site, hand] = await Promise.all([startBrowser(), startSite(), startDeskhand()]);
  tab = await browser.open("about:blank");
});
afterAll(() => Promise.all([hand?.stop(), browser?.stop(), site?.stop()]));

const call = (verb: string, args: object) =>
  hand.call(verb, { app: browser.app, window: `t${tab.targetId.slice(0, 6).toLowerCase()}`, timeout: 45_000, ...args });

async function stage({ html, seen, target = "REF", change }: Staged) {
  await tab.goto(site.page(STAGE + html));
  const ref = seen ? refOf((await call("check", { target: seen })).text, "found ") : "";
  await tab.evaluate(change);
  const reply = await call("click", { target: target.replace("REF", ref) });
  return { ...reply, presses: await tab.evaluate("presses") };
}

test.each(Object.entries(RECOVERABLE))("heals: %s", async (_, staged) => {
  const { text, status, presses } = await stage(staged);
  expect(presses, text).toEqual(["right"]);
  expect(status, text).toBe("verified");
  if (staged.says) expect(text).toMatch(staged.says);
});

test.each([
  ["evenly", "index", 8765, 4],
  ["unevenly", "index * index", 7000 ** 2, 30],
])("a far row of a list that is numbered %s takes few turns", async (_, number, wanted, most) => {
  const list = `virtualList(10000, (index) => "Order " + ${number}, "Order ${wanted}")`;
  const change = `${list}; var turns = 0; $("[role=list]").onscrollend = () => turns++`;
  const { text, presses } = await stage({
    html: "<main></main>",
    target: `listitem "Order ${wanted}" > button`,
    change,
  });
  expect(presses, text).toEqual(["right"]);
  expect(await tab.evaluate("turns")).toSatisfy((turns: number) => turns > 1 && turns <= most);
});

test.each(Object.entries(LOST))("presses nothing: %s", async (_, staged) => {
  const { text, status, presses } = await stage(staged);
  expect(presses, text).toEqual([]);
  expect(status, text).toBe("refused");
  if (staged.says) expect(text).toMatch(staged.says);
});
