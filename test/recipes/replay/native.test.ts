/** Runs that are cut short in a native app, where nothing traces an input to its effect. */

import { expect, test } from "vitest";
import { useDesktop } from "../../support/stage.ts";
import { DESK_STEPS, startDesk } from "../desk.ts";
import { must } from "../support.ts";

const WHOLE = ["name Bo", "urgent", "add Bo True", "count"];
const params = { who: "Bo" };
const recipe = (action: string, more = {}) => deskhand.call("recipe", { action, name: "job", params, ...more });

const { desktop, deskhand } = await useDesktop();

async function open(...args: unknown[]) {
  const desk = await startDesk(desktop, ...args);
  await expect.poll(async () => (await deskhand.call("check", { app: desk.app, target: "Name" })).status).toBe("ok");
  return desk;
}

async function teach() {
  if ((await recipe("find")).text.includes('recipe "job"')) return;
  const desk = await open();
  const { call } = await deskhand.connect("Teacher");
  must(await call("batch", { app: desk.app, steps: DESK_STEPS }));
  must(await call("recipe", { action: "save", name: "job", params: { who: "Ann" } }), "ok");
  await desk.stop();
}

test.for([1, 2, 3, 4])("killed as input %i arrives, resume has every effect once", async (halt) => {
  await teach();
  const { pid, peer } = await deskhand.user();
  const desk = await open(halt, pid);
  must(await recipe("run", { range: "1-" }), "unverified");
  await peer.closed;
  expect(desk.log()).toEqual(WHOLE.slice(0, halt));

  const person = await deskhand.approver(() => "deny");
  const reply = await recipe("resume");
  person.close();
  // The count is a figure that the recipe does not store, so only the user can say whether it went up.
  const asked = halt === WHOLE.length ? ["resume"] : [];
  expect([reply.isError, person.seen.map(({ kind }) => kind)], reply.text).toEqual([asked.length > 0, asked]);
  expect(desk.log()).toEqual(WHOLE);
});

test("with a control removed, it stops there and presses no other, and resumes once the control is back", async () => {
  await teach();
  const desk = await open();
  desk.child.kill("SIGUSR1");
  must(await deskhand.call("check", { app: desk.app, target: "Add", absent: true, timeout: 15_000 }), "ok");
  const { text, code } = must(await recipe("run", { range: "1-" }), "failed");
  expect([code, desk.log()]).toEqual(["not-found", WHOLE.slice(0, 2)]);
  expect(text).toMatch(/stopped at step 3 of 4.*^textbox "Name" e\d+ = "Bo"/ms);
  expect(text.match(/textbox "Name" e\d+/g)).toHaveLength(1);
  desk.child.kill("SIGUSR1");
  must(await recipe("resume"));
  expect(desk.log()).toEqual(WHOLE);
});
