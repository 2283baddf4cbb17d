/** Looking at an app and acting in it by hand. */
import * as vscode from "vscode";
import type { Subject } from "../../protocol/inspector.ts";
import { announce } from "../say.ts";
import type { Commands, Tools } from "./command.ts";
import { pickWindow } from "./pick.ts";
import { runAction } from "./run-action.ts";

async function inspect({ link, inspector }: Tools): Promise<void> {
  const follow = { label: "$(hubot) Follow the agent", description: "the window it last worked in", value: {} };
  const subject = await pickWindow<Subject>("Inspect an App", link, [follow]);
  if (subject) await inspector.show({ subject, tab: "elements" });
}

async function screenshot({ link, context }: Tools): Promise<void> {
  const address = await pickWindow("Screenshot a Window", link);
  if (!address) return;
  const result = await link.call("screenshot", { ...address, preset: "none" });
  const picture = result.data?.picture;
  if (!picture) return void announce(result);
  const file = vscode.Uri.joinPath(context.globalStorageUri, "screenshot.png");
  await vscode.workspace.fs.writeFile(file, Buffer.from(picture.base64, "base64"));
  await vscode.commands.executeCommand("vscode.open", file);
}

export const APP_COMMANDS: Commands = {
  show: ({ inspector }) => inspector.show(),
  openInEditor: ({ inspector }) => inspector.openTab(),
  inspect,
  screenshot,
  runAction,
};
