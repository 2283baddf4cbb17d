/** What the user decides under Access and with Stop, as agents then find it. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeEach, expect, test } from "vitest";
import { SWITCH } from "../../native-helper/drivers/linux/diagnose.ts";
import {
  diagnose,
  readState,
  remember,
  setRemembered,
  setSessionAnswer,
  setStopped,
} from "../../src/protocol/messages.ts";
import { sessionName } from "../../src/protocol/prompt-text.ts";
import { type Deskhand, OPEN, startDeskhand } from "../support/agent.ts";
import { startBrowser, startSite } from "../support/browser.ts";

const [browser, site] = await Promise.all([startBrowser(), startSite()]);
const { app } = browser;
const address = site.page("<title>Plain</title><p>Hello</p>");
const { origin, port } = new URL(address);
const idOf = ({ targetId }) => `t${targetId.slice(0, 6).toLowerCase()}`;
const plain = idOf(await browser.open(address));
const look = async (agent, window = plain) => {
  const { code, status } = await agent.call("snapshot", { app, window });
  return code ?? status;
};

let hand: Deskhand;
let user: Awaited<ReturnType<Deskhand["approver"]>>;
beforeEach(async () => {
  hand = await startDeskhand({ config: { allowApps: ["*"] } });
  user = await hand.approver();
});
afterEach(() => hand.stop());
afterAll(() => Promise.all([browser.stop(), site.stop()]));

const decide = (subject: string, decision: "allow" | "deny") => user.peer.request(remember, { subject, decision });

test("Stop holds that agent and later connections only, also after a restart", async () => {
  hand.configure(OPEN);
  const [first, second, third] = [await hand.connect("Twin"), await hand.connect("Twin"), await hand.connect("Twin")];
  await look(first);
  await look(second);
  const { sessions } = await user.peer.request(readState, null);
  expect(new Set(sessions.map((each) => sessionName(each, sessions))).size).toBe(2);
  await user.peer.request(setStopped, { session: sessions[0].id, stopped: true });
  const later = await hand.connect("Twin");
  const all = async () => [await look(first), await look(second), await look(third), await look(later)];
  expect(await all()).toEqual(["stopped", "ok", "ok", "stopped"]);
  await hand.cli("stop");
  expect(await all()).toEqual(["stopped", "ok", "ok", "stopped"]);
  const { peer } = await hand.user();
  const held = (await peer.request(readState, null)).sessions.filter(({ inherited }) => inherited);
  expect(held).toHaveLength(1);
  await peer.request(setStopped, { session: held[0].id, stopped: false });
  expect(await all()).toEqual(["stopped", "ok", "ok", "ok"]);
});

test("a wildcard denies the hosts under it, and one that would match nothing is refused", async () => {
  hand.configure(OPEN);
  const tab = await browser.open(address.replace(origin, `http://www.shop.localhost:${port}`));
  const window = idOf(tab);
  expect(await look(hand, window)).toBe("ok");
  expect(await decide(`*.shop.localhost:${port}`, "deny")).toMatch(/^Denied/);
  expect(await look(hand, window)).toBe("denied");
  await expect(decide(`http://www.shop.localhost:${port}`, "allow")).rejects.toThrow(/would still be refused/);
  for (const subject of ["https://*", "*.com", "https://a.*.example.com"]) {
    await expect(decide(subject, "deny")).rejects.toThrow(/would match no site/);
  }
  await tab.close();
});

test("a mistyped id is no site, and an app in denyApps cannot be allowed", async () => {
  for (const subject of ["com.apple.calculater", "org.gnome.Calculater", "io.github.someone.Notes", "gimpp.desktop"]) {
    await expect(decide(subject, "deny")).rejects.toThrow(/neither an app/);
  }
  expect(user.state.remembered).toEqual([]);
  for (const subject of ["example.com", "de.wikipedia.org", "app.example.test", "localhost:3000"]) {
    expect(await decide(subject, "deny")).toContain(`https://${subject}`);
  }
  await decide(app, "allow");
  hand.configure({ denyApps: ["*"] });
  await expect(decide(app, "allow")).rejects.toThrow(/would still be refused, by denyApps/);
  await expect.poll(() => user.state.overruled).toHaveLength(1);
});

test("Forget takes back one answer, and it can be put back", async () => {
  await decide(origin, "deny");
  const [answer] = (await user.peer.request(readState, null)).remembered;
  await user.peer.request(setRemembered, { answer, kept: false });
  expect((await user.peer.request(readState, null)).remembered).toEqual([]);
  await user.peer.request(setRemembered, { answer, kept: true });
  expect(await look(hand)).toBe("denied");
});

test("a Deny for a session is listed, holds against another agent's Always, and can be taken back", async () => {
  user.decide = () => "deny";
  expect(await look(hand)).toBe("denied");
  user.decide = () => "always";
  expect([await look(await hand.connect("Other")), await look(hand)]).toEqual(["ok", "denied"]);
  const [{ id, answers }] = user.state.sessions;
  expect(answers).toMatchObject([{ allow: false, about: origin }]);
  await user.peer.request(setSessionAnswer, { session: id, answer: answers[0], kept: false });
  expect(await look(hand)).toBe("ok");
});

test("Always on one agent's card closes another's about the same site", async () => {
  const waiting = [look(hand), look(await hand.connect("Other"))];
  await expect.poll(() => user.state.prompts).toHaveLength(2);
  await user.answer(user.seen[0].id, "always");
  expect(await Promise.all(waiting)).toEqual(["ok", "ok"]);
  await expect.poll(() => user.state.prompts).toEqual([]);
});

test.each(["config.json", "approvals.json"])("a mistake in %s, and its repair, show with no call", async (name) => {
  const path = join(hand.home, name);
  writeFileSync(path, "{ oops");
  await expect.poll(() => user.state.faultPath).toBe(path);
  writeFileSync(path, name === "config.json" ? "{ /* fine */ }" : '{ "version": 1, "answers": [] }');
  await expect.poll(() => user.state.fault).toBeUndefined();
});

test("the audit log names an app that was allowed, or refused, by its address", async () => {
  await decide(app, "allow");
  const { remembered } = await user.peer.request(readState, null);
  const last = () =>
    JSON.parse(readFileSync(join(hand.home, "logs/audit.jsonl"), "utf8").trim().split("\n").at(-1) ?? "");
  const { id } = remembered[0].app ?? {};
  expect(last()).toMatchObject({ event: "allow", subject: id });
  await decide(app, "deny");
  await look(hand);
  expect(last()).toMatchObject({ event: "call", app: id, code: "denied" });
});

test("a repair is offered only for what the driver can repair", async () => {
  const checks = await user.peer.request(diagnose, null);
  expect(checks.filter(({ status }) => status === "failed").length).toBeGreaterThan(1);
  expect(checks.filter(({ repairable }) => repairable).map(({ name }) => name)).toEqual([SWITCH]);
});
