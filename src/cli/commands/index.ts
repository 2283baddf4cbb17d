import { CATALOG } from "../../protocol/catalog.ts?static";
import { messageOf, Problem } from "../../protocol/errors.ts";
import { EXIT_CODES } from "../../protocol/result.ts";
import { quote } from "../../protocol/text.ts";
import { BUILD } from "../../shared/build.ts";
import { summaryOf, table, usageOf, verbHelp } from "../help.ts";
import { print, shellClient } from "../shell.ts";
import type { Command, CommandHelp } from "./command.ts";
import { connect, disconnect } from "./connect.ts";
import { allow, deny, forget, pause, resume, sessions, stop } from "./control.ts";
import { doctor } from "./doctor.ts";
import { record, replay } from "./record.ts";
import { status, token } from "./remote.ts";
import { selftest } from "./selftest.ts";
import { service } from "./service.ts";
import { test } from "./test.ts";

/** The entry point starts the server by itself, so that a client does not wait for the other commands to load. */
const MCP: CommandHelp = {
  usage: "[--url [address]] [--token-file <file>]",
  summary: "Serve an MCP client on stdio",
  details: ["With --url it reaches the helper through the REST API, as it must from a container."],
};

const COMMANDS: Record<string, Command> = {
  allow,
  deny,
  forget,
  pause,
  resume,
  sessions,
  record,
  replay,
  test,
  doctor,
  selftest,
  service,
  status,
  connect,
  disconnect,
  token,
  stop,
};

function overview(): string {
  const verbs = CATALOG.filter(({ name }) => name !== "task");
  const commands = Object.entries<CommandHelp>({ mcp: MCP, ...COMMANDS });
  return [
    "Usage: deskhand <verb|command> [arguments] [--option …] [--json]",
    `Verbs:\n${table(verbs.map((entry) => [usageOf(entry), summaryOf(entry)]))}`,
    `Commands:\n${table(commands.map(([name, { usage, summary }]) => [`${name} ${usage}`, summary]))}`,
    "Exit codes: 0 ok or verified, 1 failed, 2 refused (nothing was sent), 3 unverified (input may have been sent).",
  ].join("\n\n");
}

function commandHelp(name: string, { usage, summary, details = [] }: CommandHelp): string {
  return [`Usage: deskhand ${name} ${usage}`, `${summary}.`, ...details].join("\n\n");
}

export async function runCommand(name: string, words: string[]): Promise<number> {
  if (name === "help" && words[0]) return runCommand(words[0], ["--help"]);
  const verb = CATALOG.find((entry) => entry.name === name);
  const command = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;
  const client = shellClient();
  try {
    if (["--version", "-v", "version"].includes(name)) print(BUILD.version);
    else if (["", "--help", "-h", "help"].includes(name)) print(overview());
    else if (name === "mcp") print(commandHelp(name, MCP));
    else if (verb) print(verbHelp(verb));
    else if (!command)
      throw new Problem("bad-arguments", `${quote(name)} is not a verb or a command`, { next: "See deskhand --help." });
    else if (words.includes("--help") || words.includes("-h")) print(commandHelp(name, command));
    else return await command.run(words, client);
    return 0;
  } catch (error) {
    const problem = error instanceof Problem ? error : undefined;
    print(
      [
        `refused: ${messageOf(error).replace(/\.$/, "")}.${problem?.next ? ` ${problem.next}` : ""}`,
        ...(problem?.lines ?? []),
      ].join("\n"),
      2,
    );
    return EXIT_CODES.refused;
  } finally {
    client.close();
  }
}
