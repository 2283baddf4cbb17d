// npm run build && node test/extension/picture.ts   Makes the picture in the README from the real product.
import { join } from "node:path";
import sharp from "sharp";
import { inspectorIn, setSideBarWidth, setTheme } from "./support/inspector.ts";
import { startWorkbench } from "./support/workbench.ts";

const FILE = join(import.meta.dirname, "../../docs/inspector.png");
const app = "gnome-calculator";

const bench = await startWorkbench({ config: { allowApps: [app] } });
try {
  const { page, command, deskhand } = bench;
  await page.setViewportSize({ width: 1280, height: 900 });
  await setTheme(bench, "dark");
  await command("deskhand.show");
  await inspectorIn(page).getByText("No agent has used an app yet").waitFor();
  await setSideBarWidth(page, 310);
  const side = await page.locator("iframe.webview").getAttribute("name");
  await command("deskhand.openInEditor");
  const [sideBar, tab] = [inspectorIn(page, `[name="${side}"]`), inspectorIn(page, `:not([name="${side}"])`)];
  await tab.getByRole("tab", { name: "Timeline" }).click();

  const { call } = await deskhand.connect("My agent");
  await call("open", { app });
  await sideBar.getByRole("treeitem").first().waitFor();
  for (const key of ["1", "2", "×", "3", "4", "="]) await call("click", { app, target: `button "${key}"` });
  await tab.locator("[data-call]", { hasText: 'button "="' }).click();
  await tab.getByText("After", { exact: true }).waitFor();
  await sideBar.getByRole("treeitem").filter({ hasText: "textbox 408" }).waitFor();
  await page.mouse.move(0, 0);
  await sharp(await page.screenshot())
    .png({ palette: true, effort: 10 })
    .toFile(FILE);
  console.log(`Wrote ${FILE}`);
} finally {
  await bench.stop();
}
