/** Decides what each of a driver's measurements says about an input, and puts it into words. */

import { plural, quote } from "../../../src/protocol/text.ts";
import type { Input } from "../../drivers/driver.ts";
import type { Measurement, PasswordReading, PlainEvent } from "../../drivers/measurements.ts";
import { detailOf, isWorthTelling, weighPageReading } from "./page-facts.ts";

/** Something that the tree does not show. `what` is in Deskhand's words, and `detail` in the app's. */
export interface Fact {
  /**
   * An `effect` is proof that the input did something. A `fault` is against it, and a `symptom` is if no effect shows.
   * While something is `pending` the outcome is not known, and a `doubt` leaves it open for good. A `note` is none of these.
   */
  kind: "effect" | "fault" | "symptom" | "pending" | "doubt" | "note";
  what: string;
  detail?: string;
  /** It is the very thing that the input was asked to do, which the reply's summary says already. */
  inSummary?: boolean;
  /** It is a fault of the input's aim, and not of the app. */
  missed?: boolean;
}

type Weighed = [kind: Fact["kind"], what: string];

const EVENTS: Record<PlainEvent, Weighed> = {
  "appeared-out-of-view": ["effect", "something appeared out of view"],
  "text-added-out-of-view": ["effect", "text appeared out of view"],
  "text-removed-out-of-view": ["effect", "text was removed out of view"],
  "caret-moved": ["effect", "the caret or the selection moved"],
  "page-restyled": ["effect", "the look of the whole page changed"],
  "element-restyled": ["effect", "another element changed its look"],
  "target-restyled": ["effect", "the target changed its look, and kept it"],
  "target-marked": ["effect", "the page now marks the target as the chosen one"],
  "element-moved": ["effect", "something was moved or resized"],
  "shape-drawn": ["effect", "a shape was drawn or changed"],
  "text-formatted": ["effect", "the formatting of text changed"],
  "text-selected": ["effect", "text was selected"],
  "selection-copied": ["effect", "the selection was copied"],
  "opened-by-hover": ["effect", "it opened as the pointer came and left nothing to press, so no press was made"],
  "target-in-view": ["effect", "the target is in view"],
  "target-focused": ["effect", "the target has the focus"],
  "clipboard-written": ["effect", "the page wrote to the clipboard"],
  "clipboard-taken": ["effect", "the app put something on the clipboard"],
  "file-held": ["effect", "the file input holds"],
  "file-requested": ["effect", "the page asked for a file, and set takes its path for this control"],
  "file-not-requested": ["fault", "the control did not ask for a file"],
  "frame-left-site": ["effect", "a frame went to another site"],
  "load-failed": ["fault", "the page could not be loaded"],
  "handler-threw": ["fault", "the page's handler threw"],
  "form-invalid": ["fault", "validation kept the form from being submitted"],
  "input-not-seen": ["fault", "the input never reached the page"],
  "row-not-current": ["note", "this does not make it the current row, which the app may act on; a click does"],
  "cursor-behind": ["note", "if the app still shows another row's data, click with foreground"],
  "number-not-entered": [
    "note",
    "an app that waits for Enter has not used the number yet; type with submit presses it",
  ],
  "toast-shown": ["note", "the app showed a toast, whose text only a screenshot taken at once can tell"],
  "toast-read": ["note", "the app showed the toast"],
  "app-busy": ["note", "the app did not answer at once, as when a menu or a dialog opens"],
  "app-error": ["note", "the app answered with an error"],
  "installed-on-device": ["effect", "the device now has"],
  "installed-on-desktop": ["effect", "the app is in place, its signature holds and the system accepts it"],
  "installed-already": ["fault", "the app is already installed, and was left as it is; give replace to update it"],
  "install-rejected": ["fault", "the device rejected the app"],
  "install-missing": ["fault", "the installer reported success, but the device does not have"],
  "install-unchanged": ["note", "the installer reported success, but nothing on the device changed"],
};

