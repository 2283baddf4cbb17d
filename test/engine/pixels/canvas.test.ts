import { join } from "node:path";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { type Deskhand, startDeskhand } from "../../support/agent.ts";
import { type Site, startBrowser, startSite, type TestBrowser, type TestTab } from "../../support/browser.ts";
import { refOf } from "../../support/pixels.ts";

let browser: TestBrowser;
let site: Site;
let hand: Deskhand;
let tab: TestTab;

beforeAll(async () => {
  [browser, site, hand] = await Promise.all([
    startBrowser(),
    startSite({ own: join(import.meta.dirname, "../../fixtures/pixels") }),
    startDeskhand(),
  ]);
});
afterEach(() => tab.close());
afterAll(() => Promise.all([hand?.stop(), browser?.stop(), site?.stop()]));

async function visit(url: string) {
  tab = await browser.open(url);
  const window = `t${tab.targetId.slice(0, 6).toLowerCase()}`;
  return (verb: string, args: object = {}) => hand.call(verb, { app: browser.app, window, timeout: 30_000, ...args });
}

const game = (noise = "") => visit(`${site.origin}/own/canvas.html?${noise}`);

test("a page that is one canvas is read, clicked, typed into and checked", async () => {
  const call = await game();
  const { text } = await call("snapshot");
  expect(text).toMatch(/canvas e\d+\n {2}text "Score" e\d+ \(from pixels\)/);
  expect((await call("click", { target: "Score" })).text).toMatch(/^verified.*~ text "Points: 5"/s);
  expect((await call("click", { target: refOf(text, '"Score"') })).text).toMatch(/^verified.*"Points: 10"/s);
  expect((await call("click", { target: "Lamp" })).text).toMatch(/^verified.*pixels changed within 300,105,36,36/s);
  expect((await call("type", { target: "Player name", text: "Ada 7" })).text).toMatch(/^verified.*"Ada 7"/s);
  expect((await call("click", { target: "Slow", expect: { target: "Points: 11" } })).status).toBe("verified");
  expect((await call("check", { target: "Points: 11", timeout: 0 })).status).toBe("ok");
  expect(await tab.evaluate("state")).toEqual({
    score: 11,
    lamp: true,
    name: "Ada 7",
    presses: ["Score", "Score", "Lamp", null, "Slow"],
  });
});

test("text is typed at a drawn point, of the window or of a picture", async () => {
  for (const inPicture of [false, true]) {
    const call = await game();
    const [picture = ""] = inPicture ? (/\bs\d+/.exec((await call("screenshot", { preset: "none" })).text) ?? []) : [];
    expect((await call("type", { target: `${picture}@280,217`, text: "Ada 7" })).text).toMatch(/^verified.*"Ada 7"/s);
    expect(await tab.evaluate("[state.name, state.presses]")).toEqual(["Ada 7", [null]]);
  }
});

test("typed text that is cut short is not verified", async () => {
  const call = await game();
  expect((await call("type", { target: "Player name", text: "Wolfgang Amadeus" })).status).toBe("unverified");
  expect(await tab.evaluate("state.name")).toBe("Wolfgang Ama");
});

test("focus rings, hover looks and a late tooltip verify nothing", async () => {
  const call = await game();
  for (const target of ["Dead", "Tip", "@700,300"])
    expect((await call("click", { target })).text).toMatch(/^unverified \(no-effect\)/);
});

test.each(["clock&counter", "spinner&ball", "jumper", "blinker", "stars"])(
  "with %s moving, a dead button is unverified and a live one verified",
  async (noise) => {
    const call = await game(noise);
    expect((await call("click", { target: "Dead" })).text).toMatch(/^unverified \(no-effect\)/);
    expect((await call("click", { target: "Score" })).text).toMatch(/^verified.*"Points: 5"/s);
    expect(await tab.evaluate("state.presses")).toEqual(["Dead", "Score"]);
  },
);

test("a real button is verified by what it draws on a canvas, and not by its own look over one", async () => {
  const call = await visit(
    site.page(`<button onclick="c.getContext('2d').fillRect(40, 40, 80, 80)">Plot</button>
      <style>button:hover, button:focus { background: red }</style>
      <button style="position: absolute; left: 200px; top: 200px; padding: 20px">Idle</button>
      <canvas id="c" width="400" height="300"></canvas>`),
  );
  expect((await call("click", { target: "Idle" })).status).toBe("unverified");
  expect((await call("click", { target: "Plot" })).status).toBe("verified");
});

test("other calls are answered while text is being read", async () => {
  const call = await visit(
    site.page(`<canvas id="c" width="1200" height="640"></canvas><script>
      const pen = c.getContext("2d");
      pen.font = "15px serif";
      for (let line = 0; line < 30; line++) pen.fillText("The quick brown fox jumps over the lazy dog " + line, 9, 20 + line * 21);
    </script>`),
  );
  let done = false;
  const reading = call("snapshot", { timeout: 50_000 }).finally(() => (done = true));
  let answered = 0;
  for (; !done; answered++) expect((await hand.call("apps", { app: browser.app })).status).toBe("ok");
  expect((await reading).text).toContain("lazy dog 29");
  expect(answered).toBeGreaterThan(30);
});
