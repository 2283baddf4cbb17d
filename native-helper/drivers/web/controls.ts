/** Selects, file inputs and an element's own actions, each made of the input that a person would give. */

import type { Protocol } from "devtools-protocol";
import { Problem } from "../../../src/protocol/errors.ts";
import type { UiNode } from "../../../src/protocol/node.ts";
import { quote } from "../../../src/protocol/text.ts";
import type { Call } from "../../call.ts";
import type { Delivery } from "../driver.ts";
import type { PlainEvent } from "../measurements.ts";
import { type AimedInput, deliver, dispatch } from "./gesture.ts";
import { KEY_EVENTS, press, takeFocus } from "./keyboard.ts";
import { click, clickGesture, plainClick, planClick } from "./pointer.ts";
import type { Tab } from "./tab.ts";
import type { TabTrace } from "./trace.ts";

const CHOOSER_MS = 3000;
const KEY_ACTIONS: Record<string, string> = { confirm: "enter", increment: "up", decrement: "down" };
const OPENED_BY_TWO_CLICKS = /^(row|cell|gridcell|listitem|option|treeitem|text)$/;

export function choose(tab: Tab, node: UiNode, option: UiNode): Delivery {
  if (!tab.documentOf(node.key).selects.includes(node.key)) return click(tab, plainClick({ node: option }));
  return deliver(tab, { node, following: { events: KEY_EVENTS } }, async () => {
    const { document, moved } = await takeFocus(tab, node);
    async function send(sending: Call): Promise<void> {
      sending.markSent();
      const text = await tab.wait(document.ask("choose", node.key, option.key), sending);
      if (text === undefined) return;
      await tab
        .wait(tab.session.send("Input.dispatchKeyEvent", { type: "char", text, key: text }), sending)
        .finally(() => document.tell("endChoice"));
    }
    return { document, moved, send };
  });
}

/** Presses a control that opens a file panel, and answers in the panel's place. */
async function planChooser(tab: Tab, node: UiNode, files: string[]): Promise<AimedInput> {
  const plan = await planClick(tab, plainClick({ node }));
  const { session } = plan.document;
  async function send(call: Call, trace: TabTrace): Promise<void> {
    let stop = (): void => {};
    const opened = new Promise<Protocol.Page.FileChooserOpenedEvent>((resolve) => {
      stop = session.on("Page.fileChooserOpened", resolve);
    });
    trace.departures.answersChooser = true;
    try {
      await tab.wait(session.send("Page.setInterceptFileChooserDialog", { enabled: true }), call);
      await plan.send(call, trace);
      const chooser = await call.within(CHOOSER_MS, () => opened).catch(() => undefined);
      if (!chooser?.backendNodeId) return trace.add({ of: "file-not-requested" });
      await dispatch(tab, call, () =>
        session.send("DOM.setFileInputFiles", { files, backendNodeId: chooser.backendNodeId }),
      );
      trace.add({ of: "files-taken", count: files.length });
    } finally {
      stop();
      session.post("Page.setInterceptFileChooserDialog", { enabled: false });
    }
  }
  return { ...plan, send };
}

export async function giveFiles(tab: Tab, node: UiNode, files: string[], call: Call): Promise<Delivery> {
  const document = tab.documentOf(node.key);
  const { isFileInput } = await tab.wait(document.ask("kindOf", node.key), call);
  if (!isFileInput) {
    const { following } = clickGesture({ node });
    const events = [...following.events, "input", "change"];
    return deliver(tab, { node, following: { ...following, events } }, () => planChooser(tab, node, files));
  }
  const send = (sending: Call): Promise<void> =>
    tab.wait(
      document.withElement(node.key, (objectId) =>
        dispatch(tab, sending, () => document.session.send("DOM.setFileInputFiles", { files, objectId })),
      ),
      sending,
    );
  return deliver(tab, { route: "the file input", node, following: { events: ["input", "change"] } }, async () => ({
    document,
    moved: false,
    send,
  }));
}

/** For what script does in the input's place: `method` says whether the element ended up as it should. */
function byScript(tab: Tab, node: UiNode, method: "reveal" | "focusAsInput", achieved: PlainEvent): Delivery {
  const document = tab.documentOf(node.key);
  async function send(call: Call, trace: TabTrace): Promise<void> {
    call.markSent();
    if (await tab.wait(document.ask(method, node.key), call)) trace.add({ of: achieved });
  }
  return deliver(tab, { route: "script", node, following: { events: [], scrolls: method === "reveal" } }, async () => ({
    document,
    moved: false,
    send,
  }));
}

export function reveal(tab: Tab, node: UiNode): Delivery {
  return byScript(tab, node, "reveal", "target-in-view");
}

async function fold(tab: Tab, node: UiNode, call: Call): Promise<Delivery> {
  const key = (name: string): Delivery => press(tab, node, [{ modifiers: [], key: name }]);
  // A click in a combobox's text only moves the caret.
  if (node.role === "combobox" && node.editable) return node.expanded ? key("escape") : key("down");
  const twisty = await tab.wait(tab.documentOf(node.key).ask("twistyOf", node.key), call);
  if (twisty === "keys" && !(node.expanded && node.role === "menuitem")) return key(node.expanded ? "left" : "right");
  return click(tab, plainClick({ node: typeof twisty === "object" ? { ...node, ...twisty } : node }));
}

export async function act(tab: Tab, node: UiNode, action: string, call: Call): Promise<Delivery> {
  if (action === "focus") return byScript(tab, node, "focusAsInput", "target-focused");
  if (Object.hasOwn(KEY_ACTIONS, action))
    return press(tab, node, [{ modifiers: [], key: KEY_ACTIONS[action] as string }]);
  if (action === "open") return click(tab, plainClick({ node }, OPENED_BY_TWO_CLICKS.test(node.role) ? 2 : 1));
  const folds = node.expanded === (action === "collapse") && /^(expand|collapse)$/.test(action);
  if (folds) return fold(tab, node, call);
  if (/^(select|pick|press|click)$/.test(action)) return click(tab, plainClick({ node }));
  throw new Problem("unsupported", `${node.role} has no action ${quote(action)} now`, {
    next: "A page takes focus, select, open, confirm, pick, increment and decrement, and expand or collapse on what folds.",
  });
}
