import assert from "node:assert/strict";
import { type Site, startBrowser, startSite, type TestBrowser, type TestTab } from "../../test/support/browser.ts";
import { faster, type Goal, leads } from "../goals.ts";
import { mustPicture } from "../pictures.ts";
import { type Attempt, actAndLook, type Entrant, mustHold, until } from "../race.ts";
import { type Row, raceRow, type Suite } from "../suite.ts";
import { CAUSE_ROWS } from "./causes.ts";
import { COUNTER, FIELDS, PYTHON_DOCS, SMALL_PAGE } from "./pages.ts";
import { agentBrowser, deskhand, devtools, floor, playwright, type WebTool } from "./tools.ts";
import { TYPING_JOBS, VERB_CONTROLS, VERB_COUNTERS, VERB_JOBS, VERBS_PAGE } from "./verbs.ts";

/** A tool with a browser to itself. The tab is the benchmark's own way in, to load pages and to read the truth. */
interface Lane {
  tool: WebTool;
  browser: TestBrowser;
  tab: TestTab;
}

interface Setting {
  site: Site;
  /** Deskhand first. */
  lanes: Lane[];
}

type Load = (tab: TestTab, site: Site) => Promise<void>;
type Job = (lane: Lane, round: number, site: Site) => Promise<Attempt>;

const smallPage: Load = (tab, site) => tab.goto(site.page(SMALL_PAGE));
const largeUrl = (site: Site): string => `${site.origin}/docs/library/stdtypes.html`;
const largePage: Load = async (tab, site) => {
  await tab.goto(largeUrl(site));
  await putUnderHeading(tab, COUNTER);
};

async function putUnderHeading(tab: TestTab, html: string): Promise<void> {
  await tab.evaluate(`document.querySelector("h1").insertAdjacentHTML("afterend", ${JSON.stringify(html)})`);
  await tab.evaluate("new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))");
}

const overMcpPeers = (factor: number): Goal => faster(factor, "the MCP peers", /MCP/);
const overAgentBrowser = faster(1.5, "agent-browser", /agent-browser/);
const levelWithAgentBrowser = faster(1, "agent-browser, unchecked", /agent-browser/);

function row(name: string, rounds: number, goals: Goal[], load: Load, job: Job): Row<Setting> {
  return raceRow(`web: ${name}`, rounds, goals, async ({ site, lanes }) => {
    for (const { tab } of lanes) await load(tab, site);
    return lanes.map((lane) => ({ ...lane.tool, prepare: (round) => job(lane, round, site) }));
  });
}

const firstSnapshot: Job = async ({ tool, tab }, _round, site) => {
  await largePage(tab, site);
  return { run: await tool.snapshot(), check: (reply) => mustHold(reply, "Truth Value Testing") };
};

const snapshot: Job = async ({ tool }) => ({ run: await tool.snapshot(), check: (reply) => mustHold(reply, "Phone") });

const click =
  (see: boolean): Job =>
  async ({ tool, tab }, round) => {
    const effect = `Count ${round + 1}`;
    return {
      run: await tool.click(see ? effect : undefined),
      async check(reply) {
        if (see) mustHold(reply, effect);
        assert.equal(await tab.evaluate("count.value"), effect);
      },
    };
  };

async function fill({ tool, tab }: Lane, field: string, text: string): Promise<Attempt> {
  return {
    run: await tool.fill(field, text),
    check: async () => assert((await tab.evaluate(`${field}.value`)) === text, "The field holds other text"),
  };
}

const form =
  (see: boolean): Job =>
  async ({ tool, tab }, round) => {
    const texts = FIELDS.map((field) => `${field} of order ${round}`);
    return {
      run: await tool.form(
        FIELDS.map((field, index) => [field, texts[index]]),
        see,
      ),
      async check(reply) {
        if (see) mustHold(reply, `Saved ${round + 1}`);
        assert.deepEqual(await tab.evaluate(`saved.slice(${round})`), [texts]);
      },
    };
  };

const tick: Job = async ({ tool, tab }, round) => ({
  run: await tool.tick(round % 2 === 0),
  check: async () => assert.equal(await tab.evaluate("Gift.checked"), round % 2 === 0),
});

const backspace: Job = async ({ tool, tab }) => {
  await tab.evaluate('Name.focus(), Name.value = "", Name.value = "Adam"');
  return { run: await tool.backspace(), check: async () => assert.equal(await tab.evaluate("Name.value"), "Ada") };
};

const screenshot: Job = async ({ tool, tab }) => ({
  run: await tool.screenshot(),
  check: async (reply) => mustPicture(reply, await tab.evaluate("({ width: innerWidth, height: innerHeight })")),
});

