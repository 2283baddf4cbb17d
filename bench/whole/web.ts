import { type Site, startBrowser, startSite, type TestBrowser } from "../../test/support/browser.ts";
import { bookingPage, PACKAGES, QUILL_PAGE } from "../../test/support/web.ts";
import type { Score } from "../race.ts";
import type { Suite } from "../suite.ts";
import { PYTHON_DOCS } from "../web/pages.ts";
import * as tools from "../web/tools.ts";
import { deskhandPlayer } from "./deskhand.ts";
import { type Action, type Contender, play } from "./play.ts";
import { jobOutcome } from "./totals.ts";
import { WEB_JOBS, type WebJob } from "./web-jobs.ts";
import { agentBrowser, devtools, playwright, type WebPlayer } from "./web-players.ts";

/** A tool with a browser to itself. */
type Lane = Contender<undefined> & { browser: TestBrowser };

interface JobSite {
  site: Site;
  urlOf(job: WebJob): string;
}

interface Setting extends JobSite {
  lanes: Lane[];
}

const PLAYERS: [tools.StartTool, WebPlayer][] = [
  [tools.deskhand, deskhandPlayer],
  [tools.agentBrowser, agentBrowser],
  [tools.playwright, playwright],
  [tools.devtools, devtools],
];

/** Evaluates an expression in the tab that shows the site, over the benchmark's own connection. */
export async function inPage(browser: TestBrowser, site: Site, expression: string): Promise<unknown> {
  const { targetInfos } = await browser.send("Target.getTargets");
  const page = targetInfos.find(({ type, url }) => type === "page" && url.startsWith(site.origin));
  return page && (await browser.attach(page.targetId)).evaluate(expression);
}

async function playIn(lane: Lane, job: WebJob, { site, urlOf }: Setting): Promise<Score> {
  await inPage(lane.browser, site, "localStorage.clear()");
  const open: Action = { do: "open", url: urlOf(job) };
  // What to look for is known from the goal, before the page has been seen.
  const [first, ...rest] = job.turns;
  const turns = first[0].do === "find" ? [[open, ...first], ...rest] : [[open], ...job.turns];
  return play({ ...job, turns }, lane, undefined, () => inPage(lane.browser, site, job.done));
}

/** Serves the apps that the jobs are done in. */
export async function startJobSite(stack: AsyncDisposableStack): Promise<JobSite> {
  const site = stack.adopt(await startSite({ packages: PACKAGES, docs: PYTHON_DOCS }), (it) => it.stop());
  const pages: Record<string, string> = { quill: site.page(QUILL_PAGE), booking: site.page(await bookingPage()) };
  return { site, urlOf: ({ page }) => pages[page] ?? site.origin + page };
}

export const webJobs: Suite<Setting> = {
  async start(stack) {
    const { site, urlOf } = await startJobSite(stack);
    const warmUp = site.page("<button>Warm up</button>");
    const lanes: Lane[] = [];
    for (const [start, player] of PLAYERS) {
      const browser = stack.adopt(await startBrowser(), (it) => it.stop());
      const { targetInfos } = await browser.send("Target.getTargets");
      const tab = await browser.attach(targetInfos.find(({ type }) => type === "page").targetId);
      const { name, kind, direct } = await start(stack, browser, tab);
      const lane: Lane = { name, kind, browser, enter: (ask) => player(ask, direct) };
      await play({ goal: "", turns: [[{ do: "open", url: warmUp }]] }, lane, undefined, () => true);
      lanes.push(lane);
    }
    return { site, urlOf, lanes };
  },
  rows: Object.entries(WEB_JOBS).map(([name, job]) => ({
    name: `webjobs: ${name}`,
    async measure(setting) {
      const scores: Score[] = [];
      for (const lane of setting.lanes) scores.push(await playIn(lane, job, setting));
      return jobOutcome(name, scores);
    },
  })),
};
