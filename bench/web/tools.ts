import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { TestBrowser, TestTab } from "../../test/support/browser.ts";
import { actAndLook, type Entrant, type Reply, until } from "../race.ts";
import {
  type CallTool,
  deskhandHome,
  peerFile,
  runCommand,
  sayYes,
  scratchFolder,
  startDeskhand,
  startServer,
} from "../servers.ts";
import { pointIn, rawBackspace, rawFill } from "./raw.ts";

type Step = () => Promise<Reply>;

/** Each method does its look-ups off the clock, and returns the step to time. A field's label is also its id. */
export interface WebTool extends Pick<Entrant, "name" | "kind"> {
  snapshot(): Promise<Step>;
  /** Clicks the counter's button and, given `effect`, finds out that it now shows. */
  click(effect?: string): Promise<Step>;
  fill(field: string, text: string): Promise<Step>;
  /** Fills the fields and clicks Save. With `see`, the reply shows what came of it. */
  form(values: [field: string, text: string][], see: boolean): Promise<Step>;
  /** Turns the checkbox from the other state to this one. */
  tick(checked: boolean): Promise<Step>;
  /** Presses Backspace in the focused field. */
  backspace(): Promise<Step>;
  screenshot(): Promise<Step>;
  /** Brings forward or closes a tab that the tool has not worked in. */
  tab(action: "raise" | "close", other: { targetId: string; url: string }): Promise<Step>;
  /** Any request in the tool's own words. */
  direct?(...request: any[]): Step;
}

export type StartTool = (stack: AsyncDisposableStack, browser: TestBrowser, tab: TestTab) => Promise<WebTool>;

const thenLook = (act: Step, look: Step, effect?: string): Step => (effect ? () => actAndLook(act, look, effect) : act);
const step =
  (call: CallTool) =>
  (tool: string, args = {}): Step =>
  () =>
    call(tool, args);

/** The number that a peer's list of tabs gives to the one at this address. */
async function numberOf(list: Step, url: string): Promise<number> {
  const line = await until(url, async () => (await list()).text.split("\n").find((each) => each.includes(url)));
  return Number(/\d+/.exec(line)?.[0]);
}

export const deskhand: StartTool = async (stack, { app }) => {
  const home = deskhandHome(stack);
  const call = await startDeskhand(stack, home);
  await sayYes(stack, home);
  const on = step((verb, args) => call(verb, { app, ...args }));
  const typing = (field: string, text: string): object => ({ target: `textbox "${field}"`, text, mode: "replace" });
  return {
    name: "Deskhand",
    kind: "deskhand",
    direct: on,
    snapshot: async () => on("snapshot"),
    click: async () => on("click", { target: 'button "Add one"' }),
    fill: async (field, text) => on("type", typing(field, text)),
    async form(values) {
      const steps = values.map(([field, text]) => ({ verb: "type", ...typing(field, text) }));
      return on("batch", { steps: [...steps, { verb: "click", target: 'button "Save"' }] });
    },
    tick: async (value) => on("set", { target: 'checkbox "Gift"', value }),
    backspace: async () => on("press", { keys: "backspace" }),
    screenshot: async () => on("screenshot"),
    tab: async (action, { url }) => on("window", { window: url, action }),
  };
};

export const playwright: StartTool = async (stack, { port }) => {
  // By default it waits 500 ms after each action, and writes a snapshot that nobody asked for.
  const fast = ["--timeout-settle", "0", "--snapshot-mode", "none", "--codegen", "none"];
  const server = [process.execPath, peerFile(".bin/playwright-mcp"), "--cdp-endpoint", `http://127.0.0.1:${port}`];
  const on = step(await startServer(stack, [...server, ...fast]));
  return {
    name: "Playwright MCP",
    kind: "peer",
    direct: on,
    snapshot: async () => on("browser_snapshot"),
    click: async (effect) => thenLook(on("browser_click", { target: "#add" }), on("browser_snapshot"), effect),
    fill: async (field, text) => on("browser_type", { target: `#${field}`, text }),
    async form(values, see) {
      const fills = values.map(([field, text]) => `await page.fill("#${field}", ${JSON.stringify(text)});`);
      const look = see ? 'return page.locator("body").ariaSnapshot();' : "";
      return on("browser_run_code_unsafe", {
        code: `async (page) => { ${fills.join(" ")} await page.click("#save"); ${look} }`,
      });
    },
    tick: async () => on("browser_click", { target: "#Gift" }),
    backspace: async () => on("browser_press_key", { key: "Backspace" }),
    screenshot: async () => on("browser_take_screenshot", { type: "jpeg", scale: "css" }),
    async tab(action, { url }) {
      const index = await numberOf(on("browser_tabs", { action: "list" }), url);
      return on("browser_tabs", { action: action === "raise" ? "select" : "close", index });
    },
  };
};

