/** Asks the user, and remembers the answers. Every call passes through here, whichever client made it. */

import { EventEmitter } from "node:events";
import { messageOf, Problem } from "../../src/protocol/errors.ts";
import type { Answer, ControlState, Prompt, Remembered, SessionAnswer } from "../../src/protocol/messages.ts";
import type { Call } from "../call.ts";
import type { DesktopDriver } from "../drivers/driver.ts";
import { Session, type Sessions } from "../session.ts";
import type { StoredFile } from "../store.ts";
import { Access, type AccessLevel, ASK_USER, isInDenyApps, type Rules } from "./access.ts";
import { Approvals, identityOf, type Subject, subjectKey } from "./approvals.ts";
import { Audit } from "./audit.ts";
import { AllowedCommands } from "./commands.ts";
import { type Config, configFile } from "./config.ts";
import { Control } from "./control.ts";
import type { AccessNeed, Confirmation, InputScope, Need } from "./needs.ts";
import { addressOf, originOf } from "./origins.ts";
import { type HeldBack, OwnFiles } from "./own-files.ts";
import { Prompts, type Question } from "./prompts.ts";
import { isListed } from "./unattended.ts";

/** How long after an agent's input to an editor a click there is not taken for the user's. */
const HANDS_OFF_MS = 1_000;
/** "3s ago" changes while the user reads the card, and does not make the question another one. */
const AGE = /\b\d{1,4} ?[a-z]{1,7} ago\b/gi;
/** How long a yes for once waits for the call that will use it. */
const ONCE_MS = 5 * 60_000;

type Use = Omit<Confirmation, "kind"> & Pick<Prompt, "kind">;

export class Gate extends EventEmitter<{ change: [] }> {
  readonly config: StoredFile<Config>;
  readonly approvals: Approvals;
  readonly commands: AllowedCommands;
  readonly control: Control;
  readonly prompts: Prompts;
  readonly audit: Audit;
  readonly ownFiles: OwnFiles;
  readonly #rules: Rules;
  readonly #sessions: Sessions;
  readonly #access = new WeakMap<Session, Access>();
  /** The yeses for once that no call has used yet. */
  readonly #onceExpires = new Map<string, number>();
  readonly #spent = new WeakMap<Call, Set<string>>();
  #editorInputs = 0;
  #editorInputEnded = Number.NEGATIVE_INFINITY;

