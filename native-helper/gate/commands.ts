/** Commands as the user is shown them, and those that the user has allowed for always. */

import { createHash } from "node:crypto";
import { join } from "node:path";
import * as z from "zod";
import type { AllowedCommand } from "../../src/protocol/messages.ts";
import { quote } from "../../src/protocol/text.ts";
import { StoredFile } from "../store.ts";

/** Begins the id of the app that stands for a command. */
export const COMMAND_ID = "command:";

export interface CommandLine {
  command: string[];
  /** A real path. */
  cwd: string;
  env: Record<string, string>;
}

const schema = z.object({
  version: z.literal(1),
  commands: z.array(z.object({ command: z.string(), cwd: z.string(), digest: z.string() })),
});

/** Variables can make a program run other code, so they are a part of the command. */
export function assignmentsOf(env: CommandLine["env"]): string[] {
  return Object.entries(env)
    .map(([name, value]) => `${name}=${value}`)
    .sort();
}

/** On one line and uncut, with quotes wherever a word could be misread. */
export function commandText({ command, env = {} }: Pick<CommandLine, "command"> & Partial<CommandLine>): string {
  const words = [...assignmentsOf(env), ...command];
  return words.map((word) => (/^[\w@%+=:,./~-]+$/.test(word) ? word : quote(word, word.length))).join(" ");
}

/** What a yes is tied to. The program's contents are no part of it, so it outlasts a rebuild. */
export function commandKey({ command, cwd, env }: CommandLine): string {
  return createHash("sha256")
    .update(JSON.stringify([command, cwd, assignmentsOf(env)]))
    .digest("hex");
}

/** They have a file of their own, since an older version cannot read a new kind of answer in approvals.json. */
export class AllowedCommands {
  readonly file: StoredFile<z.infer<typeof schema>>;

  constructor(home: string) {
    const empty = { version: 1 as const, commands: [] };
    this.file = new StoredFile(join(home, "commands.json"), "The list of allowed commands", schema, empty);
  }

  all(): AllowedCommand[] {
    return this.file.read().commands;
  }

  allows(line: CommandLine): boolean {
    return this.file.read().commands.some(({ digest }) => digest === commandKey(line));
  }

  /** The variables may hold a token, so only the digest has them. */
  add(line: CommandLine): void {
    this.set({ command: commandText({ command: line.command }), cwd: line.cwd, digest: commandKey(line) }, true);
  }

  set(entry: AllowedCommand, kept: boolean): void {
    const others = this.all().filter(({ digest }) => digest !== entry.digest);
    this.file.write({ version: 1, commands: kept ? [...others, entry] : others });
  }

  /** Forgets a command in every folder, or every command of a folder. Returns what was forgotten. */
  forget(subject: string): AllowedCommand[] {
    const { commands } = this.file.read();
    const gone = commands.filter(({ command, cwd }) => command === subject || cwd === subject);
    if (gone.length > 0) this.file.write({ version: 1, commands: commands.filter((each) => !gone.includes(each)) });
    return gone;
  }
}
