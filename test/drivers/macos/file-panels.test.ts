/** `set` on the Open and Save panels, which the stand-in plays. */
import { expect, test } from "vitest";
import { useStandIn } from "./engine.ts";
import { button, el, field, window } from "./standin/element.ts";

const world = useStandIn();
const KEY_G = 5;

test.each([
  ["open-panel", "Open", import.meta.filename],
  ["save-panel", "Save", `${import.meta.dirname}/new.txt`],
])("%s is given its path through Go to Folder", async (id, accept, path) => {
  const chosen: string[] = [];
  let place = "";
  const name = field("Save As", [110, 40, 200, 22], { AXIdentifier: "saveAsNameTextField", AXValue: "Untitled" });
  const confirm = button(accept, [300, 200, 80, 24], () => {
    chosen.push(id === "save-panel" ? `${place}/${name.value}` : place);
    panel.remove();
  });
  const parts = id === "save-panel" ? [name, confirm] : [confirm];
  const panel = el("AXSheet", { AXIdentifier: id, AXDefaultButton: confirm, frame: [100, 28, 300, 220] }, parts);
  world.mac.launch({
    name: "Notes",
    build: () => [window("Notes", [100, 100, 600, 500], [panel])],
    key(event, app) {
      if (event[9] !== KEY_G || !event.flags) return;
      const submit = (self) => {
        place = self.value;
        self.parent.remove();
      };
      const goTo = field("", [120, 100, 240, 22], { AXIdentifier: "PathTextField", on: { submit } });
      panel.add(el("AXSheet", { frame: [110, 80, 280, 80] }, [goTo]));
      app.focus(goTo);
    },
  });
  const reply = await world.run("set", {
    app: "Notes",
    target: "dialog",
    value: path,
    foreground: true,
    timeout: 30_000,
  });
  expect(reply.text).toMatch(/^verified/);
  expect(chosen).toEqual([path]);
});
