import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { parseArgs } from "node:util";
import { Problem } from "../../protocol/errors.ts";
import { TEST_SUFFIX, type TestResult } from "../../protocol/tests.ts";
import { plural, quote } from "../../protocol/text.ts";
import { defaultHome } from "../../shared/home.ts";
import { requireNotPaused } from "../../shared/pause.ts";
import { startProgram } from "../../shared/programs.ts";
import { findTests } from "../../testing/files.ts";
import { junitOf } from "../../testing/junit.ts";
import { runTest } from "../../testing/run.ts";
import { table } from "../help.ts";
import { print } from "../shell.ts";
import type { Command } from "./command.ts";

const OPTIONS = {
  junit: { type: "string" },
  out: { type: "string", default: "deskhand-results" },
  param: { type: "string", multiple: true },
  headless: { type: "boolean" },
  json: { type: "boolean" },
} as const;
/** desktop.sh ends with this when the desktop does not come up. */
const NO_DESKTOP = 125;
const INTERRUPTED = 130;

function paramsOf(pairs: string[] = []): Record<string, string> {
  const entries = pairs.map((pair) => {
    const [, name, value] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (name) return [name, value];
    throw new Problem("bad-arguments", `--param ${quote(pair)} has no value`, { next: "Write it as name=value." });
  });
  return Object.fromEntries(entries);
}

/** Runs this same command again on a desktop that nobody sees. */
async function onOwnDesktop(words: string[], signal: AbortSignal): Promise<number> {
  const dist = import.meta.dirname;
  const again = [process.execPath, join(dist, "deskhand.js"), "test", ...words.filter((word) => word !== "--headless")];
  const child = startProgram("bash", [join(dist, "desktop.sh"), ...again], { stdio: ["ignore", "inherit", "inherit"] });
  child.ref();
  signal.addEventListener("abort", () => child.kill());
  const [code] = await once(child, "exit");
  return code ?? INTERRUPTED;
}

function linesOf({ file, status, ms, line, message, report, artefacts }: TestResult): string[] {
  const head = `${status} ${relative("", file)}${line ? `:${line}` : ""} (${(ms / 1000).toFixed(1)} s)`;
  if (status === "passed") return [head];
  const kept = Object.entries(artefacts).map(([name, path]) => `${name}: ${relative("", path)}`);
  return [head, ...[...(line ? report.split("\n") : [message]), ...kept].map((each) => `  ${each}`)];
}

export const test: Command = {
  usage: "[paths] [--junit file] [--out folder] [--param name=value] [--headless] [--json]",
  summary: `Run each *${TEST_SUFFIX} with no model, on what the test itself starts`,
  details: [
    `To make one, start your app with open --command, work it, and run: deskhand recipe save --path e2e/NAME${TEST_SUFFIX}`,
    table([
      ["--junit file", "write a JUnit report"],
      ["--out folder", `where a failure's picture, snapshot and logs go; default ${OPTIONS.out.default}`],
      ["--param name=value", "fill a parameter, such as a password"],
      ["--headless", "on Linux, use a desktop that nobody sees; the default with no display"],
      ["--json", "print one result to a line"],
    ]),
    "Exit codes: 0 all passed, 1 any did not, 2 it could not begin.",
  ],
  async run(words) {
    const { values, positionals } = parseArgs({ args: words, options: OPTIONS, allowPositionals: true });
    const files = findTests(positionals.length > 0 ? positionals : ["."]);
    const params = paramsOf(values.param);
    requireNotPaused(defaultHome());
    const interrupt = new AbortController();
    const { signal } = interrupt;
    for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(name, () => interrupt.abort());
    const { DISPLAY, WAYLAND_DISPLAY } = process.env;
    if (values.headless && process.platform !== "linux")
      throw new Problem("unsupported", "only Linux has a desktop that nobody sees", { next: "Leave out --headless." });
    if (process.platform === "linux" && (values.headless || !(DISPLAY || WAYLAND_DISPLAY))) {
      const code = await onOwnDesktop(words, signal);
      if (code !== NO_DESKTOP || values.headless) return code;
      print("Going on with no desktop, which only a test of a web page can do without.", 2);
    }
    const report = (results: TestResult[]): void => {
      if (values.junit === undefined) return;
      mkdirSync(dirname(values.junit), { recursive: true });
      writeFileSync(values.junit, junitOf(results, process.cwd()));
    };
    const results: TestResult[] = [];
    // A report that cannot be written is found out first, and an earlier run's is not taken for this one's.
    report(results);
    for (const file of files) {
      const name = relative("", file)
        .slice(0, -TEST_SUFFIX.length)
        .replace(/^(?:\.\.\/)+/, "");
      const result = await runTest(file, { dist: import.meta.dirname, out: resolve(values.out, name), params, signal });
      if (signal.aborted) return INTERRUPTED;
      results.push(result);
      report(results);
      print(values.json ? JSON.stringify(result) : linesOf(result).join("\n"));
    }
    const passed = results.filter(({ status }) => status === "passed").length;
    if (!values.json) print(`${passed} of ${plural(results.length, "test")} passed`);
    return passed === results.length ? 0 : 1;
  },
};