const otherTab =
  (action: "raise" | "close"): Job =>
  async ({ tool, browser }, _round, site) => {
    const url = site.page("<title>Other</title><h1>Other</h1>");
    const other = await browser.open(url, { background: true });
    const isOpen = async (): Promise<boolean> => JSON.stringify(await browser.send("Target.getTargets")).includes(url);
    return {
      run: await tool.tab(action, { targetId: other.targetId, url }),
      async check() {
        if (action === "raise") {
          await until("the tab to show", () => other.evaluate("!document.hidden"));
          await other.close();
        }
        await until("the tab to close", async () => !(await isOpen()));
      },
    };
  };

interface VerbsPage {
  title: string;
  url(site: Site): string;
  load(tab: TestTab, url: string): Promise<unknown>;
}

const verbsPage: VerbsPage = {
  title: "Verbs",
  url: (site) => site.page(VERBS_PAGE),
  load: (tab, url) => tab.goto(url),
};
const largeVerbsPage: VerbsPage = {
  title: "Built-in Types",
  url: largeUrl,
  async load(tab, url) {
    await tab.goto(url);
    await putUnderHeading(tab, VERB_CONTROLS);
    await tab.evaluate(VERB_COUNTERS);
  },
};
const { "list tabs": _, ...LARGE_JOBS } = VERB_JOBS;

/** With `peersLook`, a peer also takes a snapshot, until that shows the result. */
function verbRow(
  name: string,
  rounds: number,
  page: VerbsPage,
  jobOf: (typeof VERB_JOBS)[string],
  peersLook = false,
): Row<Setting> {
  return raceRow(`web: ${name}`, rounds, [leads], async ({ site, lanes }) => {
    const url = page.url(site);
    const able = lanes.filter(
      ({ tool }) => tool.kind === "reference" || tool.name in jobOf(0, url, page.title).requests,
    );
    for (const { tab } of able) await page.load(tab, url);
    return able.map(
      ({ tool, tab }): Entrant => ({
        ...tool,
        async prepare(round) {
          const { reset, requests, floor: raw, truth, reply = "", shows = "" } = jobOf(round, url, page.title);
          await reset?.(tab);
          const step = tool.direct?.(...requests[tool.name]);
          const bare = step ? undefined : await raw(tab);
          const act = step ?? (async () => ({ text: JSON.stringify(await bare?.()) }));
          const look = peersLook && tool.kind === "peer" ? await tool.snapshot() : undefined;
          return {
            run: look ? () => actAndLook(act, look, shows) : act,
            async check(answer) {
              mustHold(answer, peersLook ? shows : reply);
              if (truth) assert(await tab.evaluate(truth), `It does not hold that ${truth}`);
            },
          };
        },
      }),
    );
  });
}

export const web: Suite<Setting> = {
  async start(stack) {
    const site = stack.adopt(await startSite({ docs: PYTHON_DOCS }), (it) => it.stop());
    const lanes: Lane[] = [];
    for (const start of [deskhand, playwright, devtools, agentBrowser, floor]) {
      const browser = stack.adopt(await startBrowser(), (it) => it.stop());
      const { targetInfos } = await browser.send("Target.getTargets", { filter: [{ type: "page" }] });
      const tab = await browser.attach(targetInfos[0].targetId);
      await smallPage(tab, site);
      lanes.push({ browser, tab, tool: await start(stack, browser, tab) });
    }
    return { site, lanes };
  },
  rows: [
    row("first snapshot after load, large page", 3, [faster(10)], smallPage, firstSnapshot),
    row("click and see the result, large page", 3, [faster(10)], largePage, click(true)),
    row("screenshot, large page", 7, [leads], largePage, screenshot),
    row("snapshot, small page", 15, [leads], smallPage, snapshot),
    row("click and see the result, small page", 15, [overMcpPeers(3), overAgentBrowser], smallPage, click(true)),
    row("click, with the peers not looking", 15, [levelWithAgentBrowser], smallPage, click(false)),
    row("fill a field", 15, [overMcpPeers(2)], smallPage, (lane, round) => fill(lane, "Name", `Ada ${round}`)),
    row("set a checkbox", 9, [leads], smallPage, tick),
    row("press a key", 9, [leads], smallPage, backspace),
    row("five fields, submit and see the result", 9, [overMcpPeers(3), overAgentBrowser], smallPage, form(true)),
    row("five fields and submit, with the peers not looking", 9, [levelWithAgentBrowser], smallPage, form(false)),
    ...Object.entries(VERB_JOBS).map(([name, job]) => verbRow(name, 9, verbsPage, job)),
    verbRow("hover and see the result", 5, verbsPage, VERB_JOBS.hover, true),
    verbRow("go to a page and see it", 5, verbsPage, VERB_JOBS["go to a page"], true),
    ...Object.entries({ ...TYPING_JOBS, ...LARGE_JOBS }).map(([name, job]) =>
      verbRow(`${name}, large page`, 3, largeVerbsPage, job),
    ),
    ...CAUSE_ROWS,
    row("close a tab", 7, [leads], smallPage, otherTab("close")),
    // Last, since it moves the peers on to another tab.
    row("raise a tab", 7, [leads], smallPage, otherTab("raise")),
  ],
};
