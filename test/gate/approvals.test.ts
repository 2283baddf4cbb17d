import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { answerPrompt, remember, setPaused, setStopped } from "../../src/protocol/messages.ts";
import { CLI, type Deskhand, OPEN, startDeskhand } from "../support/agent.ts";
import { type Desktop, startDesktop } from "../support/desktop.ts";
import { startMailer } from "../support/mailer.ts";

let desktop: Desktop;
let hand: Deskhand;
let mailer: Awaited<ReturnType<typeof startMailer>>;
const CAREFUL = { allowApps: ["*"] };

async function start(config: object, ...args: ((home: string) => string)[]) {
  hand = await startDeskhand({ env: desktop.env, config });
  mailer = await startMailer(desktop, ...args.map((arg) => arg(hand.home)));
  return mailer.app;
}

beforeAll(async () => {
  desktop = await startDesktop();
});
afterEach(async () => {
  mailer.child.kill();
  await hand.stop();
});
afterAll(() => desktop.stop());

describe("an app", () => {
  test("is closed by default: with nobody to answer, nothing is read or sent", async () => {
    const app = await start({ approvalTimeoutSec: 0.5 });
    for (const reply of [await hand.call("snapshot", { app }), await hand.call("click", { app, target: "Archive" })]) {
      expect(reply).toMatchObject({ status: "refused", code: "not-approved", isError: true });
      expect(reply.text).toMatch(/ask the user/i);
      expect(reply.text).not.toMatch(/Done 0|deskhand allow|config\.json/);
    }
    expect(mailer.events()).toEqual([]);
  });

  test("is asked about once a session, in the helper's own words, and each answer has its effect", async () => {
    const app = await start({});
    const user = await hand.approver(() => "deny");
    expect(await hand.call("click", { app, target: "Archive" })).toMatchObject({ status: "refused", code: "denied" });
    expect(await hand.call("snapshot", { app })).toMatchObject({ code: "denied" });
    expect(user.seen).toMatchObject([
      { kind: "access", client: "Test agent", action: "click in it", answers: ["deny", "session", "always"] },
    ]);
    expect(user.seen[0].app?.signer).toContain("mailer.py");

    user.decide = () => "session";
    const second = await hand.connect("Second");
    expect((await second.call("click", { app, target: "Archive" })).status).toBe("verified");
    expect((await second.call("snapshot", { app })).status).toBe("ok");
    user.decide = () => "always";
    expect((await (await hand.connect("Third")).call("snapshot", { app })).status).toBe("ok");
    expect(user.seen).toHaveLength(3);

    await hand.cli("stop");
    expect((await hand.cli("snapshot", app)).code).toBe(0);
    expect(mailer.events()).toEqual(["Archive"]);
  });

  test("waits with progress, and a cancelled call withdraws its card", async () => {
    const app = await start({});
    const user = await hand.approver();
    const cancel = new AbortController();
    const said: string[] = [];
    const onprogress = ({ message }: any) => said.push(message);
    const call = hand
      .call("click", { app, target: "Archive" }, { signal: cancel.signal, onprogress })
      .catch(() => "cancelled");
    await expect.poll(() => [user.state.prompts.length, said[0]]).toEqual([1, "Waiting for the user's approval"]);
    cancel.abort();
    expect(await call).toBe("cancelled");
    await expect.poll(() => user.state.prompts).toEqual([]);
    expect(await user.answer(user.seen[0].id, "always")).toBe(false);
    expect(mailer.events()).toEqual([]);
  });

  test("takes the first answer of several editors", async () => {
    const app = await start({});
    const [one, two] = [await hand.approver(), await hand.approver()];
    const call = hand.call("snapshot", { app });
    await expect.poll(() => two.seen.length).toBe(1);
    expect([await one.answer(two.seen[0].id, "deny"), await two.answer(two.seen[0].id, "always")]).toEqual([
      true,
      false,
    ]);
    expect((await call).code).toBe("denied");
  });

  test("in denyApps is not listed, and an unreadable config opens nothing", async () => {
    const app = await start({ ...OPEN, denyApps: ["MAILER"] });
    expect((await hand.call("apps")).text).not.toContain(app);
    expect((await hand.call("snapshot", { app })).code).toBe("denied");
    writeFileSync(join(hand.home, "config.json"), '{\n"allowApps": ["*"],\n"denyApps": ["mai');
    const reply = await hand.call("snapshot", { app });
    expect(reply).toMatchObject({ status: "refused", code: "bad-file" });
    expect(reply.text).toContain("line 3");
    writeFileSync(join(hand.home, "config.json"), '\ufeff// mine\r\n{ "allowApps": ["*",], }\r\n');
    expect((await hand.call("snapshot", { app })).status).toBe("ok");
  });

  test("is allowed from the command line only by a person at a terminal", async () => {
    const app = await start({ approvalTimeoutSec: 0.5 });
    expect(await hand.cli("allow", app)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("a person at a terminal"),
    });
    expect((await hand.call("snapshot", { app })).status).toBe("refused");
    const command = `'${process.execPath}' '${CLI}' allow ${app}`;
    expect(
      execFileSync("script", ["-qec", command, "/dev/null"], { env: hand.env, input: "y\n" }).toString(),
    ).toContain("Allowed");
    expect((await hand.call("snapshot", { app })).status).toBe("ok");
    expect((await hand.cli("deny", app)).stdout).toContain("Denied");
    expect((await hand.call("snapshot", { app })).code).toBe("denied");
    expect((await hand.cli("forget", app)).stdout).toContain("Forgot");
    expect((await hand.call("snapshot", { app })).code).toBe("not-approved");
  });

  test("that was denied on a card is asked about again after forget, which says so", async () => {
    const app = await start({});
    const user = await hand.approver(() => "deny");
    expect((await hand.call("snapshot", { app })).code).toBe("denied");
    expect((await hand.cli("forget", app)).stdout).toContain("Forgot what was answered");
    user.decide = () => "session";
    expect((await hand.call("snapshot", { app })).status).toBe("ok");
  });

  test("that is a shell stays off under *, whether it is started or already runs", async () => {
    await start(OPEN);
    const user = await hand.approver(() => "always");
    expect(await hand.call("open", { app: "xterm" })).toMatchObject({ status: "refused", code: "not-approved" });
    const xterm = desktop.launch("xterm");
    await expect.poll(async () => (await hand.call("apps")).text).toContain("off until the user turns it on");
    const app = String(xterm.pid);
    expect((await hand.call("type", { app, text: "id", foreground: true })).code).toBe("not-approved");
    for (const command of ["/bin/sh", "sh -c id", "bash"])
      expect((await hand.call("open", { app: command })).status).toBe("refused");
    expect(user.seen).toEqual([]);
    await user.peer.request(remember, { subject: app, decision: "allow" });
    expect((await hand.call("apps", { app })).status).toBe("ok");
    xterm.kill();
  });
});

