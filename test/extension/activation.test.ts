/** Cursor and older editors cannot run here, so the built extension is given a stand-in for their API. */
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { compileFunction } from "node:vm";
import { afterAll, expect, test, vi } from "vitest";
import manifest from "../../package.json" with { type: "json" };

const ROOT = join(import.meta.dirname, "../..");
const home = mkdtempSync(join(tmpdir(), "deskhand-test-"));
vi.stubEnv("DESKHAND_HOME", home);
afterAll(() => rmSync(home, { recursive: true, force: true }));

async function activate(extra: object, answer?: string, folder = ROOT) {
  const thing = () => ({ dispose() {}, show() {} });
  const vscode = {
    env: { appName: "Stand-in" },
    Uri: { joinPath: thing },
    StatusBarAlignment: {},
    Disposable: { from: thing },
    EventEmitter: class {
      event = thing;
      fire() {}
      dispose() {}
    },
    commands: { registerCommand: vi.fn(thing), executeCommand: vi.fn() },
    TestRunProfileKind: {},
    tests: { createTestController: () => ({ createRunProfile: thing }) },
    workspace: {
      textDocuments: [],
      createFileSystemWatcher: () => ({ onDidCreate: thing, onDidDelete: thing }),
      onDidOpenTextDocument: thing,
      onDidChangeWorkspaceFolders: thing,
      onDidSaveTextDocument: thing,
    },
    window: {
      createTreeView: thing,
      createStatusBarItem: thing,
      registerWebviewViewProvider: thing,
      registerWebviewPanelSerializer: thing,
      showErrorMessage: vi.fn(async () => undefined),
      showInformationMessage: vi.fn(async () => answer),
    },
    ...extra,
  };
  const module: any = {};
  const load = createRequire(import.meta.url);
  compileFunction(readFileSync(join(ROOT, "dist/extension.cjs"), "utf8"), ["module", "require"])(
    module,
    (name: string) => (name === "vscode" ? vscode : load(name)),
  );
  const context = {
    subscriptions: [] as any[],
    asAbsolutePath: (path) => join(folder, path),
    globalState: { get() {}, update() {} },
  };
  module.exports.activate(context);
  await nextTurn();
  for (const each of context.subscriptions) each.dispose();
  return vscode;
}

test("Cursor's own API is used even though VS Code's function is there too", async () => {
  const mcp = { registerServer: vi.fn(), unregisterServer: vi.fn() };
  const lm = { registerMcpServerDefinitionProvider: vi.fn() };
  const { window } = await activate({ cursor: { mcp }, lm });
  const env = { ELECTRON_RUN_AS_NODE: "1", DESKHAND_HOME: home };
  const server = { command: "/usr/bin/env", args: [process.execPath, join(ROOT, "dist/deskhand.js"), "mcp"], env };
  expect(mcp.registerServer).toHaveBeenCalledWith({ name: "deskhand", server });
  expect(mcp.unregisterServer).toHaveBeenCalledWith("deskhand");
  expect(lm.registerMcpServerDefinitionProvider).not.toHaveBeenCalled();
  expect(window.showInformationMessage).not.toHaveBeenCalled();
});

test("with neither API it still activates, with every command, and offers to write a configuration", async () => {
  const { commands } = await activate({}, "Choose a Client");
  expect(commands.executeCommand).toHaveBeenCalledWith("deskhand.connectClient");
  expect(commands.registerCommand.mock.calls.map(([name]: any) => name)).toEqual(
    expect.arrayContaining(manifest.contributes.commands.map(({ command }) => command)),
  );
});

test("a package for another platform says which to install", async () => {
  mkdirSync(join(home, "extension/bin"), { recursive: true });
  writeFileSync(join(home, "extension/bin/platform"), "darwin-arm64");
  const { window } = await activate({}, undefined, join(home, "extension"));
  await expect
    .poll(() => window.showErrorMessage.mock.calls)
    .toEqual([[expect.stringContaining("is for macOS on Apple silicon")]]);
});

test("a workspace that is not trusted cannot run its tests", async () => {
  const run = { enqueued() {}, started() {}, end() {}, errored: vi.fn() };
  const createRunProfile = vi.fn();
  const { workspace } = await activate({
    tests: { createTestController: () => ({ createRunProfile, createTestRun: () => run }) },
    TestMessage: Error,
  });
  Object.assign(workspace, { isTrusted: false });
  const item = { uri: { scheme: "file", fsPath: join(home, "a.deskhand.json") } };
  const [, , runTests] = createRunProfile.mock.calls[0];
  await runTests({ include: [item] }, { onCancellationRequested() {} });
  expect(run.errored.mock.calls).toEqual([
    [item, new Error("A test starts programs, so it runs only in a workspace that you trust.")],
  ]);
});

test("it runs on the user's side, and has no setting that a workspace could change", () => {
  expect(manifest.extensionKind).toEqual(["ui"]);
  expect(manifest.contributes).not.toHaveProperty("configuration");
  expect(readFileSync(join(ROOT, "dist/extension.cjs"), "utf8")).not.toContain("getConfiguration");
});
