/** What the inspector says of pages, in a browser at a scale of 2. */
import sharp from "sharp";
import { afterAll, afterEach, expect, test } from "vitest";
import * as feed from "../../src/protocol/inspector.ts";
import { centre } from "../../src/protocol/node.ts";
import { OPEN, startDeskhand } from "../support/agent.ts";
import { startBrowser, startSite } from "../support/browser.ts";
import { watch } from "./watch.ts";

const [browser, site, deskhand] = await Promise.all([
  startBrowser({ args: ["--force-device-scale-factor=2"] }),
  startSite(),
  startDeskhand(),
]);
const { app } = browser;
const closers: (() => unknown)[] = [];
afterEach(async () => {
  for (const close of closers.splice(0)) await close();
  deskhand.configure(OPEN);
});
afterAll(() => Promise.all([deskhand.stop(), browser.stop(), site.stop()]));

async function open(html: string) {
  const tab = await browser.open(site.page(html));
  closers.push(tab.close);
  return { ...tab, window: `t${tab.targetId.slice(0, 6).toLowerCase()}` };
}

async function inspect(subject: feed.Subject = {}) {
  const viewer = await watch(deskhand, subject);
  closers.push(() => viewer.peer.close());
  const row = async (name: string) => {
    await expect.poll(() => viewer.rows().some((each) => each.name === name)).toBe(true);
    return viewer.rows().find((each) => each.name === name) as any;
  };
  return { ...viewer, row };
}

test("while a card waits its own window and element are shown, and after a no nothing is marked", async () => {
  deskhand.configure({ ...OPEN, confirmDestructive: true });
  const shop = await open("<title>Shop</title><button>Buy now</button>");
  const notes = await open("<title>Notes</title><button onclick=\"this.after('Saved')\">Save</button>");
  const user = await deskhand.approver();
  closers.push(user.close);
  const { shown, row, last } = await inspect();
  await deskhand.call("click", { app, window: notes.window, target: "Save" });
  await expect.poll(() => shown().acted).toBe((await row("Save")).key);
  const buying = deskhand.call("click", { app, window: shop.window, target: "Buy now" });
  const { key } = await row("Buy now");
  expect(shown()).toEqual({ window: expect.objectContaining({ title: "Shop" }), asked: { key } });
  await user.answer(user.seen[0].id, "deny");
  expect((await buying).code).toBe("denied");
  await expect
    .poll(() => [last().result?.status, shown().asked, shown().acted])
    .toEqual(["refused", undefined, undefined]);
});

test("a site that is being asked about is not shown, and nor is the window before it", async () => {
  const { window } = await open("<title>Private</title><p>Balance</p>");
  await deskhand.call("snapshot", { app, window });
  deskhand.configure({ allowApps: ["*"] });
  const user = await deskhand.approver();
  closers.push(user.close);
  const { shown } = await inspect();
  const reading = deskhand.call("snapshot", { app, window });
  await expect.poll(shown).toEqual({ fault: expect.stringMatching(/is shown once you have agreed/), asked: {} });
  await user.answer(user.seen[0].id, "session");
  await reading;
  await expect.poll(() => shown().window?.title).toBe("Private");
});

test("a copied target means its element, on a scrolled page and with a twin in another tab", async () => {
  const list = (title: string) =>
    `<title>${title}</title><style>button{display:block;height:200px}</style>${Array.from({ length: 30 }, (_, index) => `<button onclick="log.push(${index + 1});this.style.color='red'">Add</button>`).join("")}<script>log=[]</script>`;
  const first = await open(list("First"));
  await first.evaluate("document.querySelectorAll('button')[10].scrollIntoView()");
  const { peer, rows, row } = await inspect({ app, window: first.window });
  await row("Add");
  const eleventh = rows().find(({ role, bounds }) => role === "button" && Math.abs(bounds?.y ?? 9) < 2) as any;
  const { target, lasting } = await peer.request(feed.targetOf, { key: eleventh.key });
  expect(lasting).toMatchObject({ window: "First", target: 'button "Add" #11' });
  const second = await open(list("Second"));
  await deskhand.call("snapshot", { app, window: second.window });
  await deskhand.call("click", { app, target });
  await deskhand.call("click", { ...lasting, app });
  expect([await first.evaluate("log"), await second.evaluate("log")]).toEqual([[11, 11], []]);
});

test("at a scale of 2 an outline lies on its element's pixels, and follows it with all included", async () => {
  const tab = await open(
    '<button style="position:fixed;left:300px;top:200px;width:80px;height:40px;background:#f00;color:#f00">Red</button>',
  );
  const { seen, row } = await inspect({ app, window: tab.window, all: true });
  const { x, y } = centre((await row("Red")).bounds);
  await expect.poll(() => seen.frames.at(-1)?.value).toBeDefined();
  const { jpeg, area } = seen.frames.at(-1).value;
  const { data, info } = await sharp(Buffer.from(jpeg, "base64")).raw().toBuffer({ resolveWithObject: true });
  const scale = info.width / area.width;
  const at = (Math.round((y - area.y) * scale) * info.width + Math.round((x - area.x) * scale)) * info.channels;
  expect([await tab.evaluate("devicePixelRatio"), data[at] > 240, data[at + 1] < 20]).toEqual([2, true, true]);
  // A change of a style sheet moves it, as a resize does, with no change to the document.
  await tab.evaluate(
    "{ const sheet = new CSSStyleSheet(); sheet.replaceSync('button{left:500px!important}'); document.adoptedStyleSheets = [sheet] }",
  );
  await expect.poll(async () => (await row("Red")).bounds.x).toBe(500);
});

test("a click in the picture finds what lies on top", async () => {
  const tab = await open(
    '<button>Under</button><div role=region aria-label=Banner style="position:fixed;inset:0;background:#eee"></div>',
  );
  const { peer, row } = await inspect({ app, window: tab.window });
  const [under, banner] = [await row("Under"), await row("Banner")];
  const keys = await peer.request(feed.keysAt, centre(under.bounds));
  expect([keys.includes(banner.key), keys.includes(under.key)]).toEqual([true, false]);
});

test("a search reaches past where the reading is cut", async () => {
  const cells = (index: number) =>
    Array.from({ length: 8 }, (_, cell) => `<td>Row ${index} cell ${cell}</td>`).join("");
  const tab = await open(
    `<table>${Array.from({ length: 3_000 }, (_, index) => `<tr>${cells(index + 1)}</tr>`).join("")}</table>`,
  );
  const { row } = await inspect({ app, window: tab.window, all: true, find: "row 2900 cell 3" });
  expect((await row("Row 2900 cell 3")).offscreen).toBe(true);
});
