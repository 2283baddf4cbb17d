import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import fc from "fast-check";
import { parse } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { afterEach, beforeEach, expect, test } from "vitest";
import { withJsonEntry } from "../../src/connect/json-entry.ts";
import { refreshLauncher, writeLauncher } from "../../src/connect/launcher.ts";
import { CLI } from "../support/agent.ts";

let user: string;
beforeEach(() => {
  user = mkdtempSync(join(tmpdir(), "deskhand o'neil $HOME-"));
});
afterEach(() => rmSync(user, { recursive: true, force: true }));

const run = (cli: string, ...args: string[]) =>
  spawnSync(process.execPath, [cli, ...args], { env: { HOME: user }, encoding: "utf8" });
const read = (file: string) => readFileSync(join(user, file), "utf8");
function write(file: string, text: string) {
  mkdirSync(dirname(join(user, file)), { recursive: true });
  writeFileSync(join(user, file), text);
}

const JSONC =
  '\ufeff// my servers\r\n{\r\n\t"mcpServers": { // keep\r\n\t\t"other": { "command": "x", "args": [], "env": {} }, /* and this */\r\n\t},\r\n}\r\n';
const TOML = '# mine\nmodel = "x"\n\n[mcp_servers.other] # keep\ncommand = "x"\nargs = []\n';

test.each([
  ["cursor", ".cursor/mcp.json", JSONC],
  ["codex", ".codex/config.toml", TOML],
])("%s: only our entry changes, once, with a backup", (client, file, original) => {
  write(file, original);
  expect(run(CLI, "connect", client).status).toBe(0);
  const connected = read(file);
  const servers = client === "codex" ? parseToml(connected).mcp_servers : parse(connected.slice(1)).mcpServers;
  expect(servers).toMatchObject({ other: { command: "x", args: [] }, deskhand: { args: ["mcp"] } });
  expect(run(CLI, "connect", client).stdout).toContain("already");
  expect([read(file), read(`${file}.bak`)]).toEqual([connected, original]);
  run(CLI, "disconnect", client);
  expect(read(file)).toBe(original);
});

test.each([
  ["gemini", ".gemini/settings.json", '{\n  "a": 1\n  "b": 2\n}', "line 3"],
  ["gemini", ".gemini/settings.json", '{\n"mcpServers": []}', "line 2"],
  ["codex", ".codex/config.toml", 'a = 1\nb = "open\n', "line 2"],
  ["codex", ".codex/config.toml", 'mcp_servers = { other = { command = "x" } }\n', "inline"],
  ["cursor", ".cursor/mcp.json", "```json\n{}\n```\n", 'not JSON (invalid symbol), at "`" on line 1, column 1'],
  ["cursor", ".cursor/mcp.json", "{\r\n  \u201ca\u201d: 1\r\n}", "at U+201C on line 2, column 3"],
  ["codex", ".codex/config.toml", 'a = 1\r\nb =\u00a0"x"\r\n', "at U+00A0 on line 2, column 4"],
  ["codex", ".codex/config.toml", "a = 1\rb = 2\r", "at U+000D on line 1"],
])("%s: a file that cannot be edited is left alone (%#)", (client, file, broken, cause) => {
  write(file, broken);
  expect(run(CLI, "connect", client)).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) });
  expect([read(file), existsSync(join(user, `${file}.bak`))]).toEqual([broken, false]);
});

test.each([
  ["claude-code", ".claude.json", "mcpServers"],
  ["claude-desktop", ".config/Claude/claude_desktop_config.json", "mcpServers"],
  ["vscode", ".config/Code/User/mcp.json", "servers"],
])("%s: the written command serves MCP, also after an update", async (name, file, section) => {
  const [old, updated] = ["0.1", "0.2"].map((version) => join(user, version, "dist"));
  for (const dist of [old, updated]) cpSync(dirname(CLI), dist, { recursive: true });
  run(join(old, "deskhand.js"), "connect", name);
  rmSync(old, { recursive: true });
  refreshLauncher({ home: join(user, ".deskhand"), dist: updated });
  const { command, args } = JSON.parse(read(file))[section].deskhand;
  const client = new Client({ name, version: "1" });
  await client.connect(new StdioClientTransport({ command, args, env: { HOME: user, PATH: "/nonexistent" } }));
  expect((await client.listTools()).tools.length).toBeGreaterThan(10);
  await client.close();
});

test.each([
  ["mixed line ends", (text: string) => text.replace("\n", "\r\n")],
  ["old Mac line ends", (text: string) => text.replaceAll("\n", "\r")],
  ["no final newline", (text: string) => text.trimEnd()],
  ["one line", (text: string) => JSON.stringify(JSON.parse(text))],
  ["the section twice", (text: string) => text.replace("{", '{"mcpServers": {},')],
  ["our entry twice", (text: string) => text.replace('"other"', '"deskhand": 1, "deskhand": {}, "other"')],
])("a JSON file with %s reads right to a strict parser after each edit", (_name, vary) => {
  const other = { command: "caf\u00e9" };
  const text = vary(`${JSON.stringify({ mcpServers: { other } }, null, 2)}\n`);
  const added = withJsonEntry(text, "mcpServers", "deskhand", () => ({ command: "x" }));
  expect(JSON.parse(added)).toEqual({ mcpServers: { other, deskhand: { command: "x" } } });
  expect(JSON.parse(withJsonEntry(added, "mcpServers", "deskhand", undefined))).toEqual({ mcpServers: { other } });
});

