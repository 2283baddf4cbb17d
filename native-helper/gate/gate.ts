import { EventEmitter } from "node:events";
import { messageOf, Problem } from "../../src/protocol/errors.ts";
import type { Answer, AppIdentity, ControlState, Prompt, Remembered } from "../../src/protocol/messages.ts";
import { quote } from "../../src/protocol/text.ts";
import type { Call } from "../call.ts";
import type { App, DesktopDriver, Window } from "../drivers/driver.ts";
import type { Session, Sessions } from "../session.ts";
import type { StoredFile } from "../store.ts";
import { answersTo, kindOf, mayHostControls } from "./app-kinds.ts";
import { Approvals, subjectKey } from "./approvals.ts";
import { Audit } from "./audit.ts";
import { type Config, configFile } from "./config.ts";
import { Control } from "./control.ts";
import { isNeverOffered, originListed, originOf, UNKNOWN_ORIGIN } from "./origins.ts";
import { OwnFiles } from "./own-files.ts";
import { Prompts, type Question } from "./prompts.ts";

/** How long after an agent's input to an editor a click there is not taken for the user's. */
const HANDS_OFF_MS = 1_000;
/** "3s ago" changes while the user reads the card, and does not make the question another one. */
const AGE = /\b\d{1,4} ?[a-z]{1,7} ago\b/gi;
const ONCE_MS = 5 * 60_000;
const ASK_USER = "Ask the user.";

/** `off` is a guarded app that the user has not turned on. */
export type AccessLevel = "allowed" | "ask" | "off" | "denied" | "never";

export interface Confirmation {
  kind: Exclude<Prompt["kind"], "access">;
  app?: App;
  url?: string;
  /** Completes "wants to …". */
  action: string;
  detail?: string;
  /** What a yes for the session covers, within this kind and app. */
  covers: string;
  /** The key of the element that it is about. */
  element?: string;
}

export function identityOf({ id, name, signer }: App): AppIdentity {
  return { id, name, signer };
}

/** The address that the gate goes by. A browser window that will not tell is not taken for a blank one. */
export function addressOf({ url, app, kind }: Window): string | undefined {
  return url ?? (kind === "window" && app.traits.includes("browser") ? UNKNOWN_ORIGIN : undefined);
}

/** Decides who may do what. Every call passes through here, whichever client made it. */
export class Gate extends EventEmitter<{ change: [] }> {
  readonly config: StoredFile<Config>;
  readonly approvals: Approvals;
  readonly control: Control;
  readonly prompts: Prompts;
  readonly audit: Audit;
  readonly ownFiles: OwnFiles;
  /** The answers given for one session, by subject. */
  readonly #answers = new WeakMap<Session, Map<string, Answer>>();
  /** The yeses for once that no call has used yet. */
  readonly #onceExpires = new Map<string, number>();
  readonly #spent = new WeakMap<Call, Set<string>>();
  /** Where an editor has been seen in a browser. Any page from there can reach it, whatever its title. */
  readonly #editorOrigins = new Set<string>();
  #editorInputs = 0;
  #editorInputEnded = Number.NEGATIVE_INFINITY;

  constructor(home: string, sessions: Sessions, desktop: DesktopDriver) {
    super();
    this.setMaxListeners(0);
    this.config = configFile(home);
    this.approvals = new Approvals(home);
    this.control = new Control(home, sessions);
    this.prompts = new Prompts(desktop, () => this.emit("change"));
    this.audit = new Audit(home);
    this.ownFiles = new OwnFiles(home, [this.config, this.approvals.file, this.control.file] as StoredFile<unknown>[]);
  }

  state(): ControlState {
    const state = { paused: this.control.paused, prompts: this.prompts.all(), sessions: this.control.list() };
    try {
      this.config.read();
      return { ...state, remembered: this.approvals.all() };
    } catch (error) {
      return { ...state, remembered: [], fault: messageOf(error) };
    }
  }

  level(session: Session, app: App): AccessLevel {
    const { allowApps, denyApps } = this.config.read();
    const kind = kindOf(app);
    if (kind === "never" || denyApps.some((entry) => entry === "*" || answersTo(app, entry))) return "never";
    if (session.role === "user") return "allowed";
    const listed = allowApps.some((entry) => (entry === "*" ? kind === "ordinary" : answersTo(app, entry)));
    const level = this.#level(session, subjectKey({ app }), listed);
    return level === "ask" && kind === "guarded" ? "off" : level;
  }

