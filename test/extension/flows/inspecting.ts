import { expect, test } from "vitest";
import { startBrowser, startSite } from "../../support/browser.ts";
import { choose, enter, palette, setSideBarWidth } from "../support/inspector.ts";
import { type Stage, sees, seesNo } from "./stage.ts";

export function inspecting(stage: Stage) {
  const row = (text: string | RegExp) => stage.ui.getByRole("treeitem").filter({ hasText: text });
  const picture = () => stage.ui.locator(".mat img").getAttribute("src");

  async function inspectPage(html: string) {
    const [browser, site] = await Promise.all([startBrowser(), startSite()]);
    stage.later(async () => {
      await stage.button("Stay on this app").click();
      await Promise.all([browser.stop(), site.stop()]);
    });
    await browser.open(site.page(html));
    await palette(stage.page, "Inspect an App");
    await choose(stage.page, "Another…");
    await enter(stage.page, "Which app?", browser.app);
    await choose(stage.page, "Whichever is in front");
    return site;
  }

  test("the picture follows the app, and picking in it selects the element that was acted on", async () => {
    const { ui, page, form, button } = stage;
    await palette(page, "Show the Inspector");
    await stage.tab("Timeline");
    const agent = await stage.agent("Watched");
    await agent.call("snapshot", { app: form.app });
    await sees(ui.locator(".subject", { hasText: "Form GTK 3" }));
    const before = await picture();
    await agent.call("click", { app: form.app, target: "Add" });
    await expect.poll(picture).not.toBe(before);

    await ui.locator(".mat .outline.acted").click({ force: true });
    await sees(row("button Add").and(ui.locator('[aria-selected="true"]')));
    await button("Copy target").click();
    await sees(button("Copied"));
    expect(await page.evaluate(() => navigator.clipboard.readText())).toBe('button "Add"');

    const clicks = form.values("Add").length;
    await button("Click").click();
    await sees(ui.locator(".outcome", { hasText: 'verified: clicked button "Add"' }));
    expect(form.values("Add")).toHaveLength(clicks + 1);
  });

  test("hovering outlines, and the keyboard alone finds a field and types in it", async () => {
    const { ui, page, form } = stage;
    await row("button Add").hover();
    const box = (kind) => ui.locator(`.mat .outline.${kind}`).boundingBox();
    expect(await box("hovered")).toEqual(await box("acted"));
    await ui.getByRole("textbox", { name: "Search elements" }).fill("textbox name");
    await page.keyboard.press("Enter");
    await sees(ui.locator(".properties code", { hasText: 'textbox "Name"' }));
    const focused = () => ui.locator(":focus").getAttribute("aria-label");
    for (let tabs = 0; tabs < 10 && (await focused()) !== "New value"; tabs++) await page.keyboard.press("Tab");
    await page.keyboard.type("Zoë\n");
    await expect.poll(() => form.values("Name").at(-1)).toBe("Zoë");
    await ui.getByRole("textbox", { name: "Search elements" }).fill("");
  });

  test("the timeline has the client, the verdict, the evidence and both pictures, but no password", async () => {
    const { ui, form, button } = stage;
    const agent = await stage.agent("Logged");
    await agent.call("set", { app: form.app, target: "Agree", value: true });
    await agent.call("type", { app: form.app, target: "Secret", text: "swordfish-marker" });
    await stage.tab("Timeline");
    const call = ui.locator(".call", { hasText: "Agree" });
    await call.locator("[data-call]").click();
    expect(await call.innerText()).toMatch(/verified · [\d.]+ m?s · Logged.*~ checkbox "Agree".*checked/s);
    await call.getByRole("button", { name: /^After/ }).click();
    await button("Back to Live").click();
    await ui.locator("[data-call]", { hasText: "Secret" }).click();
    await sees(ui.locator(".call-details", { hasText: "type Secret" }));
    expect(await ui.locator("body").innerHTML()).not.toContain("marker");
  });

  test("every tab fits 280 pixels", async () => {
    await setSideBarWidth(stage.page, 280);
    await expect.poll(() => stage.ui.locator("body").evaluate((body) => body.clientWidth)).toBeLessThanOrEqual(280);
    for (const name of ["Elements", "Timeline", "Recipes", "Access"]) {
      await stage.tab(name);
      const sticksOut = (controls) => controls.filter((each) => each.getBoundingClientRect().right > innerWidth).length;
      expect(await stage.ui.locator("button, input, img").evaluateAll(sticksOut)).toBe(0);
    }
  });

  test("10,000 rows scroll and search with a screenful in the document, and a page's text stays text", async () => {
    const { ui, page, button } = stage;
    const markup = "<img src=/api?loaded onerror=alert(1)>";
    const buttons = Array.from({ length: 10_000 }, (_, index) => `<button>Item ${index + 1}</button>`).join("");
    const site = await inspectPage(
      `<style>button{display:block}</style><title>${markup}</title><h1>${markup.replace("<", "&lt;")}</h1>${buttons}`,
    );
    await sees(row(`heading ${markup}`));
    expect(await ui.locator("img:not([src^='data:'])").count()).toBe(0);
    const policy = await ui.locator("meta[http-equiv=Content-Security-Policy]").getAttribute("content");
    expect(policy).toMatch(/^default-src 'none'(?!.*unsafe)/);

    await button("Include what is out of view").click();
    await sees(ui.locator(".count", { hasText: /^10,0\d\d elements/ }));
    await ui.getByRole("tree").focus();
    await page.keyboard.press("End");
    await sees(row(/Item (?:999\d|10000)/).and(ui.locator('[aria-selected="true"]')));
    expect(await ui.getByRole("treeitem").count()).toBeLessThan(80);
    await ui.getByRole("textbox", { name: "Search elements" }).fill("item 7654");
    await sees(ui.locator(".count", { hasText: /^1 of/ }));
    await sees(row("Item 7654"));
    expect(site.requests.join()).not.toContain("loaded");
    await ui.getByRole("textbox", { name: "Search elements" }).fill("");
    await button("Include what is out of view").click();
  });

  test("a hidden inspector takes no pictures, and the editor tab shows the same calls", async () => {
    const { ui, page, form, command } = stage;
    await command("workbench.action.closeSidebar");
    await seesNo(page.locator("iframe.webview:visible"));
    const agent = await stage.agent("Unseen");
    await agent.call("click", { app: form.app, target: "Second" });
    await palette(page, "Open the Inspector in an Editor Tab");
    stage.later(() => command("workbench.action.closeAllEditors"));
    await sees(ui.locator(".mat img"));
    await stage.tab("Timeline");
    await ui.locator("[data-call]", { hasText: "Unseen" }).click();
    await sees(ui.locator(".call-details"));
    expect(await ui.locator(".moments").count()).toBe(0);
  });
}
