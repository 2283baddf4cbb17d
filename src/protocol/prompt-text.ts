import type { Answer, Prompt } from "./messages.ts";
import { quote } from "./text.ts";

export const ANSWER_LABELS: Record<Answer, string> = {
  deny: "Deny",
  once: "Once",
  session: "This session",
  always: "Always",
};

/** A prompt as plain text, for a dialog. */
export function promptText({ kind, client, action, app, origin, detail }: Prompt): string {
  const whole = [origin, app && quote(app.name)].filter(Boolean).join(" in ");
  return [
    `${quote(client)} wants to ${kind === "access" ? `use ${whole}, first to ${action}` : action}.`,
    app && `App: ${quote(app.name)} (${app.id}, ${app.signer || "unsigned"})`,
    origin && `Site: ${origin}`,
    detail && `\n${detail}`,
  ]
    .filter(Boolean)
    .join("\n");
}
