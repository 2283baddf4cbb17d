/** The verbs on the panel, each said in every tool's own words. A peer with no such verb is left out. */
import { spawn } from "node:child_process";
import { leads } from "../goals.ts";
import { JOBS, otherText, otherTip, type PanelState, wider } from "../jobs.ts";
import { actAndLook, type Entrant, inTurn, mustHold, NOTHING, type Step, until } from "../race.ts";
import { type Row, raceRow } from "../suite.ts";
import { type App, closeOthers, panel } from "./apps.ts";
import { type Arena, type Contest, contestRow, type Turn } from "./contest.ts";
import { type Address, named } from "./raw.ts";
import { windowOf } from "./tools.ts";

type PanelTurn = Turn<PanelState, unknown>;

const MOUSEPAD = "/usr/bin/mousepad";
const F2 = 0xffbf;
const SCROLL_BAR = 48;

const element = ({ app, raw }: PanelTurn, name: string): Promise<Address> => raw.find(app.pid, named(name));
const middle = async (turn: PanelTurn, name: string) => turn.raw.middle(await element(turn, name));

/** Sends the input, and waits until the panel prints an effect. */
const effectOf =
  ({ app }: PanelTurn, send: () => unknown): Step =>
  () =>
    Promise.all([app.nextLine(), send()]).then(() => NOTHING);

async function pressing(turn: PanelTurn, name: string): Promise<Step> {
  const address = await element(turn, name);
  return effectOf(turn, () => turn.raw.atspi(address, "Action.DoAction", "i", 0));
}

const FORM: Partial<Contest<PanelState>> = {
  async cua({ app, before, tool }) {
    const add = await tool.tokenOf(app, 'push button "Add one"');
    // A token lasts until the next read, and the field is the first element.
    const field = { ...add, element_token: (add as any).element_token.replace(/\d+$/, "0") };
    const click = { tool: "click", args: add };
    return [
      "run_steps",
      { steps: [{ tool: "set_value", args: { ...field, value: otherText(before.name) } }, click, click] },
    ];
  },
  async xa11y({ app, before, tool }) {
    const click: Step = () =>
      tool.call("action", { pid: app.pid, action: "press", selector: 'button[name="Add one"]' });
    return inTurn(await tool.type(app, otherText(before.name)), click, click);
  },
  async floor(turn) {
    const [field, click] = [await element(turn, "Name"), await pressing(turn, "Add one")];
    const type = effectOf(turn, () =>
      turn.raw.atspi(field, "EditableText.SetTextContents", "s", otherText(turn.before.name)),
    );
    return inTurn(type, click, click);
  },
};

