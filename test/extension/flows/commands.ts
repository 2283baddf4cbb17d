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

  test("the self-test can be cancelled, and its report opens as a page", async () => {
    const { page, toast } = stage;
    await stage.command("workbench.action.closeSidebar");
    stage.later(() => stage.command("workbench.action.closeAllEditors"));
    await palette(page, "Run the Self-Test");
    await page.locator(".monaco-dialog-box").getByRole("button", { name: "Continue" }).click();
    await toast("self-test").getByRole("button", { name: "Cancel" }).click();
    await sees(page.locator(".tab", { hasText: "Preview deskhand-selftest.md" }));
    const report = page.locator("iframe.webview.ready:visible").last().contentFrame().frameLocator("#active-frame");
    await sees(report.getByRole("heading", { name: "Deskhand self-test" }));
    await sees(report.getByText(/The self-test ran to its end: it was cancelled/));
  });

  test("two windows of one editor are two agents, and Stop holds only its own", async () => {
    const { ui, page, form } = stage;
    const agents = [await stage.agent("Visual Studio Code"), await stage.agent("Visual Studio Code")];
    const look = async () =>
      (await Promise.all(agents.map(({ call }) => call("snapshot", { app: form.app })))).map(({ status }) => status);
    await look();
    await palette(page, "Show the Inspector");
    await ui
      .getByRole("button", { name: /^Stop Visual Studio Code \(\w{4}\)$/ })
      .first()
      .click();
    await sees(ui.getByRole("button", { name: /^Resume Visual/ }));
    expect((await look()).sort()).toEqual(["ok", "refused"]);
    await ui.getByRole("button", { name: /^Resume Visual/ }).click();
    await expect.poll(look).toEqual(["ok", "ok"]);
  });

  test("the inspector, a pause and a recording survive a killed helper and a reload of the window", async () => {
    const { ui, page, form, deskhand, status } = stage;
    await palette(page, "Inspect an App");
    await choose(page, /gtk3/i);
    await sees(ui.locator(".mat img"));
    await palette(page, "Pause All Agents");
    await sees(status.getByText("paused"));
    process.kill((await deskhand.user()).pid, "SIGKILL");
    await sees(ui.getByText("helper has stopped"));
    await sees(status.getByText("paused"));
    expect((await deskhand.call("snapshot", { app: form.app })).code).toBe("paused");
    await sees(ui.getByText("All agents are paused."));
    await sees(ui.locator(".mat img"));

    await stage.tab("Recipes");
    await stage.button("Record").click();
    await choose(page, /gtk3/i);
    await sees(ui.locator(".banner", { hasText: "Recording" }));
    const reloaded = page.waitForEvent("load", { timeout: 120_000 });
    await stage.run(
      ({ vscode }) => void setTimeout(() => vscode.commands.executeCommand("workbench.action.reloadWindow"), 100),
    );
    await reloaded;
    await ui.locator(".mat img").waitFor({ timeout: 120_000 });
    expect(await ui.getByRole("tab", { selected: true }).innerText()).toBe("Recipes");
    await sees(ui.locator(".banner", { hasText: "Unsaved recording of" }));
    await stage.button("Finish").click();
    await choose(page, "Discard");
    await sees(status.getByText("paused"));
  });
}
