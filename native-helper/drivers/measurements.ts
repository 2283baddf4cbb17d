/** What a driver measures that no tree shows. `engine/action/facts.ts` decides what each is worth, and words it. */

/** Things that either happened or did not. */
export type PlainEvent =
  | "appeared-out-of-view"
  | "text-added-out-of-view"
  | "text-removed-out-of-view"
  | "caret-moved"
  | "page-restyled"
  | "element-restyled"
  | "target-restyled"
  | "target-marked"
  | "element-moved"
  | "shape-drawn"
  | "text-formatted"
  | "text-selected"
  | "selection-copied"
  | "opened-by-hover"
  | "target-in-view"
  | "target-focused"
  | "clipboard-written"
  | "clipboard-taken"
  | "file-held"
  | "file-requested"
  | "file-not-requested"
  | "frame-left-site"
  | "load-failed"
  | "handler-threw"
  | "form-invalid"
  | "input-not-seen"
  | "row-not-current"
  | "cursor-behind"
  | "number-not-entered"
  | "toast-shown"
  | "toast-read"
  | "app-busy"
  | "app-error"
  | "installed-on-device"
  | "installed-on-desktop"
  | "installed-already"
  | "install-rejected"
  | "install-missing"
  | "install-unchanged";

/** What a browser asks the user about in a dialog of its own, which no page shows. */
export const QUESTIONS = [
  "location",
  "notifications",
  "media",
  "screen",
  "clipboard",
  "passkey",
  "device",
  "payment",
  "login",
] as const;
export type Question = (typeof QUESTIONS)[number];

/** A password is never read back. A driver compares it where it can, and otherwise counts its characters. */
export interface PasswordReading {
  of: "password";
  /** Whether the field holds the typed text. */
  matches?: boolean;
  /** The field's length after the input. All lengths are in the toolkit's own unit. */
  length?: number;
  /** Its length before the input, and the typed text's, from a driver that cannot compare. */
  counted?: { before: number; typed: number };
}

/** What a page's requests, errors and downloads showed. */
export type PageReading =
  /** One that the input's own code made. Without a `status` it failed, with `error`. */
  | {
      of: "request";
      purpose: RequestPurpose;
      status?: number;
      error?: string;
      /** Its status was good, and its body held an error. */
      objects?: "wholly" | "partly";
      /** It asked for a change, and its answer does not tell whether the errors in it kept that from being made. */
      inDoubt?: boolean;
      /** A write of the same input had been accepted when it left. */
      followsWrite?: boolean;
    }
  /** Of a page that the input loaded. `broken` if the page cannot be working. */
  | { of: "load-error"; sort: "exception" | "console" | "script" | "request"; status?: number; broken: boolean }
  /** With `holdsRequest`, a request of the input's goes on once the user has answered. */
  | { of: "browser-asks"; about: Question; holdsRequest?: boolean }
  | { of: "download"; state: "running" | "retrying" | "saved" | "failed" }
  | { of: "console-error" | "write-unanswered" | "asks-to-leave" | "untied-change" | "only-dismissed" };

type Reading =
  | { of: PlainEvent }
  | PasswordReading
  | PageReading
  | { of: "focus-moved"; role: string }
  /** The input was stopped on its way to an element that is not the target. */
  | { of: "stray-input"; device: "pointer" | "keys"; role: string }
  /** In pixels. */
  | { of: "page-scrolled"; top: number; left: number; bottommost: number }
  /** From 0, the start, to 1, the end. */
  | { of: "scroll-bar"; before: number; after: number }
  | { of: "files-taken"; count: number }
  | { of: "dialog-opened"; type: string; caused: boolean }
  | { of: "dialog-answered"; accepted: boolean }
  | { of: "tab-opened"; id: string }
  | { of: "navigation"; status: number; unreachable: boolean };

/** A `script` is code that the page loads, and a `report` goes to a tracker. */
export type RequestPurpose = "write" | "read" | "script" | "report";

export type Measurement = Reading & {
  /** The app's own text, which the engine quotes. */
  detail?: string;
  /** It was taken in a frame that may not be approved, and so has no `detail`. */
  inOtherSite?: true;
};
