import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { bytesUnder, faster, within } from "./goals.ts";
import { type App, counter, enterDesktop } from "./native/apps.ts";
import { type Entrant, mustHold, type Reply } from "./race.ts";
import {
  CLI,
  connect,
  deskhandHome,
  type Env,
  type Home,
  helperProcess,
  megabytes,
  peerFile,
  runCommand,
  startDeskhand,
} from "./servers.ts";
import { type Row, raceRow, type Suite } from "./suite.ts";

interface Setting {
  app: App;
  home: Home;
}

const node = (args: string[], env?: Env): Promise<Reply> => runCommand([process.execPath, ...args], env);

const cli = raceRow<Setting>("process: a warm CLI call", 21, [within(1.5, "an empty Node")], ({ app, home }) => [
  {
    name: "Deskhand",
    kind: "deskhand",
    prepare: async () => ({
      run: () => node([CLI, "check", String(app.pid), 'button "Add one"'], home),
      check: (reply) => mustHold(reply, "ok: "),
    }),
  },
  { name: "node -e 0", kind: "reference", prepare: async () => ({ run: () => node(["-e", "0"]), check() {} }) },
]);

const toolList = raceRow<Setting>(
  "process: from start to tools/list",
  7,
  [faster(2, "the best peer written for Node", /MCP/), bytesUnder(16_000)],
  (_setting, stack) => {
    const server = (name: string, args: string[], env = {}): Entrant => ({
      name,
      kind: name === "Deskhand" ? "deskhand" : "peer",
      async prepare() {
        const own = stack.use(new AsyncDisposableStack());
        return {
          run: async () => ({
            text: JSON.stringify(await (await connect(own, [process.execPath, ...args], env)).listTools()),
          }),
          async check({ text }) {
            await own.disposeAsync();
            assert(JSON.parse(text).tools.length > 10, "Tools are missing");
          },
        };
      },
    });
    return [
      server("Deskhand", [CLI, "mcp"], deskhandHome(stack)),
      server("Playwright MCP", [peerFile(".bin/playwright-mcp")]),
      server("Chrome DevTools MCP", [peerFile(".bin/chrome-devtools-mcp"), "--no-performance-crux"]),
      server("xa11y (Rust)", [peerFile(".bin/xa11y"), "mcp"]),
    ];
  },
);

const IDLE_SECONDS = 30;

/** The helper is connected to the desktop, listening to an app, and has loaded its imaging library. */
const idle: Row<Setting> = {
  name: `process: a helper idle for ${IDLE_SECONDS} s, after a snapshot, a click and a screenshot`,
  async measure({ app }, stack) {
    const home = deskhandHome(stack);
    const call = await startDeskhand(stack, home);
    await call("snapshot", { app: String(app.pid) });
    await call("click", { app: String(app.pid), target: "Add one" });
    await call("screenshot", { app: String(app.pid) });
    const helper = await helperProcess(home);
    // User and system time, in hundredths of a second.
    const ticks = (): number => {
      const fields = readFileSync(`${helper}/stat`, "utf8").split(") ")[1].split(" ");
      return Number(fields[11]) + Number(fields[12]);
    };
    await delay(10_000);
    const before = ticks();
    await delay(IDLE_SECONDS * 1000);
    const percent = (ticks() - before) / IDLE_SECONDS;
    const resident = megabytes(helper, "VmRSS");
    const verdicts = [
      { text: `${resident.toFixed(0)} MB resident (limit 100)`, met: resident < 100 },
      { text: `${percent.toFixed(2)}% CPU (limit 0.1)`, met: percent < 0.1 },
    ];
    return { scores: [], verdicts };
  },
};

export const processes: Suite<Setting> = {
  async start(stack) {
    const { open } = await enterDesktop(stack);
    return { app: await open(stack, counter("gtk3")), home: deskhandHome(stack) };
  },
  rows: [cli, toolList, idle],
};
