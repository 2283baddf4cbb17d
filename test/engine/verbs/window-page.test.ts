/** Seeing a page as its users do: `reload`, `emulate` and a `full` picture. */

import { join } from "node:path";
import sharp from "sharp";
import { expect, test } from "vitest";
import { OPEN } from "../../support/agent.ts";
import { project } from "../../support/builds.ts";
import { useWeb } from "../../support/web.ts";

const web = useWeb();
const STATE = `JSON.stringify([innerWidth, navigator.maxTouchPoints, /iPhone/.test(navigator.userAgent), matchMedia("(prefers-color-scheme: dark)").matches])`;

test("reload loads the page again, also at an address with a fragment", async () => {
  const page = await web.visit(
    `${web.site.page("<p id=n></p><script>n.append('Load ' + (sessionStorage.n = +(sessionStorage.n ?? 0) + 1))</script>")}#a`,
  );
  const reply = await page.call("window", { action: "reload" });
  expect(reply.status, reply.text).toBe("verified");
  expect(await page.evaluate("n.textContent")).toBe("Load 2");
});

test("emulating a phone in dark mode shows its layout, takes clicks, and ends with the session", async () => {
  const page =
    await web.show(`<meta name=viewport content="width=device-width"><style>@media (min-width: 500px) { button { display: none } }</style>
    <button style="margin: 300px 0 0 250px" onclick="this.textContent = 'Opened'">Menu</button>`);
  const usual = await page.evaluate(STATE);
  const { client, call } = await web.deskhand.connect();
  const place = { app: web.browser.app, window: page.window, timeout: 50_000 };
  const reply = await call("window", { ...place, action: "emulate", device: "iphone", colorScheme: "dark" });
  expect(reply.text).toMatch(/^verified.*393x852 with touch, dark.*\+ button "Menu"/s);
  expect(await page.evaluate(STATE)).toBe("[393,1,true,true]");
  expect((await call("click", { ...place, target: "Menu" })).text).toMatch(/^verified.*Opened/s);
  expect((await call("window", { ...place, action: "emulate", device: "toaster" })).code).toBe("bad-arguments");
  await client.close();
  await expect.poll(() => page.evaluate(STATE), { timeout: 10_000 }).toBe(usual);
});

test("a page that a phone zooms out says so, and still takes clicks", async () => {
  const page = await web.show(
    `<button style="margin: 900px 0 0 800px" onclick="this.textContent = 'Done'">Far</button>`,
  );
  const usual = await page.evaluate(STATE);
  expect((await page.call("window", { action: "emulate", device: "phone" })).text).toMatch(/^verified.*980 wide/s);
  expect((await page.call("click", { target: "Far" })).text).toMatch(/^verified.*Done/s);
  expect((await page.call("window", { action: "emulate", width: 600 })).text).toMatch(/^verified.*measures 600x/s);
  expect((await page.call("window", { action: "emulate" })).text).toMatch(/^verified: ended/);
  expect(await page.evaluate(STATE)).toBe(usual);
});

async function pixel(data: Buffer, top: number) {
  return [...(await sharp(data).extract({ left: 50, top, width: 1, height: 1 }).removeAlpha().raw().toBuffer())];
}

test("a full picture has all of a scrolled page or element, without the frames that are not approved", async () => {
  const other = web.site.page("<body style='background: blue'>").replace("127.0.0.1", "localhost");
  const page =
    await web.show(`<body style="margin: 0"><div role=img aria-label=Tall style="height: 2000px; background: linear-gradient(red 50%, lime 50%)"></div>
    <iframe src="${other}" style="display: block; border: 0; height: 200px"></iframe><script>scrollTo(0, 100)</script>`);
  web.deskhand.configure({ ...OPEN, allowOrigins: [await page.evaluate("location.origin")] });
  const whole = await page.call("screenshot", { full: true, preset: "none" });
  const cut = await page.call("screenshot", { target: "Tall" });
  const tall = await page.call("screenshot", { target: "Tall", full: true, preset: "none" });
  web.deskhand.configure(OPEN);
  expect(whole.text).toMatch(/^ok: s\d+, \d+x2200.*blacked out: 1 frame/s);
  expect(await Promise.all([5, 1900, 2100].map((top) => pixel(whole.image?.data as Buffer, top)))).toEqual([
    [255, 0, 0],
    [0, 255, 0],
    [0, 0, 0],
  ]);
  expect(cut.text).toContain("only the part of it that is in view");
  expect(tall.text).toMatch(/^ok: s\d+, \d+x2000/);
  expect(await page.evaluate("scrollY")).toBe(100);
});

test("an upload takes several files, with no card from a folder in allowFiles", async () => {
  const folder = project();
  const page = await web.show("<input id=files type=file multiple aria-label=Files>");
  const value = ["invoicer.py", "planner.py"].map((name) => join(folder, name));
  const script = { language: "javascript", source: "files.files.length" };
  expect((await page.call("set", { target: "Files", value })).code).toBe("not-approved");
  web.deskhand.configure({ ...OPEN, allowFiles: [folder], allowScripts: [await page.evaluate("location.origin")] });
  const [chosen, counted] = [await page.call("set", { target: "Files", value }), await page.call("script", script)];
  web.deskhand.configure(OPEN);
  expect([chosen.status, counted.status], chosen.text).toEqual(["verified", "ok"]);
  expect(chosen.text).toContain('holds "invoicer.py, planner.py"');
  expect(await page.evaluate("[...files.files].map(({ name }) => name).join()")).toBe("invoicer.py,planner.py");
});
