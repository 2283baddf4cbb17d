import { mkdtempSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { type Deskhand, startDeskhand } from "../support/agent.ts";

let hand: Deskhand;
beforeAll(async () => {
  hand = await startDeskhand();
});
afterAll(() => hand.stop());

test.each([
  [["help", "click"], "Usage: deskhand click"],
  [["help", "token"], "Usage: deskhand token"],
  [["test", "--help"], "recipe save --path"],
  [["open", "--help"], "takes the rest of the line"],
  [["connect", "-h"], "Usage: deskhand connect"],
  [["help", "connect"], "claude-code"],
  [["help", "mcp"], "Usage: deskhand mcp"],
  [["help", "selftest"], "anything else on it is lost"],
])("%j shows that command's help", async (words, usage) => {
  expect(await hand.cli(...words)).toMatchObject({ code: 0, stdout: expect.stringContaining(usage) });
});

test("a misspelt option is refused, and not taken for its absence", async () => {
  const refusal = { code: 2, stdout: "", stderr: expect.stringContaining("--rotat") };
  expect(await hand.cli("token", "--rotat")).toEqual(refusal);
});

test("a command takes the rest of the line, and runs in the shell's folder", async () => {
  hand.configure({ allowCommands: ["sh"] });
  const { code, stdout } = await hand.cli("open", "--command", "sh", "-c", 'echo "$PWD $0"', "--json");
  expect([code, stdout]).toEqual([0, expect.stringContaining(`stdout: "${realpathSync(tmpdir())} --json"`)]);
});

test("a batch's commands and paths start at the shell's folder too", async () => {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "deskhand-cli-")));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  hand.configure({ allowCommands: ["touch"], allowFiles: [folder] });
  const file = join(basename(folder), "built");
  const steps = [
    { verb: "open", command: ["touch", file] },
    { verb: "check", file },
  ];
  const { code, stdout } = await hand.cli("batch", JSON.stringify(steps));
  expect([code, readdirSync(folder)], stdout).toEqual([0, ["built"]]);
});
