import assert from "node:assert/strict";
import { setTimeout as delay } from "node:timers/promises";
import { faster, type Goal, leads, smaller, within, withinMs } from "../goals.ts";
import { mustPicture } from "../pictures.ts";
import { type Attempt, type Entrant, mustHold, until } from "../race.ts";
import { type Row, raceRow, type Suite } from "../suite.ts";
import { type App, counter } from "./apps.ts";
import { type Arena, startArena } from "./contest.ts";
import { floor, type NativeTool, xa11y } from "./tools.ts";
import { verbRows } from "./verbs.ts";

interface Setting extends Arena {
  /** Deskhand first. */
  tools: NativeTool[];
}

const TOOLKITS = { gtk3: "GTK 3", gtk4: "GTK 4", qt: "Qt" };
type Toolkit = keyof typeof TOOLKITS;

/** Real apps, each with the name of a control that a full reading of its window holds. */
const REAL_APPS = { "gtk3-widget-factory": "togglebutton", "gnome-calculator": "mod" };

const enter = (tools: NativeTool[], prepare: (tool: NativeTool, round: number) => Promise<Attempt>): Entrant[] =>
  tools.map((tool) => ({ name: tool.name, kind: tool.kind, prepare: (round) => prepare(tool, round) }));

/** Gives each tool a counter of its own, so that none takes another's input for something that the app did by itself. */
async function counters({ tools, open }: Setting, stack: AsyncDisposableStack, toolkit: Toolkit) {
  return new Map(await Promise.all(tools.map(async (tool) => [tool, await open(stack, counter(toolkit))] as const)));
}

function snapshot([command, control]: [string, string]): Row<Setting> {
  return raceRow(`native: snapshot ${command}`, 9, [faster(5), smaller(2)], async ({ tools, open }, stack) => {
    const app = await open(stack, [command]);
    return enter(tools, async (tool) => ({
      run: await tool.snapshot(app),
      check: (reply) => mustHold(reply, control),
    }));
  });
}

function firstSnapshot([command, control]: [string, string]): Row<Setting> {
  return raceRow(`native: first snapshot of a new ${command}`, 3, [leads], ({ tools, open }, stack) => {
    let app: App | undefined;
    return enter(tools, async (tool) => {
      await app?.stop();
      app = await open(stack, [command]);
      return { run: await tool.snapshot(app), check: (reply) => mustHold(reply, control) };
    });
  });
}

function click(toolkit: Toolkit, goal: Goal): Row<Setting> {
  return raceRow(`native: click and see the result, ${TOOLKITS[toolkit]}`, 9, [goal], async (setting, stack) => {
    const apps = await counters(setting, stack, toolkit);
    return enter(setting.tools, async (tool, round) => {
      const [app, effect] = [apps.get(tool) as App, `Count ${round + 1}`];
      return {
        run: await tool.click(app, "Add one", effect),
        async check(reply) {
          mustHold(reply, effect);
          await delay(20);
          assert.equal(app.lines.at(-1), effect);
        },
      };
    });
  });
}

function type(toolkit: Toolkit): Row<Setting> {
  return raceRow(`native: type a value, ${TOOLKITS[toolkit]}`, 9, [faster(2)], async (setting, stack) => {
    const apps = await counters(setting, stack, toolkit);
    return enter(setting.tools, async (tool, round) => {
      const [app, text] = [apps.get(tool) as App, `Ada Lovelace ${round}`];
      return { run: await tool.type(app, text), check: () => until("the text", () => app.lines.at(-1) === text) };
    });
  });
}

function table(toolkit: Toolkit): Row<Setting> {
  const name = `native: snapshot a table of 10,000 rows, ${TOOLKITS[toolkit]}`;
  return raceRow(name, 9, [within(2, "the time for 100 rows")], async ({ tools: [ours], open }, stack) => {
    const entrant = async (rows: number, kind: Entrant["kind"]): Promise<Entrant> => {
      const run = await ours.snapshot(await open(stack, counter(toolkit, rows)));
      return {
        name: `${rows} rows`,
        kind,
        prepare: async () => ({ run, check: (reply) => mustHold(reply, "Item 5") }),
      };
    };
    return [await entrant(10_000, "deskhand"), await entrant(100, "reference")];
  });
}

function screenshot(of: "window" | "4K display"): Row<Setting> {
  return raceRow(`native: screenshot of a ${of}`, 7, [leads], async ({ raw, tools, open }, stack) => {
    const app = await open(stack, ["gtk3-widget-factory"]);
    return enter(tools, async (tool) => ({
      run: await tool.screenshot(of === "window" ? app : undefined),
      check: (reply) => mustPicture(reply, of === "window" ? app.window : raw.screen),
    }));
  });
}

export const native: Suite<Setting> = {
  async start(stack) {
    const arena = await startArena(stack, "3840x2160x24");
    return { ...arena, tools: [arena.ours, arena.cua, await xa11y(stack), floor(arena.raw)] };
  },
  rows: [
    ...Object.entries(REAL_APPS).map(snapshot),
    ...Object.entries(REAL_APPS).map(firstSnapshot),
    click("gtk3", faster(3)),
    click("gtk4", withinMs(40)),
    click("qt", withinMs(40)),
    type("gtk3"),
    type("gtk4"),
    type("qt"),
    table("gtk3"),
    table("qt"),
    screenshot("window"),
    screenshot("4K display"),
    ...verbRows,
  ],
};