  constructor(home: string, sessions: Sessions, desktop: DesktopDriver) {
    super();
    this.setMaxListeners(0);
    this.#sessions = sessions;
    this.config = configFile(home);
    this.approvals = new Approvals(home);
    this.commands = new AllowedCommands(home);
    this.control = new Control(home, sessions);
    this.prompts = new Prompts(desktop, () => this.emit("change"));
    this.audit = new Audit(home);
    const others = [this.approvals.file, this.commands.file, this.control.file] as StoredFile<unknown>[];
    this.ownFiles = new OwnFiles(home, this.config, others, (held) => this.#offer(held));
    const config = (): Config => {
      this.ownFiles.review();
      return this.config.read();
    };
    this.#rules = { config, approvals: this.approvals, ownFiles: this.ownFiles, editorOrigins: new Set() };
  }

  state(): ControlState {
    const sessions = this.control.list().map((info) => {
      const session = this.#sessions.all().find(({ id }) => id === info.id);
      return { ...info, answers: session ? [...this.accessOf(session).answers.values()] : [] };
    });
    const state = { paused: this.control.paused, prompts: this.prompts.all(), sessions };
    let faultPath = this.config.path;
    try {
      const config = this.config.read();
      faultPath = this.approvals.file.path;
      const remembered = this.approvals.all();
      const overruled = remembered.filter((answer) => answer.allow && this.overruling(answer, config));
      faultPath = this.commands.file.path;
      return { ...state, remembered, overruled, commands: this.commands.all() };
    } catch (error) {
      return { ...state, remembered: [], overruled: [], fault: messageOf(error), faultPath };
    }
  }

  /** What keeps a yes about this subject from having any effect, in words. */
  overruling({ app, origin }: Subject, config: Config = this.config.read()): string | undefined {
    if (app) {
      return isInDenyApps({ aliases: [], running: false, traits: [], ...app }, config)
        ? "denyApps in config.json"
        : undefined;
    }
    const rule = this.approvals.deciding({ origin });
    return rule?.allow === false && rule.origin !== origin ? `the rule that denies ${rule.origin}` : undefined;
  }

  accessOf(session: Session): Access {
    const access = this.#access.get(session) ?? new Access(session, this.#rules);
    this.#access.set(session, access);
    return access;
  }

  /** Throws if the user has paused Deskhand or stopped this session. */
  requireRunning(session: Session): void {
    const objection = this.control.objection(session);
    if (objection) throw objection;
  }

  /** Throws unless the need is met. Resolves to true if the user was asked just now, so that time has passed. */
  async approve(session: Session, need: Need, call: Call): Promise<boolean> {
    if (need.kind === "access") return this.#admit(session, need, call);
    if (need.kind !== "foreground") return this.#confirm(session, need, call);
    const { foreground } = this.#rules.config();
    if (foreground === "never") {
      throw new Problem("denied", "the user does not allow the real pointer and keyboard", { next: ASK_USER });
    }
    const use = { ...need, action: "use the real pointer and keyboard", key: "", covers: "every use of them" };
    return foreground === "ask" && this.#confirm(session, use, call);
  }

  /**
   * To be called just before an agent's input leaves; throws if it could answer a prompt. The returned function is
   * called when the input has had its effect, and says whether a change to Deskhand's own files was held back.
   */
  beginInput(session: Session, scope: InputScope): () => boolean {
    if (session.role === "user") return () => false;
    // No input leaves while the configuration cannot be read.
    this.#rules.config();
    const editor = typeof scope === "string" ? scope === "any window" : this.accessOf(session).hostsControls(scope);
    if (editor && this.prompts.all().length > 0) {
      throw new Problem("not-approved", "no input goes to this app while a question for the user is open", {
        next: "Ask the user to answer it, then try again.",
      });
    }
    const endGuard = scope === "no window" ? undefined : this.ownFiles.guard();
    if (editor) this.#editorInputs++;
    return () => {
      if (editor) {
        this.#editorInputs--;
        this.#editorInputEnded = performance.now();
      }
      return endGuard?.() ?? false;
    };
  }

  /** Throws if a request that widens an agent's rights may itself be the work of an agent. */
  requirePerson(): void {
    if (this.#editorInputs > 0 || performance.now() - this.#editorInputEnded < HANDS_OFF_MS) {
      throw new Problem("denied", "an agent was using the editor just then", { next: "Try again in a second." });
    }
  }

  /** What any session was answered about these subjects. */
  answersAbout(keys: string[]): SessionAnswer[] {
    return this.#sessions
      .all()
      .flatMap((session) => keys.flatMap((key) => this.accessOf(session).answers.get(key) ?? []));
  }

  /** Drops what any session was answered about these subjects. */
  forgetAnswers(keys: string[]): void {
    for (const session of this.#sessions.all()) for (const key of keys) this.accessOf(session).answers.delete(key);
  }

  /** Asks about an app and its page on one card. */
  async #admit(session: Session, { app, shown, action }: AccessNeed, call: Call): Promise<boolean> {
    const access = this.accessOf(session);
    access.requireOffered(app);
    const isWindow = typeof shown === "object";
    const url = isWindow ? addressOf(shown) : shown;
    const pageLevel = (): AccessLevel => (isWindow ? access.windowLevel(shown) : access.pageLevel(app, url));
    const page = pageLevel();
    if (page === "never")
      throw new Problem("denied", "what that window shows is never offered to agents", { next: ASK_USER });
    if (page === "denied") throw new Problem("denied", "the user has denied that site", { next: ASK_USER });
    const origin = page === "ask" && url !== undefined ? originOf(url, app) : undefined;
    const subjects: Remembered[] = [
      ...(access.appLevel(app) === "ask" ? [{ allow: true, app: identityOf(app) }] : []),
      ...(origin ? [{ allow: true, origin }] : []),
    ];
    if (subjects.length === 0) return false;
    const keys = subjects.map(subjectKey);
    const record = (answer: Answer): void => {
      if (answer === "always") this.ownFiles.write(() => this.approvals.add(subjects));
      // A no to a site is not a no to the browser.
      else {
        for (const subject of answer === "deny" ? subjects.slice(-1) : subjects) {
          const key = subjectKey(subject);
          access.answers.set(key, { key, allow: answer !== "deny", about: subject.app?.name ?? subject.origin ?? "" });
        }
      }
    };
    const implied = (): Answer | undefined => {
      if (this.state().fault) return undefined;
      const levels = [access.appLevel(app), pageLevel()];
      if (levels.some((level) => level !== "allowed" && level !== "ask")) return "deny";
      return levels.includes("ask") ? undefined : "session";
    };
    const answers: Answer[] = ["deny", "session", "always"];
    await this.#ask(
      session,
      { kind: "access", app: identityOf(app), origin, action, answers, key: keys.join(), record, implied },
      call,
    );
    return true;
  }

