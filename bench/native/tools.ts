import { CuaDriver } from "@trycua/cua-driver";
import { actAndLook, type Entrant, type Step } from "../race.ts";
import { type CallTool, peerFile, QUIET, startServer } from "../servers.ts";
import type { App } from "./apps.ts";
import { isField, named, type Raw } from "./raw.ts";

/** Each method does its look-ups off the clock, and returns the step to time. */
export interface NativeTool extends Pick<Entrant, "name" | "kind"> {
  snapshot(app: App): Promise<Step>;
  /** Presses a button and finds out that `effect` now shows. */
  click(app: App, button: string, effect: string): Promise<Step>;
  /** Puts text in the app's only field. */
  type(app: App, text: string): Promise<Step>;
  /** Without an app, of the whole display. */
  screenshot(app?: App): Promise<Step>;
}

/** A tool that also takes any request in its own words. */
export interface OpenTool extends NativeTool {
  call: CallTool;
}

export function deskhand(call: CallTool): OpenTool {
  const on =
    (app: App | undefined, verb: string, args = {}): Step =>
    () =>
      call(verb, { app: app?.pid.toString(), ...args });
  return {
    call,
    name: "Deskhand",
    kind: "deskhand",
    snapshot: async (app) => on(app, "snapshot"),
    click: async (app, button) => on(app, "click", { target: `button "${button}"` }),
    type: async (app, text) => on(app, "type", { target: "textbox", text }),
    screenshot: async (app) => on(app, "screenshot"),
  };
}

export async function xa11y(stack: AsyncDisposableStack): Promise<OpenTool> {
  const call = await startServer(stack, [process.execPath, peerFile(".bin/xa11y"), "mcp"]);
  // Its default depth of 12 stops above a GTK 4 app's buttons.
  const tree =
    ({ pid }: App): Step =>
    () =>
      call("tree", { pid, max_depth: 30 });
  const action =
    ({ pid }: App, args: object): Step =>
    () =>
      call("action", { pid, ...args });
  return {
    call,
    name: "xa11y",
    kind: "peer",
    snapshot: async (app) => tree(app),
    click: async (app, button, effect) => () =>
      actAndLook(action(app, { action: "press", selector: `button[name="${button}"]` }), tree(app), effect),
    type: async (app, value) => action(app, { action: "set-value", selector: "text_field", value }),
    async screenshot(app) {
      const { id: _id, pid: _pid, ...region } = app?.window ?? {};
      return () => call("screenshot", region);
    },
  };
}

/** How cua-driver names a window. */
export const windowOf = ({ pid, window }: App): object => ({ pid, window_id: window.id });

export interface Cua extends OpenTool {
  /** Its tools and their descriptions, as JSON. */
  listTools(): Promise<string>;
  /** The arguments that name the element whose row in the tree starts with this regular expression. */
  tokenOf(app: App, row: string): Promise<object>;
}

export async function startCua(stack: AsyncDisposableStack): Promise<Cua> {
  // Without this it watches for new windows for 800 ms after each action.
  Object.assign(process.env, QUIET, { CUA_DRIVER_WINDOW_CHANGE_TIMEOUT_MS: "0" });
  const driver = CuaDriver.create(undefined);
  stack.defer(() => driver.shutdown());
  const call: CallTool = async (tool, args) => {
    const { text, images, isError, structuredJson: data } = await driver.callTool(tool, JSON.stringify(args));
    if (isError) throw new Error(text);
    return { text, data, image: images[0] && Buffer.from(images[0].dataBase64, "base64") };
  };
  await call("set_agent_cursor_enabled", { enabled: false });

  const state =
    (app: App, args = {}): Step =>
    () =>
      call("get_window_state", { ...windowOf(app), include_screenshot: false, ...args });
  async function tokenOf(app: App, row: string): Promise<object> {
    const { text } = await state(app)();
    const [snapshot, index] = [/snapshot_id=(\w+)/, new RegExp(`\\[(\\d+)\\] ${row}`)].map((p) => p.exec(text)?.[1]);
    return { pid: app.pid, element_token: `${snapshot}:${index}` };
  }
  return {
    call,
    tokenOf,
    listTools: () => driver.listToolsJson(),
    name: "cua-driver",
    kind: "peer",
    snapshot: async (app) => state(app),
    async click(app, button, effect) {
      const token = await tokenOf(app, `[a-z ]*button "${button}"`);
      return () => actAndLook(() => call("click", token), state(app, { since: "latest" }), effect);
    },
    async type(app, value) {
      const token = await tokenOf(app, "text");
      return () => call("set_value", { ...token, value });
    },
    screenshot: async (app) =>
      app
        ? state(app, { include_screenshot: true, include_accessibility_tree: false })
        : () => call("get_desktop_state", {}),
  };
}

export function floor(raw: Raw): NativeTool {
  return {
    name: "raw",
    kind: "reference",
    async snapshot(app) {
      const root = await raw.root(app.pid);
      return async () => ({ text: (await raw.walk(root)).map(({ name }) => name).join("\n") });
    },
    async click(app, button) {
      const address = await raw.find(app.pid, named(button));
      return async () => {
        await Promise.all([app.nextLine(), raw.atspi(address, "Action.DoAction", "i", 0)]);
        return { text: app.lines.at(-1) ?? "" };
      };
    },
    async type(app, text) {
      const address = await raw.find(app.pid, isField);
      return async () => {
        await raw.atspi(address, "EditableText.SetTextContents", "s", text);
        return { text: await raw.atspi(address, "Text.GetText", "ii", 0, text.length) };
      };
    },
    screenshot: async (app) => async () => ({ text: "", image: await raw.picture(app?.window ?? raw.screen) }),
  };
}
