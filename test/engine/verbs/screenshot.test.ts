import { readFileSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type Deskhand, OPEN } from "../../support/agent.ts";
import { type Site, startBrowser, startSite, type TestBrowser } from "../../support/browser.ts";
import { pictureOf, startPainted } from "../../support/pixels.ts";
import { useDesktop } from "../../support/stage.ts";

const COLOURS = ["#f00", "#0f0", "#00f", "#f0f", "#ff0"];
const PRESETS = ["none", "low", "medium", "high"];

const { desktop, deskhand: hand } = await useDesktop({ screen: "2400x1400x24" });

/**
 * Finds a dot in each kind of picture, clicks its middle, and returns how far from the dot's true middle each press
 * landed.
 */
async function misses(
  place: object,
  dots: Map<string, number[]>,
  presses: () => Promise<number[][]>,
  more: object[] = [],
) {
  const shoot = (args: object) => hand.call("screenshot", { ...place, ...args });
  const pictures = [];
  for (const args of [...PRESETS.map((preset) => ({ preset })), ...more]) pictures.push(await shoot(args));
  const manifest = (await shoot({ tiles: "2x2", preset: "high" })).text;
  for (const [tile] of manifest.matchAll(/^s\d+/gm)) pictures.push(await hand.call("screenshot", { tile }));
  const distances = [];
  for (const [index, reply] of pictures.entries()) {
    const { id, find } = await pictureOf(reply);
    const colour = [...COLOURS.slice(index % 5), ...COLOURS].find((each) => find(each).count > 9) as string;
    const { x, y } = find(colour);
    const target = `${id}@${x.toFixed(1)},${y.toFixed(1)}`;
    const clicked = await hand.call("click", { ...place, target, foreground: true, timeout: 30_000 });
    const landed = await presses();
    expect(landed, clicked.text).toHaveLength(index + 1);
    distances.push(
      Math.max(...[0, 1].map((axis) => Math.abs(Number(landed[index]?.[axis]) - Number(dots.get(colour)?.[axis])))),
    );
  }
  return distances;
}

describe("points land within a pixel", () => {
  test.each([
    { scale: 1, args: ["--size", "2200,900"] },
    { scale: 1, args: ["--size", "1000,700", "--frameless"] },
    { scale: 2, args: ["--size", "700,400"] },
    { scale: 2, args: ["--size", "1100,500", "--at", "20,30", "--frameless"] },
  ])("in a native window at scale $scale with $args", { timeout: 180_000 }, async ({ scale, args }) => {
    const painted = await startPainted(desktop, { scale, args: ["--dots", ...args] });
    const dots = new Map<string, number[]>(painted.values("dot").map(([colour, ...place]) => [colour, place]));
    const more = [
      { region: "30,20,900,500", maxWidth: 640 },
      { app: undefined, display: 1 },
    ];
    const distances = await misses({ app: painted.app }, dots, async () => painted.values("point"), more);
    await painted.stop();
    expect(distances).toHaveLength(10);
    expect(Math.max(...distances), String(distances)).toBeLessThanOrEqual(1);
  });

  test.each([1, 2])("in a scrolled page at scale %i", { timeout: 180_000 }, async (scale) => {
    const [browser, site] = await Promise.all([
      startBrowser({ args: [`--force-device-scale-factor=${scale}`] }),
      startSite(),
    ]);
    const places = [
      [70, 50],
      [1150, 90],
      [500, 240],
      [130, 560],
      [1100, 520],
    ];
    const html = places.map(
      ([x = 0, y = 0], index) => `<i style="left: ${x - 8}px; top: ${y + 292}px; background: ${COLOURS[index]}"></i>`,
    );
    const tab = await browser.open(
      site.page(`<style>i { position: absolute; width: 16px; height: 16px }</style><body style="height: 3000px"><p style="position: fixed; top: 300px; left: 700px">Dots <b></b></p>${html.join("")}
        <script>var presses = []; onpointerdown = (event) => document.querySelector("b").append(presses.push([event.clientX, event.clientY])); scrollTo(0, 300)</script>`),
    );
    const dots = new Map(COLOURS.map((colour, index) => [colour, places[index] as number[]]));
    const distances = await misses({ app: browser.app }, dots, () => tab.evaluate("presses"));
    await Promise.all([browser.stop(), site.stop()]);
    expect(distances).toHaveLength(8);
    expect(Math.max(...distances), String(distances)).toBeLessThanOrEqual(1);
  });
});

