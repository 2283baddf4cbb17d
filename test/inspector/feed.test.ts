import { readFileSync } from "node:fs";
import { createConnection } from "node:net";
import { setTimeout as delay } from "node:timers/promises";
import { beforeAll, expect, test, vi } from "vitest";
import * as feed from "../../src/protocol/inspector.ts";
import { hello } from "../../src/protocol/messages.ts";
import { centre, contains } from "../../src/protocol/node.ts";
import { socketPath } from "../../src/shared/home.ts";
import { Peer } from "../../src/shared/peer.ts";
import { startAndroid } from "../drivers/phones/standin/android.ts";
import { startForm } from "../extension/support/inspector.ts";
import { OPEN } from "../support/agent.ts";
import { startBrowser, startSite } from "../support/browser.ts";
import { startMailer } from "../support/mailer.ts";
import { useDesktop } from "../support/stage.ts";
import { watch } from "./watch.ts";

const { desktop, deskhand } = await useDesktop();
let app: string;

beforeAll(async () => {
  ({ app } = await startForm(desktop));
  await vi.waitUntil(async () => (await deskhand.call("check", { app, target: "Add" })).status === "ok", 30_000);
});

test("with no inspector visible, a call is noted but nothing is captured", async () => {
  const { pid } = await deskhand.user();
  expect((await deskhand.call("click", { app, target: "Add" })).status).toBe("verified");
  expect(readFileSync(`/proc/${pid}/maps`, "utf8")).not.toContain("sharp");
  const { peer, last } = await watch(deskhand);
  expect(last()).toMatchObject({ client: "Test agent", verb: "click", pictures: 0, result: { status: "verified" } });
  peer.close();
});

test("it follows the agent, outlines its element, and sends nothing while nothing changes", async () => {
  const { peer, seen, rows, last } = await watch(deskhand);
  await expect.poll(() => seen.frames.length > 0 && rows().length > 0).toBe(true);
  const sentInASecond = async () => {
    const earlier = seen.frames.length + seen.trees.length;
    await delay(1_000);
    return seen.frames.length + seen.trees.length - earlier;
  };
  await expect.poll(sentInASecond).toBe(0);

  await deskhand.call("click", { app, target: "Add" });
  await expect.poll(() => rows().some(({ name }) => name === "Count 2")).toBe(true);
  const button = rows().find(({ name }) => name === "Add");
  expect(seen.showing.at(-1)).toMatchObject({ window: { app, title: "Form GTK 3", live: true }, acted: button?.key });
  await expect.poll(() => last().pictures).toBe(2);
  const { before, after, outline } = await peer.request(feed.picturesOf, { id: last().id });
  expect(after?.jpeg).not.toBe(before?.jpeg);
  expect(outline).toEqual(button?.bounds);
  expect(await peer.request(feed.targetOf, { key: button?.key ?? "" })).toMatchObject({ target: 'button "Add"' });
  await expect.poll(sentInASecond).toBe(0);
  peer.close();
});

test("it goes to a dialog that comes up, and back when that closes", async () => {
  const { peer, seen } = await watch(deskhand);
  await deskhand.call("click", { app, target: "Ask" });
  await expect.poll(() => seen.showing.at(-1)?.window?.title).toBe("Question");
  await deskhand.call("click", { app, target: "No" });
  await expect.poll(() => seen.showing.at(-1)?.window?.title).toBe("Form GTK 3");
  peer.close();
});

test("a pinned window gives way to its own dialog", async () => {
  const { peer, shown } = await watch(deskhand, { app });
  await expect.poll(() => shown().window?.title).toBe("Form GTK 3");
  await peer.request(feed.inspect, { app, window: shown().window?.id });
  await deskhand.call("click", { app, target: "Ask" });
  await expect.poll(() => shown().window?.title).toBe("Question");
  await deskhand.call("click", { app, target: "No" });
  await expect.poll(() => shown().window?.title).toBe("Form GTK 3");
  peer.close();
});

test("a pinned app that quits is named, and comes back when it starts again", async () => {
  const first = await startMailer(desktop);
  await vi.waitUntil(async () => (await deskhand.call("snapshot", { app: first.app })).status === "ok", 30_000);
  const { peer, shown } = await watch(deskhand, { app: first.app });
  await expect.poll(() => shown().window?.app).toBe(first.app);
  const name = shown().window?.appName;
  first.child.kill();
  await expect.poll(() => shown().fault).toBe(`"${name}" has quit, and is shown again when it starts.`);
  const second = await startMailer(desktop);
  await expect.poll(() => shown().window?.app).toBe(second.app);
  second.child.kill();
  peer.close();
});

