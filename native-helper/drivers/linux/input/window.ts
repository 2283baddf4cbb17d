/** Moving, raising and closing windows. */
import { Problem } from "../../../../src/protocol/errors.ts";
import type { Call } from "../../../call.ts";
import type { Delivery, Input, Window } from "../../driver.ts";
import type { WindowSystem } from "../window-system.ts";

type WindowInput = Extract<Input, { kind: "place" | "window" }>;

async function requests(system: WindowSystem, id: number, window: Window, input: WindowInput): Promise<(() => void)[]> {
  if (input.kind === "place") return [await system.request(id, { bounds: input.bounds })];
  if (input.action !== "quit") return [await system.request(id, input.action)];
  // Closing each window lets the app ask about unsaved work, which a signal would not.
  const all = (await system.list()).filter(({ pid, managed }) => managed && pid === window.app.pid);
  return Promise.all(all.map((each) => system.request(each.id, "close")));
}

export async function manage(system: WindowSystem, id: number, window: Window, input: WindowInput): Promise<Delivery> {
  if (window.kind === "popup")
    throw new Problem("unsupported", "a popup is placed and closed by its app", { next: "Press escape to close it." });
  const sends = await requests(system, id, window, input);
  return {
    route: "window manager",
    presses: "target",
    latency: 200,
    async send(call: Call): Promise<void> {
      call.markSent();
      for (const send of sends) send();
      await call.race(system.caughtUp(call));
    },
  };
}