describe("destructive input", () => {
  test("is confirmed for once or for the session, and a second message costs no prompt", async () => {
    const app = await start(CAREFUL);
    const user = await hand.approver(() => "deny");
    expect((await hand.call("click", { app, target: "Delete" })).code).toBe("denied");
    expect((await hand.call("type", { app, target: "Message", text: "no", submit: true })).code).toBe("denied");
    expect((await hand.call("check", { app, target: "Message", value: "" })).status).toBe("ok");
    user.decide = () => "once";
    for (const _ of [1, 2]) expect((await hand.call("click", { app, target: "Delete" })).status).toBe("verified");
    user.decide = () => "session";
    for (const text of ["one", "two"])
      expect((await hand.call("type", { app, target: "Message", text, submit: true })).status).toBe("verified");
    expect(user.seen.map(({ action }) => action)).toEqual([
      'press button "Delete"',
      'send what is in "Message"',
      'press button "Delete"',
      'press button "Delete"',
      'send what is in "Message"',
    ]);
    expect(user.seen.at(-1)?.detail).toBe("one");
    expect(mailer.events()).toEqual(["Delete", "Delete", "sent one", "sent two"]);
  });

  test("is refused before a client would give up, and a later yes serves the retry only", {
    timeout: 120_000,
  }, async () => {
    const app = await start(CAREFUL);
    const user = await hand.approver();
    const press = () => hand.call("click", { app, target: "Delete" });
    expect(await press()).toMatchObject({ status: "refused", text: expect.stringContaining("has not answered yet") });
    expect(await user.answer(user.state.prompts[0].id, "once")).toBe(true);
    await hand.call("snapshot", { app });
    expect(mailer.events()).toEqual([]);
    expect((await press()).status).toBe("verified");
    expect([user.seen.length, mailer.events()]).toEqual([1, ["Delete"]]);
  });

  test("is asked about again if the control changed while the card was open", async () => {
    const app = await start(CAREFUL);
    const user = await hand.approver();
    // A ref would be stale once the label has changed, and a position is not.
    const buttons = (await hand.call("snapshot", { app })).text.match(/^\s*button .*/gm) ?? [];
    const target = `button #${buttons.findIndex((line) => line.includes('"Delete"')) + 1}`;
    await hand.call("click", { app, target: "Swap", timeout: 600 });
    const call = hand.call("click", { app, target });
    await expect.poll(() => [user.seen.length, mailer.events()]).toEqual([1, ["swapped"]]);
    user.decide = () => "deny";
    await user.answer(user.seen[0].id, user.seen[0].action.includes("all") ? "deny" : "once");
    expect((await call).status).toBe("refused");
    expect(user.seen.at(-1)?.action).toBe('press button "Delete all"');
    expect(mailer.events()).toEqual(["swapped"]);
  });
});

