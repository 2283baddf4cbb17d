/** VS Code's workbench is the same web app that its Electron build shows. */
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startEditor } from "../../support/editor.ts";
import { useWeb, verified } from "../../support/web.ts";

const web = useWeb();

test("opens a file in VS Code, edits it and saves it", { timeout: 400_000 }, async () => {
  const editor = await startEditor({ settings: { "files.autoSave": "off", "remote.autoForwardPorts": false } });
  onTestFinished(() => editor.stop());
  const path = join(editor.folder, "notes.txt");
  await writeFile(path, "First line\n");
  const page = await web.visit(editor.url);
  await verified(page, [
    ["check", { target: 'treeitem "notes.txt"', timeout: 200_000 }],
    ["click", { target: 'treeitem "notes.txt"', expect: { target: "First line", timeout: 60_000 }, timeout: 90_000 }],
    ["type", { target: "main > textbox", text: "Grüße, second line", mode: "append" }],
    ["check", { target: "Explorer (Ctrl+Shift+E) - 1 unsaved file" }],
    ["press", { keys: "cmd+s", expect: { target: "Explorer (Ctrl+Shift+E)", timeout: 30_000 } }],
  ]);
  await expect.poll(() => readFile(path, "utf8")).toBe("First line\nGrüße, second line");
  await verified(page, [
    ["click", { target: "Application Menu" }, /menuitem "File"/],
    ["press", { keys: "escape" }],
    ["press", { keys: "f1" }, /option/],
  ]);
});
