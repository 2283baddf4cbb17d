import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { stopRecording } from "../../../src/protocol/recipes.ts";
import { choose, enter, palette } from "../support/inspector.ts";
import { type Stage, sees, seesNo } from "./stage.ts";

export function recipes(stage: Stage) {
  const files = () => {
    const folder = join(stage.deskhand.home, "recipes");
    return existsSync(folder) ? readdirSync(folder) : [];
  };

  test("a stretch of the timeline becomes a recipe that runs with a new value, opens, and is deleted", async () => {
    const { ui, page, form, button } = stage;
    await palette(page, "Show the Inspector");
    await stage.tab("Timeline");
    await button("Clear the timeline").click();
    await sees(ui.getByText("No calls yet"));
    const agent = await stage.agent("Teacher");
    await agent.call("click", { app: form.app, target: "Add" });
    await agent.call("type", { app: form.app, target: "Name", text: "Ann" });
    await agent.call("set", { app: form.app, target: "Large", value: true });
    await ui.locator("[data-call]", { hasText: "Large" }).click();
    await ui.locator("[data-call]", { hasText: "Name" }).click({ modifiers: ["Shift"] });
    await button("Save as Recipe").click();
    await enter(page, "Save 2 Calls", "greet");

    await ui.getByRole("button", { name: /^greet 2 steps/ }).click();
    await ui.locator(".run textarea").fill("Bob");
    await button("Run").click();
    await sees(ui.locator(".outcome", { hasText: /^verified/ }));
    expect(form.values("Name").at(-1)).toBe("Bob");

    await button("Edit greet").click();
    await sees(page.locator(".tab", { hasText: "greet.json" }));
    await stage.command("workbench.action.closeAllEditors");
    await button("Delete greet").click();
    await page.locator(".monaco-dialog-box").getByRole("button", { name: "Delete" }).click();
    await sees(ui.getByText("No recipes yet"));
    expect(files()).toEqual([]);
  });

  test("recording is plainly shown, and real pointer input becomes a recipe", async () => {
    const { ui, page, form, button, status } = stage;
    await palette(page, "Show the Inspector");
    await stage.tab("Recipes");
    await button("Record").click();
    await choose(page, /form-gtk3|gtk3/i);
    await sees(status.getByText(/recording/));
    stage.later(async () => (await stage.deskhand.user()).peer.request(stopRecording, null));
    await stage.deskhand.call("snapshot", { app: form.app });
    const place = await stage.deskhand.call("apps", { app: form.app });
    const [left, top] = (/ at (-?\d+),(-?\d+)/.exec(place.text) ?? []).slice(1).map(Number);
    await stage.tab("Elements");
    await ui.getByRole("treeitem").filter({ hasText: "button Add" }).click();
    const [x, y] = (/ at (\d+), (\d+)/.exec(await ui.locator(".properties").innerText()) ?? []).slice(1).map(Number);
    await stage.tab("Recipes");
    stage.desktop.launch("xdotool", ["mousemove", left + x + 8, top + y + 8, "click", 1].map(String));
    await sees(ui.locator(".banner", { hasText: /Recording .*: 1 step/ }));
    await button("Finish").click();
    await choose(page, "Save as a Recipe");
    await enter(page, "Save the Recording", "bump");
    await sees(ui.getByRole("button", { name: /^bump/ }));
    await seesNo(status.getByText(/recording/));
    expect(files()).toEqual(["bump.json"]);
  });
}
