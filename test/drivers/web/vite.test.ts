import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { BUGS, startShop } from "../../support/shop.ts";
import { useWeb } from "../../support/web.ts";

const web = useWeb();
let shop: Awaited<ReturnType<typeof startShop>>;
beforeAll(async () => {
  shop = await startShop();
});
afterAll(() => shop?.stop());

test.each(Object.entries(BUGS))("the reply to %s names its bug", async (target, { cause, at = "" }) => {
  const { text } = await (await web.visit(shop.url)).call("click", { target });
  expect(text).toMatch(/^failed/);
  expect(text).toContain(cause);
  expect(text).toContain(at);
  expect(text.length, text).toBeLessThan(900);
});

test("a minified build is located through its source map", async () => {
  const built = await startShop(true);
  onTestFinished(built.stop);
  const page = await web.visit(built.url);
  expect((await page.call("click", { target: "Add" })).status).toBe("verified");
  expect((await page.call("click", { target: "Total" })).text).toContain(BUGS.Total.at);
});

test("the log has what an edit broke, and loses it when the edit is mended", async () => {
  const page = await web.visit(shop.url);
  const log = async () => (await page.call("logs")).text;
  await expect.poll(log, { timeout: 20_000 }).toContain("[vite] connected");
  const file = join(shop.root, "src/cart.ts");
  const good = readFileSync(file, "utf8");
  writeFileSync(file, `${good}\nconst rate: number = taxRate();\n`);
  await expect
    .poll(log, { timeout: 20_000 })
    .toMatch(/uncaught "ReferenceError: taxRate is not defined" at "\/src\/cart\.ts:15:/);
  writeFileSync(file, `${good}\nconst = ;\n`);
  await expect.poll(log, { timeout: 20_000 }).toMatch(/500 in \d+ ms "GET \/src\/cart\.ts|error "\[vite\] Internal/);
  writeFileSync(file, good);
  await expect.poll(log, { timeout: 20_000 }).not.toMatch(/taxRate|500 in|Internal/);
});
