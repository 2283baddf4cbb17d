import { writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { findingLine, tally } from "../../selftest/report.ts";
import { runSelftest } from "../../selftest/run.ts";
import { defaultHome } from "../../shared/home.ts";
import { requireNotPaused } from "../../shared/pause.ts";
import { print } from "../shell.ts";
import { type Command, requirePerson } from "./command.ts";

export const selftest: Command = {
  usage: "[--report file] [--clipboard] [--device]",
  summary: "Try Deskhand on the calculator and a scratch document, and write a report",
  details: [
    "--clipboard also writes the clipboard. Its text is put back, but anything else on it is lost.",
    "--device also presses Home on attached phones, and opens Settings on emulated ones.",
  ],
  async run(words, client) {
    const options = {
      report: { type: "string", default: "deskhand-selftest.md" },
      clipboard: { type: "boolean", default: false },
      device: { type: "boolean", default: false },
    } as const;
    const { values } = parseArgs({ args: words, options });
    const file = resolve(values.report);
    requireNotPaused(defaultHome());
    // A report that cannot be written is found out before the two minutes and not after them.
    await writeFile(file, "");
    print("This takes up to two minutes and borrows the pointer and the keyboard. Please leave both alone.\n");
    const { findings, report } = await runSelftest({
      dist: import.meta.dirname,
      real: client,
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
    if (!values.clipboard) print("--clipboard also tries writing the clipboard, and --device input to a phone.");
    return findings.some(({ outcome }) => outcome === "fail") ? 1 : 0;
  },
};
