/** The messages between a client and the helper. A descriptor carries a message's name and, as types, its shape. */
import type { Result } from "./result.ts";

export interface Method<Params, Reply> {
  name: string;
  readonly types?: [Params, Reply];
}

export interface Notice<Params> {
  name: string;
  readonly types?: [Params];
}

export function method<Params, Reply>(name: string): Method<Params, Reply> {
  return { name };
}

export function notice<Params>(name: string): Notice<Params> {
  return { name };
}

export interface Build {
  version: string;
  /** A hash of the helper's code, which tells two builds of one version apart. */
  id: string;
}

export interface Identity {
  /** The name that the user sees, such as "Claude Code". */
  client: string;
  /** Chosen by the client, so that it keeps its session across a reconnect. */
  session: string;
  /** An `agent` has only the verbs. A `shell` shares one session. A `user` is the person, in an editor. */
  role: "agent" | "shell" | "user";
  /** When it connected to its own client, in epoch milliseconds, if that was before its first call. */
  started?: number;
}

export type Answer = "deny" | "once" | "session" | "always";

export interface AppIdentity {
  id: string;
  name: string;
  signer: string;
}

/** A question for the user. All of it is worded by the helper, from the app and element that it resolved. */
export interface Prompt {
  id: string;
  kind:
    | "access"
    | "destructive"
    | "script"
    | "command"
    | "install"
    | "clipboard"
    | "upload"
    | "file"
    | "relaunch"
    | "foreground"
    | "resume"
    | "settings";
  client: string;
  session: string;
  app?: AppIdentity;
  origin?: string;
  /** The title of the window or tab. */
  window?: string;
  /** Completes "<client> wants to …". */
  action: string;
  /** What goes where: a message's text, a script's source, a file's path. Plain text, maybe of several lines. */
  detail?: string;
  /** Completes "This session allows …". */
  covers?: string;
  answers: Answer[];
  /** Epoch milliseconds. */
  expires: number;
}

/** An answer that lasts for one session. */
export interface SessionAnswer {
  key: string;
  allow: boolean;
  /** The app, the site or the uses that it covers, in words. */
  about: string;
}

export interface SessionInfo {
  id: string;
  client: string;
  started: number;
  calls: number;
  acting: boolean;
  stopped: boolean;
  /** It is stopped only because it connected after another session of its client was. */
  inherited: boolean;
  answers: SessionAnswer[];
}

export type Remembered = { allow: boolean } & (
  | { app: AppIdentity; origin?: undefined }
  | { origin: string; app?: undefined }
);

/** A command that the user has allowed for always in one folder. */
export interface AllowedCommand {
  command: string;
  cwd: string;
  /** Of the command, its variables and its folder. */
  digest: string;
}

export interface ControlState {
  paused: boolean;
  prompts: Prompt[];
  sessions: SessionInfo[];
  remembered: Remembered[];
  commands?: AllowedCommand[];
  /** The yeses among those that have no effect, since another rule refuses their app or site. */
  overruled: Remembered[];
  /** Why config.json or approvals.json cannot be read. Every app is refused until it is fixed. */
  fault?: string;
  faultPath?: string;
}

/** One capability, tried for real. */
export interface Diagnosis {
  name: string;
  /** `absent` is for something optional that is not there, such as adb. */
  status: "ok" | "failed" | "absent";
  detail: string;
  /** What to do about it. */
  fix?: string;
  /** `repair` can do something about it. */
  repairable?: true;
}

/** `desktop` has the variables that lead to the client's desktop, for a helper that was started with none. */
export type Greeting = Identity & { build: Build; desktop?: Record<string, string> };

/** `leaving` means that this helper is making way: connect again once it has closed. */
export const hello = method<Greeting, { build: Build; pid: number; leaving: boolean }>("hello");
/** Resolves to null, having done nothing, while the helper is leaving. */
export const callVerb = method<{ verb: string; args: Record<string, unknown> }, Result | null>("call");
export const ping = method<null, null>("ping");
export const shutDown = method<null, null>("shutDown");
export const diagnose = method<null, Diagnosis[]>("diagnose");
export const repair = method<{ name: string }, string>("repair");

export const readState = method<null, ControlState>("state");
/** Makes this connection an approver: it gets `stateChanged`, and prompts wait for its answers. */
export const subscribe = method<null, ControlState>("subscribe");
export const stateChanged = notice<ControlState>("stateChanged");
/** Resolves to false if the prompt has gone, as when another window answered first. */
export const answerPrompt = method<{ id: string; answer: Answer }, boolean>("answer");
export const setPaused = method<{ paused: boolean }, null>("setPaused");
export const setStopped = method<{ session: string; stopped: boolean }, null>("setStopped");
/** `subject` is an app or an origin. Resolves to a sentence that says what was done. */
export const remember = method<{ subject: string; decision: "allow" | "deny" | "forget" }, string>("remember");

/** Takes back one answer for always, or puts it back. */
export const setRemembered = method<{ answer: Remembered; kept: boolean }, null>("setRemembered");
export const setCommand = method<{ command: AllowedCommand; kept: boolean }, null>("setCommand");
export const setSessionAnswer = method<{ session: string; answer: SessionAnswer; kept: boolean }, null>(
  "setSessionAnswer",
);
