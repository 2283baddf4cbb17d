/** Shows the workspace's tests in the Test Explorer. Listing them goes by their names, and runs nothing. */

import { join, relative } from "node:path";
import * as vscode from "vscode";
import { messageOf } from "../protocol/errors.ts";
import { TEST_SUFFIX, type TestResult } from "../protocol/tests.ts";
import { runProgram } from "../shared/programs.ts";

const PATTERN = `**/*${TEST_SUFFIX}`;
const DEPENDENCIES = "**/node_modules/**";
const UNTRUSTED = "A test starts programs, so it runs only in a workspace that you trust.";

/** The app's own text stays text: it is only ever appended as such, or in a code block. */
function failureOf({ message = "", report, line, artefacts }: TestResult, uri: vscode.Uri): vscode.TestMessage {
  const markdown = new vscode.MarkdownString().appendText(message).appendMarkdown("\n\n");
  const address = (path: string): string => `<${vscode.Uri.file(path).toString()}>`;
  const links = Object.entries(artefacts).map(([name, path]) => `[Open the ${name}](${address(path)})`);
  markdown.appendMarkdown(`${links.join(" · ")}\n\n${report.replace(/^/gm, "    ")}\n\n`);
  if (artefacts.picture) markdown.appendMarkdown(`![The window when the step failed](${address(artefacts.picture)})`);
  const failure = new vscode.TestMessage(markdown);
  failure.location = new vscode.Location(uri, new vscode.Position((line ?? 1) - 1, 0));
  return failure;
}

/** Through the CLI, so that a test means here what it means in CI. */
async function runFile(file: string, context: vscode.ExtensionContext, signal: AbortSignal): Promise<TestResult> {
  const out = join((context.storageUri ?? context.globalStorageUri).fsPath, "tests");
  const args = [context.asAbsolutePath("dist/deskhand.js"), "test", file, "--json", "--out", out];
  const { stdout, stderr } = await runProgram(process.execPath, args, {
    env: { ...process.env, ELECTRON_RUN_AS_NODE: "1" },
    signal,
  });
  if (stdout.length === 0) throw new Error(stderr.trim() || "The test ended with no result.");
  return JSON.parse(stdout.toString());
}

async function runItem(
  item: vscode.TestItem,
  run: vscode.TestRun,
  context: vscode.ExtensionContext,
  signal: AbortSignal,
): Promise<void> {
  const uri = item.uri as vscode.Uri;
  run.started(item);
  try {
    if (!vscode.workspace.isTrusted) throw new Error(UNTRUSTED);
    if (uri.scheme !== "file") throw new Error("A test runs only from a folder on the computer that shows its app.");
    const result = await runFile(uri.fsPath, context, signal);
    run.appendOutput(`${item.label}\n${result.report}\n\n`.replaceAll("\n", "\r\n"), undefined, item);
    if (result.status === "passed") run.passed(item, result.ms);
    else run[result.status === "failed" ? "failed" : "errored"](item, failureOf(result, uri), result.ms);
  } catch (error) {
    if (signal.aborted) run.skipped(item);
    else run.errored(item, new vscode.TestMessage(messageOf(error)));
  }
}

export function showTests(context: vscode.ExtensionContext): vscode.Disposable {
  const controller = vscode.tests.createTestController("deskhand", "Deskhand");
  const add = (uri: vscode.Uri): void => {
    if (uri.path.includes("/node_modules/") || controller.items.get(uri.toString())) return;
    const root = vscode.workspace.getWorkspaceFolder(uri)?.uri.path ?? "/";
    const item = controller.createTestItem(uri.toString(), relative(root, uri.path).slice(0, -TEST_SUFFIX.length), uri);
    item.range = new vscode.Range(0, 0, 0, 0);
    controller.items.add(item);
  };
  const discover = async (): Promise<void> => {
    const found = await vscode.workspace.findFiles(PATTERN, DEPENDENCIES);
    for (const [id] of controller.items) if (!found.some((uri) => uri.toString() === id)) controller.items.delete(id);
    for (const uri of found) add(uri);
  };
  controller.resolveHandler = discover;
  controller.refreshHandler = discover;

  const runTests = async (request: vscode.TestRunRequest, token: vscode.CancellationToken): Promise<void> => {
    if (!request.include) await discover();
    const all = request.include ?? [...controller.items].map(([, item]) => item);
    const items = all.filter((item) => !request.exclude?.includes(item));
    const run = controller.createTestRun(request);
    const stop = new AbortController();
    token.onCancellationRequested(() => stop.abort());
    for (const item of items) run.enqueued(item);
    // They share a desktop, and perhaps a port.
    for (const item of items) await runItem(item, run, context, stop.signal);
    run.end();
  };
  controller.createRunProfile("Run", vscode.TestRunProfileKind.Run, runTests, true);

  const watcher = vscode.workspace.createFileSystemWatcher(PATTERN, false, true);
  const isTest = ({ uri }: vscode.TextDocument): boolean => uri.scheme === "file" && uri.path.endsWith(TEST_SUFFIX);
  for (const { uri } of vscode.workspace.textDocuments.filter(isTest)) add(uri);
  return vscode.Disposable.from(
    controller,
    watcher,
    watcher.onDidCreate(add),
    watcher.onDidDelete((uri) => controller.items.delete(uri.toString())),
    vscode.workspace.onDidOpenTextDocument((document) => isTest(document) && add(document.uri)),
    vscode.workspace.onDidChangeWorkspaceFolders(discover),
  );
}
