import { randomUUID } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import { Problem } from "../../src/protocol/errors.ts";
import type { Answer, Prompt } from "../../src/protocol/messages.ts";
import { ANSWER_LABELS, promptText } from "../../src/protocol/prompt-text.ts";
import type { Call } from "../call.ts";
import type { DesktopDriver, Window } from "../drivers/driver.ts";
import type { Session } from "../session.ts";

/** Some clients give up on a call after 60 s. */
const WAIT_MS = 50_000;
const PROGRESS_MS = 5_000;
const MAX_OPEN = 16;
/** How long a card that no call waits for stays open. */
const UNAWAITED_MS = 3_600_000;
/** An editor needs a moment to find a helper that has just started, and longer to come back from a reload. */
const FIND_MS = 1_000;
const RELOAD_MS = 5_000;

export interface Question extends Omit<Prompt, "id" | "client" | "session" | "expires"> {
  /** The approved window, and the key of the element that it is about. */
  place?: { window: Window; element?: string };
  /** The answer that follows from what the user has decided elsewhere since, if any does. */
  implied?: () => Answer | undefined;
  /** Equal for a retry of the same request, which then waits on the same card. */
  key: string;
  /** Records the answer. It runs also when the call has stopped waiting, so that the answer serves the retry. */
  record: (answer: Answer) => void;
}

interface Card {
  prompt: Prompt;
  question: Question;
  session: Session;
  outcome: Promise<Answer | undefined>;
  close: (answer?: Answer) => void;
  waiting: number;
  dialog?: AbortController;
}

/** The questions that are open, shown by the connected editors or else as a system dialog. */
export class Prompts {
  readonly #cards = new Map<string, Card>();
  /** How long each call has waited so far. One that needs several answers has no more time than any other. */
  readonly #waited = new WeakMap<Call, number>();
  readonly #desktop: DesktopDriver;
  readonly #onChange: () => void;
  #approvers = 0;
  #editorDue: number = performance.now() + FIND_MS;

  constructor(desktop: DesktopDriver, onChange: () => void) {
    this.#desktop = desktop;
    this.#onChange = onChange;
  }

  all(): Prompt[] {
    return [...this.#cards.values()].map(({ prompt }) => prompt);
  }

  /** The question whose card is on top. */
  first(): Question | undefined {
    return this.#cards.values().next().value?.question;
  }

  /** Closes the cards that the user has answered elsewhere: on another card, under Access, or in a file. */
  closeAnswered(): void {
    for (const card of this.#cards.values()) {
      const answer = card.question.implied?.();
      if (answer) card.close(answer);
    }
  }

  /** Counts an approver in, until the returned function is called. */
  addApprover(): () => void {
    this.#approvers++;
    return () => {
      if (--this.#approvers > 0) return;
      this.#editorDue = performance.now() + RELOAD_MS;
      for (const card of this.#cards.values()) void this.#showDialog(card);
    };
  }

  answer(id: string, answer: Answer): boolean {
    const card = this.#cards.get(id);
    if (!card?.prompt.answers.includes(answer)) return false;
    card.question.record(answer);
    card.close(answer);
    this.closeAnswered();
    return true;
  }

  withdraw(matches: (session: Session) => boolean): void {
    for (const card of this.#cards.values()) if (matches(card.session)) card.close();
  }

  /** Puts up a card that no call waits for. */
  show(session: Session, question: Question): void {
    this.#open(session, question, UNAWAITED_MS);
  }

  /** Resolves once the user has said yes, and throws otherwise. */
  async ask(session: Session, question: Question, openMs: number, call: Call): Promise<void> {
    const open = [...this.#cards.values()].find(
      (each) => each.session === session && each.question.key === question.key,
    );
    if (!open && this.#cards.size >= MAX_OPEN) {
      throw new Problem("not-approved", "too many questions are waiting", { next: "Ask the user to answer them." });
    }
    const card = open ?? this.#open(session, question, openMs);
    const report = (): void => call.progress("Waiting for the user's approval");
    const reporter = setInterval(report, PROGRESS_MS);
    const began = performance.now() - (this.#waited.get(call) ?? 0);
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<"late">((resolve) => {
      timer = setTimeout(resolve, Math.max(0, began + WAIT_MS - performance.now()), "late");
    });
    card.waiting++;
    report();
    try {
      const answer = await call.offTheClock(Promise.race([card.outcome, late]));
      if (answer === "deny") throw new Problem("denied", "the user said no", { next: "Ask the user how to go on." });
      if (answer === "late" || answer === undefined) {
        const why = answer ? "the user has not answered yet" : "this needs the user's approval, and none was given";
        throw new Problem("not-approved", why, { next: "Ask the user to approve it, then try again." });
      }
    } finally {
      clearInterval(reporter);
      clearTimeout(timer);
      this.#waited.set(call, performance.now() - began);
      if (--card.waiting === 0 && call.signal.aborted) card.close();
    }
  }

  #open(session: Session, question: Question, openMs: number): Card {
    const { key: _key, record: _record, place: _place, implied: _implied, ...shown } = question;
    const prompt: Prompt = {
      ...shown,
      id: randomUUID(),
      client: session.client,
      session: session.id,
      expires: Date.now() + openMs,
    };
    let resolve: (answer?: Answer) => void = () => undefined;
    const outcome = new Promise<Answer | undefined>((settle) => {
      resolve = settle;
    });
    const close = (answer?: Answer): void => {
      if (!this.#cards.delete(prompt.id)) return;
      clearTimeout(expiry);
      card.dialog?.abort();
      resolve(answer);
      this.#onChange();
    };
    const expiry = setTimeout(close, openMs);
    const card: Card = { prompt, question, session, outcome, close, waiting: 0 };
    this.#cards.set(prompt.id, card);
    if (this.#approvers === 0) void this.#showDialog(card);
    this.#onChange();
    return card;
  }

  async #showDialog(card: Card): Promise<void> {
    await delay(Math.max(0, this.#editorDue - performance.now()));
    if (card.dialog || this.#approvers > 0 || !this.#cards.has(card.prompt.id)) return;
    card.dialog = new AbortController();
    const { id, answers } = card.prompt;
    const labels = answers.map((answer) => ANSWER_LABELS[answer]);
    try {
      const chosen = await this.#desktop.ask?.("Deskhand", promptText(card.prompt), labels, card.dialog.signal);
      const answer = answers[labels.indexOf(chosen ?? "")];
      if (answer) this.answer(id, answer);
    } catch (error) {
      if (!card.dialog.signal.aborted) console.error("The approval dialog failed:", error);
    }
    card.dialog = undefined;
    if (this.#approvers === 0) card.close();
  }
}
