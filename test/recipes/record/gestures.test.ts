/** A recording holds all that the user did, or says what it left out. */

import { setTimeout as delay } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { readRecipes, startRecording, stopRecording } from "../../../src/protocol/recipes.ts";
import { startBrowser, startSite } from "../../support/browser.ts";
import { useDesktop } from "../../support/stage.ts";
import { startDesk } from "../desk.ts";
import { fileOf, must } from "../support.ts";

const { desktop, deskhand, xdotool } = await useDesktop();

/** At a person's pace. */
async function hand(...args: unknown[]) {
  await xdotool(...args);
  await delay(700);
}

/** Moves in several steps, since no toolkit takes a jump for a drag. */
function stroke(at: (x: number, y: number) => unknown[], [x, y]: number[], [toX, toY]: number[]) {
  const moves = [0.1, 0.5, 0.9, 1].flatMap((part) => ["sleep", 0.1, ...at(x + (toX - x) * part, y + (toY - y) * part)]);
  return hand(...at(x, y), "mousedown", 1, ...moves, "sleep", 0.2, "mouseup", 1);
}

async function record(app: string, name: string) {
  const { peer } = await deskhand.user();
  await peer.request(startRecording, { app });
  return {
    steps: async () => (await peer.request(readRecipes, null)).recording?.steps,
    async finish() {
      const { status, summary, evidence } = await peer.request(stopRecording, { name });
      expect(status, summary).toBe("ok");
      const gaps = evidence.filter((line) => /^(left out|not recorded)/.test(line));
      return { gaps, steps: JSON.parse(fileOf(deskhand, name)).steps };
    },
  };
}

async function openDesk() {
  const desk = await startDesk(desktop);
  await expect.poll(async () => (await deskhand.call("check", { app: desk.app, target: "Name" })).status).toBe("ok");
  const id = await xdotool("search", "--sync", "--all", "--onlyvisible", "--pid", desk.app, "--name", "^Desk$");
  return { ...desk, at: (x: number, y: number) => ["mousemove", "--window", id, Math.round(x), Math.round(y)] };
}

test("in a native app a drag and a click on a canvas replay, and scrolling and an idle click are named", async () => {
  const desk = await openDesk();
  const recording = await record(desk.app, "sketch");
  await stroke(desk.at, [40, 50], [200, 50]);
  await hand(...desk.at(100, 30), "keydown", "shift", "click", 1, "keyup", "shift");
  await hand("click", 5);
  await hand(...desk.at(150, 148), "click", 1);
  await hand(...desk.at(150, 120), "click", 1);
  const done = ["stroke 160", "dot True", "count"];
  await expect.poll(desk.log).toEqual(done);
  const { gaps, steps } = await recording.finish();
  expect(steps).toMatchObject([
    { verb: "open" },
    { verb: "drag", target: expect.stringMatching(/^@/), to: expect.stringMatching(/^@/) },
    { verb: "click", modifiers: ["shift"] },
    { verb: "click", target: 'button "Count"' },
  ]);
  expect(gaps).toEqual(["left out: 1 click that changed nothing", expect.stringContaining("not recorded: scrolling")]);
  await desk.stop();

  const again = await openDesk();
  // The app draws nothing for a stroke, so nothing proves those steps.
  must(await deskhand.call("recipe", { action: "run", name: "sketch" }), "unverified");
  expect(again.log()).toEqual(done);
});

test("of more than 100 steps the first 100 are saved, and the rest are named as left out", async () => {
  const desk = await openDesk();
  const recording = await record(desk.app, "long");
  await xdotool(...desk.at(150, 120), "click", "--repeat", 230, "--delay", 20, 1);
  await expect.poll(() => desk.log().length).toBe(230);
  await expect.poll(recording.steps).toBeGreaterThan(200);
  const { gaps, steps } = await recording.finish();
  expect(gaps).toEqual(["left out: all that was done after the first 100 steps"]);
  expect(steps.slice(1).map(({ target }) => target)).toEqual(Array(99).fill('button "Count"'));
});

const BOARD = `<title>Board</title><style>body > * { display: block; margin: 0; width: 300px; height: 60px }</style>
<button id=card draggable=true ondragstart="event.dataTransfer.setData('text', 'Card')">Card</button>
<section aria-label=Done ondragover="return false" ondrop="did('dropped'); return false"></section>
<button onpointerdown="held = true">Knob</button>
<section aria-label=Slot onpointerup="if (held) did('slid'); held = false"></section>
<button onclick="did('picked ' + event.shiftKey)">Pick</button>
<p id=note style="height: 3000px"></p>
<script>var held, log = []; function did(what) { log.push(what); note.textContent = "Done " + log.length }</script>`;

test("in a page both kinds of drag and a click with Shift replay, and scrolling is named", async () => {
  const [browser, site] = await Promise.all([startBrowser({ headed: true, env: desktop.env }), startSite()]);
  onTestFinished(async () => void (await Promise.all([browser.stop(), site.stop()])));
  const tab = await browser.open(site.page(BOARD));
  const recording = await record(browser.app, "board");
  const [left, top] = await tab.evaluate(
    "[screenX + (outerWidth - innerWidth) / 2, screenY + outerHeight - innerHeight]",
  );
  const at = (x: number, y: number) => ["mousemove", Math.round(left + x), Math.round(top + y)];
  await stroke(at, [150, 38], [150, 98]);
  await stroke(at, [150, 158], [150, 218]);
  await hand(...at(150, 278), "keydown", "shift", "click", 1, "keyup", "shift");
  await hand("click", 5);
  const done = ["dropped", "slid", "picked true"];
  await expect.poll(() => tab.evaluate("log")).toEqual(done);
  const { gaps, steps } = await recording.finish();
  expect(steps).toMatchObject([
    { verb: "open" },
    { verb: "drag", target: 'button "Card"', to: 'region "Done"' },
    { verb: "drag", target: 'button "Knob"', to: 'region "Slot"' },
    { verb: "click", target: 'button "Pick"', modifiers: ["shift"] },
  ]);
  expect(gaps).toEqual([expect.stringContaining("not recorded: scrolling")]);

  await tab.goto(site.page(BOARD));
  must(await deskhand.call("recipe", { action: "run", name: "board", range: "2-" }));
  expect(await tab.evaluate("log")).toEqual(done);
});
