/** What one session may see and use as things stand. Nothing here asks the user. */

import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { Problem } from "../../src/protocol/errors.ts";
import type { SessionAnswer } from "../../src/protocol/messages.ts";
import { TEST_SUFFIX } from "../../src/protocol/tests.ts";
import { quote } from "../../src/protocol/text.ts";
import type { App, Window } from "../drivers/driver.ts";
import type { Session } from "../session.ts";
import { answersTo, kindOf, mayHostControls } from "./app-kinds.ts";
import { type Approvals, type Subject, subjectKey } from "./approvals.ts";
import { COMMAND_ID, type CommandLine } from "./commands.ts";
import type { Config } from "./config.ts";
import { addressOf, isNeverOffered, originListed, originOf } from "./origins.ts";
import type { OwnFiles } from "./own-files.ts";
import { isInside, isListed } from "./unattended.ts";

/** `off` is a guarded app that the user has not turned on. */
export type AccessLevel = "allowed" | "ask" | "off" | "denied" | "never";

/** What all sessions' access rests on. */
export interface Rules {
  config(): Config;
  approvals: Approvals;
  ownFiles: OwnFiles;
  /** Where an editor has been seen in a browser. Any page from there can reach it, whatever its title. */
  editorOrigins: Set<string>;
}

export const ASK_USER = "Ask the user.";

export function isInDenyApps(app: App, { denyApps }: Config): boolean {
  return denyApps.some((entry) => entry === "*" || answersTo(app, entry));
}

export class Access {
  /** The answers given for this session, by key. */
  readonly answers = new Map<string, SessionAnswer>();
  /** The programs that this session has started. The yes to a command covers its apps, and checks in its folder. */
  readonly programs = new Set<{ line: CommandLine; owns(app: App): boolean }>();
  /** The process ids of the installed apps that this session has launched. */
  readonly #launched = new Set<number | undefined>();
  readonly #session: Session;
  readonly #rules: Rules;

  constructor(session: Session, rules: Rules) {
    this.#session = session;
    this.#rules = rules;
  }

  get confirmsDestructive(): boolean {
    return this.#session.role !== "user" && this.#rules.config().confirmDestructive;
  }

  get onlyStarted(): boolean {
    return this.#rules.config().onlyStartedApps;
  }

  noteLaunched({ pid }: App): void {
    if (pid !== undefined) this.#launched.add(pid);
  }

  /**
   * Whether a file lies in the folder of a command that this session has started, other than a home or the root. The
   * user was not shown the folder of a command in `allowCommands`, so there that holds only for a test.
   */
  isInProject(path: string): boolean {
    const wasShown = (command: CommandLine): boolean => !isListed(this.#rules.config(), { command }, undefined);
    return [...this.programs].some(
      ({ line }) =>
        isInside(line.cwd, path) &&
        !isInside(line.cwd, realpathSync(homedir())) &&
        (path.endsWith(TEST_SUFFIX) || wasShown(line)),
    );
  }

  appLevel(app: App): AccessLevel {
    const config = this.#rules.config();
    const kind = kindOf(app);
    if (kind === "never" || isInDenyApps(app, config)) return "never";
    if (this.#session.role === "user") return "allowed";
    // A command that has not started has nothing to show, and a card of its own.
    if (app.id.startsWith(COMMAND_ID) && !app.running) return "allowed";
    const started = [...this.programs].some((program) => program.owns(app));
    if (config.onlyStartedApps && app.running && !started && !this.#launched.has(app.pid)) return "never";
    const listed = config.allowApps.some((entry) => (entry === "*" ? kind === "ordinary" : answersTo(app, entry)));
    const level = this.#levelOf({ app }, listed || (started && kind === "ordinary"));
    return level === "ask" && kind === "guarded" ? "off" : level;
  }

  pageLevel(app: App, url: string | undefined): AccessLevel {
    if (url !== undefined && (isNeverOffered(url) || this.#rules.ownFiles.mentionedIn(url))) return "never";
    const origin = url === undefined ? undefined : originOf(url, app);
    if (origin === undefined || this.#session.role === "user") return "allowed";
    return this.#levelOf({ origin }, originListed(this.#rules.config().allowOrigins, origin));
  }

  /** The level of what a window shows, given that its app is allowed. */
  windowLevel(window: Window): AccessLevel {
    const { app, guest, beside = [], title } = window;
    if (window.url) this.hostsControls(window);
    if (this.#rules.ownFiles.mentionedIn(title)) return "never";
    const guests = guest && !app.traits.includes("emulator") ? [guest, ...beside] : [];
    if (guests.some((each) => !["allowed", "ask"].includes(this.appLevel(each)))) return "never";
    return this.pageLevel(app, addressOf(window));
  }

  /** Whether the app may so much as be named to this session. */
  isOffered(app: App): boolean {
    return this.appLevel(app) !== "never";
  }

  /** Whether the session may see this window without the user being asked. */
  shows(window: Window): boolean {
    return this.appLevel(window.app) === "allowed" && this.windowLevel(window) === "allowed";
  }

  /** Whether input to this window could reach one of Deskhand's prompts or controls. */
  hostsControls(window: Pick<Window, "app" | "title" | "url">): boolean {
    const { editorOrigins } = this.#rules;
    const origin = window.url && originOf(window.url, window.app);
    if (!origin) return mayHostControls(window);
    if (mayHostControls(window)) editorOrigins.add(origin);
    return editorOrigins.has(origin);
  }

  /** Throws if no answer of the user's could admit this app, so that it is not even looked at. */
  requireOffered(app: App): void {
    const level = this.appLevel(app);
    const name = quote(app.name);
    if (level === "never") throw new Problem("denied", "that app is never offered to agents", { next: ASK_USER });
    if (level === "denied") throw new Problem("denied", `the user has denied ${name}`, { next: ASK_USER });
    if (level === "off") {
      throw new Problem("not-approved", `${name} can run commands, so it is off until the user turns it on`, {
        next: ASK_USER,
      });
    }
  }

  /** Throws if a path, a name or typed text leads into Deskhand's home. */
  requireNotOwnFiles(...texts: string[]): void {
    if (!texts.some((text) => this.#rules.ownFiles.mentionedIn(text))) return;
    throw new Problem("denied", "Deskhand's own files are never offered to agents", { next: ASK_USER });
  }

  #levelOf(subject: Subject, listed: boolean): AccessLevel {
    const stored = this.#rules.approvals.deciding(subject)?.allow;
    const given = this.answers.get(subjectKey(subject))?.allow;
    if (stored === false || given === false) return "denied";
    return stored || given || listed ? "allowed" : "ask";
  }
}