export const devtools: StartTool = async (stack, { port }) => {
  const fast = ["--no-page-id-routing", "--no-performance-crux", "--no-source-maps", "--no-category-network"];
  const server = [process.execPath, peerFile(".bin/chrome-devtools-mcp"), "--browserUrl", `http://127.0.0.1:${port}`];
  const on = step(await startServer(stack, [...server, ...fast]));
  async function uids(): Promise<(line: string) => string | undefined> {
    const { text } = await on("take_snapshot")();
    return (line) => new RegExp(`uid=(\\S+) ${line}`).exec(text)?.[1];
  }
  return {
    name: "Chrome DevTools MCP",
    kind: "peer",
    direct: on,
    snapshot: async () => on("take_snapshot"),
    click: async (effect) => on("click", { uid: (await uids())('button "Add one"'), includeSnapshot: Boolean(effect) }),
    fill: async (field, value) => on("fill", { uid: (await uids())(`textbox "${field}`), value }),
    async form(values, includeSnapshot) {
      const uid = await uids();
      const fill = on("fill_form", {
        elements: values.map(([field, value]) => ({ uid: uid(`textbox "${field}`), value })),
      });
      return () => fill().then(on("click", { uid: uid('button "Save"'), includeSnapshot }));
    },
    tick: async () => on("click", { uid: (await uids())('checkbox " ?Gift') }),
    backspace: async () => on("press_key", { key: "Backspace" }),
    screenshot: async () => on("take_screenshot", { format: "jpeg", quality: 70 }),
    async tab(action, { url }) {
      const pageId = await numberOf(on("list_pages"), url);
      return action === "raise" ? on("select_page", { pageId, bringToFront: true }) : on("close_page", { pageId });
    },
  };
};

/** Through its native command line, which is quicker than its MCP server and than the Node script that npm installs. */
export const agentBrowser: StartTool = async (stack, { port }) => {
  const program = peerFile(`agent-browser/bin/agent-browser-linux-${process.arch}`);
  chmodSync(program, 0o755);
  const home = scratchFolder(stack);
  const env = { HOME: home, AGENT_BROWSER_SOCKET_DIR: home, AGENT_BROWSER_IDLE_TIMEOUT_MS: "300000" };
  const on =
    (...args: string[]): Step =>
    () =>
      runCommand([program, ...args], env);
  await on("connect", String(port))();
  stack.defer(async () => void (await on("close")()));
  return {
    name: "agent-browser",
    kind: "peer",
    direct: on,
    snapshot: async () => on("snapshot"),
    click: async (effect) => thenLook(on("click", "#add"), on("snapshot", "--delta"), effect),
    fill: async (field, text) => on("fill", `#${field}`, text),
    async form(values, see) {
      const fills = values.map(([field, text]) => `fill "#${field}" "${text}"`);
      return on("batch", ...fills, 'click "#save"', ...(see ? ["snapshot --delta"] : []));
    },
    tick: async (checked) => on(checked ? "check" : "uncheck", "#Gift"),
    backspace: async () => on("press", "Backspace"),
    screenshot: async () => async () => {
      const file = join(home, "picture.jpg");
      const { text } = await on("screenshot", file, "--screenshot-format", "jpeg", "--screenshot-quality", "70")();
      return { text, image: readFileSync(file) };
    },
    async tab(action, { targetId, url }) {
      await until(url, async () => (await on("tab", "list")()).text.includes(url));
      return action === "raise" ? on("tab", targetId) : on("tab", "close", targetId);
    },
  };
};

/** The floor: the DevTools protocol used directly, with each element's place known beforehand. */
export const floor: StartTool = async (_stack, browser, tab) => {
  const { send, evaluate } = tab;
  async function clicking(id: string, result: string): Promise<Step> {
    const point = await pointIn(tab, id);
    const mouse = (type: string): Promise<unknown> =>
      send("Input.dispatchMouseEvent", { type, ...point, button: "left", clickCount: 1 });
    return async () => {
      await Promise.all(["mousePressed", "mouseReleased"].map(mouse));
      return { text: await evaluate(`${result}.value`) };
    };
  }
  return {
    name: "raw",
    kind: "reference",
    snapshot: async () => async () => ({ text: await evaluate("document.body.innerText") }),
    click: () => clicking("add", "count"),
    fill: async (field, text) => async () => ({ text: await rawFill(tab, field, text) }),
    async form(values) {
      const save = await clicking("save", "done");
      return async () => {
        for (const [field, text] of values) await rawFill(tab, field, text);
        return save();
      };
    },
    tick: () => clicking("Gift", "Gift"),
    backspace: async () => async () => ({ text: await rawBackspace(tab) }),
    screenshot: async () => async () => {
      const { data } = await send("Page.captureScreenshot", { format: "jpeg", quality: 70, optimizeForSpeed: true });
      return { text: "", image: Buffer.from(data, "base64") };
    },
    tab:
      async (action, { targetId }) =>
      async () => {
        await browser.send(action === "raise" ? "Target.activateTarget" : "Target.closeTarget", { targetId });
        const list = async (): Promise<string> => JSON.stringify(await browser.send("Target.getTargets"));
        await until("the tab", async () => (await list()).includes(targetId) === (action === "raise"), 0);
        return { text: "" };
      },
  };
};
