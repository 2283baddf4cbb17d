/** What it takes to learn why a click did nothing, for each bug that is planted in a Vite and React app. */
import { startBrowser, type TestBrowser, type TestTab } from "../../test/support/browser.ts";
import { BUGS, startShop } from "../../test/support/shop.ts";
import type { Goal } from "../goals.ts";
import { type Entrant, mustHold, type Step, until } from "../race.ts";
import { type CallTool, CLI, connect, deskhandHome, peerFile, startServer } from "../servers.ts";
import { raceRow } from "../suite.ts";

/** The click, and then the reads that an agent would try in turn. Each is given all that has been said so far. */
type Inquiry = ((said: string) => ReturnType<Step>)[];

interface Tool extends Pick<Entrant, "name" | "kind"> {
  /** `inRequest` spares a peer the look at its console, as if the agent had guessed right. */
  inquiry(button: string, inRequest: boolean): Promise<Inquiry>;
}

type StartTool = (stack: AsyncDisposableStack, browser: TestBrowser) => Promise<Tool>;

const lastNumber = (pattern: RegExp, said: string): number => Number([...said.matchAll(pattern)].at(-1)?.[1]);

const deskhand: StartTool = async (stack, { app }) => {
  const client = await connect(
    stack,
    [process.execPath, CLI, "mcp"],
    deskhandHome(stack, { confirmDestructive: false }),
  );
  async function click(target: string): ReturnType<Step> {
    const { content } = await client.callTool({ name: "click", arguments: { app, target } });
    return { text: (content as { text: string }[])[0].text };
  }
  return { name: "Deskhand", kind: "deskhand", inquiry: async (button) => [() => click(button)] };
};

function startPlaywright(stack: AsyncDisposableStack, { port }: TestBrowser): Promise<CallTool> {
  const server = [process.execPath, peerFile(".bin/playwright-mcp"), "--cdp-endpoint", `http://127.0.0.1:${port}`];
  return startServer(stack, [...server, "--timeout-settle", "0", "--snapshot-mode", "none", "--codegen", "none"]);
}

const playwright: StartTool = async (stack, browser) => {
  const call = await startPlaywright(stack, browser);
  return {
    name: "Playwright MCP",
    kind: "peer",
    async inquiry(button, inRequest) {
      await call("browser_snapshot", {});
      const reads: Inquiry = inRequest
        ? [
            () => call("browser_network_requests", { static: false }),
            (said) =>
              call("browser_network_request", { index: lastNumber(/^(\d+)\. \[POST/gm, said), part: "response-body" }),
          ]
        : [() => call("browser_console_messages", { level: "error" })];
      return [() => call("browser_click", { target: `button:text-is("${button}")` }), ...reads];
    },
  };
};

/** What an agent that expects trouble could write, without knowing the bug. It waits until the page has been quiet for 100 ms. */
const listeningClick = (button: string): string => `async (page) => {
  const heard = [];
  const brief = (text) => text.split("\\n").slice(0, 2).join(" ");
  const listeners = Object.entries({
    pageerror: (error) => heard.push(brief(error.stack || error.message)),
    console: (message) => message.type() === "error" && heard.push(brief(message.text()) + " " + message.location().url),
    response: (response) => response.request().method() !== "GET" && heard.push(response.text()),
  });
  for (const each of listeners) page.on(...each);
  await page.click('button:text-is("${button}")');
  for (let count; count !== heard.length; await page.waitForTimeout(100)) count = heard.length;
  for (const each of listeners) page.off(...each);
  return Promise.all(heard);
}`;

const playwrightScript: StartTool = async (stack, browser) => {
  const call = await startPlaywright(stack, browser);
  return {
    name: "Playwright MCP by script",
    kind: "peer",
    async inquiry(button) {
      await call("browser_snapshot", {});
      return [() => call("browser_run_code_unsafe", { code: listeningClick(button) })];
    },
  };
};

const devtools: StartTool = async (stack, { port }) => {
  const server = [process.execPath, peerFile(".bin/chrome-devtools-mcp"), "--browserUrl", `http://127.0.0.1:${port}`];
  const call = await startServer(stack, [...server, "--no-page-id-routing", "--no-performance-crux"]);
  return {
    name: "Chrome DevTools MCP",
    kind: "peer",
    async inquiry(button, inRequest) {
      const uid = new RegExp(`uid=(\\S+) button "${button}"`).exec((await call("take_snapshot", {})).text)?.[1];
      const reads: Inquiry = inRequest
        ? [
            () => call("list_network_requests", { resourceTypes: ["fetch"] }),
            (said) => call("get_network_request", { reqid: lastNumber(/reqid=(\d+) POST/g, said) }),
          ]
        : [
            // The click's own reply lists the errors, without their files.
            (said) =>
              call("get_console_message", { msgid: lastNumber(/msgid=(\d+) \[error\](?! Failed to load)/g, said) }),
          ];
      return [() => call("click", { uid }), ...reads];
    },
  };
};

interface Setting {
  url: string;
  lanes: { tool: Tool; tab: TestTab }[];
}

async function start(stack: AsyncDisposableStack): Promise<Setting> {
  const { url } = stack.adopt(await startShop(), (it) => it.stop());
  const lanes: Setting["lanes"] = [];
  for (const startTool of [deskhand, playwright, playwrightScript, devtools]) {
    const browser = stack.adopt(await startBrowser(), (it) => it.stop());
    const { targetInfos } = await browser.send("Target.getTargets", { filter: [{ type: "page" }] });
    lanes.push({ tab: await browser.attach(targetInfos[0].targetId), tool: await startTool(stack, browser) });
  }
  return { url, lanes };
}

/** Each has peers of its own, since the other rows run theirs with source maps and the network's tools switched off. */
export const CAUSE_ROWS = Object.entries(BUGS).map(([button, { cause, at = "" }]) => {
  const calls = new Map<string, number>();
  const fewestCalls: Goal = ({ name: ours }) => ({
    text: `calls: ${[...calls].map(([name, count]) => `${name} ${count}`).join(", ")} (target 1)`,
    met: calls.get(ours) === 1,
  });
  // A peer need name only the file, since not every one applies source maps.
  const wanted = [cause, /\w+\.tsx?/.exec(at)?.[0] ?? ""];
  return raceRow<unknown>(`web: learn why ${button} does not work`, 3, [fewestCalls], async (_, stack) => {
    const { url, lanes } = await start(stack);
    return lanes.map(({ tool, tab }) => ({
      ...tool,
      async prepare() {
        await tab.goto(url);
        await until("the shop", () => tab.evaluate("document.querySelector('button') !== null"));
        const inquiry = await tool.inquiry(button, /^(Publish|Archive)$/.test(button));
        return {
          async run() {
            let text = "";
            for (const [index, ask] of inquiry.entries()) {
              text += `${(await ask(text)).text}\n`;
              calls.set(tool.name, index + 1);
              if (wanted.every((words) => text.includes(words))) break;
            }
            return { text };
          },
          check: (reply) => wanted.map((words) => mustHold(reply, words)),
        };
      },
    }));
  });
});
