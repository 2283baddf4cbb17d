import type { Answer, Prompt, SessionInfo } from "./messages.ts";
import { quote } from "./text.ts";

export const ANSWER_LABELS: Record<Answer, string> = {
  deny: "Deny",
  once: "Once",
  session: "This session",
  always: "Always",
};

/** Says what the widest yes on a card lets the agent do without another. */
export function coversText(covers: string): string {
  return `“${ANSWER_LABELS.session}” allows ${covers}, until this agent disconnects.`;
}

/** A prompt as plain text, for a dialog. */
export function promptText({ kind, client, action, app, origin, window, detail, covers }: Prompt): string {
  const whole = [origin, app && quote(app.name)].filter(Boolean).join(" in ");
  return [
    `${quote(client)} wants to ${kind === "access" ? `use ${whole}, first to ${action}` : action}.`,
    app && `App: ${quote(app.name)} (${app.id}, ${app.signer || "unsigned"})`,
    origin && `Site: ${origin}`,
    window && `${origin ? "Tab" : "Window"}: ${quote(window)}`,
    detail && `\n${detail}`,
    covers && `\n${coversText(covers)}`,
  ]
    .filter(Boolean)
    .join("\n");
}

/** A session's client, with the start of its id where that client has several. */
export function sessionName({ id, client }: Pick<SessionInfo, "id" | "client">, all: SessionInfo[]): string {
  const namesakes = all.filter((each) => each.client === client && each.id !== id);
  if (namesakes.length === 0) return client;
  const start = id.slice(0, 4);
  return `${client} (${namesakes.some((each) => each.id.startsWith(start)) ? id : start})`;
}
