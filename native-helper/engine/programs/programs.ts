import { once } from "node:events";
import { messageOf, Problem } from "../../../src/protocol/errors.ts";
import { quote } from "../../../src/protocol/text.ts";
import { startProgram } from "../../../src/shared/programs.ts";
import type { Call } from "../../call.ts";
import { launcher } from "../../drivers/common/launcher/index.ts";
import { localPortOf } from "../../drivers/common/ports.ts";
import type { App, Window } from "../../drivers/driver.ts";
import { type CommandLine, commandKey } from "../../gate/commands.ts";
import type { Session } from "../../session.ts";
import { Program } from "./program.ts";

const RUNNING = 16;
/** How many programs that have ended keep their output. */
const ENDED = 8;
/** Python holds back what it prints to a pipe. */
const UNBUFFERED = { PYTHONUNBUFFERED: "1" };

export interface StartRequest {
  line: CommandLine;
  /** The executable that the command's first word means. */
  file: string;
  /** The command's other words, and any that Deskhand adds. */
  args: string[];
}

/** The programs that `open` has started, newest first. */
export class Programs {
  #all: Program[] = [];

  get running(): Program[] {
    return this.#all.filter((program) => program.isRunning());
  }

  /** The copy that starting this command would replace. */
  copyOf(line: CommandLine): Program | undefined {
    return this.running.find((program) => commandKey(program.line) === commandKey(line));
  }

  owning(app: App): Program | undefined {
    return this.#all.find((program) => program.owns(app));
  }

  /** The program that a window belongs to, or else the server that its page comes from. */
  behind({ app, url }: Window): Program | undefined {
    if (this.#all.length === 0) return undefined;
    return this.owning(app) ?? this.#all.find(({ ports }) => ports.has(localPortOf(url) ?? 0));
  }

  named(name: string): Program | undefined {
    return this.#all.find((program) => program.answersTo(name));
  }

  /** Ends an earlier copy first, so that a rebuild takes its place. */
  async start({ line, file, args }: StartRequest, session: Session, call: Call): Promise<Program> {
    const earlier = this.copyOf(line);
    if (!earlier && this.running.length >= RUNNING) {
      throw new Problem("too-large", `${RUNNING} started programs are running already`, {
        next: "End one with window quit.",
      });
    }
    const launch = await call.race(launcher.prepare({ file, args, env: { ...UNBUFFERED, ...line.env } }));
    call.markSent();
    if (earlier) await call.race(earlier.stop());
    call.markSent();
    const child = startProgram(launch.file, launch.args, {
      cwd: line.cwd,
      env: { ...launch.env, PWD: line.cwd },
      stdio: ["pipe", "pipe", "pipe"],
    });
    await once(child, "spawn").catch((cause: unknown) => {
      throw new Problem("bad-file", `${quote(file)} could not be run: ${quote(messageOf(cause))}`, { cause });
    });
    const program = new Program(line, session, child);
    const ended = this.#all.filter((each) => !each.isRunning());
    this.#all = [program, ...this.#all.filter((each) => ended.indexOf(each) < ENDED)];
    return program;
  }

  async stop(which: (program: Program) => boolean = () => true): Promise<void> {
    await Promise.all(this.#all.filter(which).map((program) => program.stop()));
  }
}
