// npm run build && node bench/inspector.ts   Measures the inspector in real VS Code, on a GTK 3 app and a long page.
import { readFileSync, statSync } from "node:fs";
import { loadavg } from "node:os";
import { setTimeout as delay } from "node:timers/promises";
import { choose, enter, inspectorIn, palette, startForm } from "../test/extension/support/inspector.ts";
import { startWorkbench } from "../test/extension/support/workbench.ts";
import { startBrowser, startSite } from "../test/support/browser.ts";

const ROUNDS = 20;
const IDLE_MS = 10_000;

function report(what: string, samples: number[]) {
  const sorted = samples.toSorted((a, b) => a - b);
  const at = (share: number) => sorted[Math.floor(share * (sorted.length - 1))].toFixed(1);
  console.log(`${what}: median ${at(0.5)} ms, 90th percentile ${at(0.9)} ms, worst ${at(1)} ms (${sorted.length})`);
}

/** Milliseconds that a process's main thread has run. */
const cpuOf = (pid: number) => Number(readFileSync(`/proc/${pid}/schedstat`, "utf8").split(" ")[0]) / 1e6;

const bench = await startWorkbench();
const { page, deskhand, command } = bench;
const ui = inspectorIn(page);
page.setDefaultTimeout(60_000);

/** From the app's own log line to the decoding of the picture that shows the new count. */
async function pictureDelay(form) {
  await ui.locator(".mat img").evaluate((image: HTMLImageElement) => {
    image.onload = () => image.decode().then(() => image.setAttribute("data-at", String(Date.now())), console.log);
  });
  const delays: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    await deskhand.call("click", { app: form.app, target: "Add" });
    await delay(700);
    delays.push(Number(await ui.locator(".mat img").getAttribute("data-at")) - statSync(form.log).mtimeMs);
  }
  report("A change reaches the picture", delays);
}

async function clicks(form, state: string) {
  const times: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const started = performance.now();
    await deskhand.call("click", { app: form.app, target: "Add" });
    times.push(performance.now() - started);
    await delay(200);
  }
  report(`A click with the inspector ${state}`, times);
}

async function idleCpu(state: string) {
  const { pid } = await deskhand.user();
  await delay(2_000);
  const before = cpuOf(pid);
  await delay(IDLE_MS);
  console.log(`The helper's CPU in ${IDLE_MS / 1000} s, ${state}: ${(cpuOf(pid) - before).toFixed(1)} ms`);
}

async function longTree() {
  const [browser, site] = await Promise.all([startBrowser(), startSite()]);
  await browser.open(
    site.page(Array.from({ length: 10_000 }, (_, n) => `<button style="display:block">Item ${n}</button>`).join("")),
  );
  await palette(page, "Inspect an App");
  await choose(page, "Another…");
  await enter(page, "Which app?", browser.app);
  await choose(page, "Whichever is in front");
  await ui.getByText("Item 0", { exact: false }).first().waitFor();
  await ui.getByRole("button", { name: "Include what is out of view" }).click();
  await ui.locator(".count", { hasText: /^10,0/ }).waitFor();
  const [scrolls, searches] = await ui.getByRole("tree").evaluate(async (tree) => {
    const input = document.querySelector("#panel input") as HTMLInputElement;
    async function time(element: Element, event: string) {
      await new Promise(requestAnimationFrame);
      const started = performance.now();
      element.dispatchEvent(new Event(event));
      await new Promise((resolve) => setTimeout(resolve));
      tree.getBoundingClientRect();
      return performance.now() - started;
    }
    const times: number[][] = [[], []];
    for (let step = 1; step <= 50; step++) {
      tree.scrollTop = step * 4_000;
      times[0].push(await time(tree, "scroll"));
    }
    for (let length = 1; length <= 9; length++) {
      input.value = "item 7654".slice(0, length);
      times[1].push(await time(input, "input"));
    }
    return times;
  });
  report("10,000 rows, a jump of the scroll bar", scrolls);
  report("10,000 rows, a key in the search", searches);
  await Promise.all([browser.stop(), site.stop()]);
}

try {
  await command("workbench.action.showRuntimeExtensions");
  // VS Code's figure includes the loading of other extensions that start with it, so the tests' empty one is the floor.
  for (const name of ["Deskhand", "probe"]) {
    const row = page.locator(".runtime-extensions-editor .monaco-list-row", { hasText: name });
    console.log(`${name}: ${await row.locator(".activation-time").innerText()}`);
  }
  await command("workbench.action.closeAllEditors");

  const form = await startForm(bench.desktop);
  await command("deskhand.show");
  await deskhand.call("click", { app: form.app, target: "Add" });
  await pictureDelay(form);
  await clicks(form, "visible");
  await idleCpu("visible and nothing changing");
  await command("workbench.action.closeSidebar");
  await clicks(form, "hidden");
  await idleCpu("hidden");
  await longTree();
  console.log(`Load average: ${loadavg()[0].toFixed(1)}`);
} finally {
  await bench.stop();
}
