/** Staying in charge: pausing, stopping, and what is remembered. */
import { copyFileSync, existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as vscode from "vscode";
import { readState, remember, setPaused, setStopped } from "../../protocol/messages.ts";
import { sessionName } from "../../protocol/prompt-text.ts";
import { plural } from "../../protocol/text.ts";
import { logPath, prepareHome } from "../../shared/home.ts";
import { inert, say } from "../say.ts";
import type { Commands, Tools } from "./command.ts";
import { pick } from "./pick.ts";

const SCHEMA = "config.schema.json";

async function stop({ link: { client } }: Tools): Promise<void> {
  const all = (await client.request(readState, null)).sessions;
  const sessions = all.filter(({ stopped }) => !stopped);
  if (sessions.length === 0) return say("No agent is using Deskhand.");
  const choices = sessions.map((value) => ({
    label: inert(sessionName(value, all)),
    description: `${value.acting ? "acting" : "idle"}, ${plural(value.calls, "call")}`,
    value,
  }));
  const session = sessions.length === 1 ? sessions[0] : await pick("Stop an Agent", choices);
  if (!session) return;
  await client.request(setStopped, { session: session.id, stopped: true });
  say(`Stopped ${sessionName(session, all)}. It stays stopped until you press Resume beside it in the inspector.`);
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
  const home = prepareHome(link.installation.home);
  const path = join(home, "config.json");
  // The manifest ties the schema to the usual home. In any other, the file has to name it.
  copyFileSync(join(link.installation.dist, SCHEMA), join(home, SCHEMA));
  const blank = { $schema: `./${SCHEMA}`, allowApps: [], denyApps: [], allowOrigins: [] };
  if (!existsSync(path)) writeFileSync(path, `${JSON.stringify(blank, null, 2)}\n`, { mode: 0o600 });
  await vscode.window.showTextDocument(vscode.Uri.file(path));
}

async function openFaultyFile({ link }: Tools): Promise<void> {
  const { faultPath } = await link.client.request(readState, null);
  if (faultPath) await vscode.window.showTextDocument(vscode.Uri.file(faultPath));
}

export const CONTROL_COMMANDS: Commands = {
  pause: ({ link }) => link.client.request(setPaused, { paused: true }),
  resume: ({ link }) => link.client.request(setPaused, { paused: false }),
  manageApprovals: ({ inspector }) => inspector.show({ tab: "access" }),
  stop,
  allow,
  openAuditLog,
  openConfig,
  openFaultyFile,
};
