import { createInterface } from "node:readline/promises";
import { parseArgs } from "node:util";
import type { HelperClient } from "../../client/client.ts";
import { Problem } from "../../protocol/errors.ts";

export interface CommandHelp {
  /** What follows the name, such as `<app|origin>`. */
  usage: string;
  summary: string;
  /** Further paragraphs of its own help. */
  details?: string[];
}

/** A CLI command that is not a verb. */
export interface Command extends CommandHelp {
  /** Resolves to the exit code. A `Problem` that it throws is printed and gives 2. The client connects on first use. */
  run(words: string[], client: HelperClient): Promise<number>;
}

/** Whether a command's only option is given. Any other word is refused, so that a misspelt one is not passed over. */
export function hasFlag(words: string[], name: string): boolean {
  return parseArgs({ args: words, options: { [name]: { type: "boolean" } } }).values[name] === true;
}

export function oneWord(words: string[], what: string): string {
  const [word] = words;
  if (words.length !== 1 || !word)
    throw new Problem("bad-arguments", `give ${what}`, { next: "Quote a name that holds spaces." });
  return word;
}

/** An agent's shell has no terminal, so this keeps it from granting itself anything in passing. */
export async function requirePerson(question: string): Promise<void> {
  if (!process.stdin.isTTY || !process.stdout.isTTY) {
    throw new Problem("denied", "this needs a person at a terminal", { next: "Ask the user." });
  }
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const answer = await terminal.question(`${question} [y/N] `).finally(() => terminal.close());
  if (!/^y(?:es)?$/i.test(answer.trim())) throw new Problem("cancelled", "nothing was changed");
}
