/** Weighs what a page's requests, errors and downloads say about an input. Each depends on what else was measured. */

import type { Input } from "../../drivers/driver.ts";
import type { Measurement, PageReading, Question } from "../../drivers/measurements.ts";
import { redact } from "../logs/redact.ts";

type Request = Measurement & { of: "request" };
/** The kinds are those of a `Fact`. */
type Weighed = [kind: "effect" | "fault" | "symptom" | "pending" | "doubt" | "note", what: string];

const DOWNLOADS: Record<(Measurement & { of: "download" })["state"], Weighed> = {
  saved: ["effect", "a download was saved as"],
  running: ["pending", "a download has begun and not ended:"],
  retrying: ["pending", "a download has broken off, and the browser is trying it again:"],
  failed: ["fault", "a download failed or was cancelled:"],
};

const QUESTIONS: Record<Question, string> = {
  location: "whether the page may know their location",
  notifications: "whether the page may show notifications",
  media: "whether the page may use the camera or the microphone",
  screen: "which screen or window to share",
  clipboard: "whether the page may read the clipboard",
  passkey: "for a passkey or a security key",
  device: "which device the page may use",
  payment: "to approve a payment",
  login: "for a user name and a password (HTTP login)",
};

function succeeded(measurement: Measurement): measurement is Request {
  return (
    measurement.of === "request" && measurement.status !== undefined && measurement.status < 400 && !measurement.objects
  );
}

/** A read proves nothing by succeeding, and a script or a report proves nothing either way. */
function weighRequest(request: Request, all: Measurement[]): Weighed {
  const { purpose, status, error, objects, inDoubt, followsWrite } = request;
  const outcome = status === undefined ? `failed with ${error ?? "an error"}` : `was answered with status ${status}`;
  const what = `the handler's request ${outcome}${objects ? " and an error" : ""}`;
  if (inDoubt) return ["doubt", `${what} beside its data`];
  if (purpose === "script" || purpose === "report" || objects === "partly") return ["note", what];
  // The page has read the answer, and an error that it logs may be about that.
  if (succeeded(request)) return [all.some(({ of }) => of === "console-error") ? "note" : "effect", what];
  // The view that an input leads to asks for things that it can do without, such as an avatar.
  const aside = purpose === "read" && !objects && (followsWrite || (status === 404 && all.some(succeeded)));
  return [aside ? "note" : "fault", what];
}

function weighLoadError({ sort, status, broken }: Measurement & { of: "load-error" }): Weighed {
  const outcome = status === undefined ? "failed" : `was answered with status ${status}`;
  const what = {
    exception: "the page threw while loading",
    console: "the page logged an error while loading",
    script: `a script of the page ${outcome}`,
    request: `a request of the page ${outcome}`,
  }[sort];
  return [broken ? "fault" : "note", what];
}

export function weighPageReading(reading: PageReading, all: Measurement[], input: Input | undefined): Weighed {
  switch (reading.of) {
    case "request":
      return weighRequest(reading, all);
    case "load-error":
      return weighLoadError(reading);
    case "download":
      return DOWNLOADS[reading.state];
    case "browser-asks":
      // A page that wants a login has not been loaded.
      return [
        reading.holdsRequest ? "pending" : reading.about === "login" ? "fault" : "effect",
        `the browser is asking the user ${QUESTIONS[reading.about]}; ask them to answer it`,
      ];
    case "console-error":
      return [
        all.some((other) => succeeded(other) && other.purpose === "write") ? "note" : "symptom",
        "the page logged an error",
      ];
    case "write-unanswered":
      // Text is proved by reading it back, whatever the page goes on to ask about it.
      return [input?.kind === "type" ? "note" : "pending", "the server has not answered the handler's request"];
    case "asks-to-leave":
      return ["pending", "the page asks in a dialog whether to leave, and the tab is still at"];
    case "untied-change":
      return ["note", "nothing ties this to the input, and it may have come by itself:"];
    case "only-dismissed":
      return ["note", "a menu or a list closed, as it does at any click, and nothing else changed"];
  }
}

/** A read that succeeded is left to the log. */
export function isWorthTelling(measurement: Measurement): boolean {
  return !succeeded(measurement) || measurement.purpose === "write";
}

/** What a page has logged, thrown or been answered may hold credentials. */
export function detailOf({ of, detail }: Measurement): string | undefined {
  return detail && /^(request|load-error|console-error|handler-threw)$/.test(of) ? redact(detail) : detail;
}
