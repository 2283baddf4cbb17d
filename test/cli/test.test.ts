/** An agent saves what it did as a test, and `deskhand test` runs that in a fresh copy of the project. */
import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { XMLParser, XMLValidator } from "fast-xml-parser";
import { expect, test } from "vitest";
import { freePort, isListening } from "../../native-helper/drivers/common/ports.ts";
import { junitOf } from "../../src/testing/junit.ts";
import { CLI, OPEN } from "../support/agent.ts";
import { INVOICER, project } from "../support/builds.ts";
import { useDesktop } from "../support/stage.ts";

/** How many times the saved test is run on the good build. */
const RUNS = Number(process.env.TEST_RUNS ?? 1);

const { deskhand, desktop } = await useDesktop();

/** With no display, unless `env` gives one. */
function run(cwd: string, args: string[] = [], env: object = {}) {
  const bare = { PATH: process.env.PATH, HOME: cwd, ...env };
  return new Promise<{ code: number; stdout: string; stderr: string }>((resolve) => {
    execFile(process.execPath, [CLI, "test", ...args], { cwd, env: bare }, (error, stdout, stderr) =>
      resolve({ code: Number(error?.code ?? 0), stdout, stderr }),
    );
  });
}

test("three calls make a test, which passes on a good build and fails at the right step on a bad one", {
  timeout: 150_000 + RUNS * 30_000,
}, async () => {
  const cwd = project();
  const path = join(cwd, "e2e/invoice.deskhand.json");
  const steps = [
    { verb: "type", target: "Price", text: "2" },
    { verb: "click", target: "Add" },
    { verb: "click", target: "Add" },
    { verb: "check", contains: "Total: 4.00", timeout: 1000 },
    { verb: "click", target: "Save", expect: { file: join(cwd, "invoice.json") } },
  ];
  deskhand.configure({ allowCommands: [INVOICER], allowFiles: [cwd] });
  const replies = [
    await deskhand.call("open", { command: INVOICER, cwd }),
    await deskhand.call("batch", { app: "invoicer", steps }),
    await deskhand.call("recipe", { action: "save", path }),
  ];
  expect(
    replies.map(({ status }) => status),
    replies.map(({ text }) => text).join("\n"),
  ).toEqual(["verified", "verified", "ok"]);
  const saved = readFileSync(path, "utf8");
  expect(saved).not.toContain(cwd);
  expect(JSON.parse(saved).steps.at(-1).expect).toEqual({ file: "../invoice.json" });
  deskhand.configure({ allowCommands: [INVOICER] });
  const user = await deskhand.approver(() => "deny");
  const elsewhere = { action: "save", path: join(project(), "a.deskhand.json"), range: "1-" };
  expect((await deskhand.call("recipe", elsewhere)).code).toBe("denied");
  expect((await deskhand.call("check", { file: join(cwd, "invoice.json") })).code).toBe("denied");
  user.close();

  const clone = project();
  cpSync(join(cwd, "e2e"), join(clone, "e2e"), { recursive: true });
  for (let count = 1; count <= RUNS; count++) {
    const good = await run(clone);
    expect(good.stdout, `run ${count}: ${good.stderr}`).toMatch(
      /^passed e2e\/invoice.deskhand.json .*\n1 of 1 test passed\n$/,
    );
    expect(good.code).toBe(0);
  }
  expect(readFileSync(join(clone, "invoice.json"), "utf8")).toBe("[2.0, 2.0]");

  const bad = await run(clone, ["e2e", "--junit", "out/junit.xml"], { BUG: "sum" });
  expect(bad.code, bad.stdout + bad.stderr).toBe(1);
  const { testsuites } = new XMLParser({ ignoreAttributes: false, attributeNamePrefix: "" }).parse(
    readFileSync(join(clone, "out/junit.xml")),
  );
  expect(testsuites).toMatchObject({ tests: "1", failures: "1", errors: "0" });
  const { line, failure } = testsuites.testsuite.testcase;
  expect(failure.message).toMatch(/^step 5 \(check\)/);
  expect(saved.split("\n")[line - 1]).toContain("Total: 4.00");
  const kept = (name: string) => readFileSync(join(clone, "deskhand-results/e2e/invoice", name), "latin1");
  expect(kept("picture.png")).toMatch(/^.PNG/);
  expect(kept("snapshot.txt")).toContain("Total: 2.00");
  expect(kept("logs.txt")).toContain("added 2");
});

