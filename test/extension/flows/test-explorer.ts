import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { INVOICER, project } from "../../support/builds.ts";
import { type Stage, sees } from "./stage.ts";

export function testExplorer(stage: Stage) {
  test("tests are listed without being run, and a failure is marked at its step with its picture", async () => {
    const { page, editor } = stage;
    const cwd = project();
    const write = (name: string, total: string) =>
      writeFileSync(
        join(editor.folder, `${name}.deskhand.json`),
        `{ "version": 1, "app": "invoicer", "steps": [\n${[
          { verb: "open", command: INVOICER, cwd },
          { verb: "type", target: "Price", text: "2" },
          { verb: "click", target: "Add" },
          { verb: "click", target: "Save", expect: { file: join(cwd, "invoice.json") } },
          { verb: "check", contains: total, timeout: 500 },
        ]
          .map((step) => JSON.stringify(step))
          .join(",\n")}\n] }`,
      );
    write("adds", "2.00");
    write("rounds", "3.00");
    stage.later(() => stage.command("workbench.action.closeAllEditors"));
    stage.later(() => stage.command("workbench.action.closePanel"));
    await stage.command("workbench.view.testing.focus");
    const row = (name: RegExp) => page.locator(".test-explorer").getByRole("treeitem", { name });
    await sees(row(/^rounds/));
    expect(existsSync(join(cwd, "invoice.json"))).toBe(false);

    await stage.command("testing.runAll");
    await sees(row(/^adds \(Passed\)/));
    await sees(row(/^rounds \(Failed\)/));
    await row(/^rounds/).dblclick();
    await sees(page.locator(".tab", { hasText: "rounds.deskhand.json" }));
    await stage.command("testing.goToNextMessage");
    await sees(page.getByText(/step 5 \(check\) failed/));
    const line = await stage.run(({ vscode }) => vscode.window.activeTextEditor.selection.active.line);
    expect(line).toBe(5);
    const picture = page.getByRole("img", { name: "The window when the step failed" }).first();
    await expect
      .poll(() => picture.evaluate((image: any) => image.naturalWidth), { timeout: 20_000 })
      .toBeGreaterThan(50);
  });
}
