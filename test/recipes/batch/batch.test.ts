import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { setPaused, setStopped } from "../../../src/protocol/messages.ts";
import { type Deskhand, OPEN, startDeskhand } from "../../support/agent.ts";
import { type Site, startBrowser, startSite, type TestBrowser, type TestTab } from "../../support/browser.ts";
import { DESK, must } from "../support.ts";

let deskhand: Deskhand;
let browser: TestBrowser;
let site: Site;
let tab: TestTab;

beforeAll(async () => {
  [deskhand, browser, site] = await Promise.all([startDeskhand(), startBrowser(), startSite()]);
  tab = await browser.open(site.page(DESK));
});
beforeEach(async () => {
  deskhand.configure(OPEN);
  await tab.goto(site.page(DESK));
});
afterAll(() => Promise.all([deskhand.stop(), browser.stop(), site.stop()]));

const batch = (steps: object[], more = {}, request = {}) =>
  deskhand.call("batch", { app: browser.app, steps, ...more }, request);
const click = (target: string) => ({ verb: "click", target });
const log = () => tab.evaluate("log");
const FOREVER = { verb: "check", target: "Never there", timeout: 50_000 };

test("fills a form in one call, with one line a step and one diff", async () => {
  const steps = [
    { verb: "type", target: "Name", text: "first try" },
    { verb: "type", target: "Name", text: "Ann" },
    { verb: "set", target: "City", value: "Lima" },
    click("Details"),
    click("OK"),
    click("Add"),
  ];
  const { text } = must(await batch(steps));
  expect(await log()).toEqual(["details", "ok", "add Ann  Lima false"]);
  expect(text.match(/^\d\. verified: /gm)).toHaveLength(6);
  expect(text.match(/^~ textbox "Name".*/gm)).toEqual([expect.stringContaining('= "Ann"')]);
  expect(text).toMatch(/^\+ +text "Ann"/m);
  expect(text).not.toMatch(/^[+-] .*dialog/m);
});

test("sends a chat message in one call", async () => {
  must(await batch([{ verb: "type", target: "Message", text: "hello", submit: true }]));
  expect(await log()).toEqual(["sent hello"]);
});

test.for([
  [{ verb: "clack", target: "Add" }, '"clack" is not a verb'],
  [{ verb: "type", target: "Name" }, "text is missing"],
  [{ verb: "click", target: "Add", force: true }, '"force" is unknown'],
  [{ verb: "click", target: "a >  > b" }, "empty step"],
  [{ verb: "click", target: "Add", modifiers: ["hyper"] }, "not a modifier"],
  [{ verb: "drag", target: "Add", to: "css:" }, "no selector"],
  [{ verb: "press", keys: "cmd+banana" }, "not a key"],
  [{ verb: "press", keys: "enter", expect: { absent: true } }, "expect has no target"],
  [{ verb: "check", target: "Add", absent: true, count: 2 }, "cannot both"],
  [{ verb: "batch", steps: [click("Add")] }, "cannot be a step"],
  [{ verb: "recipe", action: "list" }, "cannot be a step"],
] as const)("refuses %j before the first step runs", async ([bad, why]) => {
  const { text } = must(await batch([click("Count"), bad]), "refused");
  expect(text).toContain("step 2: ");
  expect(text).toContain(why);
  expect(await log()).toEqual([]);
});

test("runs 100 steps, and refuses 101", async () => {
  const steps = Array.from({ length: 101 }, () => click("Count"));
  expect(must(await batch(steps), "refused").code).toBe("too-large");
  must(await batch(steps.slice(1)));
  expect(await log()).toHaveLength(100);
});

test("is refused only if no step sent anything", async () => {
  const early = must(await batch([{ verb: "check", target: "Add" }, click("Zebra"), click("Count")]), "refused");
  expect(early.text).toContain("Nothing was sent. Not run: step 3.");
  const late = must(await batch([click("Count"), click("Count"), click("Zebra"), click("Add")]), "failed");
  expect(late.text).toContain("Input was sent for steps 1-2.");
  expect(await log()).toEqual(["count", "count"]);
});

