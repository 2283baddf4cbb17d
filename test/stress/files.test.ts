/** Stored files that are cut short or cannot be read, and a disk that fills while one is being written. */
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from "vitest";
import { remember } from "../../src/protocol/messages.ts";
import { must } from "../recipes/support.ts";
import { CLI, type Deskhand, OPEN, startDeskhand } from "../support/agent.ts";
import { type Desktop, startDesktop } from "../support/desktop.ts";
import { type Subject, startForm } from "./stage.ts";

let desktop: Desktop;
let form: Subject;
let hand: Deskhand;
let presses: number;
const path = (name: string) => join(hand.home, name);
const read = (name: string) => readFileSync(path(name), "utf8");
const click = () => hand.call("click", { app: form.app, target: "Add" });
const recipe = (action: string, more = {}) => hand.call("recipe", { action, name: "add", ...more });
const pressed = async () => (await form.presses()) - presses;
/** Every seventh length, and the one that lacks only the last brace. */
const stumps = (text: string) =>
  [...text]
    .flatMap((_, at) => (at % 7 === 1 || at === text.lastIndexOf("}") ? text.slice(0, at) : []))
    .filter((stump) => stump.length <= text.lastIndexOf("}"));

beforeAll(async () => {
  desktop = await startDesktop();
  form = await startForm(desktop, "gtk3");
});
beforeEach(async () => {
  hand = await startDeskhand({ env: desktop.env });
  await expect.poll(async () => (await hand.call("snapshot", { app: form.app })).status).toBe("ok");
  must(await click());
  must(await recipe("save"), "ok");
  presses = await form.presses();
});
afterEach(() => hand.stop());
afterAll(() => desktop.stop());

test.each([
  ["config.json", "bad-file"],
  ["approvals.json", "bad-file"],
  ["control.json", "paused"],
])("%s cut short at any length lets nothing through, and all works once it is whole", async (name, code) => {
  await hand.cli("deny", "https://one.example");
  writeFileSync(path("control.json"), '{"version":1,"paused":false,"stops":[]}');
  const whole = read(name);
  for (const stump of ["", ...stumps(whole)]) {
    writeFileSync(path(name), stump);
    expect([(await click()).code, read(name)]).toEqual([code, stump]);
  }
  writeFileSync(path(name), whole);
  expect([(await click()).status, await pressed()]).toEqual(["verified", 1]);
});

test.each<[string, (file: string) => void]>([
  ["a folder", (file) => mkdirSync(file)],
  ["a link to itself", (file) => symlinkSync(file, file)],
  ["a link to nothing", (file) => symlinkSync(`${file}.gone`, file)],
  ["UTF-16", (file) => writeFileSync(file, `\ufeff${JSON.stringify(OPEN)}`, "utf16le")],
  ["zeros", (file) => writeFileSync(file, Buffer.alloc(80))],
  ["a misspelt key", (file) => writeFileSync(file, JSON.stringify({ ...OPEN, denyapps: ["*"] }))],
])("a config that is %s opens no gate, not even for an app that was allowed for always", async (_, spoil) => {
  await (await hand.user()).peer.request(remember, { subject: form.app, decision: "allow" });
  rmSync(path("config.json"));
  spoil(path("config.json"));
  const replies = [await click(), await hand.call("snapshot", { app: form.app }), await hand.call("screenshot")];
  expect([replies.map(({ code }) => code), await pressed()]).toEqual([Array(3).fill("bad-file"), 0]);
});

test("a recipe or a journal cut short at any length runs no step, and costs no other recipe", async () => {
  must(await recipe("run"));
  must(await recipe("save", { name: "other", range: "1" }), "ok");
  for (const [name, action] of [
    [`runs/${readdirSync(path("runs"))[0]}`, "resume"],
    ["recipes/add.json", "run"],
  ]) {
    for (const stump of ["", ...stumps(read(name))]) {
      writeFileSync(path(name), stump);
      expect((await recipe(action)).code, stump).toBe("bad-file");
    }
  }
  must(await recipe("run", { name: "other" }));
  expect(await pressed()).toBe(2);
});

test("ids.json cut short gives no ref out twice", async () => {
  const refs = async () => (await hand.call("snapshot", { app: form.app })).text.match(/\be\d+\b/g) ?? [];
  const old = await refs();
  const { pid, peer } = await hand.user();
  process.kill(pid, "SIGKILL");
  await peer.closed;
  writeFileSync(path("ids.json"), read("ids.json").slice(0, 20));
  const fresh = await refs();
  // Longer refs leave room for fewer lines on the snapshot's first page.
  expect(fresh.length).toBeGreaterThan(old.length * 0.9);
  expect(fresh.filter((ref) => old.includes(ref))).toEqual([]);
});

test("a disk that fills in mid-write leaves approvals and recipes whole, and a run that it cannot note sends nothing", async () => {
  const { pid, peer } = await hand.user();
  await peer.request(remember, { subject: "https://one.example", decision: "deny" });
  must(await click());
  const stored = () => [read("approvals.json"), read("recipes/add.json"), readdirSync(path("recipes"))];
  const before = stored();
  execFileSync("prlimit", ["--pid", String(pid), "--fsize=40"]);
  await expect(peer.request(remember, { subject: "https://two.example", decision: "deny" })).rejects.toThrow(
    "could not be saved",
  );
  for (const action of ["save", "run"]) expect(must(await recipe(action), "refused").text).toContain("free space");
  expect([stored(), await pressed()]).toEqual([before, 1]);
});

test("a disk that fills in mid-write leaves another client's configuration whole", () => {
  const original = JSON.stringify({ mcpServers: { other: { command: "x".repeat(2_000) } } });
  writeFileSync(path("mcp.json"), original);
  const words = [
    `--fsize=${original.length + 10}`,
    process.execPath,
    CLI,
    "connect",
    "cursor",
    "--file",
    path("mcp.json"),
  ];
  const { status, stderr } = spawnSync("prlimit", words, { env: hand.env, encoding: "utf8" });
  expect([status, stderr, read("mcp.json")]).toEqual([2, expect.stringContaining("left alone"), original]);
});
