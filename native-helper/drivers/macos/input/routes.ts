import { Problem } from "../../../../src/protocol/errors.ts";
import type { Call } from "../../../call.ts";
import type { Delivery, Input } from "../../driver.ts";
import { act, click, clickOnce, setNumber } from "./controls.ts";
import type { Job } from "./job.ts";
import { press, submit } from "./keys.ts";
import { drag, hover } from "./pointer.ts";
import { reveal, scroll } from "./scroll.ts";
import { type } from "./text.ts";
import { navigate, place, windowAction } from "./window.ts";

/** Open and Save panels come from another process, which has to start first. */
const PANEL_MS = 1_500;

/** Chooses the one route for an input. It asks the app questions and changes nothing. */
export async function chooseRoute(job: Job, input: Input, call: Call): Promise<Delivery> {
  call.step("choosing how to send the input");
  const delivery = await routeFor(job, input, call);
  const command =
    typeof delivery.presses === "object" ? delivery.presses : input.kind === "click" ? input.at.node : undefined;
  // By convention an ellipsis marks a command that opens a panel.
  const asks = (command?.role === "menuitem" || command?.role === "button") && /(…|\.{3})$/.test(command.name);
  return asks ? { ...delivery, latency: PANEL_MS } : delivery;
}

async function routeFor(job: Job, input: Input, call: Call): Promise<Delivery> {
  switch (input.kind) {
    case "click":
      return click(job, input, call);
    case "toggle":
      return clickOnce(job, input.node, call);
    case "choose":
      return clickOnce(job, input.option, call);
    case "number":
      return setNumber(job, input.node, input.value, call);
    case "act":
      return act(job, input.node, input.action, call);
    case "type":
      return type(job, input, call);
    case "submit":
      return submit(job, input.node, call);
    case "press":
      return press(job, input.node, input.chords, call);
    case "hover":
      return hover(job, input.at);
    case "drag":
      return drag(job, input);
    case "scroll":
      return scroll(job, input, call);
    case "reveal":
      return reveal(job, input.node, call);
    case "place":
      return place(job, input.bounds, call);
    case "window":
      return windowAction(job, input.action, call);
    case "navigate":
      return navigate(job, input.url);
    case "files":
      throw new Problem("unsupported", "macOS takes files only through its Open panel", {
        next: "Click the control, then set the dialog that opens to the path, with foreground.",
      });
  }
}