describe("a window's picture", () => {
  let painted: Awaited<ReturnType<typeof startPainted>>;
  const shoot = (args: object = {}) => hand.call("screenshot", { app: painted.app, ...args });

  beforeAll(async () => {
    painted = await startPainted(desktop, { args: ["--size", "2200,1100", "--widgets"], tree: true });
  });
  afterAll(() => painted?.stop());

  test.each([
    [{}, "jpeg", 1280, 640],
    [{ preset: "none" }, "png", 2200, 1100],
    [{ preset: "low" }, "jpeg", 2048, 1024],
    [{ preset: "high" }, "jpeg", 800, 400],
    [{ preset: "high", maxWidth: 4000, format: "webp" }, "webp", 2200, 1100],
    [{ region: "2100,1000,500,500" }, "jpeg", 100, 100],
  ])("with %o is a %s of %ix%i", async (args, format, width, height) => {
    const { image, text } = await shoot(args);
    expect(await sharp(image?.data).metadata()).toMatchObject({ format, width, height });
    expect([image?.mimeType, text]).toEqual([`image/${format}`, expect.stringContaining(`${width}x${height}`)]);
  });

  test("shows one element, draws refs, comes with a snapshot, and is written to a file by the CLI", async () => {
    const element = await pictureOf(await shoot({ target: "Real" }));
    expect([element.width < 120, element.height < 50]).toEqual([true, true]);
    const marked = await shoot({ marks: true, preset: "none", region: "0,200,200,80" });
    expect(marked.text).toMatch(/\nbutton "Real" e\d+/);
    expect((await pictureOf(marked)).at(60, 20)).toEqual([200, 0, 60]);
    expect((await hand.call("snapshot", { app: painted.app, screenshot: true })).image?.mimeType).toBe("image/jpeg");
    const out = join(hand.home, "picture.png");
    expect((await hand.cli("screenshot", painted.app, "--preset", "none", "--out", out)).code).toBe(0);
    expect((await sharp(readFileSync(out)).metadata()).width).toBe(2200);
  });

  test.each([
    [{ region: "1,2,3" }, "not a region"],
    [{ region: "5000,0,10,10" }, "outside the window"],
    [{ tiles: "9x9" }, "1 to 64 tiles"],
    [{ tile: "s999999" }, "no picture s999999"],
    [{ display: 1 }, "cannot both be given"],
    [{ app: undefined, display: 7 }, "no display 7"],
    [{ app: undefined, marks: true }, "marks needs app"],
  ])("with %o is refused", async (args, why) => {
    expect((await shoot(args)).text).toMatch(new RegExp(`^refused.*${why}`));
  });

  test("belongs to its session", async () => {
    const { id } = await pictureOf(await shoot());
    const hover = (caller: Deskhand["call"]) => caller("hover", { app: painted.app, target: `${id}@900,500` });
    expect((await hover((await hand.connect("Another")).call)).code).toBe("stale");
    expect((await hover(hand.call)).code).toBe("needs-foreground");
  });
});

describe("what may not be seen", () => {
  const fill = (name: string, colour: string, at: string) =>
    startPainted(desktop, { name, args: ["--fill", colour, "--at", at, "--title", `Title of ${name}`] });

  test("is black in a picture of the display, also while it moves", async () => {
    const apps = [
      await fill("keepassxc", "#f0f", "100,100"),
      await fill("stranger", "#ff0", "1200,100"),
      await fill("banned", "#00f", "1200,700"),
      await fill("friend", "#0f0", "400,200"),
    ];
    hand.configure({ allowApps: ["friend", "keepassxc", "banned"], denyApps: ["banned"] });
    const reply = await hand.call("screenshot", { preset: "none", ocr: true });
    const { id, find, at } = await pictureOf(reply);
    expect(["#f0f", "#ff0", "#00f", "#0f0"].map((colour) => find(colour).count)).toEqual([0, 0, 0, 520 * 320]);
    expect(at(150, 150)).toEqual([0, 0, 0]);
    expect(reply.text).toMatch(/3 windows, among them of "stranger"\nshows window "Title of friend"/);
    expect(reply.text).not.toMatch(/keepass|banned|Title of stranger/);
    const clicked = await hand.call("click", { app: apps[3]?.app, target: `${id}@150,150`, foreground: true });
    expect(clicked.text).toMatch(/^refused.*not inside a window that it shows/);
    apps.push(await fill("bitwarden", "#f0f", "500,300"));
    const covered = await pictureOf(await hand.call("screenshot", { app: apps[3]?.app, preset: "none" }));
    expect(covered.find("#0f0").count).toBe(520 * 320);
    await apps[4]?.command("roam");
    for (let count = 0; count < 30; count++) {
      const what = [{ region: "0,0,1400,900" }, { region: "420,240,300,200" }, { app: apps[3]?.app }][count % 3];
      expect(
        (await pictureOf(await hand.call("screenshot", { ...what, format: "png", maxWidth: 700 }))).find("#f0f").count,
      ).toBe(0);
    }
    hand.configure(OPEN);
    await Promise.all(apps.map((app) => app.stop()));
  });

  describe("in a browser", () => {
    let browser: TestBrowser;
    let site: Site;

    beforeAll(async () => {
      const args = ["--disable-gpu", "--force-renderer-accessibility"];
      [browser, site] = await Promise.all([startBrowser({ headed: true, env: desktop.env, args }), startSite()]);
    });
    afterAll(() => Promise.all([browser?.stop(), site?.stop()]));

    test("a frame or a page of another site is black and is not read", async () => {
      const inner = site.page('<body style="background: #f0f; font-size: 30px">Balance 9000', site.other);
      const tab = await browser.open(
        site.page(`<body style="background: #0f0; font-size: 30px"><p>Welcome</p><iframe src="${inner}"></iframe>`),
      );
      const place = { app: browser.app, window: `t${tab.targetId.slice(0, 6).toLowerCase()}` };
      const seen = async (args: object) => {
        const reply = await hand.call("screenshot", { timeout: 40_000, ...args });
        const { find } = await pictureOf(reply);
        return { own: find("#0f0").count > 1_000, other: find("#f0f").count > 0, read: /Balance/.test(reply.text) };
      };
      await expect
        .poll(() => seen({ ...place, ocr: true }), { timeout: 50_000 })
        .toEqual({ own: true, other: true, read: true });
      hand.configure({ ...OPEN, allowOrigins: [site.origin] });
      expect(await seen({ ...place, ocr: true })).toEqual({ own: true, other: false, read: false });
      expect(await seen({})).toMatchObject({ other: false });
      await tab.goto(inner);
      expect(await seen({})).toMatchObject({ other: false });
      hand.configure(OPEN);
    });
  });
});
