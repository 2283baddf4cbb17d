/** What a released version stored opens whole. The files are as that version wrote them, and are never edited. */
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { readState, setPaused } from "../../../src/protocol/messages.ts";
import { readRecipes } from "../../../src/protocol/recipes.ts";
import { type Deskhand, startDeskhand } from "../../support/agent.ts";
import { type Desktop, startDesktop } from "../../support/desktop.ts";
import { startDesk } from "../desk.ts";
import { must } from "../support.ts";

describe.each(["0.1.0", "0.2.0"])("a home of %s", (version) => {
  const RELEASED = join(import.meta.dirname, "../../fixtures/released", version);
  const home = mkdtempSync(join(tmpdir(), "deskhand-test-"));
  const released = (name: string) => readFileSync(join(RELEASED, name), "utf8");
  let desktop: Desktop;
  let deskhand: Deskhand;

  beforeAll(async () => {
    cpSync(RELEASED, home, { recursive: true });
    const config = existsSync(join(RELEASED, "config.json")) ? JSON.parse(released("config.json")) : undefined;
    desktop = await startDesktop();
    deskhand = await startDeskhand({ env: desktop.env, home, config });
  });
  afterAll(async () => {
    await deskhand.stop();
    await desktop.stop();
    rmSync(home, { recursive: true, force: true });
  });

  test("its approvals, pause, stops, recipes and unfinished runs are all there, and no file is rewritten", async () => {
    const { peer } = await deskhand.user();
    expect(await peer.request(readState, null)).toEqual({
      paused: true,
      overruled: [],
      commands: [],
      prompts: [],
      remembered: JSON.parse(released("approvals.json")).answers,
      sessions: expect.arrayContaining([expect.objectContaining({ client: "Stopped agent", stopped: true })]),
    });
    expect(await peer.request(readRecipes, null)).toMatchObject({
      broken: [],
      recipes: [
        { name: "Add person", steps: 8, params: [{ name: "who" }, { secret: true }], unfinished: { step: 7 } },
        { name: "File a name", steps: 4, params: [{ name: "who" }], unfinished: { step: 3, doubtful: true } },
      ],
    });
    expect((await deskhand.call("apps")).code).toBe("paused");
    for (const name of readdirSync(RELEASED, { recursive: true, encoding: "utf8" }).filter((each) =>
      /\.json$/.test(each),
    ))
      expect(readFileSync(join(home, name), "utf8"), name).toBe(released(name));
  });

  test("its stop holds, its refs are not used again, its run resumes and its recipe runs", async () => {
    await (await deskhand.user()).peer.request(setPaused, { paused: false });
    expect((await (await deskhand.connect("Stopped agent")).call("apps")).code).toBe("stopped");
    const desk = await startDesk(desktop);
    const snapshot = async () => (await deskhand.call("snapshot", { app: desk.app })).text;
    await expect.poll(snapshot).toContain("Urgent");
    const refs = [...(await snapshot()).matchAll(/\be(\d+)\b/g)].map(([, number]) => Number(number));
    expect(Math.min(...refs)).toBeGreaterThan(JSON.parse(released("ids.json")).e);

    // The app is brought to where the run was cut short, and stands in for the process that it was cut short in.
    const steps = [
      { verb: "type", target: "Name", text: "Bo" },
      { verb: "click", target: 'button "Add"' },
    ];
    must(await deskhand.call("batch", { app: desk.app, steps }));
    for (const name of readdirSync(join(RELEASED, "runs")))
      writeFileSync(join(home, "runs", name), released(`runs/${name}`).replace(/desk#\d+/, `desk#${desk.app}`));
    must(await deskhand.call("recipe", { action: "resume", name: "File a name" }));
    must(await deskhand.call("recipe", { action: "run", name: "File a name", params: { who: "Cy" } }));
    expect(desk.log().filter((line) => !line.startsWith("name"))).toEqual([
      ...["add Bo False", "count"],
      ...["urgent", "add Cy True", "count"],
    ]);
  });
});