test("stops after an unverified step, unless a check follows or the caller allows it", async () => {
  must(await batch([click("Nothing"), click("Count")]), "unverified");
  must(await batch([click("Nothing"), { verb: "check", target: "Zebra" }, click("Count")]), "failed");
  expect(await log()).toEqual([]);
  const checked = must(await batch([click("Nothing"), { verb: "check", target: "Add" }, click("Count")]), "ok");
  expect(checked.text).toContain("only the check that follows vouches for step 1");
  const allowed = must(await batch([click("Nothing"), click("Count")], { allowUnverified: true }), "unverified");
  expect(allowed.text).toContain("nothing proves step 1");
  expect(await log()).toEqual(["count", "count"]);
});

test("waits for a control that the step before enables a moment later", async () => {
  await tab.evaluate(`$("add").disabled = true;
    setInterval(() => { if ($("who").value) setTimeout(() => { $("add").disabled = false; }, 150); }, 20)`);
  must(await batch([{ verb: "type", target: "Name", text: "Ann" }, click("Add")]));
  expect(await log()).toEqual(["add Ann  Oslo false"]);
});

test("is not verified if the app undoes a step while it runs", async () => {
  // The question about the script holds the batch still while the page empties the field.
  const person = await deskhand.approver(() => tab.evaluate(`$("who").value = ""`).then(() => "once"));
  const pause = { verb: "script", language: "javascript", source: "0" };
  const reply = await batch([{ verb: "type", target: "Name", text: "Ann" }, pause, click("Count")]);
  person.close();
  expect(reply.text).toMatch(/^unverified \(reverted\)/);
});

test("shows what its reads saw", async () => {
  const { text } = must(await batch([{ verb: "snapshot", target: "status" }]), "ok");
  expect(text).toContain("Ready");
});

test("takes each step through the gate", async () => {
  deskhand.configure({ ...OPEN, confirmDestructive: true });
  await tab.evaluate(`$("add").textContent = "Delete"`);
  const person = await deskhand.approver(() => "deny");
  const reply = must(await batch([click("Count"), click("Delete"), click("Count")]), "failed");
  person.close();
  expect([reply.code, person.seen.map(({ kind }) => kind)]).toEqual(["denied", ["destructive"]]);
  expect(await log()).toEqual(["count"]);
});

test("ends where it is when it is cancelled or runs out of time", async () => {
  const steps = [click("Count"), FOREVER, click("Add")];
  const controller = new AbortController();
  const onprogress = ({ message }) => message === "Step 2 of 3: check" && controller.abort();
  await expect(batch(steps, {}, { signal: controller.signal, onprogress })).rejects.toThrow();
  // A later call on the same connection is answered only after the cancellation has arrived.
  await deskhand.call("recipe", { action: "list" });
  await tab.evaluate(`$("status").textContent = "Never there"`);
  const late = await batch([{ ...FOREVER, target: "Zebra" }, click("Add")], { timeout: 300 });
  expect([late.status, late.code]).toEqual(["refused", "timeout"]);
  expect(await log()).toEqual(["count"]);
});

test.for(["paused", "stopped"])("ends where it is when it is %s", async (code) => {
  const person = await deskhand.approver();
  const set = (on: boolean) => {
    const session = person.state.sessions.find(({ client }) => client === "Test agent")?.id as string;
    return code === "paused"
      ? person.peer.request(setPaused, { paused: on })
      : person.peer.request(setStopped, { session, stopped: on });
  };
  const onprogress = ({ message }) => message.startsWith("Step 2") && set(true);
  const reply = must(await batch([click("Count"), FOREVER, click("Add")], {}, { onprogress }), "failed");
  await set(false);
  person.close();
  expect(reply.code).toBe(code);
  expect(await log()).toEqual(["count"]);
});
