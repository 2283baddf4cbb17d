import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { type Deskhand, startDeskhand } from "../../support/agent.ts";
import { startSite } from "../../support/browser.ts";
import { startDesktop } from "../../support/desktop.ts";
import { JOBS, type Stage } from "../jobs.ts";
import { fileOf, must } from "../support.ts";

/** Replays of each job. REPLAYS=20 makes the full hundred. */
const ROUNDS = Number(process.env.REPLAYS ?? 1);

let deskhand: Deskhand;
let stage: Stage;

beforeAll(async () => {
  const desktop = await startDesktop();
  const site = await startSite({ todo: join(import.meta.dirname, "../../../node_modules/todomvc/examples") });
  deskhand = await startDeskhand({ env: desktop.env });
  stage = { desktop, site, onlooker: (await deskhand.connect("Onlooker")).call };
});

afterAll(async () => {
  await deskhand.stop();
  await Promise.all([stage.site.stop(), stage.desktop.stop()]);
});

test.for(JOBS)(
  "$name is saved, then replayed with new values after a restart at another size",
  { timeout: 120_000 * (ROUNDS + 1) },
  async (job) => {
    const { name } = job;
    const { call } = await deskhand.connect();
    for (let round = 0; round <= ROUNDS; round++) {
      const running = await job.start(stage, round);
      const params = job.params(stage, round);
      try {
        if (round === 0) {
          await job.teach(call, params, running, stage);
          must(await call("recipe", { action: "save", name, params }), "ok");
          expect(JSON.parse(fileOf(deskhand, name)).steps.length).toBeGreaterThanOrEqual(8);
          expect(fileOf(deskhand, name)).not.toMatch(/\be\d+\b|Grüße/);
        } else must(await call("recipe", { action: "run", name, params, app: running.app }));
        await job.verify(params, running, stage);
      } finally {
        await running.stop();
      }
    }
  },
);