  pageLevel(session: Session, app: App, url: string | undefined): AccessLevel {
    if (url !== undefined && (isNeverOffered(url) || this.ownFiles.mentionedIn(url))) return "never";
    const origin = url === undefined ? undefined : originOf(url, app);
    if (origin === undefined || session.role === "user") return "allowed";
    return this.#level(session, subjectKey({ origin }), originListed(this.config.read().allowOrigins, origin));
  }

  /** The standing of what a window shows, given that its app is allowed. */
  windowLevel(session: Session, window: Window): AccessLevel {
    const { app, guest, beside = [], title } = window;
    if (window.url) this.hostsControls(window);
    if (this.ownFiles.mentionedIn(title)) return "never";
    const guests = guest && !app.traits.includes("emulator") ? [guest, ...beside] : [];
    if (guests.some((each) => !["allowed", "ask"].includes(this.level(session, each)))) return "never";
    return this.pageLevel(session, app, addressOf(window));
  }

  /** Whether input to this window could reach one of Deskhand's prompts or controls. */
  hostsControls(window: Pick<Window, "app" | "title" | "url">): boolean {
    const origin = window.url && originOf(window.url, window.app);
    if (!origin) return mayHostControls(window);
    if (mayHostControls(window)) this.#editorOrigins.add(origin);
    return this.#editorOrigins.has(origin);
  }

  /** Whether the session may see this window without the user being asked. */
  shows(session: Session, window: Window): boolean {
    return this.level(session, window.app) === "allowed" && this.windowLevel(session, window) === "allowed";
  }

  /** Throws if no answer of the user's could admit this app, so that it is not even looked at. */
  screen(session: Session, app: App): void {
    const level = this.level(session, app);
    const name = quote(app.name);
    if (level === "never") throw new Problem("denied", "that app is never offered to agents", { next: ASK_USER });
    if (level === "denied") throw new Problem("denied", `the user has denied ${name}`, { next: ASK_USER });
    if (level === "off") {
      throw new Problem("not-approved", `${name} can run commands, so it is off until the user turns it on`, {
        next: ASK_USER,
      });
    }
  }