test("a phone has a picture, and its elements lie where the picture has them", async () => {
  const adb = await startAndroid();
  try {
    const { id } = await adb.attach();
    deskhand.configure({ ...OPEN, adbPath: adb.path });
    const { peer, seen, rows } = await watch(deskhand, { app: id });
    await expect.poll(() => Boolean(seen.frames.at(-1)?.value) && rows().length > 1).toBe(true);
    const { area } = seen.frames.at(-1).value;
    const button = rows().find(({ role, name, offscreen }) => role === "button" && name && !offscreen) as any;
    expect(rows()[0].bounds).toEqual(area);
    expect(contains(area, centre(button.bounds))).toBe(true);
    const { target } = await peer.request(feed.targetOf, { key: button.key });
    expect((await deskhand.call("check", { app: id, target })).status).toBe("ok");
    peer.close();
  } finally {
    deskhand.configure(OPEN);
    await adb.stop();
  }
});

test("no message holds a password, however it was sent or said back", async () => {
  const { peer, seen, rows, last } = await watch(deskhand, { app });
  const text = 'swordfish"marker';
  await deskhand.call("type", { app, target: "Secret", text });
  await deskhand.call("set", { app, target: "Secret", value: `set-${text}` });
  await deskhand.call("type", { app, target: "No such field", text: "lost-marker" });
  await deskhand.call("set", { app, target: "No such field", value: "lost-marker" });
  await deskhand.call("batch", { app, steps: [{ verb: "type", target: "Secret", text: "batched-marker" }] });
  await deskhand.call("check", { app, target: "Name", value: text });
  await deskhand.call("check", { app, target: text });
  await deskhand.call("clipboard", { text: "copied-marker" });
  await deskhand.call("type", { app, target: "Name", text: "Ann" });
  await expect.poll(() => last().typed).toBe("Ann");
  await expect.poll(() => rows().some(({ password }) => password)).toBe(true);
  expect(JSON.stringify([seen.showing, seen.trees, [...seen.entries.values()]])).not.toContain("marker");
  const typed = [...seen.entries.values()].find(({ target }) => target === "Secret");
  expect((await peer.request(feed.picturesOf, { id: typed.id })).after).toBeUndefined();
  peer.close();
});

test("a page that goes to something never offered leaves the picture", async () => {
  const [browser, site] = await Promise.all([startBrowser(), startSite()]);
  try {
    const tab = await browser.open(site.page("<title>Plain</title><button>One</button>"));
    const { peer, seen, rows } = await watch(deskhand, { app: browser.app });
    await expect.poll(() => rows().some(({ name }) => name === "One")).toBe(true);
    await expect.poll(() => seen.frames.at(-1)?.value).toBeDefined();
    const first = seen.frames.at(-1).value.jpeg;
    await tab.evaluate("document.querySelector('button').textContent = 'Two'");
    await expect.poll(() => rows().some(({ name }) => name === "Two")).toBe(true);
    await expect.poll(() => seen.frames.at(-1).value?.jpeg ?? first).not.toBe(first);
    await tab.goto("chrome://password-manager/passwords");
    await expect.poll(() => seen.showing.at(-1)?.fault).toMatch(/never offered/);
    expect(JSON.stringify([seen.trees, seen.showing])).not.toMatch(/password/i);
    peer.close();
  } finally {
    await Promise.all([browser.stop(), site.stop()]);
  }
});

test("an app that is denied is neither listed nor shown", async () => {
  const { peer, seen } = await watch(deskhand);
  const { id } = (await peer.request(feed.listApps, null)).find(({ address }) => address === app) ?? {};
  deskhand.configure({ denyApps: [id] });
  await peer.request(feed.inspect, { app });
  await expect.poll(() => seen.showing.at(-1)?.fault).toMatch(/never offered/);
  expect((await peer.request(feed.listApps, null)).map(({ address }) => address)).not.toContain(app);
  peer.close();
});

test.each(["agent", "shell"] as const)("a client with the role %s gets no feed", async (role) => {
  const { build } = await deskhand.user();
  const peer = new Peer(createConnection(socketPath(deskhand.home)));
  await peer.request(hello, { client: "Other", session: role, role, build });
  await expect(peer.request(feed.openInspector, null)).rejects.toThrow(/does not offer/);
  peer.close();
});
