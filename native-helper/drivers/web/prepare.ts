/** Chooses the route for each kind of input. */
import type { Call } from "../../call.ts";
import type { Delivery, Input, Window } from "../driver.ts";
import type { Browser } from "./browser.ts";
import { act, choose, giveFiles, reveal } from "./controls.ts";
import { meaningOf } from "./dialog.ts";
import { staleProblem } from "./document.ts";
import { drag } from "./drag.ts";
import { releaseTrace, takeInterrupted } from "./gesture.ts";
import { press, type } from "./keyboard.ts";
import { navigate, traverse } from "./navigation.ts";
import { click, hover, plainClick, scroll } from "./pointer.ts";
import { setNumber } from "./ranges.ts";
import type { Dialog, Tab } from "./tab.ts";
import { TabTrace } from "./trace.ts";
import { windowInput } from "./window-input.ts";

function answerDialog(tab: Tab, dialog: Dialog, input: Input): Delivery {
  const meaning = meaningOf(input, dialog);
  if ("answer" in meaning) {
    const send = async (call: Call): Promise<void> => {
      call.markSent();
      dialog.answer = meaning.answer;
    };
    return { route: "the dialog", presses: "target", latency: 0, send };
  }
  const delivery: Delivery = {
    route: "the dialog",
    presses: "target",
    latency: 0,
    trace: new TabTrace(tab),
    async send(call) {
      if (tab.dialog !== dialog) throw staleProblem();
      call.markSent();
      const trace = takeInterrupted(tab) ?? new TabTrace(tab);
      delivery.trace = trace;
      delivery.release = async (): Promise<void> => releaseTrace(tab, trace);
      trace.resume(call);
      await call.race(
        dialog.dismiss?.() ??
          tab.session.send("Page.handleJavaScriptDialog", { accept: meaning.accept, promptText: dialog.answer }),
      );
      if (tab.dialog === dialog) tab.dialog = undefined;
      trace.add({ of: "dialog-answered", accepted: meaning.accept });
    },
  };
  return delivery;
}

/** Keys that the browser would act on itself. The protocol's keys go to the page alone. */
function browserKey(input: Extract<Input, { kind: "press" }>): "back" | "forward" | undefined {
  const [chord, another] = input.chords;
  if (!chord || another) return undefined;
  if (chord.modifiers.length === 0 && (chord.key === "back" || chord.key === "forward")) return chord.key;
  return undefined;
}

export async function prepare(browser: Browser, window: Window, input: Input, call: Call): Promise<Delivery> {
  if (input.kind === "window" || input.kind === "place") return windowInput(browser, window, input);
  const tab = await browser.tabOf(window, call);
  if (tab.dialog) return answerDialog(tab, tab.dialog, input);
  const url = window.url ?? "";
  switch (input.kind) {
    case "click":
      return click(tab, input);
    case "toggle":
      return click(tab, plainClick({ node: input.node }));
    case "hover":
      return hover(tab, input.at);
    case "scroll":
      return scroll(tab, input);
    case "drag":
      return drag(tab, input);
    case "type":
      return type(tab, input);
    case "submit":
      return press(tab, input.node, [{ modifiers: [], key: "enter" }]);
    case "press": {
      const way = browserKey(input);
      return way ? traverse(tab, url, way, call) : press(tab, input.node, input.chords);
    }
    case "number":
      if (input.node.editable)
        return type(tab, { kind: "type", node: input.node, text: String(input.value), mode: "replace" });
      return setNumber(tab, input.node, input.value, call);
    case "choose":
      return choose(tab, input.node, input.option);
    case "files":
      return giveFiles(tab, input.node, input.paths, call);
    case "reveal":
      return reveal(tab, input.node);
    case "act":
      return act(tab, input.node, input.action, call);
    case "navigate":
      return navigate(tab, url, input.url);
  }
}
