/** What the browser itself shows: its print preview, its PDF viewer, and a page that it has zoomed. */
import { mkdir, mkdtemp, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startBrowser } from "../../support/browser.ts";
import { startHeaded } from "../../support/headed.ts";
import { useWeb } from "../../support/web.ts";

const web = useWeb();

function pdfWith(text: string): string {
  const stream = `BT /F1 28 Tf 60 700 Td (${text}) Tj ET`;
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    "<</Type/Pages/Kids[3 0 R]/Count 1>>",
    "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R/Resources<</Font<</F1 5 0 R>>>>>>",
    `<</Length ${stream.length}>>\nstream\n${stream}\nendstream`,
    "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
  ];
  return `%PDF-1.4\n${objects.map((each, index) => `${index + 1} 0 obj\n${each}\nendobj\n`).join("")}trailer<</Root 1 0 R>>\n%%EOF`;
}

test("a PDF is a document of its origin", { timeout: 120_000 }, async () => {
  const page =
    await web.show(`<button onclick="location = window.URL.createObjectURL(new Blob([pdf], { type: 'application/pdf' }))">View</button>
    <script>var pdf = ${JSON.stringify(pdfWith("Receipt total 4821 crowns"))}</script>`);
  expect((await page.call("click", { target: "View" })).text).toMatch(/^verified/);
  await expect
    .poll(async () => (await page.call("snapshot")).text, { timeout: 40_000 })
    .toMatch(/button "Download"[\s\S]*4821 crowns/);
  expect((await page.call("screenshot")).text).not.toMatch(/blacked out/);
});

test("the print preview is a dialog that can be cancelled", { timeout: 180_000 }, async () => {
  const { browser, site, deskhand } = await startHeaded();
  const tab = await browser.open(
    site.page(`<title>Ticket</title><button onclick="prints++; print()">Print</button><script>var prints = 0</script>
    <button onclick="navigator.geolocation.getCurrentPosition(() => {})">Locate</button>
`),
  );
  const window = `t${tab.targetId.slice(0, 6).toLowerCase()}`;
  const click = async (target: string) =>
    (await deskhand.call("click", { app: browser.app, window, target, timeout: 50_000 })).text;
  expect(await click("Print")).toMatch(/^verified[\s\S]*dialog "Print preview"/);
  expect(await click("Locate")).toMatch(/^refused \(covered\).*Print preview/);
  expect(await click("Cancel")).toMatch(/^verified/);
  expect(await tab.evaluate("prints")).toBe(1);
  expect(await click("Locate")).not.toMatch(/^refused/);
});

test("what the browser asks the user is named, and what it has decided is not", { timeout: 180_000 }, async () => {
  const { browser, site, deskhand } = await startHeaded();
  const login = `${site.other}/api?status=401&login`;
  const passkey = "{ publicKey: { challenge: new Uint8Array(16) } }";
  const url = site.page(
    `<button onclick="navigator.geolocation.getCurrentPosition(() => this.after('Found'))">Locate</button>
    <button onclick="Notification.requestPermission().then((answer) => this.after(answer))">Notify</button>
    <button onclick="navigator.clipboard.readText().then(() => this.after('Pasted'))">Paste</button>
    <button onclick="navigator.credentials.get(${passkey})">Sign in</button><a href="${login}">Staff</a>
    <button onclick="this.disabled = true; this.after('Loading'); fetch('${login}')">Report</button>`,
    site.other,
  );
  const call = async (verb: string, args: object) =>
    (await deskhand.call(verb, { app: browser.app, timeout: 50_000, ...args })).text;
  const { targetId } = await browser.open(url);
  const click = (target: string) => call("click", { target, window: `t${targetId.slice(0, 6).toLowerCase()}` });
  expect(await click("Locate")).toMatch(/^verified[\s\S]*asking the user whether the page may know their location/);
  expect(await click("Notify")).toMatch(/^verified[\s\S]*asking the user whether the page may show notifications/);
  await browser.send("Browser.grantPermissions", { permissions: ["clipboardReadWrite"], origin: site.other });
  expect(await click("Paste")).toMatch(/^verified(?![\s\S]*asking)[\s\S]*Pasted/);
  expect(await click("Staff")).toMatch(/^failed[\s\S]*asking the user for a user name and a password/);
  expect(await call("open", { url: login })).toMatch(/^failed[\s\S]*asking the user for a user name and a password/);
  const second = await browser.open(url);
  expect(await call("click", { target: "Sign in", window: `t${second.targetId.slice(0, 6).toLowerCase()}` })).toMatch(
    /^verified[\s\S]*asking the user for a passkey/,
  );
  const third = await browser.open(url);
  expect(await call("click", { target: "Report", window: `t${third.targetId.slice(0, 6).toLowerCase()}` })).toMatch(
    /^unverified[\s\S]*asking the user for a user name and a password/,
  );
  const asksAtOnce = site.page("<h1>Map</h1><script>navigator.geolocation.watchPosition(() => {})</script>");
  const named = /^verified[\s\S]*asking the user whether the page may know their location/;
  expect(await call("open", { url: asksAtOnce, window: "new" })).toMatch(named);
  expect(await call("open", { url: site.page(`<a href="${asksAtOnce}">Map</a>`) })).not.toMatch(/asking/);
  expect(await call("click", { target: "Map" })).toMatch(named);
});

test.each([1.1, 1.25])("a picture's point is clicked at a zoom of %s", { timeout: 120_000 }, async (zoom) => {
  const profile = await mkdtemp(join(tmpdir(), "deskhand-zoom-"));
  await mkdir(join(profile, "Default"));
  const partition = { default_zoom_level: { x: Math.log(zoom) / Math.log(1.2) } };
  await writeFile(join(profile, "Default/Preferences"), JSON.stringify({ partition }));
  const browser = await startBrowser({ profile });
  onTestFinished(() => browser.stop());
  const tab = await browser.open(
    web.site.page(
      `<button style="position: fixed; left: 500px; top: 300px; width: 20px; height: 20px" onclick="document.body.append('Hit')"></button>`,
    ),
  );
  expect(await tab.evaluate("devicePixelRatio")).toBeCloseTo(zoom);
  const aimed = { app: browser.app, window: `t${tab.targetId.slice(0, 6).toLowerCase()}`, timeout: 50_000 };
  const [, id, width] = /(s\d+), (\d+)x/.exec((await web.deskhand.call("screenshot", aimed)).text) ?? [];
  const scale = Number(width) / (await tab.evaluate("innerWidth"));
  const reply = await web.deskhand.call("click", {
    ...aimed,
    target: `${id}@${Math.round(510 * scale)},${Math.round(310 * scale)}`,
  });
  expect(reply.text).toMatch(/^verified[\s\S]*Hit/);
});
