/** A password that has gone into a page comes back nowhere. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { expect, test } from "vitest";
import * as inspector from "../../src/protocol/inspector.ts";
import { FIXTURES, type Page, useWeb } from "../support/web.ts";

const web = useWeb();
const HTML = readFileSync(join(FIXTURES, "secrets.html"), "utf8");

async function typed(password: string) {
  const page = await web.show(HTML);
  expect((await page.call("type", { target: "Password", text: password })).status).toBe("verified");
  return page;
}

/** Whether all of an element is black in a screenshot. */
async function isBlack(page: Page, id: string): Promise<boolean> {
  const { image } = await page.call("screenshot", { preset: "none" });
  const box = await page.evaluate(
    `(({ x, y, width, height }) => ({ left: x | 0, top: y | 0, width: width | 0, height: height | 0 }))(${id}.getBoundingClientRect())`,
  );
  const pixels = await sharp(image.data)
    .extract({ ...box, width: Math.min(box.width, 200) })
    .removeAlpha()
    .raw()
    .toBuffer();
  return pixels.every((value) => value === 0);
}

test("no search tells a right guess at a part of it from a wrong one", async () => {
  const page = await typed("Tr0ub4dor-horse");
  await page.call("click", { target: "Echo" });
  await page.evaluate("console.log('was Tr0ub4dor-horse'); history.replaceState(0, '', '?q=Tr0ub4dor-horse')");
  const searches = (guess: string): [string, object][] => [
    ["check", { contains: `password: ${guess}` }],
    ["check", { target: "css:output", contains: guess }],
    ["check", { target: guess, absent: true }],
    ["check", { url: `q=${guess}` }],
    ["snapshot", { find: guess }],
    ["logs", { find: guess }],
  ];
  const replies = (guess: string) =>
    Promise.all(searches(guess).map(async ([verb, args]) => (await page.call(verb, args)).text.replaceAll(guess, "")));
  expect(await replies("Tr0ub4dor")).toEqual(await replies("Tr0ub4dox"));
  for (const contains of ["Wrong password", "password: Tr0ub4dor-horse"])
    expect((await page.call("check", { contains })).status).toBe("ok");
});

test("a guess that looks like a cut text comes back the same whether or not it is right", async () => {
  await typed("Gr4vel-pit-nine");
  const page = await web.show("<input aria-label=Note>");
  const replies = async (first: string, second: string) => {
    await page.call("type", { target: "Note", text: "", mode: "replace" });
    await page.call("type", { target: "Note", text: first, mode: "append" });
    const assembled = await page.call("type", { target: "Note", text: `${second}…`, mode: "append" });
    const echoed = await page.call("click", { target: `${first}${second}e…` });
    return [assembled.text.includes(`"${first}${second}…"`), echoed.text.includes(`${first}${second}e…`)];
  };
  expect(await replies("Gr", "4v")).toEqual([true, true]);
  expect(await replies("Gr", "4x")).toEqual([true, true]);
});

test("the start of it stays hidden in a field that the page has filled, also once the agent has typed there", async () => {
  await typed("Qu1nce-jam-seven");
  const page = await web.show(`<input aria-label=Hint value="Qu1nce-jam-s…">`);
  const replies = [await page.call("snapshot"), await page.call("type", { target: "Hint", text: "!", mode: "append" })];
  for (const { text } of [...replies, await page.call("snapshot")]) expect(text).toMatch(/^(?!.*Qu1nce).*••••/s);
});

test("it is in no reply of any session, in no file and not in the inspector", async () => {
  const { peer } = await web.deskhand.user();
  const trees: unknown[] = [];
  for (const notice of [inspector.treeChanged, inspector.showingChanged])
    peer.on(notice as any, (sent) => void trees.push(sent));
  const other = await web.deskhand.connect("Other agent");
  const page = await typed("Xq7 marker&ü");
  const app = web.browser.app;
  const replies = [await page.call("click", { target: "Echo" }), await page.call("snapshot", { format: "html" })];
  expect(replies[0].text).toContain("Wrong password: ••••");
  replies.push(await other.call("apps", { app }), await other.call("snapshot", { app, window: page.window }));
  await peer.request(inspector.openInspector, null);
  await peer.request(inspector.inspect, { app, window: page.window });
  await expect.poll(() => JSON.stringify(trees), { timeout: 30_000 }).toMatch(/rows.*Wrong password/);
  const windows = await peer.request(inspector.listWindows, { app });
  replies.push(await page.call("click", { target: "css:output" }), await page.call("click", { target: "Sign in" }));
  expect(await page.evaluate("location.search")).toContain("marker");
  replies.push(await other.call("apps", { app }), await page.call("snapshot"));
  expect(replies.at(-2).text).toContain("key=••••");
  const timeline = await peer.request(inspector.openInspector, null);
  peer.close();
  const logs = readdirSync(join(web.deskhand.home, "logs")).map((name) =>
    readFileSync(join(web.deskhand.home, "logs", name), "utf8"),
  );
  expect(JSON.stringify([replies, trees, windows, timeline, logs])).not.toMatch(/marker|Xq7/);
});

test("one that the person typed stays hidden in a field that is swapped in", async () => {
  const page = await web.show(HTML);
  await page.evaluate(`p.value = "own-words-1"`);
  const replies = [await page.call("click", { target: "Swap" }), await page.call("snapshot")];
  expect(JSON.stringify(replies)).not.toContain("own-words");
  expect(await isBlack(page, "p")).toBe(true);
});

test("a picture is black where it shows, and nowhere else", async () => {
  const page = await typed("Shown-marker-2");
  expect(await isBlack(page, "p")).toBe(false);
  await page.call("click", { target: "Show" });
  await page.call("click", { target: "Echo" });
  expect([await isBlack(page, "p"), await isBlack(page, "out"), await isBlack(page, "document.forms[0].user")]).toEqual(
    [true, true, false],
  );
  expect((await page.call("screenshot", { ocr: true })).text).toMatch(
    /^(?![\s\S]*marker)[\s\S]*blacked out: a password/,
  );
});

test("its keys are not told, also when Tab leads into the field", async () => {
  const page = await web.show(HTML);
  const pressed = await page.call("press", { target: "User", keys: "a n n tab Z e b r a 4 2" });
  expect(await page.evaluate("p.value")).toBe("Zebra42");
  expect(pressed.text).not.toMatch(/e b r/);
  expect((await page.call("click", { target: "Echo" })).text).toContain("Wrong password: ••••");
});

test("a recipe does not store one from an address", async () => {
  const { call } = await web.deskhand.connect();
  const page = await web.show("<p>Start");
  const url = `${web.site.page("<p>In")}?user=ann&password=url%20marker`;
  const opened = await call("open", { app: web.browser.app, window: page.window, url });
  const saved = await call("recipe", { action: "save", name: "link" });
  expect(saved.status, saved.text).toBe("ok");
  expect(opened.text + saved.text + readFileSync(join(web.deskhand.home, "recipes/link.json"), "utf8")).not.toContain(
    "marker",
  );
});
