/** What a tab has logged and requested since its page was loaded. */
import { EventEmitter } from "node:events";
import { escape as percentEncode } from "node:querystring";
import { LogBuffer, type LogEntry } from "../../common/logs.ts";
import type { Session } from "../cdp.ts";
import { consoleMessage, exceptionMessage, type Message } from "./console.ts";
import { Frames, type Origin } from "./frames.ts";
import { NetworkLog } from "./network.ts";
import { SourceMaps } from "./source-maps.ts";
import { framesOf } from "./stack.ts";

/** Shorter values, such as a cookie's "en" or "true", are no credentials, and would match ordinary words. */
const SHORTEST_CREDENTIAL = 8;
const LABELS: Record<string, string> = { error: "error", assert: "error", warning: "warning", debug: "debug" };
const SILENT = /^(clear|endGroup|profile|profileEnd)$/;

export interface ConsoleEntry extends LogEntry, Message {
  origin: Origin;
}

export class PageLog extends EventEmitter<{ entry: [ConsoleEntry] }> {
  readonly console = new LogBuffer<ConsoleEntry>();
  readonly network = new NetworkLog();
  /** The latest page that was seen to come. */
  loaded = { url: "", loaderId: "" };
  readonly #maps = new SourceMaps();

  /** To be called before the session's `Runtime` is enabled, which repeats what the page has logged so far. */
  listen(session: Session, rootFrameId: string): void {
    const frames = new Frames(session, rootFrameId);
    this.network.listen(session, frames);
    session.on("Runtime.consoleAPICalled", (event) => {
      if (SILENT.test(event.type)) return;
      const origin = frames.ofContext(event.executionContextId);
      this.#add(LABELS[event.type] ?? "log", consoleMessage(event), event.timestamp, origin);
    });
    session.on("Runtime.exceptionThrown", ({ exceptionDetails: details, timestamp }) => {
      this.#add("uncaught", exceptionMessage(details), timestamp, frames.ofContext(details.executionContextId));
    });
    // The browser's own complaints: a blocked script, a refused cross-origin request. Failed loads are requests.
    session.on("Log.entryAdded", ({ entry: { source, level, text, timestamp, stackTrace, url } }) => {
      if (level === "verbose" || (source === "network" && text.startsWith("Failed to load resource"))) return;
      const message = { text, frames: framesOf(stackTrace) };
      this.#add(`browser ${level}`, message, timestamp, frames.showing(url) ?? frames.of());
    });
    session.post("Log.enable");
  }

  /** A new page has come into the tab. */
  reset({ url, loaderId }: PageLog["loaded"]): void {
    this.loaded = { url, loaderId };
    this.console.reset();
    this.network.reset(loaderId);
    this.#maps.clear();
  }

  /** The file and line that an entry came from, through the page's source maps. */
  locate({ frames, origin }: ConsoleEntry): Promise<string | undefined> {
    return this.#maps.locate(frames, origin).catch(() => undefined);
  }

  /** Resolves to a function that hides the page's cookies, and the credentials of its requests, in any text. */
  async hider(session: Session): Promise<(text: string) => string> {
    const { cookies } = await session.send("Network.getCookies", {});
    const values = [...cookies.map(({ value }) => value), ...this.network.credentials]
      .filter(({ length }) => length >= SHORTEST_CREDENTIAL)
      .flatMap((value) => [value, percentEncode(value)])
      .sort((a, b) => b.length - a.length);
    return (text) => values.reduce((rest, value) => rest.replaceAll(value, "[hidden]"), text);
  }

  #add(label: string, message: Message, at: number, origin: Origin | undefined): void {
    if (!origin) return;
    const error = /error|uncaught/.test(label);
    const entry: ConsoleEntry = { kind: "console", at, label, ...message, error, origin };
    this.console.add(entry);
    this.emit("entry", entry);
  }
}
