import * as vscode from "vscode";
import { hasCode } from "../protocol/errors.ts";
import { type Result, succeeded } from "../protocol/result.ts";
import { adviceToUser, explain } from "../protocol/wording.ts";

/** The workbench turns `[text](command:…)` into a link and `$(name)` into an icon. Text from an app must stay text. */
export function inert(text: string): string {
  return text.replace(/([\]$])\(/g, "$1\u200b(");
}

export function say(text: string): void {
  void vscode.window.showInformationMessage(inert(text));
}

/** By button, the command that may help when the helper cannot be reached or cannot do its work. */
const REMEDIES: Record<string, string> = {
  "Restart Helper": "deskhand.restartHelper",
  "Check Permissions": "deskhand.checkPermissions",
  "Open the Log": "deskhand.openHelperLog",
};

export function complain(error: unknown): void {
  const buttons = hasCode(error, "unavailable", "permission", "internal") ? Object.keys(REMEDIES) : [];
  void vscode.window
    .showErrorMessage(inert(explain(error)), ...buttons)
    .then((chosen) => chosen && vscode.commands.executeCommand(REMEDIES[chosen] as string));
}

/** A notification runs its lines together and cuts them short, so a list needs a dialog. */
function showList(show: typeof vscode.window.showWarningMessage, title: string, lines: string[]): void {
  void show(inert(title), { modal: true, detail: lines.map((line) => line.trim()).join("\n") });
}

/** Shows a verdict with all that it warns of, and returns whether it is a success. */
export function announce({ status, summary, next, evidence, changes, data }: Result): boolean {
  const warnings = (data?.warnings ?? []) as string[];
  const fine = succeeded(status) && warnings.length === 0;
  const show = fine ? vscode.window.showInformationMessage : vscode.window.showWarningMessage;
  const headline = `${explain(status === "ok" ? summary : `${status}: ${summary}`)} ${adviceToUser(next)}`.trimEnd();
  const details = [...evidence, ...changes, ...(data?.lines ?? [])];
  if (warnings.length > 0) showList(show, headline, warnings.map(explain));
  else {
    const buttons = details.length > 0 ? ["Details"] : [];
    void show(inert(headline), ...buttons).then((chosen) => chosen && showList(show, headline, details));
  }
  return succeeded(status);
}
