/** The connection to KWin on the session bus, and to the script that is loaded into it. */
import { randomUUID } from "node:crypto";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { type Message, type MessageBus, sessionBus } from "dbus-native";
import { messageOf, Problem } from "../../../../../src/protocol/errors.ts";
import { connectWithDescriptors } from "./descriptors.ts";
import {
  INTERFACE,
  KWIN,
  type Methods,
  PATH,
  POLL_MS,
  type Question,
  type Report,
  SCRIPTING,
  type Settings,
} from "./messages.ts";
import source from "./script/main.kwin.ts?source";

const START_MS = 5000;
const IDS_FOR_A_SCRIPT = 1_000_000;
const SCREEN_LOCKER = {
  destination: "org.freedesktop.ScreenSaver",
  path: "/ScreenSaver",
  interface: "org.freedesktop.ScreenSaver",
};

let scripts = 0;

export function unavailable(why: string): Problem {
  return new Problem("unavailable", `KWin ${why}`);
}

function busPath(): string {
  const { DBUS_SESSION_BUS_ADDRESS: address = "", XDG_RUNTIME_DIR: runtime } = process.env;
  const [, kind, name] = /unix:(?:.*,)?(path|abstract)=([^,;]*)/.exec(address) ?? [];
  return name ? (kind === "abstract" ? "\0" : "") + decodeURIComponent(name) : `${runtime}/bus`;
}

export class Channel {
  onPaint: (id: number) => void = () => {};
  onChange: () => void = () => {};
  onClose: () => void = () => {};
  open = true;
  readonly #bus: MessageBus = sessionBus({ stream: connectWithDescriptors(busPath()), plainValues: true });
  readonly #plugin = `deskhand-${randomUUID()}`;
  readonly #pending = new Map<number, { resolve(value: never): void; reject(error: Error): void }>();
  readonly #questions: Question[] = [];
  #serial = 0;
  /** Answers the script's waiting call. */
  #wake: (() => void) | undefined;

  constructor() {
    for (const event of ["error", "close"]) this.#bus.connection.on(event, () => this.close());
  }

  /** Resolves to KWin's version. The channel is closed while the screen is locked, so that nothing is seen or sent then. */
  async start(): Promise<string> {
    const file = join(process.env.XDG_RUNTIME_DIR ?? "/", `${this.#plugin}.js`);
    try {
      await this.#listen();
      // KWin may run without a screen locker.
      if (await this.call({ ...SCREEN_LOCKER, member: "GetActive" }).catch(() => false))
        throw new Error("the screen is locked");
      const settings: Settings = {
        helper: this.#bus.name as string,
        plugin: this.#plugin,
        firstId: 1 + IDS_FOR_A_SCRIPT * scripts++,
      };
      writeFileSync(file, `${source}\nexported.serve(${JSON.stringify(settings)});\n`, { mode: 0o600 });
      await this.call({ ...SCRIPTING, member: "loadScript", signature: "ss", body: [file, this.#plugin] });
      await this.call({ ...SCRIPTING, member: "start" });
      const hello = await Promise.race([this.ask("hello"), delay(START_MS, undefined, { ref: false })]);
      if (!hello) throw new Error("it did not run Deskhand's script");
      return hello.version;
    } catch (error) {
      this.close();
      throw unavailable(`cannot be used: ${messageOf(error)}`);
    } finally {
      rmSync(file, { force: true });
    }
  }

  /** Calls KWin itself, unless the message names another. */
  async call<T>(message: Message): Promise<T> {
    return this.#bus.invoke<T>({ destination: KWIN, ...message });
  }

  ask<Name extends keyof Methods>(method: Name, ...args: unknown[]): Promise<ReturnType<Methods[Name]>> {
    if (!this.open) return Promise.reject(unavailable("is no longer connected"));
    return new Promise((resolve, reject) => {
      this.#pending.set(++this.#serial, { resolve, reject });
      this.#questions.push([this.#serial, method, args]);
      this.#wake?.();
    });
  }

  close(): void {
    if (!this.open) return;
    this.open = false;
    for (const { reject } of this.#pending.values()) reject(unavailable("is no longer connected"));
    this.#pending.clear();
    this.call({ ...SCRIPTING, member: "unloadScript", signature: "s", body: [this.#plugin] })
      .catch(() => {})
      .finally(() => this.#bus.connection.stream.destroy());
    this.onClose();
  }

  async #listen(): Promise<void> {
    const bus = this.#bus;
    const kwin = await bus.invokeDbus<string>({ member: "GetNameOwner", signature: "s", body: [KWIN] });
    const methods = {
      Poll: ({ sender }: Message) => (sender === kwin ? this.#nextQuestions() : "[]"),
      Report: (json: string, { sender }: Message) => void (sender === kwin && this.#hear(JSON.parse(json))),
    };
    bus.exportInterface(methods, PATH, {
      name: INTERFACE,
      methods: { Poll: ["", "s", [], []], Report: ["s", "", [], []] },
    });
    bus.connection.on("message", ({ member, body = [] }: Message) => {
      if (member === "NameOwnerChanged" || (member === "ActiveChanged" && body[0])) this.close();
    });
    await Promise.all([
      bus.watch(`type='signal',member='NameOwnerChanged',arg0='${KWIN}'`),
      bus.watch(`type='signal',interface='${SCREEN_LOCKER.interface}',member='ActiveChanged'`),
    ]);
  }

  async #nextQuestions(): Promise<string> {
    if (this.#questions.length === 0) {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        timer = setTimeout(resolve, POLL_MS).unref();
        this.#wake = resolve;
      });
      clearTimeout(timer);
    }
    return JSON.stringify(this.#questions.splice(0));
  }

  #hear(report: Report): void {
    if ("painted" in report) this.onPaint(report.painted);
    else if ("changed" in report) this.onChange();
    else {
      const answer = this.#pending.get(report.serial);
      this.#pending.delete(report.serial);
      if (report.error) answer?.reject(unavailable(`failed to run Deskhand's script: ${report.error}`));
      else answer?.resolve(report.value as never);
    }
  }
}
