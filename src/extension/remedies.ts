/** What the user can do about a helper that lacks a permission or does not work, each as a button. */
import * as vscode from "vscode";
import { diagnose, repair, shutDown } from "../protocol/messages.ts";
import { permissionMissing } from "../protocol/permissions.ts";
import { logPath } from "../shared/home.ts";
import type { Commands, Tools } from "./commands/command.ts";
import type { Link } from "./link.ts";
import { complain, inert, say } from "./say.ts";

const OPEN_SETTINGS = "Open System Settings";
const TURNED_ON = "I Have Turned It On";

async function restart({ client }: Link): Promise<void> {
  const peer = await client.peerIfRunning();
  await peer?.request(shutDown, null);
  await peer?.closed;
  await client.peer();
}

/** Takes the user to the setting. A new permission may hold only in a new process, so the helper is then restarted. */
export async function obtainPermission(link: Link, name: string): Promise<void> {
  const directions = await link.client.request(repair, { name });
  if (!(await vscode.window.showInformationMessage(inert(directions), TURNED_ON))) return;
  await restart(link);
  const check = (await link.client.request(diagnose, null)).find((each) => each.name === name);
  if (check?.status !== "failed") return say(`Deskhand has the ${name} permission.`);
  if (await vscode.window.showWarningMessage(inert(`${check.detail}.`), OPEN_SETTINGS))
    await obtainPermission(link, name);
}

/** An agent's refusal reaches the user only in the model's words, so the editor says it too. */
export function offerPermissions(link: Link): vscode.Disposable {
  const offered = new Set<string>();
  const offer = async ({ client, grant }: { client: string; grant: string }): Promise<void> => {
    if (offered.has(grant)) return;
    offered.add(grant);
    const message = inert(`${client} cannot go on until macOS gives Deskhand Helper the ${grant} permission.`);
    try {
      if (await vscode.window.showWarningMessage(message, OPEN_SETTINGS)) await obtainPermission(link, grant);
    } finally {
      offered.delete(grant);
    }
  };
  return link.onConnect((peer) => peer.on(permissionMissing, (missing) => void offer(missing).catch(complain)));
}

export const HELPER_COMMANDS: Commands = {
  async restartHelper({ link }: Tools) {
    await restart(link);
    say("Deskhand's helper has been restarted.");
  },
  openHelperLog: ({ link }) =>
    vscode.window.showTextDocument(vscode.Uri.file(logPath(link.installation.home, "helper.log"))),
};