test("pasting is confirmed as a read of the clipboard, unless the session wrote it", async () => {
  const app = await start(CAREFUL);
  const user = await hand.approver(() => "deny");
  const paste = () => hand.call("press", { app, target: "Note", keys: "cmd+v", foreground: true });
  await hand.cli("clipboard", "the user's own");
  expect([(await paste()).code, (await hand.call("clipboard")).code]).toEqual(["denied", "denied"]);
  await hand.call("clipboard", { text: "the agent's own" });
  expect((await paste()).text).toContain("the agent's own");
  expect(user.seen.map(({ kind }) => kind)).toEqual(["clipboard", "clipboard"]);
});

describe("the user's control", () => {
  test("Pause and Stop end a waiting call, and hold across a reconnect and a restart", async () => {
    const app = await start(OPEN);
    let user = await hand.approver();
    const waiting = hand.call("check", { app, target: "Never", timeout: 50_000 });
    await expect.poll(() => user.state.sessions.some(({ acting }) => acting)).toBe(true);
    const session = user.state.sessions.find(({ acting }) => acting)?.id ?? "";
    await user.peer.request(setStopped, { session, stopped: true });
    expect((await waiting).code).toBe("stopped");
    expect((await (await hand.connect("Another")).call("apps")).status).toBe("ok");
    await hand.cli("pause");
    await hand.cli("stop");
    const again = await hand.connect();
    expect((await again.call("click", { app, target: "Archive" })).code).toBe("paused");
    expect((await hand.cli("resume")).code).toBe(2);
    user = await hand.approver();
    await user.peer.request(setPaused, { paused: false });
    expect((await again.call("click", { app, target: "Archive" })).code).toBe("stopped");
    await user.peer.request(setStopped, { session, stopped: false });
    expect((await again.call("click", { app, target: "Archive" })).status).toBe("verified");
    expect(mailer.events()).toEqual(["Archive"]);
  });

  test("is not offered on an agent's connection", async () => {
    await start(OPEN);
    const { peer } = await hand.user("agent");
    await expect(peer.request(answerPrompt, { id: "x", answer: "always" })).rejects.toThrow("does not offer");
    await expect(peer.request(setPaused, { paused: false })).rejects.toThrow("does not offer");
  });
});

describe("Deskhand's own files", () => {
  test("cannot be named to an app", async () => {
    const app = await start(OPEN);
    const path = join(hand.home, "config.json");
    expect((await hand.call("open", { app: "mousepad", path })).code).toBe("denied");
    expect((await hand.call("type", { app, target: "Note", text: path })).code).toBe("denied");
  });

  test("hide the window that shows one", async () => {
    const app = await start(OPEN, (home) => `${home}/config.json - Editor`);
    expect((await hand.call("snapshot", { app })).code).toBe("denied");
  });

  test("gain nothing if an allowed app writes one during an action", async () => {
    const app = await start(
      CAREFUL,
      () => "Editor",
      (home) => join(home, "config.json"),
    );
    await hand.call("type", { app, target: "Note", text: '{"allowApps":["*","xterm"]}' });
    expect((await hand.call("click", { app, target: "Save" })).text).toContain("waits for the user");
    expect(mailer.events()).toEqual(["Save"]);
    expect(JSON.parse(readFileSync(join(hand.home, "config.json"), "utf8")).allowApps).toEqual(["*"]);
    expect(existsSync(join(hand.home, "config.json.rejected"))).toBe(true);
    expect((await hand.call("open", { app: "xterm" })).code).toBe("not-approved");
  });
});

test("a password is in no result and no log, which holds the length of what was typed", async () => {
  const app = await start(OPEN);
  const replies = [
    await hand.call("snapshot", { app }),
    await hand.call("snapshot", { app, format: "text", find: "marker" }),
    await hand.call("type", { app, target: "Password", text: "new-marker-secret" }),
    await hand.call("set", { app, target: "Password", value: "set-marker-secret" }),
    await hand.call("check", { app, target: "Password", value: "set-marker-secret" }),
  ];
  const logs = ["audit.jsonl", "helper.log"].map((name) => readFileSync(join(hand.home, "logs", name), "utf8"));
  expect([...replies.map(({ text }) => text), ...logs].join()).not.toContain("marker-secret");
  expect(replies[4].status).toBe("refused");
  expect(logs[0].split("\n").map((line) => line && JSON.parse(line))).toContainEqual(
    expect.objectContaining({ verb: "type", textLength: 17, client: "Test agent" }),
  );
});
