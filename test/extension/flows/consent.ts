/** Controls that must not be undone by accident, and files that must not be wrong in silence. */
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { expect, test } from "vitest";
import { readState, remember } from "../../../src/protocol/messages.ts";
import { startMailer } from "../../support/mailer.ts";
import { palette } from "../support/inspector.ts";
import { type Stage, sees, seesNo } from "./stage.ts";

export function consent(stage: Stage) {
  /** Two clicks in one place, far enough apart for the page to have changed between them. */
  async function clickTwice(locator) {
    await locator.click({ trial: true });
    const { x, y, width, height } = await locator.boundingBox();
    await stage.page.mouse.click(x + width / 2, y + height / 2);
    await delay(150);
    await stage.page.mouse.click(x + width / 2, y + height / 2, { clickCount: 2 });
    // The editor's tooltip would come to lie over the inspector.
    await stage.page.mouse.move(0, 0);
  }

  test("a command that was allowed for always is listed, and is asked about again once it is forgotten", async () => {
    const { page, button, deskhand } = stage;
    await palette(page, "Manage Approvals");
    const person = await deskhand.approver(() => "always");
    const agent = await stage.agent("Builder");
    const build = () => agent.call("open", { command: ["echo", "built"] });
    expect((await build()).text).toContain("built");
    await button("Forget echo built").click();
    await sees(button("Undo forgetting echo built"));
    await stage.look("command");
    person.decide = () => "deny";
    expect((await build()).code).toBe("denied");
    person.close();
  });

  test("a double click undoes neither Stop nor Pause, and Forget takes one row and can be undone", async () => {
    const { ui, page, button, deskhand, form } = stage;
    const { peer } = await deskhand.user();
    const state = () => peer.request(readState, null);
    await palette(page, "Manage Approvals");
    const agent = await stage.agent("Twice");
    await agent.call("snapshot", { app: form.app });
    await sees(ui.locator(".mat img"));
    await clickTwice(button("Stop Twice"));
    await button("Resume Twice").click({ trial: true });
    expect((await agent.call("apps")).code).toBe("stopped");
    await button("Resume Twice").click();

    const sites = ["https://one.test", "https://two.test"];
    for (const subject of sites) await peer.request(remember, { subject, decision: "deny" });
    const denied = async () => (await state()).remembered.map(({ origin }) => origin).sort();
    await clickTwice(button(`Forget ${sites[0]}`));
    await button(`Undo forgetting ${sites[0]}`).click({ trial: true });
    expect(await denied()).toEqual([sites[1]]);
    await stage.look("access");
    await button(`Undo forgetting ${sites[0]}`).click();
    await expect.poll(denied).toEqual(sites);
    for (const subject of sites) await peer.request(remember, { subject, decision: "forget" });

    await clickTwice(page.locator(".part.sidebar").getByRole("button", { name: /^Pause All Agents/ }));
    await button("Resume").click({ trial: true });
    expect((await state()).paused).toBe(true);
  });

  test("a card outlines its element, and an answer for the session can be taken back", async () => {
    const { ui, button, deskhand, desktop } = stage;
    deskhand.configure({ allowApps: ["*"] });
    const mailer = await startMailer(desktop);
    stage.later(() => mailer.child.kill());
    const agent = await stage.agent("Tidy");
    const remove = () => agent.call("click", { app: mailer.app, target: "Delete" });
    const first = remove();
    await sees(ui.locator(".outline.asked"));
    await stage.look("card");
    await button("This session").click();
    await first;
    await ui
      .getByRole("list", { name: "Answers for a session" })
      .getByRole("button", { name: /^Forget/ })
      .click();
    await sees(ui.getByText("forgotten · Tidy"));
    const second = remove();
    await button("Deny").click();
    expect([(await second).code, mailer.events()]).toEqual(["denied", ["Delete"]]);
    await stage.tab("Timeline");
    await sees(ui.locator(".call", { hasText: /click Delete in .*: you said no/ }));
    expect(await ui.locator(".mat .outline.acted").count()).toBe(0);
  });

  test("a mistake in the configuration shows at once and is underlined, and a comment is none", async () => {
    const { ui, page, deskhand, button, status } = stage;
    const path = join(deskhand.home, "config.json");
    rmSync(path);
    await palette(page, "Open the Configuration");
    await sees(page.locator(".tab", { hasText: "config.json" }));
    stage.later(() => stage.command("workbench.action.closeAllEditors"));
    writeFileSync(path, readFileSync(path, "utf8").replace('"allowApps"', '// Mine\n  "alowApps"'));
    await sees(ui.locator(".banner", { hasText: "alowApps" }));
    await sees(status.getByText("needs attention"));
    const underlined = () =>
      stage.run(({ vscode }) =>
        vscode.languages.getDiagnostics(vscode.window.activeTextEditor.document.uri).map(({ message }) => message),
      );
    await expect.poll(underlined).toEqual([expect.stringContaining("alowApps")]);
    await stage.look("fault");
    deskhand.configure({});
    await seesNo(ui.locator(".banner"));

    const approvals = join(deskhand.home, "approvals.json");
    const whole = readFileSync(approvals);
    stage.later(() => writeFileSync(approvals, whole));
    writeFileSync(approvals, "{ oops");
    await button("Fix").click();
    await sees(page.locator(".tab.active", { hasText: "approvals.json" }));
  });
}
