import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { vi } from "vitest";
import { startBrowser, startSite } from "../support/browser.ts";
import type { Desktop } from "../support/desktop.ts";

/** An app with a button "Add", a dead one, "Nothing", and a field "Name", which keeps its own account of them. */
export interface Subject {
  app: string;
  pid: number;
  presses(): Promise<number>;
  /** Every text that the field has held. */
  texts(): Promise<string[]>;
  /** How to type a line and send it with Enter, which takes more than one input. */
  line: object;
  /** What the field held at each Enter. */
  lines(): Promise<string[]>;
  stop(): Promise<unknown>;
}

let started = 0;

export async function startForm(desktop: Desktop, toolkit: "gtk3" | "gtk4" | "qt"): Promise<Subject> {
  const log = join(desktop.env.DESKTOP_DIR, `stage-${++started}.log`);
  const script = join(import.meta.dirname, `../fixtures/linux/${toolkit}.py`);
  const child = desktop.launch("/usr/bin/python3", [script, "--log", log], { PYTHONDONTWRITEBYTECODE: "1" });
  const events = (name: string) =>
    (existsSync(log) ? readFileSync(log, "utf8").split("\n").slice(0, -1) : [])
      .map((line) => JSON.parse(line))
      .filter(({ event }) => event === name);
  await vi.waitUntil(() => events("ready").length > 0, 60_000);
  return {
    app: String(child.pid),
    pid: child.pid as number,
    presses: async () => events("Add").length,
    texts: async () => events("Name").map(({ value }) => value),
    line: { target: "Name", submit: true, foreground: true },
    lines: async () => events("submit").map(({ value }) => value),
    stop: async () => child.kill("SIGKILL"),
  };
}

/** The page reports to its server, so that its account outlives the browser. */
export async function startPage(): Promise<Subject> {
  const [site, browser] = await Promise.all([startSite(), startBrowser()]);
  await browser.open(
    site.page(`<title>Form</title><p id="out">Count 0</p><button id="add">Add</button><label>Name <input id="field"></label>
    <button>Nothing</button><form id="form"><label>Line <input id="line"></label></form><p id="sent"></p><p id="news"></p>
    <script>
      let count = 0, told = 0;
      setInterval(() => { news.textContent = ["Ann has joined", "Bo has left"][told++ % 2]; }, 2300);
      add.onclick = () => { out.textContent = "Count " + ++count; fetch("/api?press"); };
      field.oninput = () => fetch("/api?text=" + field.value);
      form.onsubmit = () => { fetch("/api?line=" + line.value); sent.textContent = line.value; line.value = ""; return false; };
    </script>`),
  );
  return {
    app: browser.app,
    pid: browser.pid,
    presses: async () => site.requests.filter((line) => line.endsWith("?press")).length,
    texts: async () => site.requests.flatMap((line) => /\?text=(.*)/.exec(line)?.[1] ?? []),
    line: { target: "Line", mode: "keys", submit: true },
    lines: async () => site.requests.flatMap((line) => /\?line=(.*)/.exec(line)?.[1] ?? []),
    stop: () => Promise.allSettled([browser.stop(), site.stop()]),
  };
}
