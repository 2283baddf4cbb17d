/** One program that `open` has started, with everything that it has started in turn. */

import { constants } from "node:os";
import { basename, extname } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { clip, fold } from "../../../src/protocol/text.ts";
import type { StartedProgram } from "../../../src/shared/programs.ts";
import { launcher } from "../../drivers/common/launcher/index.ts";
import type { Log } from "../../drivers/common/logs.ts";
import type { App } from "../../drivers/driver.ts";
import { COMMAND_ID, type CommandLine, commandText } from "../../gate/commands.ts";
import type { Session } from "../../session.ts";
import { LAST_OUTPUT_MS, LAST_WORDS_MS, TERMINATE_MS, WINDOW_POLL_MS } from "../timing.ts";
import { excerpt, Output } from "./output.ts";

export interface Exit {
  /** `exit code 1`, `signal SIGSEGV`. */
  cause: string;
  clean: boolean;
  /** The system ended it for a fault of its own. */
  crashed: boolean;
  at: number;
}

const FAULTS = ["SIGABRT", "SIGSEGV", "SIGBUS", "SIGILL", "SIGFPE", "SIGTRAP", "SIGSYS"] as const;

function exitOf(code: number | null, signal: NodeJS.Signals | null): Exit {
  // A shell reports its child's signal as 128 more than the signal's number.
  const fault = FAULTS.find((name) => name === signal || constants.signals[name] + 128 === code);
  const cause = signal ? `signal ${signal}` : `exit code ${code}${fault ? ` (${fault})` : ""}`;
  return { cause, clean: code === 0, crashed: fault !== undefined, at: performance.now() };
}

/** Stands for a program wherever an app is needed and it has no window. Without `pid` it has not started. */
export function appFor({ command }: Pick<CommandLine, "command">, pid?: number): App {
  const name = clip(commandText({ command }), 80);
  return {
    id: `${COMMAND_ID}${command.join(" ").slice(0, 200)}`,
    name,
    aliases: [],
    signer: "",
    pid,
    running: pid !== undefined,
    traits: [],
  };
}

export class Program {
  readonly line: CommandLine;
  readonly session: Session;
  readonly app: App;
  readonly output = new Output();
  /** The local ports that it was seen to serve. */
  readonly ports = new Set<number>();
  /** Resolves once the first process has ended and its last words have been read. */
  readonly exited: Promise<void>;
  exit: Exit | undefined;
  /** Deskhand has asked it to end, so its end is no crash. */
  stopped = false;
  readonly #pid: number;
  /** The apps that have been found to be its own, by process id. They are still known after they have ended. */
  readonly #apps = new Map<number, App>();
  #gone = false;

  constructor(line: CommandLine, session: Session, child: StartedProgram) {
    this.line = line;
    this.session = session;
    this.app = appFor(line, child.pid);
    this.#pid = child.pid as number;
    if (child.stdout) this.output.follow("stdout", child.stdout);
    if (child.stderr) this.output.follow("stderr", child.stderr);
    const closed = new Promise((resolve) => child.once("close", resolve));
    // Its id may be given to another process from then on, so it must be known to have gone.
    void closed.then(() => this.isRunning());
    this.exited = new Promise((resolve) => {
      child.once("exit", async (code, signal) => {
        await Promise.race([closed, delay(LAST_OUTPUT_MS)]);
        this.exit = exitOf(code, signal);
        resolve();
      });
    });
  }

  /** Whether any of its processes is left. */
  isRunning(): boolean {
    this.#gone ||= !this.#signal(0);
    return !this.#gone;
  }

  owns(app: App): boolean {
    const { pid, id } = app;
    if (pid === undefined) return false;
    if (id === this.app.id ? pid === this.#pid : this.#apps.get(pid)?.id === id) return true;
    if (this.#gone || !launcher.isInSession(pid, this.#pid)) return false;
    this.#apps.set(pid, app);
    return true;
  }

  /** It answers to its process id, its command, its program's or script's name, and the names of its apps. */
  answersTo(name: string): boolean {
    const { command } = this.line;
    const files = command.filter((word, at) => at === 0 || (extname(word) && !word.startsWith("-"))).slice(0, 2);
    return [
      String(this.#pid),
      this.app.name,
      command.join(" "),
      ...files.flatMap((file) => [basename(file), basename(file, extname(file))]),
      ...[...this.#apps.values()].flatMap((app) => [String(app.pid), app.id, app.name, ...app.aliases]),
    ].some((known) => fold(known) === fold(name));
  }

  /** The end of stderr, or of stdout where a tool reports its errors there. */
  lastWords(since = 0): string[] {
    const end = this.output.lines.at(-1)?.at ?? 0;
    const recent = this.output.since(Math.max(since, end - LAST_WORDS_MS));
    const [errors, others] = (["stderr", "stdout"] as const).map((name) =>
      recent.filter(({ stream }) => stream === name),
    );
    const named = others?.filter(({ text }) => /\berror\b|\bfail(?:ed|ure)?\b/i.test(text)) ?? [];
    const lines = errors?.length ? recent.filter((line) => line.stream === "stderr" || named.includes(line)) : recent;
    return excerpt(lines.length > 0 ? lines : this.output.since(0, "stderr").slice(-3));
  }

  log(): Log {
    const { lines, dropped } = this.output;
    const entries = lines
      .filter(({ text }) => text !== "")
      .map(({ stream, text, at }) => ({
        kind: "output" as const,
        at: performance.timeOrigin + at,
        label: stream,
        text,
        error: stream === "stderr",
      }));
    const gaps = [
      dropped > 0 && `${dropped} older lines were not kept`,
      this.exit && `it has ended with ${this.exit.cause}`,
    ];
    return { entries, gaps: gaps.filter((gap) => typeof gap === "string") };
  }

  /** Asks all of its processes to end, and ends those that do not. */
  async stop(): Promise<void> {
    if (!this.isRunning()) return;
    this.stopped = true;
    this.#signal("SIGTERM");
    for (const until = performance.now() + TERMINATE_MS; this.isRunning(); await delay(WINDOW_POLL_MS / 3)) {
      if (performance.now() < until) continue;
      this.#signal("SIGKILL");
      this.#gone = true;
    }
    await this.exited;
  }

  #signal(signal: NodeJS.Signals | 0): boolean {
    try {
      return process.kill(-this.#pid, signal);
    } catch {
      return false;
    }
  }
}