/** The one rule for whether a password arrived. */
function weighPassword({ matches, length: after, counted }: PasswordReading, input: Input | undefined): Weighed {
  if (matches) return ["effect", "the password field holds the text"];
  if (after === undefined) return ["note", "the password field cannot be read back"];
  const holds = `the password field holds ${plural(after, "character")}`;
  if (matches === false) return ["fault", `${holds}, which are not the text`];
  if (!counted || input?.kind !== "type") return ["note", holds];
  const { before, typed } = counted;
  const expected = input.mode === "replace" ? typed : before + typed;
  // Keys at the caret take the place of a selection, whose length is not known.
  const fits = input.mode === "keys" ? after >= typed && after <= expected : after === expected;
  if (!fits) return ["fault", `${holds}, not ${expected}`];
  if (after === before) return ["note", `${holds}, as it did before`];
  return [after === expected || after === typed ? "effect" : "note", holds];
}

function weighScrollBar(before: number, after: number, input: Input | undefined): Weighed {
  const direction = input?.kind === "scroll" ? input.direction : "down";
  const forwards = direction === "down" || direction === "right";
  if (forwards ? after > before : after < before)
    return ["effect", `the scroll bar moved to ${Math.round(after * 100)}%`];
  const atEnd = forwards ? before >= 1 : before <= 0;
  return ["note", atEnd ? "the view is already at that end" : `the scroll bar did not move ${direction}`];
}

function weigh(measurement: Measurement, all: Measurement[], input: Input | undefined): Weighed {
  switch (measurement.of) {
    case "password":
      return weighPassword(measurement, input);
    case "scroll-bar":
      return weighScrollBar(measurement.before, measurement.after, input);
    case "request":
    case "load-error":
    case "download":
    case "browser-asks":
    case "console-error":
    case "write-unanswered":
    case "asks-to-leave":
    case "untied-change":
    case "only-dismissed":
      return weighPageReading(measurement, all, input);
    case "focus-moved":
      return ["effect", `focus moved to ${measurement.role}`];
    case "stray-input": {
      const stopped =
        measurement.device === "pointer"
          ? "the target moved away, so the press was stopped before it"
          : "focus moved, so the keys were stopped before they";
      return ["fault", `${stopped} reached ${measurement.role}`];
    }
    case "page-scrolled": {
      const { top, left, bottommost } = measurement;
      const across = left ? `, ${Math.round(left)} px across` : "";
      return ["effect", `scrolled to ${Math.round(top)} of ${bottommost} px down${across}`];
    }
    case "files-taken":
      return ["effect", `the page took ${plural(measurement.count, "file")}`];
    case "dialog-opened":
      if (measurement.type === "print") return [measurement.caused ? "effect" : "note", "the print preview opened"];
      return [measurement.caused ? "effect" : "note", `a JavaScript ${measurement.type} dialog opened`];
    case "dialog-answered":
      return ["effect", `the dialog was ${measurement.accepted ? "accepted" : "dismissed"}`];
    case "tab-opened":
      return ["effect", `a new tab opened, with the id ${measurement.id}`];
    case "navigation":
      if (measurement.status >= 400) return ["fault", `the page came with status ${measurement.status}`];
      return measurement.unreachable ? EVENTS["load-failed"] : ["effect", "navigated to"];
    default:
      return EVENTS[measurement.of];
  }
}

export function hasEffect(facts: Fact[]): boolean {
  return facts.some(({ kind }) => kind === "effect");
}

export function hasFault(facts: Fact[]): boolean {
  return facts.some(({ kind }) => kind === "fault");
}

export function factsOf(all: Measurement[], input?: Input): Fact[] {
  const measurements = all.filter(isWorthTelling);
  const facts = measurements.map((measurement): Fact => {
    const [kind, what] = weigh(measurement, all, input);
    return {
      kind,
      what: measurement.inOtherSite ? `${what} in a frame of another site` : what,
      detail: detailOf(measurement),
      inSummary: kind === "effect" && measurement.of === "navigation" && input?.kind === "navigate",
      missed: measurement.of === "stray-input" && measurement.device === "pointer",
    };
  });
  // An input that had an effect has arrived, whether or not the page saw its events.
  return hasEffect(facts) ? facts.filter((_, index) => measurements[index]?.of !== "input-not-seen") : facts;
}

export function factLines(facts: Fact[]): string[] {
  return facts.filter(({ inSummary }) => !inSummary).map(factLine);
}

export function factLine({ what, detail }: Fact): string {
  return detail === undefined ? what : `${what} ${quote(detail, 400)}`;
}
