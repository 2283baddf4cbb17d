/** Staying in charge: pausing, stopping, and what is remembered. */
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as vscode from "vscode";
import { readState, remember, setPaused, setStopped } from "../../protocol/messages.ts";
import { plural } from "../../protocol/text.ts";
import { logPath, prepareHome } from "../../shared/home.ts";
import { inert, say } from "../say.ts";
import type { Commands, Tools } from "./command.ts";
import { pick } from "./pick.ts";

async function stop({ link: { client } }: Tools): Promise<void> {
  const sessions = (await client.request(readState, null)).sessions.filter(({ stopped }) => !stopped);
  if (sessions.length === 0) return say("No agent is using Deskhand.");
  const choices = sessions.map((value) => ({
    label: inert(value.client),
    description: `${value.acting ? "acting" : "idle"}, ${plural(value.calls, "call")}`,
    value,
  }));
  const session = sessions.length === 1 ? sessions[0] : await pick("Stop an Agent", choices);
  if (!session) return;
  await client.request(setStopped, { session: session.id, stopped: true });
  say(`Stopped ${session.client}. It stays stopped until you let it go on, under Access in the inspector.`);
}

async function allow({ link: { client } }: Tools): Promise<void> {
  const subject = await vscode.window.showInputBox({
    title: "Allow or Deny an App or Site",
    placeHolder: "An app's name or id, or an origin such as https://example.com",
  });
  if (!subject?.trim()) return;
  const decision = await pick<"allow" | "deny">(inert(subject), [
    { label: "Allow", detail: "Agents may see and use it. A terminal or a code editor is a shell.", value: "allow" },
    { label: "Deny", detail: "Agents are refused, and you are not asked.", value: "deny" },
  ]);
  if (decision) say(await client.request(remember, { subject, decision }));
}

async function openAuditLog({ link }: Tools): Promise<void> {
  const path = logPath(link.installation.home, "audit.jsonl");
  if (!existsSync(path)) return say("The audit log is empty: no call has been made yet.");
  const editor = await vscode.window.showTextDocument(vscode.Uri.file(path));
  editor.revealRange(editor.document.lineAt(editor.document.lineCount - 1).range);
}

async function openConfig({ link }: Tools): Promise<void> {
  const path = join(prepareHome(link.installation.home), "config.json");
  const blank = { allowApps: [], denyApps: [], allowOrigins: [] };
  if (!existsSync(path)) writeFileSync(path, `${JSON.stringify(blank, null, 2)}\n`, { mode: 0o600 });
  await vscode.window.showTextDocument(vscode.Uri.file(path));
}

export const CONTROL_COMMANDS: Commands = {
  pause: ({ link }) => link.client.request(setPaused, { paused: true }),
  resume: ({ link }) => link.client.request(setPaused, { paused: false }),
  manageApprovals: ({ inspector }) => inspector.show({ tab: "access" }),
  stop,
  allow,
  openAuditLog,
  openConfig,
};
