import { mkdirSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { type Answer, callVerb } from "../../../src/protocol/messages.ts";
import { type Deskhand, startDeskhand } from "../../support/agent.ts";
import { type Site, startBrowser, startSite, type TestBrowser, type TestTab } from "../../support/browser.ts";
import { DESK, must } from "../support.ts";

let deskhand: Deskhand;
let browser: TestBrowser;
let site: Site;
let tab: TestTab;

const STEPS = [
  { verb: "type", target: "Name", text: "Ann" },
  { verb: "type", target: "Password", text: "first-marker" },
  { verb: "set", target: "Urgent", value: true },
  { verb: "click", target: "Details" },
  { verb: "click", target: "OK" },
  { verb: "click", target: "Add" },
  { verb: "click", target: "Count" },
  { verb: "type", target: "Message", text: "hello", submit: true },
];
const PARAMS = { who: "Bo", password: "second-marker", message: "good day" };
/** What the page logs in a whole run, one entry for each input. */
const WHOLE = [
  "who",
  "pass",
  "urgent",
  "details",
  "ok",
  "add Bo second-marker Oslo true",
  "count",
  "message",
  "sent good day",
];
/** The inputs whose effect the recipe has no way to see: a password, a closing, and a figure that it does not store. */
const UNSEEN = ["pass", "ok", "count"];

/** Logs edits too. At entry number `halt` it tells the site, and blocks for long enough for the helper to be killed. */
const PAGE = `${DESK}<script>
  for (const id of ["who", "pass", "urgent", "message"]) $(id).addEventListener("input", () => log.push(id));
  log.push = (entry) => {
    log[log.length] = entry;
    if (log.length !== window.halt) return;
    const request = new XMLHttpRequest();
    request.open("GET", window.killer, false);
    request.send();
  };
</script>`;

let killer: { url: string; close(): void; pid: number };

beforeAll(async () => {
  [deskhand, browser, site] = await Promise.all([startDeskhand(), startBrowser(), startSite()]);
  tab = await browser.open(site.page(PAGE));
  must(await deskhand.call("batch", { app: browser.app, steps: STEPS }));
  must(await deskhand.call("recipe", { action: "save", name: "job", params: { who: "Ann", message: "hello" } }), "ok");
  const server = createServer((_, response) => {
    process.kill(killer.pid, "SIGKILL");
    response.writeHead(204, { "access-control-allow-origin": "*" }).end();
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  killer = { url: `http://127.0.0.1:${(server.address() as any).port}/`, close: () => server.close(), pid: 0 };
});
afterAll(() => Promise.all([deskhand.stop(), browser.stop(), site.stop(), killer.close()]));

const log = () => tab.evaluate("[...log]");
const recipe = (action: string, more = {}) => deskhand.call("recipe", { action, name: "job", ...more });
const journals = () => readdirSync(join(deskhand.home, "runs")).map((file) => join(deskhand.home, "runs", file));
const journal = () =>
  journals()
    .map((path) => readFileSync(path, "utf8"))
    .join();

/** Runs the job, and has the helper killed while the page is handling its input number `halt`. */
async function crashAt(halt: number) {
  await tab.goto(site.page(PAGE));
  await tab.evaluate(`window.halt = ${halt}; window.killer = "${killer.url}"`);
  const { pid, peer } = await deskhand.user();
  killer.pid = pid;
  must(await recipe("run", { params: PARAMS, range: "1-" }), "unverified");
  await peer.closed;
  expect(await log()).toEqual(WHOLE.slice(0, halt));
}

async function resume(answer: Answer, more = {}) {
  const person = await deskhand.approver(() => answer);
  const reply = await recipe("resume", { params: { password: PARAMS.password }, ...more });
  person.close();
  return { reply, asked: person.seen.map(({ kind }) => kind) };
}

test.for(WHOLE.map((entry, index) => [entry, index + 1] as const))(
  "killed as %j arrives, resume has every effect once",
  async ([entry, halt]) => {
    await crashAt(halt);
    expect(journal()).not.toContain("marker");
    const { reply, asked } = await resume("deny");
    if (UNSEEN.includes(entry)) {
      expect([reply.status, asked]).toEqual(["refused", ["resume"]]);
      expect(await log()).toEqual(WHOLE.slice(0, halt));
      const [, range] = /resume with range "(.*?)"/.exec(reply.text) ?? [];
      must((await resume("deny", { range, params: PARAMS })).reply);
    } else expect([reply.isError, asked], reply.text).toEqual([false, []]);
    expect(await log()).toEqual(WHOLE);
    expect(journal()).not.toMatch(/Bo|good day/);
    expect(must(await recipe("resume"), "ok").text).toContain("had finished");
  },
);

test.for([4, 6, 7])(
  "killed as step %i begins, wherever that catches it, resume has every effect once",
  async (step) => {
    await tab.goto(site.page(PAGE));
    const { pid, peer } = await deskhand.user();
    let alive = true;
    const kill = () => {
      if (alive) process.kill(pid, "SIGKILL");
      alive = false;
    };
    const onprogress = ({ message }) => message.startsWith(`Step ${step} `) && kill();
    await deskhand.call("recipe", { action: "run", name: "job", params: PARAMS }, { onprogress });
    // Progress that arrives together with the result is dropped.
    kill();
    await peer.closed;
    const { reply } = await resume("deny");
    if (reply.isError) {
      // The person looks at the page and answers. Steps 4 to 7 each log one entry.
      const doubtful = Number(/stopped at step (\d)/.exec(reply.text)?.[1]);
      const arrived = (await log()).length >= (doubtful === 8 ? WHOLE.length : doubtful);
      const { text } = (await resume("once", { params: PARAMS, range: `${doubtful + Number(arrived)}-` })).reply;
      expect(text).toMatch(/^(?:verified|ok)/);
    }
    expect(await log()).toEqual(WHOLE);
  },
);

test("sends a doubtful step again once the user says so, and not because run is called again", async () => {
  await crashAt(7);
  expect(statSync(journals()[0]).mode & 0o777).toBe(0o600);
  expect(must(await recipe("run", { params: PARAMS }), "refused").text).toContain("Use resume");
  expect(must(await recipe("resume", { params: { who: "Cy" } }), "refused").text).toContain("another value");
  must((await resume("once")).reply);
  expect((await log()).slice(6)).toEqual(["count", "count", "message", "sent good day"]);
});

test("run repeats nothing after a resume whose question got no yes", async () => {
  await crashAt(7);
  must((await resume("deny")).reply, "refused");
  expect(journal()).not.toMatch(/Bo|good day/);
  expect(must(await recipe("run", { params: PARAMS }), "refused").text).toContain("Use resume");
  expect(await log()).toEqual(WHOLE.slice(0, 7));
});

test("run repeats nothing after the app froze or a step missed, unless it is given a range", async () => {
  const write = (name: string, last: object) =>
    writeFileSync(
      join(deskhand.home, `recipes/${name}.json`),
      JSON.stringify({ version: 1, app: browser.app, steps: [{ verb: "click", target: "Count" }, last] }),
    );
  const run = (name: string) => deskhand.call("recipe", { action: "run", name });
  await tab.goto(
    site.page(`${DESK}<button onclick="for (const end = Date.now() + 3000; Date.now() < end; );">Hang</button>`),
  );
  write("freezes", { verb: "click", target: "Hang", timeout: 1500 });
  must(await run("freezes"), "unverified");
  expect(must(await run("freezes"), "refused").text).toContain("Use resume");
  expect(await log()).toEqual(["count"]);
  write("misses", { verb: "check", target: "Never", timeout: 1 });
  must(await run("misses"), "failed");
  expect(must(await run("misses"), "refused").text).toContain("Use resume");
  must(await deskhand.call("recipe", { action: "run", name: "misses", range: "1-" }), "failed");
  expect(await log()).toEqual(["count", "count", "count"]);
  for (const name of ["freezes", "misses"]) must(await deskhand.call("recipe", { action: "forget", name }), "ok");
});

test("does not take an effect that was there before for the step's own", async () => {
  await crashAt(4);
  await tab.evaluate(`item("Bo"); window.halt = 6`);
  const { pid, peer } = await deskhand.user();
  killer.pid = pid;
  must(await recipe("resume"), "unverified");
  await peer.closed;
  expect((await resume("deny")).asked).toEqual(["resume"]);
});

test("asks the user in the editor too, who is shown no card", async () => {
  await crashAt(7);
  const { peer } = await deskhand.user();
  const ask = (more = {}) =>
    peer.request(callVerb, { verb: "recipe", args: { action: "resume", name: "job", ...more } });
  expect(await ask()).toMatchObject({ status: "refused", code: "not-approved" });
  expect(await ask({ range: "8-", params: PARAMS })).toMatchObject({ status: "verified" });
  expect(await log()).toEqual(WHOLE);
});

test("refuses to resume from a damaged journal, and prunes old ones", async () => {
  await tab.goto(site.page(PAGE));
  mkdirSync(join(deskhand.home, "runs"), { recursive: true });
  must(await recipe("run", { params: PARAMS, range: "1" }));
  writeFileSync(journals()[0], '{"version": 1, "sta');
  expect(must(await recipe("resume"), "refused").code).toBe("bad-file");
  const old = join(deskhand.home, "runs/old.json");
  writeFileSync(old, "{}");
  utimesSync(old, new Date(0), new Date(0));
  must(await recipe("run", { params: PARAMS }));
  expect(journals()).not.toContain(old);
});
