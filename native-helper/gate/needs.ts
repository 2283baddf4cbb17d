/** Everything that a call can need the user's yes for. */

import type { Prompt } from "../../src/protocol/messages.ts";
import type { App, Window } from "../drivers/driver.ts";
import type { CommandLine } from "./commands.ts";

/** To use an app, and one of its windows or a page by its address. */
export interface AccessNeed {
  kind: "access";
  app: App;
  shown?: Window | string;
  /** Completes "wants to …". */
  action: string;
}

/** One use of something that access alone does not cover. */
export interface Confirmation {
  kind: Exclude<Prompt["kind"], "access" | "foreground" | "settings">;
  app?: App;
  url?: string;
  window?: Window;
  /** Completes "wants to …". */
  action: string;
  detail?: string;
  /** Equal, within one kind, app and origin, for the uses that one yes for the session covers. */
  key: string;
  /** Those uses in words, completing "This session allows …". */
  covers: string;
  /** The key of the element that it is about. */
  element?: string;
  /** Which of its call's inputs it is about, from 0. A yes for once serves only one. */
  ordinal?: number;
  /** The command that it starts. Only this can be allowed for always. */
  command?: CommandLine;
  /** The real paths of the files that it reads or writes, for `allowFiles`. */
  paths?: string[];
  /** It is a script that stays in the page at `url`, for `allowScripts`. */
  inPage?: boolean;
}

export type Need = AccessNeed | Confirmation | { kind: "foreground"; app: App; window: Window };

/** The windows that an input can reach. */
export type InputScope = Pick<Window, "app" | "title" | "url"> | "any window" | "no window";

export const READ_CLIPBOARD: Confirmation = {
  kind: "clipboard",
  action: "read the clipboard",
  key: "read",
  covers: "reading and pasting the clipboard, whatever it holds later",
};