  /** Lets a session use an app, and a window of it or a page, asking about both on one card if need be. */
  async admit(
    session: Session,
    app: App,
    shown: Window | string | undefined,
    action: string,
    call: Call,
  ): Promise<void> {
    this.screen(session, app);
    const isWindow = typeof shown === "object";
    const url = isWindow ? addressOf(shown) : shown;
    const page = isWindow ? this.windowLevel(session, shown) : this.pageLevel(session, app, url);
    if (page === "never")
      throw new Problem("denied", "what that window shows is never offered to agents", { next: ASK_USER });
    if (page === "denied") throw new Problem("denied", "the user has denied that site", { next: ASK_USER });
    const origin = page === "ask" && url !== undefined ? originOf(url, app) : undefined;
    const subjects: Remembered[] = [
      ...(this.level(session, app) === "ask" ? [{ allow: true, app: identityOf(app) }] : []),
      ...(origin ? [{ allow: true, origin }] : []),
    ];
    if (subjects.length === 0) return;
    const keys = subjects.map(subjectKey);
    const record = (answer: Answer): void => {
      if (answer === "always") this.ownFiles.write(() => this.approvals.add(subjects));
      // A no to a site is not a no to the browser.
      else for (const key of answer === "deny" ? keys.slice(-1) : keys) this.#answersOf(session).set(key, answer);
    };
    const answers: Answer[] = ["deny", "session", "always"];
    await this.#ask(
      session,
      { kind: "access", app: identityOf(app), origin, action, answers, key: keys.join(), record },
      call,
    );
  }

  /** Has the user confirm one use. Resolves to true if they were asked just now, so that time has passed. */
  async confirm(session: Session, request: Confirmation, call: Call): Promise<boolean> {
    const { kind, app, url, action, detail, covers } = request;
    if (session.role === "user") return false;
    const origin = url === undefined ? undefined : originOf(url, app);
    const given = this.#answersOf(session);
    const broad = JSON.stringify([kind, app?.id, app?.signer, origin, covers]);
    const key = JSON.stringify([broad, action, kind === "destructive" ? detail?.replace(AGE, "") : detail]);
    // A yes that waits for a retry is for this very element, and not for long.
    const once = JSON.stringify([session.id, key, request.element]);
    const spent = this.#spent.get(call) ?? new Set<string>();
    this.#spent.set(call, spent);
    // A yes for once serves one call, however often that call looks again at what it is about to do.
    if ((this.#onceExpires.get(once) ?? 0) > Date.now()) spent.add(key);
    this.#onceExpires.delete(once);
    if (given.has(broad) || spent.has(key)) return false;
    const record = (answer: Answer): void => {
      if (answer === "session") given.set(broad, answer);
      for (const [old, expires] of this.#onceExpires) if (expires <= Date.now()) this.#onceExpires.delete(old);
      if (answer === "once") this.#onceExpires.set(once, Date.now() + ONCE_MS);
    };
    const answers: Answer[] = ["deny", "once", "session"];
    await this.#ask(
      session,
      { kind, app: app && identityOf(app), origin, action, detail, answers, key: once, record },
      call,
    );
    // Two calls may have waited on one card, and then the second must ask again.
    await this.confirm(session, request, call);
    return true;
  }

  /** Throws unless an agent may use the real pointer and keyboard in this app. Resolves as `confirm` does. */
  async admitForeground(session: Session, app: App, call: Call): Promise<boolean> {
    const { foreground } = this.config.read();
    if (foreground === "never") {
      throw new Problem("denied", "the user does not allow the real pointer and keyboard", { next: ASK_USER });
    }
    const action = "use the real pointer and keyboard";
    return foreground === "ask" && this.confirm(session, { kind: "foreground", app, action, covers: "" }, call);
  }

  /**
   * To be called just before an agent's input leaves; throws if it could answer a prompt. The returned function is
   * called when the input has had its effect, and says whether a change to Deskhand's own files had to be undone.
   */
  beginInput(session: Session, window: Pick<Window, "app" | "title" | "url">): () => boolean {
    if (session.role === "user") return () => false;
    const editor = this.hostsControls(window);
    if (editor && this.prompts.all().length > 0) {
      throw new Problem("not-approved", "no input goes to this app while a question for the user is open", {
        next: "Ask the user to answer it, then try again.",
      });
    }
    const undo = this.ownFiles.guard();
    if (editor) this.#editorInputs++;
    return () => {
      if (editor) {
        this.#editorInputs--;
        this.#editorInputEnded = performance.now();
      }
      return undo();
    };
  }

  /** Throws if a request that widens an agent's rights may itself be the work of an agent. */
  requirePerson(): void {
    if (this.#editorInputs > 0 || performance.now() - this.#editorInputEnded < HANDS_OFF_MS) {
      throw new Problem("denied", "an agent was using the editor just then", { next: "Try again in a second." });
    }
  }

  /** What any of these sessions was answered about these subjects. */
  answersAbout(sessions: Session[], keys: string[]): Answer[] {
    return sessions.flatMap((session) => keys.flatMap((key) => this.#answersOf(session).get(key) ?? []));
  }

  /** Drops what was answered for this session or any other about these subjects. */
  forgetAnswers(sessions: Session[], keys: string[]): void {
    for (const session of sessions) for (const key of keys) this.#answersOf(session).delete(key);
  }

  #level(session: Session, key: string, listed: boolean): AccessLevel {
    const stored = this.approvals.allows(key);
    if (stored === false) return "denied";
    if (stored || listed) return "allowed";
    const answer = this.#answersOf(session).get(key);
    return answer === undefined ? "ask" : answer === "deny" ? "denied" : "allowed";
  }

  #answersOf(session: Session): Map<string, Answer> {
    const answers = this.#answers.get(session) ?? new Map<string, Answer>();
    this.#answers.set(session, answers);
    return answers;
  }

  #ask(session: Session, question: Question, call: Call): Promise<void> {
    const { kind, app, origin } = question;
    const record = (answer: Answer): void => {
      question.record(answer);
      this.audit.record({ event: "answer", client: session.client, kind, app: app?.id, origin, answer });
    };
    return this.prompts.ask(session, { ...question, record }, this.config.read().approvalTimeoutSec * 1000, call);
  }
}
