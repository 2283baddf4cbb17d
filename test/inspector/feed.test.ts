import { readFileSync } from "node:fs";
import { createConnection } from "node:net";
import { setTimeout as delay } from "node:timers/promises";
import { beforeAll, expect, test, vi } from "vitest";
import * as feed from "../../src/protocol/inspector.ts";
import { hello } from "../../src/protocol/messages.ts";
import { socketPath } from "../../src/shared/home.ts";
import { Peer } from "../../src/shared/peer.ts";
import { startForm } from "../extension/support/inspector.ts";
import { startBrowser, startSite } from "../support/browser.ts";
import { useDesktop } from "../support/stage.ts";

const { desktop, deskhand } = await useDesktop();
let app: string;

beforeAll(async () => {
  ({ app } = await startForm(desktop));
  await vi.waitUntil(async () => (await deskhand.call("check", { app, target: "Add" })).status === "ok", 30_000);
});

/** Connects as a visible inspector page does, and keeps all that it is sent. */
async function watch(subject: feed.Subject = {}) {
  const { peer } = await deskhand.user();
  const seen = { showing: [] as feed.Showing[], frames: [] as any[], trees: [] as any[], entries: new Map() };
  const note = (entries: feed.Entry[]) => entries.map((entry) => seen.entries.set(entry.id, entry));
  peer.on(feed.showingChanged, (showing) => seen.showing.push(showing));
  peer.on(feed.frameChanged, (frame) => seen.frames.push(frame));
  peer.on(feed.treeChanged, (tree) => seen.trees.push(tree));
  peer.on(feed.entriesChanged, note);
  note(await peer.request(feed.openInspector, null));
  await peer.request(feed.inspect, subject);
  const rows = (): feed.Row[] => seen.trees.at(-1)?.value?.rows ?? [];
  return { peer, seen, rows, last: (): feed.Entry => [...seen.entries.values()].at(-1) };
}

test("with no inspector visible, a call is noted but nothing is captured", async () => {
  const { pid } = await deskhand.user();
  expect((await deskhand.call("click", { app, target: "Add" })).status).toBe("verified");
  expect(readFileSync(`/proc/${pid}/maps`, "utf8")).not.toContain("sharp");
  const { peer, last } = await watch();
  expect(last()).toMatchObject({ client: "Test agent", verb: "click", pictures: 0, result: { status: "verified" } });
  peer.close();
});

test("it follows the agent, outlines its element, and sends nothing while nothing changes", async () => {
  const { peer, seen, rows, last } = await watch();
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
  const { peer, seen } = await watch();
  await deskhand.call("click", { app, target: "Ask" });
  await expect.poll(() => seen.showing.at(-1)?.window?.title).toBe("Question");
  await deskhand.call("click", { app, target: "No" });
  await expect.poll(() => seen.showing.at(-1)?.window?.title).toBe("Form GTK 3");
  peer.close();
});

test("no message holds a password, however it was sent or said back", async () => {
  const { peer, seen, rows, last } = await watch({ app });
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
    const { peer, seen, rows } = await watch({ app: browser.app });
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
  const { peer, seen } = await watch();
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
