/** `open` with a command, on real GTK and Qt apps that each have a planted bug. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { freePort, isListening } from "../../../native-helper/drivers/common/ports.ts";
import { INVOICER, PYTHON, project } from "../../support/builds.ts";
import { useDesktop } from "../../support/stage.ts";

const { deskhand } = await useDesktop({
  config: { allowCommands: [], allowApps: ["chromium"], allowOrigins: ["*"], confirmDestructive: false },
});
const user = await deskhand.approver(({ kind }) => (kind === "command" ? "session" : "deny"));

/** An agent whose programs end with the test. */
async function agent() {
  const { client, call } = await deskhand.connect();
  onTestFinished(() => client.close());
  const cwd = project();
  const shown = async (verb: string, args: object) => {
    const reply = await call(verb, args);
    if (process.env.SHOW_REPLIES) process.stderr.write(`> ${verb} ${JSON.stringify(args)}\n${reply.text}\n`);
    return reply;
  };
  return {
    client,
    cwd,
    call: shown,
    start: (command: string[], rest = {}) => shown("open", { command, cwd, ...rest }),
  };
}

describe("the reply to the one action that hits a bug names its cause", () => {
  const PLANNER = [PYTHON, "planner.py"];
  test.each([
    ["GTK", "import", undefined, /^failed \(start-failed\).*exit code 1.*No module named 'invoice_printing'/s],
    ["GTK", "half", "Add", /^failed \(app-error\).*invoicer.py\\", line \d+.*KeyError: 'vat'/s],
    ["GTK", "segfault", "Save", /^failed \(crashed\).*SIGSEGV.*export.c:42/s],
    ["GTK", "exit", "Save", /^failed \(crashed\).*exit code 3.*the database is locked/s],
    ["GTK", "folder", "Save", /^unverified.*could not save.*missing\/invoice.json/s],
    ["Qt", "plugin", undefined, /^failed \(start-failed\).*platform plugin \\"nowhere/s],
    ["Qt", "divide", "Plan", /^failed \(crashed\).*SIGABRT.*planner.py\\", line \d+.*ZeroDivisionError/s],
    ["Qt", "deleted", "Plan", /^failed \(crashed\).*QLabel has been deleted/s],
    ["Qt", "fatal", "Plan", /^failed \(crashed\).*planner.cpp, line 88/s],
  ])("%s: %s", async (toolkit, BUG, target, cause) => {
    const { start, call } = await agent();
    const app = toolkit === "GTK" ? "invoicer" : "planner";
    let reply = await start(toolkit === "GTK" ? INVOICER : PLANNER, { env: { BUG } });
    if (target) {
      expect(reply.status, reply.text).toBe("verified");
      if (toolkit === "GTK") await call("type", { app, target: "Price", text: "2" });
      if (target === "Save") await call("click", { app, target: "Add" });
      reply = await call("click", { app, target });
    }
    expect(reply.text).toMatch(cause);
    expect(reply.text.length).toBeLessThan(1200);
    if (reply.code !== "crashed") return;
    expect((await call("logs", { app })).text).toMatch(/^ok.*has ended with.*stderr/s);
    expect((await call("snapshot", { app })).text).toMatch(/^refused.*has ended with.*stderr/s);
  });

  test("what an app prints by itself is not held against an action, and quitting is no crash", async () => {
    const { start, call } = await agent();
    await start(INVOICER, { env: { BUG: "noisy" }, expect: { target: "Add" } });
    const typed = await call("type", { app: "invoicer", target: "Price", text: "2" });
    expect(typed.text).toMatch(/^verified/);
    expect(typed.text).not.toContain("Traceback");
    expect((await call("click", { app: "invoicer", target: "Quit" })).status).toBe("verified");
  });
});

test("a child's window is found, a second start replaces the first, and conditions say what is so", async () => {
  const { start, call, cwd } = await agent();
  const scripts = { start: INVOICER.join(" ") };
  writeFileSync(join(cwd, "package.json"), JSON.stringify({ scripts }));
  const app = "invoicer";
  const waiting = deskhand.call("check", { app: "planner", target: "Plan", timeout: 1 });
  expect((await waiting).code).toBe("no-app");
  const appears = call("check", { app, target: "Add", timeout: 60_000 });
  expect((await start(["npm", "start"])).text).toMatch(
    /^verified: started "npm start" as the app invoicer.*button "Add"/s,
  );
  expect((await appears).status).toBe("ok");
  expect((await start(["npm", "start"])).text).toMatch(/^verified: restarted/);

  const file = join(cwd, "invoice.json");
  const steps: [string, object, string][] = [
    ["check", { target: "Save", state: "disabled" }, "ok"],
    ["check", { target: "Paid", state: "checked" }, "failed"],
    ["check", { file, absent: true }, "ok"],
    ["type", { target: "Price", text: "2.5" }, "verified"],
    ["click", { target: "Add", expect: { contains: "added 1" } }, "verified"],
    ["check", { target: "Save", state: "enabled" }, "ok"],
    ["check", { contains: "2.50" }, "ok"],
    ["check", { contains: "2.50", absent: true }, "failed"],
    ["check", { target: "Price", contains: "Price" }, "failed"],
    ["click", { target: "Save", expect: { file, contains: "2.5" } }, "verified"],
    ["check", { file, contains: "7" }, "failed"],
    // The file and the line are there, but these inputs made neither.
    ["click", { target: "Paid", expect: { file, timeout: 200 } }, "failed"],
    ["click", { target: "Paid", expect: { contains: "added 1", timeout: 200 } }, "failed"],
    ["check", { file: "/etc/hostname" }, "refused"],
    ["check", { state: "enabled" }, "refused"],
  ];
  for (const [verb, args, status] of steps) {
    const reply = await call(verb, { app, ...args });
    expect(reply.status, reply.text).toBe(status);
  }
  expect(readFileSync(file, "utf8")).toBe("[2.5]");
});

test("a program with no window ends, fails or prints what is waited for", async () => {
  const { start, call } = await agent();
  const node = (source: string) => [process.execPath, "-e", source];
  expect((await start(node("console.log('built')"))).text).toMatch(/^ok: .*exit code 0.*built/s);
  const broken = await start(node("console.log('a.ts(3,1): error TS2304'); process.exit(2)"));
  expect(broken.text).toMatch(/^failed \(start-failed\).*exit code 2.*TS2304/s);
  expect((await call("check", { app: "node", contains: "FAIL", absent: true })).text).toMatch(/^failed.*exit code 2/s);
  expect((await start(["yes"], { expect: { contains: "y" } })).status).toBe("verified");
  expect((await call("window", { app: "yes", action: "quit" })).status).toBe("verified");
  const slow = node("console.log('watching'); setTimeout(console.log, 500, 'O' + 'K'); setInterval(() => {}, 1000)");
  expect((await start(slow, { expect: { contains: "watching" } })).status).toBe("verified");
  expect((await call("check", { app: "node", contains: "OK", timeout: 20_000 })).text).toMatch(/^ok.*printed "OK"/s);
  expect((await call("check", { app: "node", contains: "FAIL" })).status).toBe("failed");
  expect((await call("logs", { app: "node", find: "watch" })).text).toMatch(/^ok: 1 line.*stdout "watching"/s);
  expect((await call("window", { app: "node", action: "quit" })).text).toMatch(/^verified: ended.*SIGTERM/s);
  expect((await start(["npm start"])).text).toMatch(/^refused \(not-found\).*no shell/);
  expect((await start(["./invoicer.py"])).text).toMatch(/^refused.*not executable/);
});

test("a server is opened in a browser, says why a request failed, and ends with the session", async () => {
  const { start, call, client } = await agent();
  const port = await freePort();
  const page = { app: "chromium", profile: "throwaway", url: `127.0.0.1:${port}`, env: { PORT: String(port) } };
  const opened = await start([process.execPath, "server.cjs"], page);
  expect(opened.text).toMatch(/^verified.*button "Buy"/s);
  expect((await call("check", { app: "chromium", url: `:${port}/`, contains: "Empty" })).status).toBe("ok");
  expect((await call("check", { app: "chromium", url: "/cart" })).status).toBe("failed");
  expect((await call("click", { app: "chromium", target: "Order" })).text).toMatch(/^failed.*500.*orders.js:7/s);
  expect((await start([process.execPath, "./server.cjs"], page)).text).toMatch(/^refused.*another program answers/);
  await client.close();
  await expect.poll(() => isListening(port), { timeout: 10_000 }).toBe(false);
});

test("with a debugging port, the page of a Chromium-based child is read", async () => {
  const { start, call, cwd } = await agent();
  const { decide } = user;
  onTestFinished(() => void Object.assign(user, { decide }));
  user.decide = () => "session";
  writeFileSync(join(cwd, "index.html"), "<title>Notes</title><button onclick=\"textContent = 'Added'\">New</button>");
  const shell = "chromium --headless --no-sandbox --disable-background-networking --user-data-dir=profile index.html";
  writeFileSync(join(cwd, "package.json"), JSON.stringify({ scripts: { start: shell } }));
  const { text } = await start(["npm", "start"], { profile: "debug" });
  expect(text).toMatch(/^verified: started "npm start".*button "New"/s);
  expect(user.seen.map(({ kind }) => kind)).toContain("relaunch");
  expect((await call("click", { app: "chromium", target: "New" })).text).toMatch(/^verified.*Added/s);
  expect((await call("window", { app: "chromium", action: "quit" })).status).not.toBe("failed");
});

test("the card shows all of a command, and Always is for that command and folder, whatever is built there", async () => {
  const { start, cwd } = await agent();
  const { decide } = user;
  onTestFinished(() => void Object.assign(user, { decide }));
  const build = (text: string) => writeFileSync(join(cwd, "app"), `#!/bin/sh\necho ${text}\n`, { mode: 0o755 });
  const command = ["./app", "two words", "a\nb"];
  const env = { TOKEN: "hunter2" };
  build("first");
  user.decide = () => "always";
  expect((await start(command, { env })).text).toContain("first");
  expect(user.seen.at(-1)?.detail).toBe(
    `TOKEN=hunter2 ./app "two words" "a\\nb"\n\nProgram: "${cwd}/app"\nFolder: "${cwd}"`,
  );
  expect(readFileSync(join(deskhand.home, "commands.json"), "utf8")).not.toContain("hunter2");

  user.decide = () => "deny";
  build("second");
  const other = await agent();
  expect((await other.start(command, { env, cwd })).text).toContain("second");
  for (const changed of [{ env: {} }, { command: ["./app"] }, { command: [join(cwd, "app")], cwd: other.cwd }])
    expect((await other.start(command, { env, cwd, ...changed })).code).toBe("denied");
  expect((await deskhand.cli("sessions")).stdout).toContain(`allowed: ./app "two words"`);
  expect((await user.peer.request({ name: "remember" }, { subject: cwd, decision: "forget" })) as string).toMatch(
    /^Forgot/,
  );
  expect((await other.start(command, { env, cwd })).code).toBe("denied");
});
