import type { App } from "../native/apps.ts";
import { type Arena, startArena } from "../native/contest.ts";
import { xa11y as startXa11y } from "../native/tools.ts";
import type { Score } from "../race.ts";
import { scratchFolder } from "../servers.ts";
import type { Suite } from "../suite.ts";
import { deskhandPlayer } from "./deskhand.ts";
import { DESKTOP_JOBS, type DesktopJob } from "./desktop-jobs.ts";
import { cua, xa11y } from "./desktop-players.ts";
import { type Contender, play } from "./play.ts";
import { jobOutcome } from "./totals.ts";

/** Each tool gets a new copy of the app, in front, and begins with a look at it. */
async function playIn(contender: Contender<App>, job: DesktopJob, { open, raw }: Arena): Promise<Score> {
  await using stack = new AsyncDisposableStack();
  const folder = scratchFolder(stack);
  const app = await open(stack, job.app(folder));
  await raw.activate(app.window);
  return await play({ ...job, turns: [[], ...job.turns] }, contender, app, () => job.done({ folder, app, raw }));
}

export const desktopJobs: Suite<Arena> = {
  async start(stack) {
    const arena = await startArena(stack, "1920x1080x24");
    await arena.ours.call("apps", {});
    return arena;
  },
  rows: Object.entries(DESKTOP_JOBS).map(([name, job]) => ({
    name: `appjobs: ${name}`,
    async measure(arena, stack) {
      const { ours } = arena;
      // xa11y is started for the row, so that a call that it never answers can be ended.
      const peer = await startXa11y(stack);
      const request = (app: App) => (verb: string, args: object) => () =>
        ours.call(verb, { app: `${app.pid}`, ...args });
      const contenders: Contender<App>[] = [
        { ...ours, enter: (ask, app) => deskhandPlayer(ask, request(app), true) },
        { ...arena.cua, enter: (ask, app) => cua(ask, arena.cua.call, app) },
        { ...peer, enter: (ask, app) => xa11y(ask, peer.call, app) },
      ];
      const scores: Score[] = [];
      for (const contender of contenders) scores.push(await playIn(contender, job, arena));
      return jobOutcome(name, scores);
    },
  })),
};
