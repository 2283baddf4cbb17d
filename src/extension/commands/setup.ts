/** Getting Deskhand to work on this machine and with other clients. */
import * as vscode from "vscode";
import { mcpClients } from "../../connect/clients.ts";
import { Problem } from "../../protocol/errors.ts";
import { diagnose, repair } from "../../protocol/messages.ts";
import { GRANTS } from "../../protocol/permissions.ts";
import { plural } from "../../protocol/text.ts";
import { adviceToUser, toUser } from "../../protocol/wording.ts";
import { requireNotPaused } from "../../shared/pause.ts";
import { obtainPermission } from "../remedies.ts";
import { inert, say } from "../say.ts";
import type { Commands, Tools } from "./command.ts";
import { pick } from "./pick.ts";

const ICONS = { ok: "pass", failed: "error", absent: "circle-slash" };

async function checkPermissions({ link }: Tools): Promise<void> {
  const { client } = link;
  const checks = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Notification, title: "Deskhand is trying each capability" },
    () => client.request(diagnose, null),
  );
  const failed = checks.filter(({ status }) => status === "failed");
  void vscode.commands.executeCommand("setContext", "deskhand.permitted", failed.length === 0);
  const chosen = await pick(
    failed.length === 0
      ? "Everything Works"
      : `${plural(failed.length, "Check")} Failed: Choose One to See How to Fix It`,
    [...new Set([...failed, ...checks])].map((value) => ({
      label: `$(${ICONS[value.status]}) ${value.name}`,
      description: inert(value.detail),
      detail: value.status === "ok" || !value.fix ? undefined : inert(adviceToUser(value.fix)),
      value,
    })),
  );
  if (chosen?.status !== "failed") return;
  const detail = [toUser(chosen.detail), chosen.fix && (adviceToUser(chosen.fix) || chosen.fix)]
    .filter(Boolean)
    .join("\n\n");
  const inFile = chosen.name === "settings";
  const buttons = chosen.repairable || inFile ? ["Fix"] : [];
  if (!(await vscode.window.showWarningMessage(chosen.name, { modal: true, detail }, ...buttons))) return;
  if (inFile) await vscode.commands.executeCommand("deskhand.openFaultyFile");
  else if (GRANTS.includes(chosen.name)) await obtainPermission(link, chosen.name);
  else say(await client.request(repair, { name: chosen.name }));
}

async function confirm(question: string, detail?: string): Promise<boolean> {
  return Boolean(await vscode.window.showInformationMessage(question, { modal: true, detail }, "Continue"));
}

async function selfTest({ link, context }: Tools): Promise<void> {
  requireNotPaused(link.installation.home);
  const detail = "It takes up to two minutes and borrows the pointer and the keyboard. Please leave both alone.";
  if (!(await confirm("Try Deskhand on the calculator and a scratch document?", detail))) return;
  const [{ runSelftest }, { findingLine }] = await Promise.all([
    import("../../selftest/run.ts"),
    import("../../selftest/report.ts"),
  ]);
  const { report } = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Notification, title: "Deskhand's self-test", cancellable: true },
    (progress, token) => {
      const cancelled = new AbortController();
      token.onCancellationRequested(() => cancelled.abort(new Problem("cancelled", "it was cancelled")));
      return runSelftest({
        dist: link.installation.dist,
        real: link.client,
        signal: cancelled.signal,
        clipboard: false,
        device: false,
        onFinding: (finding) => progress.report({ message: inert(findingLine(finding)) }),
        confirm,
      });
    },
  );
  const file = vscode.Uri.joinPath(context.globalStorageUri, "deskhand-selftest.md");
  await vscode.workspace.fs.writeFile(file, Buffer.from(report));
  await vscode.commands.executeCommand("markdown.showPreview", file);
}

async function connectClient({ link: { installation } }: Tools): Promise<void> {
  const [{ connectClient: connect }, { setOnPath }] = await Promise.all([
    import("../../connect/connect.ts"),
    import("../../connect/launcher.ts"),
  ]);
  const run = await pick<() => string>("Connect Another Client", [
    ...mcpClients().map((client) => ({
      label: client.title,
      description: client.file,
      value: () => connect(client, installation),
    })),
    { label: "$(terminal) Put deskhand on the PATH", value: () => setOnPath(installation, true) },
  ]);
  if (run) say(run());
}

export const SETUP_COMMANDS: Commands = {
  checkPermissions,
  selfTest,
  connectClient,
  getStarted: ({ context }) =>
    vscode.commands.executeCommand("workbench.action.openWalkthrough", `${context.extension.id}#start`),
};