  async #confirm(session: Session, use: Use, call: Call): Promise<boolean> {
    const { kind, app, url, window, action, detail, command } = use;
    if (session.role === "user") return false;
    const origin = url === undefined ? undefined : originOf(url, app);
    if (this.#needsNoCard(session, use, origin)) return false;
    const given = this.accessOf(session).answers;
    const broad = JSON.stringify([kind, app?.id, app?.signer, origin, use.key]);
    const exact = JSON.stringify([broad, action, kind === "destructive" ? detail?.replace(AGE, "") : detail]);
    // A yes that waits for a retry is for this very element, and not for long.
    const once = JSON.stringify([session.id, exact, use.element]);
    const numbered = `${use.ordinal ?? 0} ${exact}`;
    const spent = this.#spent.get(call) ?? new Set<string>();
    this.#spent.set(call, spent);
    // A yes for once serves one input, however often its call looks again at what it is about to do.
    if ((this.#onceExpires.get(once) ?? 0) > Date.now()) spent.add(numbered);
    this.#onceExpires.delete(once);
    if (given.has(broad) || spent.has(numbered)) return false;
    const about = [use.covers, origin ? `on ${origin}` : app && `in ${app.name}`].filter(Boolean).join(" ");
    const record = (answer: Answer): void => {
      if (answer === "always" && command) this.ownFiles.write(() => this.commands.add(command));
      if (answer === "session") given.set(broad, { key: broad, allow: true, about });
      for (const [old, expires] of this.#onceExpires) if (expires <= Date.now()) this.#onceExpires.delete(old);
      if (answer === "once") this.#onceExpires.set(once, Date.now() + ONCE_MS);
    };
    const answers: Answer[] = command ? ["deny", "once", "session", "always"] : ["deny", "once", "session"];
    const covers = [use.covers, origin && "on this site", !origin && app && "in this app"].filter(Boolean).join(" ");
    const shown = { kind, app: app && identityOf(app), origin, window: window?.title, action, detail, covers, answers };
    const place = window && { window, element: use.element };
    const implied = (): Answer | undefined => (given.has(broad) ? "session" : undefined);
    await this.#ask(session, { ...shown, key: once, place, record, implied }, call);
    // Two calls may have waited on one card, and then the second must ask again.
    await this.#confirm(session, use, call);
    return true;
  }

  #needsNoCard(session: Session, use: Use, origin: string | undefined): boolean {
    const { kind, command, paths } = use;
    if (isListed(this.#rules.config(), use, origin) || (command && this.commands.allows(command))) return true;
    return kind === "file" && paths?.every((path) => this.accessOf(session).isInProject(path)) === true;
  }

  #ask(session: Session, question: Question, call: Call): Promise<void> {
    const openMs = this.#rules.config().approvalTimeoutSec * 1000;
    return this.prompts.ask(session, this.#audited(session, question), openMs, call);
  }

  /** Shows the user what was held back of a file that was saved during an agent's input. */
  #offer({ name, detail, apply }: HeldBack): void {
    const session = new Session({ client: name, session: name, role: "user" });
    const action = "allow more, but was saved while an agent was acting. If that was not you, deny it";
    const record = (answer: Answer): void => void (answer === "always" && apply());
    this.prompts.withdraw(({ id }) => id === name);
    this.prompts.show(
      session,
      this.#audited(session, { kind: "settings", action, detail, answers: ["deny", "always"], key: name, record }),
    );
  }

  #audited({ client }: Session, question: Question): Question {
    const { kind, app, origin } = question;
    const record = (answer: Answer): void => {
      question.record(answer);
      this.audit.record({ event: "answer", client, kind, app: app?.id, origin, answer });
    };
    return { ...question, record };
  }
}
