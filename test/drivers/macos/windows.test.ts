/** Windows that are not simply on the screen: minimized, hidden, on another Space, or on their way in. */

import { expect, test } from "vitest";
import { FORM } from "./apps.ts";
import { useStandIn } from "./engine.ts";
import { button, el, window } from "./standin/element.ts";

const world = useStandIn();

test.each([
  ["minimized", { AXMinimized: true }, {}],
  ["of a hidden app", {}, { AXHidden: true }],
])("a window that is %s is no dialog, although AppKit calls it one", async (_, own, apps) => {
  const form = world.mac.launch(FORM);
  form.windows[0].set({ AXSubrole: "AXDialog", ...own });
  form.root.set(apps);
  expect((await world.windows(form)).map(({ kind }) => kind)).toEqual(["window"]);
  expect((await world.run("check", { app: "Form", target: "dialog", absent: true })).status).toBe("ok");
});

test("an alert on another Space is listed and blocks its app, and a sheet with the focus is not listed", async () => {
  const form = world.mac.launch(FORM);
  const [main] = form.windows;
  const alert = window("Unsaved", [200, 200, 260, 140], [button("OK", [10, 100, 60, 24])], { AXModal: true });
  const sheet = main.add(el("AXSheet", { frame: [100, 28, 300, 100] }));
  form.root.add(alert);
  const elsewhere = (AXFocusedWindow: unknown) =>
    world.mac.store(form.root, { ...form.root.attributes(), AXWindows: [], AXChildren: [], AXFocusedWindow } as any);
  elsewhere(sheet);
  expect((await world.windows(form)).map(({ title }) => title)).toEqual(["Form"]);
  sheet.remove();
  elsewhere(alert);
  expect((await world.windows(form)).map(({ title }) => title)).toEqual(["Form", "Unsaved"]);
  expect([(await world.run("click", { app: "Form", target: "Count" })).status, form.presses("Count")]).toEqual([
    "refused",
    0,
  ]);
});

test("an app that fails to list its windows does not look as if they had closed", async () => {
  const form = world.mac.launch(FORM);
  const silent = { AXChokesOn: "AXWindows", AXChildren: [], AXMainWindow: undefined, AXFocusedWindow: undefined };
  world.mac.store(form.root, { ...form.root.attributes(), ...silent } as any);
  await expect(world.windows(form)).rejects.toMatchObject({ code: "unavailable" });
});

test("the real pointer waits for a window that is still gliding in", async () => {
  const { mac } = world;
  const form = mac.launch(FORM);
  const set = mac.set.bind(mac);
  let landed = false;
  let early = 0;
  const shifted = (each: any) => ({
    ...each,
    kCGWindowBounds: { ...each.kCGWindowBounds, x: each.kCGWindowBounds.x + 40 },
  });
  mac.set = (key, value: any) => set(key, key === "windows" && !landed ? value.map(shifted) : value);
  form.spec = {
    ...FORM,
    written(_, name) {
      if (name !== "AXFrontmost") return undefined;
      setTimeout(() => {
        [landed, early] = [true, mac.realEvents.length];
        mac.publish();
      }, 500);
      return undefined;
    },
  };
  const { status } = await world.run("click", { app: "Form", target: "Canvas", foreground: true });
  expect([status, landed, early, form.find("status").value]).toEqual(["verified", true, 0, "Painted"]);
});