const VERBS: Record<string, Partial<Contest<PanelState>>> = {
  "list the apps": {
    request: () => ["apps", { app: undefined }],
    shows: ({ pid }) => String(pid),
    cua: () => ["list_windows", {}],
    xa11y: () => ["apps", {}],
    floor:
      ({ raw }) =>
      async () => {
        const describe = async (window) => `${window.pid} ${await raw.title(window)}`;
        return { text: (await Promise.all((await raw.windows()).map(describe))).join("\n") };
      },
  },
  "check that a button is there": {
    ...JOBS.check,
    cua:
      ({ app, tool }) =>
      async () => {
        const expect = [{ element: { selector: { label_contains: "Add one" }, exists: true } }];
        const reply = await tool.call("verify_state", { ...windowOf(app), expect, stable_samples: 1, timeout_ms: 0 });
        mustHold(reply, " satisfied");
        return reply;
      },
    xa11y: ({ app }) => ["find", { pid: app.pid, selector: 'button[name="Add one"]', limit: 1 }],
    async floor(turn) {
      const address = await element(turn, "Add one");
      return async () => ({ text: (await turn.raw.walk(address))[0].name });
    },
  },
  "set a checkbox": {
    ...JOBS.set,
    cua: async ({ app, tool }) => ["click", await tool.tokenOf(app, 'check box "Gift"')],
    xa11y: ({ app }) => ["action", { pid: app.pid, action: "toggle", selector: 'check_box[name="Gift"]' }],
    floor: (turn) => pressing(turn, "Gift"),
  },
  "set ten checkboxes in a batch": {
    app: () => panel({ options: 10 }),
    request: ({ options }) => [
      "batch",
      { steps: options.map((on, index) => ({ verb: "set", target: `checkbox "Option ${index}"`, value: !on })) },
    ],
    done: (now, before) => now.options.every((on, index) => on !== before.options[index]),
    async xa11y({ app: { pid }, before, tool }) {
      const toggle =
        (index: number): Step =>
        () =>
          tool.call("action", { pid, action: "toggle", selector: `check_box[name="Option ${index}"]` });
      return inTurn(...[...before.options.keys()].map(toggle));
    },
    floor: async (turn) =>
      inTurn(...(await Promise.all(turn.before.options.map((_, index) => pressing(turn, `Option ${index}`))))),
  },
  "press a key": {
    ...JOBS.press,
    rounds: 5,
    cua: () => ["press_key", { scope: "desktop", key: "f2" }],
    xa11y: () => ["key", { key: "F2" }],
    floor: (turn) => effectOf(turn, () => turn.raw.key(F2)),
  },
  hover: {
    ...JOBS.hover,
    rounds: 5,
    cua: async (turn) => ["move_cursor", { scope: "desktop", ...(await middle(turn, otherTip(turn.before))) }],
    xa11y: async (turn) => ["move", await middle(turn, otherTip(turn.before))],
    async floor(turn) {
      const point = await middle(turn, otherTip(turn.before));
      return effectOf(turn, () => turn.raw.move(point));
    },
  },
  "scroll a list": {
    ...JOBS.scroll,
    app: () => panel({ lines: 200 }),
    rounds: 5,
    async cua(turn) {
      await turn.raw.activate(turn.app.window);
      return ["scroll", { scope: "desktop", direction: "down", amount: 5, ...(await middle(turn, "Lines")) }];
    },
    async xa11y(turn) {
      await turn.raw.activate(turn.app.window);
      return ["scroll", { dy: 5, ...(await middle(turn, "Lines")) }];
    },
    async floor(turn) {
      const bar = await turn.raw.find(turn.app.pid, ({ role }) => role === SCROLL_BAR);
      return effectOf(turn, () => turn.raw.setValue(bar, turn.before.scroll + 250));
    },
  },
  drag: {
    ...JOBS.drag,
    rounds: 5,
    cua: async (turn) => ["drag", { scope: "desktop", steps: 1, ...(await dragging(turn)) }],
    xa11y: async (turn) => ["drag", await dragging(turn)],
    async floor(turn) {
      const [{ raw }, from, to] = [turn, await middle(turn, "Card"), await middle(turn, "Tray")];
      return effectOf(turn, () => [raw.move(from), raw.button(true), raw.move(to), raw.button(false)]);
    },
  },
  "act: increment a spin button": {
    ...JOBS.act,
    cua: async ({ app, before, tool }) => [
      "set_value",
      { ...(await tool.tokenOf(app, "spin button")), value: String(before.copies + 1) },
    ],
    xa11y: ({ app }) => ["action", { pid: app.pid, action: "increment", selector: "spin_button" }],
    async floor(turn) {
      const address = await element(turn, "Copies");
      return effectOf(turn, () => turn.raw.setValue(address, turn.before.copies + 1));
    },
  },
  "resize a window": {
    ...JOBS.window,
    cua: ({ app, before }) => [
      "set_window_frame",
      { ...windowOf(app), x: app.window.x, y: app.window.y, width: wider(before), height: 600 },
    ],
    async xa11y({ app: { pid }, before, tool }) {
      // Its sizes take in the window's frame.
      const { width, height } = JSON.parse((await tool.call("windows", { pid })).text).windows[0].bounds;
      return [
        "action",
        { pid, action: "resize-to", selector: "window", size: `${width + wider(before) - before.width},${height}` },
      ];
    },
    floor: (turn) => effectOf(turn, () => turn.raw.resize(turn.app.window, wider(turn.before))),
  },
  "write the clipboard": {
    ...JOBS.clipboard,
    cua: ({ before }) => ["clipboard_write", { text: otherText(before.clipboard) }],
    floor:
      ({ raw, before }) =>
      () =>
        raw.copy(otherText(before.clipboard)).then(() => NOTHING),
  },
  "read the clipboard": {
    request: () => ["clipboard", { app: undefined }],
    prompts: true,
    state: (app) => app.ask("copy"),
    shows: ({ name }) => name,
    cua: () => ["clipboard_read", { include_text: true }],
    floor:
      ({ raw }) =>
      async () => ({ text: await raw.paste() }),
  },
  "a batch: type and click twice": { ...JOBS.batch, ...FORM },
  "the same as a recipe": { ...JOBS.recipe, ...FORM },
};

async function dragging(turn: PanelTurn): Promise<object> {
  const [from, to] = [await middle(turn, "Card"), await middle(turn, "Tray")];
  return { from_x: from.x, from_y: from.y, to_x: to.x, to_y: to.y, duration_ms: 0 };
}

const launching = raceRow<Arena>(
  "native: open Mousepad and see its window",
  3,
  [leads],
  ({ raw, ours, cua }, stack) => {
    stack.defer(() => closeOthers(raw));
    const shown = async (pid: number) => (await raw.windows()).find((window) => window.pid === pid);
    const entrant = (name: string, kind: Entrant["kind"], run: Step): Entrant => ({
      name,
      kind,
      async prepare() {
        await closeOthers(raw);
        return { run, check: (reply) => mustHold(reply, "Document") };
      },
    });
    return [
      entrant("Deskhand", "deskhand", () => ours.call("open", { app: "Mousepad" })),
      entrant("cua-driver", "peer", async () => {
        await cua.call("launch_app", { launch_path: MOUSEPAD });
        const window = await until("the window", async () => (await raw.windows())[0], 2);
        const look = await cua.snapshot({ pid: window.pid, window } as App);
        return actAndLook(async () => NOTHING, look, "Document");
      }),
      entrant("raw", "reference", async () => {
        const { pid } = spawn(MOUSEPAD, { stdio: "ignore" });
        await until("the window", () => shown(pid as number), 2);
        const root = await raw.root(pid as number);
        const look: Step = async () => ({ text: (await raw.walk(root)).map(({ name }) => name).join("\n") });
        return actAndLook(async () => NOTHING, look, "Document");
      }),
    ];
  },
);

export const verbRows: Row<Arena>[] = [
  ...Object.entries(VERBS).map(([name, ways]) =>
    contestRow([`native: ${name}`, { app: () => panel(), state: (app) => app.ask(), ...ways }]),
  ),
  launching,
];
