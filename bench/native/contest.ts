/** Runs a job that is given as data: Deskhand's request, and each other tool's way of doing the same. */
import { setTimeout as delay } from "node:timers/promises";
import { leads } from "../goals.ts";
import { type Job, mustBeDone, type Request, storeRecipe } from "../jobs.ts";
import type { Entrant, Step } from "../race.ts";
import { type CallTool, deskhandHome, type Home, sayYes, scratchFolder, startDeskhand } from "../servers.ts";
import { type Row, raceRow } from "../suite.ts";
import { type App, enterDesktop, type Place } from "./apps.ts";
import type { Raw } from "./raw.ts";
import { type Cua, deskhand, type OpenTool, startCua, xa11y } from "./tools.ts";

export interface Arena extends Place {
  ours: OpenTool;
  home: Home;
  cua: Cua;
}

export async function startArena(stack: AsyncDisposableStack, screen: string): Promise<Arena> {
  const place = await enterDesktop(stack, screen);
  const home = deskhandHome(stack);
  storeRecipe(home);
  return { ...place, home, ours: deskhand(await startDeskhand(stack, home)), cua: await startCua(stack) };
}

/** What a way has to go by. All that it does before it returns is off the clock. */
export interface Turn<State, Tool = undefined> {
  app: App;
  before: State;
  raw: Raw;
  tool: Tool;
}

type Way<State, Tool> = (turn: Turn<State, Tool>) => Request | Step | Promise<Request | Step>;

export interface Contest<State = any> extends Omit<Job<State>, "request"> {
  /** The command of the app, given an empty folder. Each tool gets an app of its own. */
  app(folder: string): string[];
  /** Asks the app, before and after each call. */
  state(app: App, raw: Raw): Promise<State>;
  /** Deskhand's way is a `request`, or where one is not enough, `ours`. */
  request?: Job<State>["request"];
  ours?: Way<State, OpenTool>;
  cua?: Way<State, Cua>;
  xa11y?: Way<State, OpenTool>;
  floor?: Way<State, undefined>;
  rounds?: number;
}

/** Deskhand takes another tool's real input for the user's, and leaves the user 600 ms. */
const USER_PAUSE_MS = 650;

export function contestRow([name, contest]: [string, Contest]): Row<Arena> {
  const { request, foreground, rounds = 7 } = contest;
  const byRequest: Way<unknown, OpenTool> = ({ app, before }) => {
    const [verb, args] = (request as Job["request"])(before);
    return [verb, { app: String(app.pid), foreground, ...args }];
  };
  return raceRow(name, rounds, [leads], async ({ raw, open, ours, home, cua }, stack) => {
    if (contest.prompts) await sayYes(stack, home);
    async function entrant(
      tool: Pick<Entrant, "name" | "kind"> & { call?: CallTool },
      way: Way<unknown, any>,
      own = stack.use(new AsyncDisposableStack()),
    ): Promise<Entrant> {
      const app = await open(own, contest.app(scratchFolder(own)));
      const state = (): Promise<unknown> => contest.state(app, raw);
      return {
        name: tool.name,
        kind: tool.kind,
        dropOut: () => own.disposeAsync(),
        async prepare() {
          // A key goes to whichever window is active, so the pause comes before this one is.
          if (foreground && tool === ours) await delay(USER_PAUSE_MS);
          if (foreground) await raw.activate(app.window);
          const before = await state();
          const step = await way({ app, before, raw, tool });
          return {
            run: Array.isArray(step) ? () => (tool.call as CallTool)(...step) : step,
            check: (reply) => mustBeDone(contest, reply, before, state),
          };
        },
      };
    }
    // xa11y is started for the row, so that a call that it never answers can be ended.
    const peerStack = stack.use(new AsyncDisposableStack());
    const peer = contest.xa11y && (await xa11y(peerStack));
    return Promise.all([
      entrant(ours, contest.ours ?? byRequest),
      ...(contest.cua ? [entrant(cua, contest.cua)] : []),
      ...(peer ? [entrant(peer, contest.xa11y as Way<unknown, OpenTool>, peerStack)] : []),
      ...(contest.floor ? [entrant({ name: "raw", kind: "reference" }, contest.floor)] : []),
    ]);
  });
}
