/** The same app and the same call under GNOME Shell on Wayland, with X11 as the baseline. */
import assert from "node:assert/strict";
import { createInterface } from "node:readline";
import { startDeskhand } from "../../test/support/agent.ts";
import { type Desktop, startDesktop } from "../../test/support/desktop.ts";
import { startGnome } from "../../test/support/gnome.ts";
import { within } from "../goals.ts";
import { mustPicture } from "../pictures.ts";
import { type Attempt, type Reply, until } from "../race.ts";
import { mustSucceed } from "../servers.ts";
import { type Row, raceRow, type Suite } from "../suite.ts";
import { counter } from "./apps.ts";

interface Side {
  call(verb: string, args?: object): Promise<Reply>;
  /** What the app has printed. */
  lines: string[];
}

type Sides = Record<"wayland" | "x11", Side>;

const REAL_CLICK = { target: "Add one", modifiers: ["shift"], foreground: true };

async function enter(stack: AsyncDisposableStack, desktop: Desktop): Promise<Side> {
  stack.defer(() => desktop.stop());
  const hand = stack.adopt(await startDeskhand({ env: desktop.env }), (it) => it.stop());
  const [command, ...args] = counter("gtk3");
  const child = desktop.launch(command, args);
  const lines: string[] = [];
  createInterface(child.stdout as NodeJS.ReadableStream).on("line", (line) => lines.push(line));
  const ask = (verb: string, more = {}) => hand.call(verb, { app: String(child.pid), ...more });
  await until("the app's window", async () => (await ask("snapshot")).text.includes("Add one"));
  return {
    lines,
    async call(verb, more) {
      const { text, image } = await ask(verb, more);
      return mustSucceed({ text, image: image?.data });
    },
  };
}

function row(name: string, prepare: (side: Side) => Promise<Attempt>): Row<Sides> {
  return raceRow(`wayland: ${name}`, 15, [within(2, "X11")], ({ wayland, x11 }) => [
    { name: "Deskhand", kind: "deskhand", prepare: () => prepare(wayland) },
    { name: "X11", kind: "reference", prepare: () => prepare(x11) },
  ]);
}

const screenshot = ({ call }: Side): Attempt => ({ run: () => call("screenshot"), check: mustPicture });

export const wayland: Suite<Sides> = {
  async start(stack) {
    const gnome = await startGnome();
    const sides = { wayland: await enter(stack, gnome), x11: await enter(stack, await startDesktop()) };
    await Promise.all([sides.wayland.call("click", REAL_CLICK), gnome.user.answer("allow")]);
    return sides;
  },
  rows: [
    row("warm screenshot", async (side) => screenshot(side)),
    row("screenshot after a change", (side) => side.call("click", { target: "Add one" }).then(() => screenshot(side))),
    row("real click", async ({ call, lines }) => {
      const before = lines.length;
      return {
        run: () => call("click", REAL_CLICK),
        check: async () => assert.equal(await until("the click", () => lines.length - before), 1),
      };
    }),
  ],
};
