import * as vscode from "vscode";
import { answerPrompt, type Prompt } from "../protocol/messages.ts";
import { ANSWER_LABELS, sessionName } from "../protocol/prompt-text.ts";
import { mention } from "../protocol/text.ts";
import type { Inspector } from "./inspector.ts";
import type { Link } from "./link.ts";
import { wishOf } from "./page-messages.ts";
import { complain, inert, say } from "./say.ts";

const REVIEW = "Review";

async function ask(prompt: Prompt, link: Link, inspector: Inspector): Promise<void> {
  // A notification cannot show a script or a message whole, and nobody should agree to what they have not seen.
  const answers = prompt.answers.filter((answer) => !prompt.detail || answer === "deny");
  const { app } = prompt;
  const client = sessionName(
    { id: prompt.session, client: mention(prompt.client) },
    (link.status.control?.sessions ?? []).map((each) => ({ ...each, client: mention(each.client) })),
  );
  const who = app ? ` (${app.id}, ${app.signer || "unsigned"})` : "";
  const text = `${client} wants to ${wishOf(prompt)}${app && prompt.kind !== "access" ? ` in ${app.name}` : ""}${who}.`;
  const labels = answers.map((answer) => ANSWER_LABELS[answer]);
  const chosen = await vscode.window.showWarningMessage(inert(text), REVIEW, ...labels);
  if (chosen === REVIEW) return inspector.show();
  const answer = answers[labels.indexOf(chosen ?? "")];
  if (!answer) return;
  const open = link.status.control?.prompts.some(({ id }) => id === prompt.id);
  if (!open || !(await link.client.request(answerPrompt, { id: prompt.id, answer }))) {
    say("That question has already been answered or withdrawn, so nothing was changed.");
  }
}

/** Raises a notification for each question that comes while no inspector is in sight. */
export function notifyOfQuestions(link: Link, inspector: Inspector): vscode.Disposable {
  let known = new Set<string>();
  return link.onChange(({ control }) => {
    const prompts = control?.prompts ?? [];
    const fresh = inspector.visible ? [] : prompts.filter(({ id }) => !known.has(id));
    known = new Set(prompts.map(({ id }) => id));
    for (const prompt of fresh) ask(prompt, link, inspector).catch(complain);
  });
}
