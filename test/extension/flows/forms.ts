/** What the user types and runs by hand, on a page that logs what really reached it. */
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startBrowser, startSite } from "../../support/browser.ts";
import { choose, enter, palette } from "../support/inspector.ts";
import { type Stage, sees } from "./stage.ts";

const PAGE = `<title>Desk</title><textarea aria-label=Letter>Dear Ann,</textarea><textarea aria-label=Note></textarea>
<button onclick="this.remove()">Vanish</button><button onclick="log.push('posted');this.after('Posted')">Keep</button>
<p><button onclick="log.push(1);this.after('One')">Twin</button><button onclick="log.push(2);this.after('Two')">Twin</button>
<script>log = []</script>`;

export function forms(stage: Stage) {
  let browser;
  let site;
  let tab;
  const held = (name: string) => tab.evaluate(`document.querySelector("[aria-label=${name}]").value`);
  const row = (text: string) => stage.ui.getByRole("treeitem").filter({ hasText: text });
  const dialog = () => stage.page.locator(".monaco-dialog-box");

  beforeAll(async () => {
    [browser, site] = await Promise.all([startBrowser(), startSite()]);
    tab = await browser.open(site.page(PAGE));
  });
  afterAll(() => Promise.all([browser.stop(), site.stop()]));

  test("Type adds to a document and replaces it only when told twice, and a verdict outlasts its element", async () => {
    const { ui, page, button } = stage;
    await palette(page, "Show the Inspector");
    await (await stage.agent("Guide")).call("snapshot", { app: browser.app, window: "Desk" });
    await stage.tab("Elements");
    await row("textbox Letter").click();
    expect([await button("Append").isDisabled(), await button("Replace…").isDisabled()]).toEqual([true, true]);
    await ui.getByRole("textbox", { name: "Text", exact: true }).fill("\nHello");
    await button("Append").click();
    await expect.poll(() => held("Letter")).toBe("Dear Ann,\nHello");
    await button("Replace…").click();
    await stage.look("replace");
    expect(await held("Letter")).toBe("Dear Ann,\nHello");
    await button("Replace All").click();
    await expect.poll(() => held("Letter")).toBe("\nHello");

    await row("button Vanish").click();
    await button("Click").click();
    await row("button Vanish").waitFor({ state: "hidden" });
    await sees(ui.locator(".outcome", { hasText: 'verified: clicked button "Vanish"' }));
    await button("Dismiss the verdict").click();
  });

  test("the Run form keeps line breaks, values and its result, and no key runs it again", async () => {
    const { ui, page, button, deskhand } = stage;
    const write = (name: string) => {
      const steps = [
        { verb: "type", window: "Desk", target: "Note", text: `{{${name}}}`, mode: "replace" },
        { verb: "click", window: "Desk", target: "Keep" },
        { verb: "check", window: "Desk", target: "Never there", timeout: 200 },
      ];
      const recipe = { version: 1, app: browser.app, params: { [name]: {} }, steps };
      writeFileSync(join(deskhand.home, "recipes", "Note.json"), JSON.stringify(recipe));
    };
    const reread = async () => {
      await stage.command("workbench.action.closeSidebar");
      await page.locator("iframe.webview:visible").waitFor({ state: "hidden" });
      await stage.command("deskhand.show");
    };
    mkdirSync(join(deskhand.home, "recipes"), { recursive: true });
    write("body");
    await reread();
    await stage.tab("Recipes");
    await ui.getByRole("button", { name: /^Note 3 steps/ }).click();
    await ui.getByRole("textbox", { name: "body" }).fill("one\ntwo");
    await button("Run").click();
    await sees(button("Resume at Step 3"));
    expect(await held("Note")).toBe("one\ntwo");
    await ui.getByRole("textbox", { name: "body" }).press("Enter");
    await stage.tab("Timeline");
    await stage.tab("Recipes");
    expect(await ui.getByRole("textbox", { name: "body" }).inputValue()).toBe("one\ntwo\n");
    await stage.look("run");
    expect(await ui.locator(".outcome").innerText()).not.toMatch(/range|params|ask the user/i);

    write("text");
    await reread();
    await sees(ui.locator(".outcome", { hasText: /^failed/ }));
    expect(await tab.evaluate("log")).toEqual(["posted"]);
    await ui.getByRole("textbox", { name: "text" }).fill("three");
    await button("Start Again").click();
    await expect.poll(() => held("Note")).toBe("three");
    await sees(button("Resume at Step 3"));
  });

  test("saving shows every warning, and a name in another case is known to replace", async () => {
    const { ui, page, button } = stage;
    await stage.tab("Timeline");
    await button("Clear the timeline").click();
    await sees(ui.getByText("No calls yet"));
    const agent = await stage.agent("Saver");
    for (const text of ["a", "b", "c", "d"])
      await agent.call("type", { app: browser.app, window: "Desk", target: "Note", text, mode: "replace" });
    await ui.locator("[data-call]").nth(3).click();
    await ui
      .locator("[data-call]")
      .first()
      .click({ modifiers: ["Shift"] });
    await button("Save as Recipe").click();
    await page.locator(".quick-input-title", { hasText: "Save 4 Calls" }).waitFor();
    await page.locator(".quick-input-box input").fill("note");
    await sees(page.getByText('This replaces the recipe "Note".'));
    await page.keyboard.press("Enter");
    await sees(dialog().getByText(/It replaces a recipe of that name/));
    await stage.look("saved");
  });

  test("Run an Action refuses an empty target, offers the candidates, and asks where text goes", async () => {
    const { page, toast } = stage;
    const begin = async (verb: RegExp) => {
      await palette(page, "Run an Action");
      await choose(page, "Another…");
      await enter(page, "Which app?", browser.app);
      await choose(page, "Desk");
      await choose(page, verb);
    };
    await begin(/^click/);
    await enter(page, "click: target", "");
    await sees(page.getByText("This cannot be left empty."));
    await enter(page, "click: target", "Twin");
    await page.locator(".quick-input-list .monaco-list-row", { hasText: "Twin" }).nth(1).click();
    await sees(toast(/Verified: clicked button "Twin"/));
    expect((await tab.evaluate("log")).at(-1)).toBe(2);

    await begin(/^type/);
    await enter(page, "type: target", "Note");
    await enter(page, "type: text", "!");
    await choose(page, "Add to its end");
    await expect.poll(() => held("Note")).toBe("d!");
  });
}
