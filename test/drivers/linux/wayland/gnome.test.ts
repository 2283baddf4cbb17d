import { expect, test } from "vitest";
import { startGnome } from "../../../support/gnome.ts";
import { foreground, lastText, testWayland } from "./suite.ts";

const SUPER = 125;

const desktop = testWayland({
  name: "gnome",
  start: (options) => startGnome({ ...options, animations: true }),
  diagnosis: /^ok +GNOME Shell extension.*^ok +Real pointer/ms,
  asks: true,
  pictures: true,
  tellsModifiers: true,
});

test("no key goes to the Shell's overview", async () => {
  const { stage, user, open } = desktop();
  const form = await open("GTK 3");
  await user.tap(SUPER);
  await expect.poll(async () => (await stage.userState()).active).toBe("undefined");
  const { text } = await form.call("type", { target: "Name", text: "calc", mode: "keys", ...foreground });
  expect(lastText(form, "Name"), text).toBe("calc");
});
