/** The editor, or an agent's own server, is killed or frozen in the middle of a call. */
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from "vitest";
import { openInspector } from "../../src/protocol/inspector.ts";
import { hello, subscribe } from "../../src/protocol/messages.ts";
import { socketPath } from "../../src/shared/home.ts";
import { CLI, type Deskhand, OPEN, startDeskhand } from "../support/agent.ts";
import { type Desktop, startDesktop } from "../support/desktop.ts";
import { type Subject, startForm } from "./stage.ts";

let desktop: Desktop;
let form: Subject;
let hand: Deskhand;
const click = () => hand.call("click", { app: form.app, target: "Add" });

beforeAll(async () => {
  desktop = await startDesktop();
  form = await startForm(desktop, "gtk3");
});
afterEach(() => hand.stop());
afterAll(() => desktop.stop());

/** A process that is to the helper what an editor with its inspector open is, and that answers no card. */
async function startEditor(config: object) {
  hand = await startDeskhand({ env: desktop.env });
  await expect.poll(async () => (await hand.call("check", { app: form.app, target: "Add" })).status).toBe("ok");
  hand.configure(config);
  const build = JSON.parse(readFileSync(join(CLI, "../build.json"), "utf8"));
  const requests = [
    { id: 1, method: hello.name, params: { client: "Editor", session: "doomed", role: "user", build } },
    { id: 2, method: subscribe.name },
    { id: 3, method: openInspector.name },
  ];
  const relay = `const socket = require("net").connect(process.argv[1]); process.stdin.pipe(socket).pipe(process.stdout)`;
  const editor = spawn(process.execPath, ["-e", relay, socketPath(hand.home)]);
  onTestFinished(() => void editor.kill("SIGKILL"));
  let heard = "";
  editor.stdout.on("data", (chunk) => {
    heard += chunk;
  });
  editor.stdin.write(requests.map((request) => `${JSON.stringify(request)}\n`).join(""));
  await expect.poll(() => heard).toContain('"id":3,"reply"');
  return { editor, asked: () => expect.poll(() => heard).toContain('"kind":"access"') };
}

test.each(["SIGKILL", "SIGSTOP"] as const)(
  "%s to the editor under an open card sends nothing, and another can answer",
  async (signal) => {
    const { editor, asked } = await startEditor({ approvalTimeoutSec: 2 });
    const before = await form.presses();
    const call = click();
    await asked();
    editor.kill(signal);
    expect([(await call).code, await form.presses()]).toEqual(["not-approved", before]);
    hand.configure({});
    await hand.approver(() => "session");
    expect([(await click()).status, await form.presses()]).toEqual(["verified", before + 1]);
  },
);

test.each(["SIGKILL", "SIGSTOP"] as const)("%s to an editor that is watching holds up no call", async (signal) => {
  const { editor } = await startEditor(OPEN);
  const before = await form.presses();
  for (let count = 0; count < 40; count++) {
    const call = click();
    if (count === 2) editor.kill(signal);
    expect((await call).status).toBe("verified");
  }
  expect(await form.presses()).toBe(before + 40);
});

test("an agent that is killed in mid-batch has its batch ended, and the next agent is not held up", async () => {
  hand = await startDeskhand({ env: desktop.env });
  await expect.poll(async () => (await click()).status).toBe("verified");
  const doomed = await hand.connect("Doomed");
  const before = await form.presses();
  const steps = [
    { verb: "click", target: "Add" },
    { verb: "check", target: "Hello Bo", timeout: 60_000 },
    { verb: "click", target: "Add" },
  ];
  const batch = doomed.call("batch", { app: form.app, steps }).catch(() => "lost");
  await expect.poll(() => form.presses()).toBe(before + 1);
  process.kill((doomed.client.transport as any).pid, "SIGKILL");
  expect(await batch).toBe("lost");
  // This is what the batch was waiting for.
  expect((await hand.call("type", { app: form.app, target: "Name", text: "Bo", submit: true })).status).toBe(
    "verified",
  );
  await delay(500);
  expect(await form.presses()).toBe(before + 1);
});

test("a helper that freezes after its input has left gives unverified, and is replaced without a repeat", async () => {
  hand = await startDeskhand({ env: desktop.env });
  await expect.poll(async () => (await click()).status).toBe("verified");
  const [{ pid }, before] = [await hand.user(), await form.presses()];
  const call = hand.call("click", { app: form.app, target: "Add", expect: { target: "Never", timeout: 60_000 } });
  await expect.poll(() => form.presses()).toBe(before + 1);
  process.kill(pid, "SIGSTOP");
  expect((await call).status).toBe("unverified");
  expect([(await click()).status, await form.presses()]).toEqual(["verified", before + 2]);
});
