/** The editor's side of a Mac's first run. The editor's API and the helper's answers are played; the socket is real. */
import { EventEmitter } from "node:events";
import * as fs from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { compileFunction } from "node:vm";
import { expect, onTestFinished, test, vi } from "vitest";
import { claimSocket } from "../../native-helper/server/socket.ts";
import { diagnose, hello, repair, shutDown, subscribe } from "../../src/protocol/messages.ts";
import { permissionMissing } from "../../src/protocol/permissions.ts";
import { Peer } from "../../src/shared/peer.ts";

const ROOT = join(import.meta.dirname, "../..");

/** As on macOS, a watcher hears nothing of a socket. */
const watch = (path: string, listener: (event: string, name: string) => void) =>
  fs.watch(path, (event, name) => name?.endsWith(".sock") || listener(event, name as string));

/** Activates the built extension for a user who presses the first button of every message. */
function activate() {
  const thing = () => ({ dispose() {}, show() {} });
  const said: string[] = [];
  const show = async (message: string, first?: string) => said.push(message) && first;
  const vscode = {
    env: { appName: "Stand-in" },
    lm: { registerMcpServerDefinitionProvider: thing },
    Uri: { joinPath: thing },
    StatusBarAlignment: {},
    Disposable: { from: thing },
    EventEmitter: class {
      emitter = new EventEmitter();
      event = (listener) => this.emitter.on("fired", listener) && thing();
      // Only a new connection is passed on, since the views are not played.
      fire = (value) => value instanceof Object && "closed" in value && this.emitter.emit("fired", value);
      dispose() {}
    },
    commands: { registerCommand: thing, executeCommand() {} },
    tests: { createTestController: () => ({ createRunProfile: thing, dispose() {} }) },
    TestRunProfileKind: {},
    workspace: {
      textDocuments: [],
      createFileSystemWatcher: () => ({ onDidCreate: thing, onDidDelete: thing, dispose() {} }),
      onDidOpenTextDocument: thing,
      onDidChangeWorkspaceFolders: thing,
      onDidSaveTextDocument: thing,
    },
    window: new Proxy({} as object, { get: (_, name) => (/^show\w+Message$/.test(String(name)) ? show : thing) }),
  };
  const module: any = {};
  const load = createRequire(import.meta.url);
  const played = { vscode, "node:fs": { ...fs, watch } };
  const code = fs.readFileSync(join(ROOT, "dist/extension.cjs"), "utf8");
  compileFunction(code, ["module", "require"])(module, (name: string) => played[name] ?? load(name));
  const context = { subscriptions: [] as any[], asAbsolutePath: (path) => join(ROOT, path) };
  module.exports.activate(context);
  onTestFinished(() => {
    for (const each of context.subscriptions) each.dispose();
  });
  return said;
}

test("the editor joins a helper that an agent starts, and leads from a refusal through Settings and a restart", async () => {
  const home = fs.mkdtempSync(join(tmpdir(), "deskhand-test-"));
  onTestFinished(() => fs.rmSync(home, { recursive: true, force: true }));
  vi.stubEnv("DESKHAND_HOME", home);
  const said = activate();
  await new Promise((resolve) => setTimeout(resolve, 200));

  const editors: Peer[] = [];
  let restarted = false;
  const server = await claimSocket(home, (socket) => {
    const peer = new Peer(socket);
    peer.serve(hello, ({ build }) => ({ build, pid: process.pid, leaving: false }));
    peer.serve(subscribe, () => {
      editors.push(peer);
      return { paused: false, prompts: [], sessions: [], remembered: [] };
    });
    peer.serve(repair, ({ name }) => `Opened ${name}.`);
    peer.serve(diagnose, () => [{ name: "Accessibility", status: restarted ? "ok" : "failed", detail: "no" }]);
    peer.serve(shutDown, () => {
      restarted = true;
      setTimeout(() => peer.close());
      return null;
    });
  });
  onTestFinished(() => void server?.close());
  await expect.poll(() => editors.length).toBe(1);

  editors[0].notify(permissionMissing, { client: "Copilot", grant: "Accessibility" });
  await expect
    .poll(() => said)
    .toEqual([
      expect.stringMatching(/^Copilot cannot go on .* Accessibility permission/),
      "Opened Accessibility.",
      "Deskhand has the Accessibility permission.",
    ]);
});
