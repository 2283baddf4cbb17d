/** One form in each toolkit, with and without a ticking clock. Each verdict is held against the app's own log. */
import { setTimeout as delay } from "node:timers/promises";
import { afterAll, beforeAll, describe, type expect, test } from "vitest";
import { type Event, type Fixture, type Stage, startStage } from "./support.ts";
import { ALL_TOOLKITS, CURRENT, on } from "./toolkits.ts";

type Toolkit = (typeof ALL_TOOLKITS)[number]["form"];

interface Step {
  verb: string;
  args: object;
  /** The status, with the code of anything but `verified`. */
  verdict: string;
  /** All that the app logs. Of a text field only its last text counts, since keys arrive one by one. */
  events: Event[];
  /** The toolkits that have no route but the real pointer or keys. */
  byRealInput?: Toolkit[];
  not?: Toolkit;
  /** It opens or closes a window, and the window manager moves the focus. */
  windows?: true;
}

const TEXT = "Grüße Мир 你好 🙂";
const FIELDS = ["Name", "Short", "Notes", "Secret"];

function step(verb: string, args: object, verdict: string, events: Event[] = [], more: Partial<Step> = {}): Step {
  return { verb, args, verdict, events, ...more };
}

// biome-ignore format: a table
const STEPS: Step[] = [
  step("click", { target: "Nothing" }, "unverified no-effect", [["Nothing", null]]),
  ...Array.from({ length: 5 }, () => step("click", { target: "Add" }, "verified", [["Add", null]])),
  step("check", { target: "Count 5" }, "ok"),
  step("click", { target: "Slow" }, "verified", [["Slow", null]]),
  step("click", { target: "Nothing" }, "unverified no-effect", [["Nothing", null]]),
  step("click", { target: "Off" }, "refused disabled"),
  step("type", { target: "Dead", text: "x" }, "refused disabled"),
  step("type", { target: "Locked", text: "x" }, "refused readonly"),
  step("type", { target: "Name", text: TEXT }, "verified", [["Name", TEXT]]),
  step("type", { target: "Name", text: " é🙂", mode: "append" }, "verified", [["Name", `${TEXT} é🙂`]]),
  step("type", { target: "Name", text: "Ann", submit: true }, "verified", [["Name", "Ann"], ["submit", "Ann"]], { byRealInput: ["gtk4", "qt"] }),
  step("type", { target: "Short", text: "abcdefgh" }, "failed mismatch", [["Short", "abcde"]]),
  step("type", { target: "Secret", text: "abc" }, "verified", [["Secret", "abc"]]),
  step("type", { target: "Notes", text: "one\ntwo" }, "verified", [["Notes", "one\ntwo"]]),
  step("click", { target: 'textbox "Notes"' }, "refused needs-foreground"),
  step("set", { target: "Volume", value: 40 }, "verified", [["Volume", 40]]),
  step("set", { target: "Volume", value: 400 }, "refused bad-arguments"),
  step("set", { target: "Copies", value: 4 }, "verified", [["Copies", 4]]),
  step("act", { target: "Copies", action: "increment" }, "verified", [["Copies", 5]]),
  step("set", { target: "Colour", value: "Blue" }, "verified", [["Colour", "Blue"]], { byRealInput: ["gtk4", "qt"] }),
  step("set", { target: "Agree", value: true }, "verified", [["Agree", true]], { byRealInput: ["gtk4"] }),
  step("set", { target: "Agree", value: true }, "verified"),
  step("click", { target: "Stubborn" }, "failed", [["Stubborn", true], ["Stubborn", false]], { byRealInput: ["gtk4"] }),
  step("click", { target: "Large" }, "verified", [["Large", true]], { byRealInput: ["gtk4"] }),
  step("click", { target: "Bold" }, "verified", [["Bold", true]]),
  step("click", { target: 'tab "Second"' }, "verified", [["page", 1]]),
  step("check", { target: "First page", absent: true }, "ok"),
  step("click", { target: "Far" }, "verified", [["Far", null]]),
  step("scroll", { target: "Line 60", direction: "up" }, "verified"),
  step("scroll", { target: "Line 1" }, "verified"),
  step("click", { target: "menu:Tools > Bump" }, "verified", [["Bump", null]], { byRealInput: ["gtk4"] }),
  step("press", { keys: "cmd+b" }, "verified", [["Bump", null]], { byRealInput: ["gtk4"] }),
  step("click", { target: 'row "Item 3"' }, "verified", [["row", ["Item 3"]]], { not: "gtk4", byRealInput: ["qt"] }),
  step("click", { target: "Ask", expect: { target: "Go on?", timeout: 15_000 } }, "verified", [["Ask", null]], { windows: true }),
  step("click", { target: "Add" }, "refused covered"),
  step("click", { target: "Yes", expect: { target: "Go on?", absent: true, timeout: 15_000 } }, "verified", [["answer", 1]], { windows: true }),
  step("check", { target: "Count 9" }, "ok"),
];

function essentials(events: Event[]): Event[] {
  return events.filter(([name], at) => name !== "scroll" && !(FIELDS.includes(name) && events[at + 1]?.[0] === name));
}

describe.concurrent.each(ALL_TOOLKITS)("$name", (version) => {
  const toolkit = version.form;
  let stage: Stage;
  beforeAll(async () => {
    stage = await startStage();
  });
  afterAll(() => stage.stop());

  async function take(
    form: Fixture,
    { verb, args, verdict, events, byRealInput, windows }: Step,
    check: typeof expect,
  ) {
    const before = await stage.userState();
    const foreground = byRealInput?.includes(toolkit);
    if (foreground) {
      const refusal = await form.call(verb, args);
      check(refusal.code, refusal.text).toBe("needs-foreground");
      check(form.events()).toEqual([]);
    }
    const reply = await form.call(verb, {
      ...args,
      ...(foreground && { foreground }),
      ...(verb !== "check" && { timeout: 20_000 }),
    });
    const said = `${verb} ${JSON.stringify(args)}: ${reply.text}`;
    check([reply.status, reply.code].join(" ").slice(0, verdict.length), said).toBe(verdict);
    check(reply.text).not.toContain("hunter2");
    check(essentials(form.events()), said).toEqual(events);
    if (!windows) check(await stage.userState(), said).toEqual(before);
  }

  test("every verdict agrees with the app's log, also with a clock ticking", { timeout: 300_000 }, async (context) => {
    for (const args of CURRENT.includes(version) ? [["--clock"]] : [[], ["--clock"]]) {
      const form = await stage.fixture(...on(version, args));
      const mine = await stage.userWindow();
      context.expect((await form.call("snapshot")).text).not.toContain("hunter2");
      for (const each of STEPS.filter(({ not }) => not !== toolkit)) await take(form, each, context.expect);
      // Longer than any toolkit holds a press back.
      await delay(400);
      context.expect(form.events()).toEqual([]);
      mine.child.kill();
      await form.end();
    }
  });
});