test("a test of a web app starts its server and a browser, and cannot use what it did not start", {
  timeout: 180_000,
}, async () => {
  const cwd = project();
  const port = await freePort();
  mkdirSync(join(cwd, "e2e"));
  const write = (name: string, text: string) => writeFileSync(join(cwd, `e2e/${name}.deskhand.json`), text);
  const start = {
    verb: "open",
    command: ["node", "server.cjs"],
    cwd: "..",
    env: { PORT: `${port}` },
    url: `127.0.0.1:${port}`,
  };
  const buy = { verb: "click", target: "Buy", expect: { contains: "in the basket" } };
  write("a", `\ufeff// Buying\r\n${JSON.stringify({ version: 1, app: "chromium", steps: [start, buy] })}`);
  write("b", JSON.stringify({ version: 1, app: "planner", steps: [{ verb: "click", target: "Plan" }] }));
  write("c", '{ "version": 1, "steps": [');
  desktop.launch(INVOICER[0], [join(cwd, "planner.py")]);
  deskhand.configure({ allowApps: ["planner"] });
  expect((await deskhand.call("check", { app: "planner", target: "Plan", timeout: 60_000 })).status).toBe("ok");

  const { code, stdout } = await run(cwd, ["--json"], desktop.env);
  expect(
    stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toMatchObject([
    { status: "passed" },
    { status: "failed", step: 1, message: expect.stringContaining("never offered") },
    { status: "error", message: expect.stringContaining("cannot be read") },
  ]);
  expect(code).toBe(1);
  expect(await isListening(port)).toBe(false);
  expect(existsSync(join(cwd, "deskhand-results"))).toBe(false);
  expect((await deskhand.call("check", { app: "planner", target: "No tasks" })).status).toBe("ok");
  expect(await run(project())).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("there is no *.deskhand.json"),
  });
});

test("a saved upload runs in another clone, with that clone's files", { timeout: 180_000 }, async () => {
  const [cwd, clone] = [project(), project()];
  const url = `127.0.0.1:${await freePort()}`;
  const page = "<input type=file multiple aria-label=Files>";
  const serve = `http.createServer((_, reply) => reply.setHeader("content-type", "text/html").end("${page}")).listen(${url.split(":")[1]})`;
  const value = ["invoicer.py", "planner.py"].map((name) => join(cwd, name));
  const path = join(cwd, "e2e/upload.deskhand.json");
  deskhand.configure({ ...OPEN, allowCommands: ["node"], allowFiles: [cwd] });
  const { client, call } = await deskhand.connect();
  const replies = [
    await call("open", { command: ["node", "-e", serve], cwd, app: "chromium", profile: "throwaway", url }),
    await call("set", { app: "chromium", target: "Files", value }),
    await call("recipe", { action: "save", path }),
    await call("window", { app: "node", action: "quit" }),
  ];
  await client.close();
  expect(replies.map(({ text }) => text).join("\n")).toMatch(/^verified.*\nverified.*\nok.*\nverified/s);
  expect(readFileSync(path, "utf8")).not.toContain(cwd);
  cpSync(join(cwd, "e2e"), join(clone, "e2e"), { recursive: true });
  expect((await run(clone, [], desktop.env)).stdout).toMatch(/^passed/);
});

test("whatever an app prints, the JUnit report is XML", () => {
  const text = `</failure> & "]]>" \0\x1b\ud800`;
  const xml = junitOf(
    [{ file: "/a/<b>.deskhand.json", status: "failed", ms: 1, message: text, report: text, artefacts: {} }],
    "/a",
  );
  expect(XMLValidator.validate(xml)).toBe(true);
  expect(new XMLParser().parse(xml).testsuites.testsuite.testcase.failure).toBe(
    `</failure> & "]]>" \ufffd\ufffd\ufffd`,
  );
});
