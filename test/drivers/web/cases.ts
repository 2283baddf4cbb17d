import { setTimeout as delay } from "node:timers/promises";
import { expect, test } from "vitest";
import type { useWeb } from "../../support/web.ts";

export interface Case {
  html: string;
  /** By default a click on "Go". */
  act?: [verb: string, args: object];
  /** What must be true of the page afterwards. By default, that `done` ran once if the case works, and else never. */
  truth?: string;
  /** What the reply must show. */
  shows?: RegExp;
}

/** Every case runs beside a clock and a poller, neither of which may be taken for an effect or hide one. */
const SURROUNDINGS = `<title>Case</title><p id="clock">Tick 0</p><p id="note" role="status" style="height: 1lh"></p>
<script>
  var hits = 0, strays = 0;
  function done(text = "Finished") { hits++; note.textContent = text; }
  { let ticks = 0; setInterval(() => { clock.textContent = "Tick " + ++ticks; }, 40); }
  setInterval(() => fetch("/api?poll", { method: "POST" }), 150);
</script>`;

export const GO = `<button id="go">Go</button>`;

/** A button whose handler is this code. */
export function onClick(code: string, more = ""): string {
  return `${GO}${more}<script>go.onclick = async (event) => { ${code} };</script>`;
}

export function runCases(web: ReturnType<typeof useWeb>, status: string, cases: Record<string, Case>): void {
  test.each(Object.entries(cases))(`${status}: %s`, async (_, { html, act, truth, shows }) => {
    const page = await web.show(SURROUNDINGS + html);
    const [verb, args] = act ?? ["click", {}];
    const reply = await page.call(verb, { target: "Go", ...args });
    expect(reply.status, reply.text).toBe(status);
    expect(reply.text).toMatch(shows ?? (status === "verified" && !truth ? /Finished/ : /./));
    expect(reply.text).not.toMatch(/^~ text "Tick/m);
    // Time for a second delivery to show itself.
    await delay(50);
    const expected = truth ?? `hits === ${status === "verified" ? 1 : 0}`;
    expect(await page.evaluate(`!window.strays && (${expected})`), `${expected}\n${reply.text}`).toBe(true);
  });
}