test("an entry that is brought up to date keeps the user's comments and tuning", () => {
  write(".cursor/mcp.json", '{"mcpServers": {"deskhand": {\n// mine\n"command": "old", "env": {"A": "1"} /* too */}}}');
  run(CLI, "connect", "cursor");
  expect(read(".cursor/mcp.json")).toMatch(/\/\/ mine\n"command": "[^"]+bin\/deskhand", "env": {"A": "1"} \/\* too/);

  const before = `seed = 9007199254740993\nnotes = """\n[mcp_servers.deskhand]\n"""\n`;
  const ours =
    '[mcp_servers."deskhand"]\n# mine\ntool_timeout_sec = 30 # slow\nenv_vars = [\n  "MINE", # ]\n]\nx = [\n  [1],\n]\n';
  write(".codex/config.toml", before + ours);
  expect(run(CLI, "connect", "codex").stderr).toBe("");
  const text = read(".codex/config.toml");
  expect(text).toContain(`${before}\n# mine\n# slow\n# ]\n[mcp_servers.deskhand]`);
  expect(parseToml(text, { integersAsBigInt: "asNeeded" }).mcp_servers).toMatchObject({
    deskhand: { tool_timeout_sec: 30, env_vars: expect.arrayContaining(["MINE", "DISPLAY"]), x: [[1]], args: ["mcp"] },
  });
});

test("the launcher uses the PATH's Node once its own has gone, and says so when Deskhand has", () => {
  const { execPath } = process;
  const [home, launcher] = [join(user, ".deskhand"), join(user, ".deskhand/bin/deskhand")];
  const launch = () => spawnSync(launcher, ["--version"], { env: { PATH: dirname(execPath) }, encoding: "utf8" });
  process.execPath = join(user, "upgraded/node");
  writeLauncher({ home, dist: dirname(CLI) });
  process.execPath = execPath;
  expect(launch().stdout).toMatch(/^\d+\.\d+/);
  writeLauncher({ home, dist: join(user, "uninstalled") });
  expect(launch()).toMatchObject({ status: 2, stderr: expect.stringContaining("moved or removed") });
});

test("path links the command, and leaves another program of that name alone", () => {
  expect(run(CLI, "connect", "path").stdout).toContain("to your PATH");
  expect(spawnSync(join(user, ".local/bin/deskhand"), ["--version"], { encoding: "utf8" }).stdout).toMatch(/^\d+\.\d+/);
  run(CLI, "disconnect", "path");
  write(".local/bin/deskhand", "theirs");
  expect([run(CLI, "connect", "path").status, read(".local/bin/deskhand")]).toEqual([2, "theirs"]);
});

test("wherever our entry stands among comments and commas, taking it out keeps the rest", () => {
  const gap = fc.constantFrom("", " ", "\n", " // note\n", "/* note */");
  const member = fc.record({ before: gap, after: gap });
  fc.assert(
    fc.property(fc.array(member, { minLength: 1, maxLength: 4 }), fc.nat(), fc.boolean(), (members, pick, trailing) => {
      const body = members.map(
        ({ before, after }, index) => `${before}"${index === pick % members.length ? "deskhand" : index}": {}${after}`,
      );
      const text = `{"servers": {${body.join(",")}${trailing ? "," : ""}}}`;
      const errors: any[] = [];
      const removed = withJsonEntry(text, "servers", "deskhand", undefined);
      const { deskhand: _, ...others } = parse(text).servers;
      expect([parse(removed, errors, { allowTrailingComma: true }).servers, errors]).toEqual([others, []]);
      expect(removed.split("note").length).toBe(text.split("note").length);
      expect(parse(withJsonEntry(removed, "servers", "deskhand", () => ({ a: 1 }))).servers).toEqual({
        ...others,
        deskhand: { a: 1 },
      });
    }),
    { seed: 3, numRuns: 400 },
  );
});

test("a backup that exists is never overwritten", () => {
  const file = ".cursor/mcp.json";
  write(file, "{}");
  write(`${file}.bak`, "the user's own");
  for (const command of ["connect", "disconnect"]) run(CLI, command, "cursor");
  expect([read(`${file}.bak`), read(`${file}.bak.2`)]).toEqual(["the user's own", "{}"]);
  expect(read(`${file}.bak.3`)).toContain("deskhand");
});

const REMOTE = { type: "http", url: "http://127.0.0.1:7420", headers: { a: "b" }, env: { A: "1" } };

test.each([
  ["cursor", ".cursor/mcp.json", JSON.stringify({ mcpServers: { deskhand: REMOTE } }), {}],
  ["claude-code", ".claude.json", JSON.stringify({ mcpServers: { deskhand: REMOTE } }, null, 2), { type: "stdio" }],
  [
    "codex",
    ".codex/config.toml",
    '[mcp_servers.deskhand]\nurl = "http://127.0.0.1:7420"\nbearer_token_env_var = "T"\nenv = { A = "1" }\n',
    { tool_timeout_sec: 660, env_vars: expect.any(Array) },
  ],
])("%s: an entry that was an address becomes a command and nothing else", (client, file, original, extra) => {
  write(file, original);
  run(CLI, "connect", client);
  const servers = client === "codex" ? parseToml(read(file)).mcp_servers : JSON.parse(read(file)).mcpServers;
  expect(servers).toEqual({ deskhand: { command: expect.any(String), args: ["mcp"], env: { A: "1" }, ...extra } });
});
