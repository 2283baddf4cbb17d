/** Dead and working buttons beside an app's own news and a person. DEAD_CLICKS=200 gives the figures in the docs. */
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, expect, test } from "vitest";
import { type Fixture, hearNews, startStage } from "../../../drivers/linux/support.ts";

const CLICKS = Number(process.env.DEAD_CLICKS ?? 10);
const WORKING = ["Quick", "Blocking", "Soon", "Slow", "Report"];
const timeout = 120_000 + CLICKS * 5_000;
const stage = await startStage();
afterAll(() => stage.stop());

/** Clicks Dead, and after every other time a working button. The app's log shows that each arrived once. */
async function clickAbout(name: string, app: Fixture, working = WORKING) {
  const wrong: string[] = [];
  const confirmed = Object.fromEntries(working.map((target) => [target, 0]));
  const rounds = Math.floor(CLICKS / 2 / working.length);
  for (let count = 0; count < CLICKS; count++) {
    const dead = await app.call("click", { target: "Dead", timeout: 30_000 });
    if (dead.code !== "no-effect") wrong.push(`click ${count}: ${dead.text}`);
    if (count % 2 === 0 || count >= rounds * working.length * 2) continue;
    const target = working[(count >> 1) % working.length];
    if ((await app.call("click", { target, timeout: 30_000 })).status === "verified") confirmed[target]++;
  }
  console.log(`${name}: ${wrong.length} of ${CLICKS} dead clicks wrong; of ${rounds} each`, JSON.stringify(confirmed));
  expect(app.events().filter(([event]) => event === "Dead")).toHaveLength(CLICKS);
  await app.end();
  const share = Object.values(confirmed).reduce((sum, each) => sum + each, 0) / (rounds * working.length);
  return { wrong, confirmed, share, rounds };
}

test.concurrent.for(["status", "list", "toast", "board", "sync"])(
  "a dead click is never verified beside news: %s",
  { timeout },
  async (NEWS, { expect }) => {
    const app = await stage.fixture("inbox", [], { NEWS });
    // Until a place is known for its news, a piece could fall in the few ms in which the app handles a click. Only a
    // measurement risks that.
    if (!process.env.DEAD_CLICKS) await hearNews(app);
    const { wrong, confirmed } = await clickAbout(NEWS, app);
    expect(wrong).toEqual([]);
    expect(confirmed.Quick + confirmed.Blocking).toBeGreaterThan(0);
  },
);

test.concurrent("in a quiet app, working buttons are confirmed whether quick or slow", { timeout }, async ({
  expect,
}) => {
  const { wrong, share } = await clickAbout("quiet", await stage.fixture("inbox"));
  expect(wrong).toEqual([]);
  expect(share).toBeGreaterThanOrEqual(0.95);
});

test.concurrent("what a person's click does is not the effect of a dead one", { timeout }, async ({ expect }) => {
  const own = await startStage();
  try {
    const app = await own.fixture("inbox");
    const window = await own.run("xdotool", "search", "--onlyvisible", "--name", "^Inbox$");
    const texts: string[] = [];
    for (let count = 0; count < CLICKS; count++) {
      // The second, third and fifth buttons: Quick, Blocking and Slow.
      const y = String([50, 85, 150][count % 3]);
      const person = sleep((count * 137) % 700).then(() =>
        own.run("xdotool", "mousemove", "--window", window, "100", y, "click", "1"),
      );
      texts.push((await app.call("click", { target: "Dead", timeout: 30_000 })).text);
      await person;
    }
    const wrong = texts.filter((text) => !text.startsWith("unverified (no-effect)"));
    console.log(`person: ${wrong.length} of ${CLICKS} dead clicks wrong`);
    expect(wrong).toEqual([]);
    expect(texts.join()).toMatch(/the user was working in the app too\n[^,]*Done: /);
    expect(app.events().filter(([event]) => WORKING.includes(event))).toHaveLength(CLICKS);
    // What the person changed is not held against the app.
    await sleep(1600);
    expect((await app.call("click", { target: "Quick" })).status).toBe("verified");
  } finally {
    await own.stop();
  }
});

test("the end of earlier work is not the effect of a dead click", async () => {
  const app = await stage.fixture("inbox");
  expect((await app.call("click", { target: "Slow", timeout: 30_000 })).status).toBe("verified");
  expect((await app.call("click", { target: "Start" })).status).toBe("verified");
  expect((await app.call("click", { target: "Dead" })).code).toBe("no-effect");
  await app.end();
});

test.concurrent.for(["status", "list", "board"])(
  "an app's first news is no effect of the dead key that it happens to follow: %s",
  { timeout },
  async (NEWS, { expect }) => {
    const own = await startStage();
    try {
      const app = await own.fixture("inbox", [], { NEWS, TIMED: "1" });
      const { text } = await app.call("press", { keys: "f9", foreground: true, timeout: 30_000 });
      expect(text).toMatch(/^unverified \(no-effect\)/);
      expect(app.events().map(([event]) => event)).toEqual(expect.arrayContaining(["key", "news"]));
    } finally {
      await own.stop();
    }
  },
);

test.concurrent("news in a list that never announces it is no effect of a dead click, long after the app was met", {
  timeout,
}, async ({ expect }) => {
  const own = await startStage();
  try {
    const app = await own.fixture("inbox", [], { NEWS: "list", TIMED: "1", STALLS: "1" });
    app.child.kill("SIGUSR1");
    await sleep(9000);
    await app.call("snapshot");
    await sleep(1300);
    const { text } = await app.call("click", { target: "Dead", timeout: 30_000 });
    expect(text).toMatch(/^unverified \(no-effect\)/);
  } finally {
    await own.stop();
  }
});

/** The share of wrong verdicts, times the span, is how close to a click an app's first news must come to pass for its effect. */
test.concurrent("an app's first news seldom passes for an effect, even aimed at a click", { timeout }, async ({
  expect,
}) => {
  const SPAN_MS = 400;
  const starts = Math.ceil(CLICKS / 3);
  let wrong = 0;
  for (let start = 0; start < starts; start++) {
    const app = await stage.fixture("inbox", [], { NEWS: "status", TIMED: "1" });
    await sleep(1500);
    const news = sleep(((start + 0.5) / starts) * SPAN_MS).then(() => app.child.kill("SIGUSR1"));
    await sleep(SPAN_MS / 8);
    if ((await app.call("click", { target: "Dead", timeout: 30_000 })).status !== "unverified") wrong++;
    await news;
    await app.end();
  }
  console.log(`first news: ${wrong} of ${starts} wrong, a window of ${Math.round((wrong / starts) * SPAN_MS)} ms`);
  expect(wrong / starts).toBeLessThanOrEqual(0.5);
});
