import { writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { connectIfRunning } from "../../client/connect.ts";
import { Problem } from "../../protocol/errors.ts";
import { readState } from "../../protocol/messages.ts";
import { findingLine, tally } from "../../selftest/report.ts";
import { runSelftest } from "../../selftest/run.ts";
import { defaultHome } from "../../shared/home.ts";
import { print, SHELL } from "../shell.ts";
import { type Command, requirePerson } from "./command.ts";

/** The self-test has a helper of its own, which would otherwise be a way round the user's pause. */
async function requireNotPaused(): Promise<void> {
  const peer = await connectIfRunning(defaultHome(), SHELL);
  const state = await peer?.request(readState, null).finally(() => peer.close());
  if (state?.paused) throw new Problem("paused", "the user has paused Deskhand", { next: "Ask the user." });
}

export const selftest: Command = {
  usage: "[--report file] [--clipboard] [--device]",
  summary: "Try Deskhand on the calculator and a scratch document, and write a report",
  async run(words) {
    const options = {
      report: { type: "string", default: "deskhand-selftest.md" },
      clipboard: { type: "boolean", default: false },
      device: { type: "boolean", default: false },
    } as const;
    const { values } = parseArgs({ args: words, options });
    const file = resolve(values.report);
    await requireNotPaused();
    // A report that cannot be written is found out before the two minutes and not after them.
    await writeFile(file, "");
    print("This takes up to two minutes and borrows the pointer and the keyboard. Please leave both alone.\n");
    const { findings, report } = await runSelftest({
      dist: import.meta.dirname,
      clipboard: values.clipboard,
      device: values.device,
      onFinding: (finding) => print(findingLine(finding)),
      confirm: (question) =>
        requirePerson(question).then(
          () => true,
          () => false,
        ),
    });
    await writeFile(file, report);
    print(`\n${tally(findings)}. The report is in ${file}`);
    return findings.some(({ outcome }) => outcome === "fail") ? 1 : 0;
  },
};
