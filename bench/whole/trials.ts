/** The whole jobs as a model is given them: a goal, a place to start, and a tool with its own help. */
import { readFileSync } from "node:fs";
import { startBrowser, type TestBrowser } from "../../test/support/browser.ts";
import { enterDesktop } from "../native/apps.ts";
import { startCua } from "../native/tools.ts";
import type { Reply } from "../race.ts";
import { CLI, connect, deskhandHome, sayYes, scratchFolder, startServer } from "../servers.ts";
import { agentBrowser } from "../web/tools.ts";
import { DESKTOP_JOBS } from "./desktop-jobs.ts";
import type { WholeJob } from "./play.ts";
import { inPage, startJobSite } from "./web.ts";
import { WEB_JOBS } from "./web-jobs.ts";

export interface Begun {
  task: string;
  /** Asks the app, and not the tool. */
  isSolved(answer: string): Promise<boolean>;
}

interface Tool {
  help(): Promise<string>;
  /** The form of a call. */
  example: string;
  call(words: any[]): Promise<Reply>;
}

interface Trial extends Tool {
  jobs: { name: string; begin(stack: AsyncDisposableStack): Promise<Begun> }[];
}

const BY_NAME = '["name of a tool", {"argument": "value"}]';

/** What the goal does not name itself is the answer to its question. */
const isAnswered = ({ goal, shows = "" }: WholeJob, answer: string): boolean =>
  goal.includes(shows) || answer.replace(/[ ,]/g, "").includes(shows);

async function deskhand(stack: AsyncDisposableStack): Promise<Tool> {
  const home = deskhandHome(stack);
  const command = [process.execPath, CLI, "mcp"];
  const [call, client] = [await startServer(stack, command, home), await connect(stack, command, home)];
  await sayYes(stack, home);
  return {
    help: async () => `${client.getInstructions()}\n${JSON.stringify((await client.listTools()).tools)}`,
    example: BY_NAME,
    call: ([verb, args]) => call(verb, args),
  };
}

async function agentBrowserIn(stack: AsyncDisposableStack, browser: TestBrowser): Promise<Tool> {
  const { targetInfos } = await browser.send("Target.getTargets", { filter: [{ type: "page" }] });
  const { direct } = await agentBrowser(stack, browser, await browser.attach(targetInfos[0].targetId));
  const run = (words: string[]): Promise<Reply> => (direct as NonNullable<typeof direct>)(...words)();
  return {
    help: async () => (await run(["--help"])).text + (await run(["skills", "get", "core"])).text,
    example: '["command", "argument", "argument"]',
    async call(words) {
      const { text } = await run(words).catch(({ stdout, stderr }) => ({ text: stdout + stderr }));
      const picture = /\/\S+\.(png|jpe?g)$/m.exec(text)?.[0];
      return { text, image: picture ? readFileSync(picture) : undefined };
    },
  };
}

async function cuaDriver(stack: AsyncDisposableStack): Promise<Tool> {
  const { call, listTools } = await startCua(stack);
  return { help: listTools, example: BY_NAME, call: ([tool, args]) => call(tool, args) };
}

const inPages =
  (startTool: (stack: AsyncDisposableStack, browser: TestBrowser) => Promise<Tool>) =>
  async (stack: AsyncDisposableStack): Promise<Trial> => {
    const { site, urlOf } = await startJobSite(stack);
    const browser = stack.adopt(await startBrowser(), (it) => it.stop());
    const jobs = Object.entries(WEB_JOBS).map(([name, job]) => ({
      name,
      async begin(): Promise<Begun> {
        await inPage(browser, site, "localStorage.clear()");
        return {
          task: `Open ${urlOf(job)} in the running browser, ${browser.app}. ${job.goal}`,
          isSolved: async (answer) => Boolean(await inPage(browser, site, job.done)) && isAnswered(job, answer),
        };
      },
    }));
    return { ...(await startTool(stack, browser)), jobs };
  };

const onDesktop =
  (startTool: (stack: AsyncDisposableStack) => Promise<Tool>) =>
  async (stack: AsyncDisposableStack): Promise<Trial> => {
    const { raw, open } = await enterDesktop(stack, "1920x1080x24");
    const jobs = Object.entries(DESKTOP_JOBS).map(([name, job]) => ({
      name,
      async begin(own: AsyncDisposableStack): Promise<Begun> {
        const folder = scratchFolder(own);
        const app = await open(own, job.app(folder));
        await raw.activate(app.window);
        return {
          task: `${name.split(",")[0]} is running, with pid ${app.pid} and window id ${app.window.id}. ${job.goal}`,
          isSolved: async (answer) => Boolean(await job.done({ folder, app, raw })) && isAnswered(job, answer),
        };
      },
    }));
    return { ...(await startTool(stack)), jobs };
  };

export const TRIALS: Record<string, (stack: AsyncDisposableStack) => Promise<Trial>> = {
  "web deskhand": inPages(deskhand),
  "web agent-browser": inPages(agentBrowserIn),
  "desktop deskhand": onDesktop(deskhand),
  "desktop cua-driver": onDesktop(cuaDriver),
};
