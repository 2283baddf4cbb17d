import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { FIXTURES, PATIENTLY, PYTHON, startStage } from "../../drivers/linux/support.ts";
import { useWeb } from "../../support/web.ts";

const web = useWeb();
let stage: Awaited<ReturnType<typeof startStage>>;
let studio: Awaited<ReturnType<typeof stage.launch>>;
const read = async (args: object) => (await studio.call("snapshot", args)).text;
const snapshot = () => read({});

beforeAll(async () => {
  stage = await startStage();
  studio = await stage.launch(PYTHON, [join(FIXTURES, "studio.py")], "Clear Layers");
});
afterAll(() => stage.stop());

test("the menu bar leads, and a dock shows only while its tab is the current one", async () => {
  await expect.poll(snapshot, PATIENTLY).not.toContain("Clear History");
  expect((await snapshot()).split("\n")[1]).toMatch(/^menubar/);
  await studio.call("click", { target: 'tab "History"', foreground: true, timeout: 50_000 });
  await expect.poll(snapshot, PATIENTLY).toMatch(/^(?!.*Clear Layers).*Clear History/s);
});

test("a long run of like controls is one line, and each can still be found and pressed", async () => {
  const text = await snapshot();
  expect(text).toMatch(/^ *1\d\d alike: button "Shade \d", .* and \d+ more: use find$/m);
  expect(text.length).toBeLessThan(1_500);
  expect(await read({ find: "Shade 117" })).toMatch(/button "Shade 117" e\d+/);
  await studio.call("click", { target: "Shade 117", timeout: 50_000 });
  await expect.poll(snapshot, PATIENTLY).toContain("Chose 117");
});

test("a dialog in front of the window leads its snapshot, and the dialog's names the window", async () => {
  await studio.call("click", { target: "menu:Help > Tips", foreground: true, timeout: 50_000 });
  const main = () => read({ window: "Studio" });
  await expect.poll(main, PATIENTLY).toMatch(/^ok: window "Studio".*\n\w+ "Tip of the day".*\n +button "Next tip"/);
  expect(await read({ window: "Tip of the day" })).toMatch(/1 other window: window "Studio" id \w+/);
});

test("in a page a dialog leads, and links and controls that share a name are not folded", async () => {
  const links = Array.from({ length: 50 }, (_, n) => `<a href="#${n}">Part ${n}</a>`).join("");
  const page = await web.show(
    `${links}${"<button>Buy</button>".repeat(50)}<div role=dialog aria-label=Cookies>Yes?</div>`,
  );
  const { text } = await page.call("snapshot");
  expect(text.split("\n")[1]).toMatch(/^dialog "Cookies"/);
  expect(text.match(/^(link|button) /gm)).toHaveLength(100);
});
