import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { choose, enter, palette } from "../support/inspector.ts";
import { type Stage, sees } from "./stage.ts";

export function commands(stage: Stage) {
  test("Run an Action, Screenshot a Window and Open the Audit Log", async () => {
    const { page, form, toast } = stage;
    const clicks = form.values("Add").length;
    await palette(page, "Run an Action");
    await choose(page, /gtk3/i);
    await choose(page, /^click/);
    await enter(page, "click: target", "Add");
    await sees(toast(/Verified: clicked button "Add"/));
    expect(form.values("Add")).toHaveLength(clicks + 1);

    await palette(page, "Screenshot a Window");
    await choose(page, /gtk3/i);
    await sees(page.locator(".tab", { hasText: "screenshot.png" }));
    await palette(page, "Open the Audit Log");
    await sees(page.locator(".view-line", { hasText: '"event":"call"' }));
    await stage.command("workbench.action.closeAllEditors");
  });

  test("Check Permissions, Connect Another Client and the walkthrough", async () => {
    const { page, editor, toast } = stage;
    await palette(page, "Check Permissions");
    await choose(page, "the configuration and the approvals can be read");
    await palette(page, "Connect Another Client");
    await choose(page, "Gemini CLI");
    await sees(toast("Added Deskhand"));
    const written = JSON.parse(readFileSync(join(editor.home, ".gemini/settings.json"), "utf8"));
    expect(written.mcpServers.deskhand.args).toEqual(["mcp"]);
    await palette(page, "Get Started");
    await sees(page.getByText("Grant access to your apps"));
    await stage.command("workbench.action.closeAllEditors");
  });

  test("the inspector and a pause survive a killed helper and a reload of the window", async () => {
    const { ui, page, form, deskhand, status } = stage;
    await palette(page, "Inspect an App");
    await choose(page, /gtk3/i);
    await sees(ui.locator(".mat img"));
    await palette(page, "Pause All Agents");
    await sees(status.getByText("paused"));
    process.kill((await deskhand.user()).pid, "SIGKILL");
    await sees(ui.getByText("helper has stopped"));
    expect((await deskhand.call("snapshot", { app: form.app })).code).toBe("paused");
    await sees(ui.getByText("All agents are paused."));
    await sees(ui.locator(".mat img"));

    await stage.tab("Recipes");
    const reloaded = page.waitForEvent("load", { timeout: 120_000 });
    await stage.run(
      ({ vscode }) => void setTimeout(() => vscode.commands.executeCommand("workbench.action.reloadWindow"), 100),
    );
    await reloaded;
    await ui.locator(".mat img").waitFor({ timeout: 120_000 });
    expect(await ui.getByRole("tab", { selected: true }).innerText()).toBe("Recipes");
    await sees(status.getByText("paused"));
  });
}
