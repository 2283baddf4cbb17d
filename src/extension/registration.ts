import { join } from "node:path";
import * as vscode from "vscode";
import type { Installation } from "../connect/launcher.ts";
import { BUILD } from "../shared/build.ts";

const NAME = "deskhand";
const OFFERED = "configOffered";
const EXPLAINED = "approvalsExplained";

interface CursorMcp {
  registerServer(config: { name: string; server: { command: string; args: string[]; env: object } }): void;
  unregisterServer(name: string): void;
}

/** VS Code's way to stop asking about each action is hidden in a menu, so it is pointed out once. */
function explainApprovals(memory: vscode.Memento): void {
  if (memory.get(EXPLAINED)) return;
  void memory.update(EXPLAINED, true);
  void vscode.window.showInformationMessage(
    `To be asked only by Deskhand, open the arrow beside Allow in the chat and choose "Always Allow Tools from ${NAME}". Deskhand still asks about each new app and anything destructive.`,
    "OK",
  );
}

/** Offers the MCP server to this editor's agent. Returns undefined where the editor has no API for that. */
export function registerServer({ home, dist }: Installation, memory: vscode.Memento): vscode.Disposable | undefined {
  // The editor's own Node runs it, so that the user needs none.
  const command = process.execPath;
  const args = [join(dist, "deskhand.js"), "mcp"];
  const env = { ELECTRON_RUN_AS_NODE: "1", DESKHAND_HOME: home };
  // Cursor comes first: it has VS Code's function as well, but there it does nothing.
  const cursor = (vscode as { cursor?: { mcp?: CursorMcp } }).cursor?.mcp;
  if (cursor?.registerServer) {
    // Cursor has been reported to split a command at its spaces, and on a Mac the path of its Node has some.
    cursor.registerServer({ name: NAME, server: { command: "/usr/bin/env", args: [command, ...args], env } });
    return { dispose: () => cursor.unregisterServer(NAME) };
  }
  return vscode.lm?.registerMcpServerDefinitionProvider?.(NAME, {
    provideMcpServerDefinitions: () => [new vscode.McpStdioServerDefinition(NAME, command, args, env, BUILD.id)],
    resolveMcpServerDefinition(server) {
      explainApprovals(memory);
      return server;
    },
  });
}

/** In an editor with neither API, offers to write a client's configuration, until the user has answered once. */
export async function offerConfig(memory: vscode.Memento): Promise<void> {
  if (memory.get(OFFERED)) return;
  const write = "Choose a Client";
  const answer = await vscode.window.showInformationMessage(
    "This editor cannot be handed an MCP server by an extension. Deskhand can add itself to a client's configuration file instead.",
    write,
    "Don't Ask Again",
  );
  if (answer) await memory.update(OFFERED, true);
  if (answer === write) await vscode.commands.executeCommand("deskhand.connectClient");
}
