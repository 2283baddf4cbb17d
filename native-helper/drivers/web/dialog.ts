/** A JavaScript dialog, shown as elements that can be clicked. The page cannot be read while one is open. */
import { Problem } from "../../../src/protocol/errors.ts";
import type { UiNode } from "../../../src/protocol/node.ts";
import type { Input } from "../driver.ts";
import { sameOrigin } from "./origins.ts";
import { Blocked, type Dialog } from "./tab.ts";

const LEAVING = "Leave this page? Changes may not be saved.";

export function treeWithDialog(dialog: Dialog, behind: UiNode | undefined): UiNode {
  const { key, type, message, url, answer } = dialog;
  const part = (role: string, name: string, id: string): UiNode => ({ key: `${key}.${id}`, role, name, children: [] });
  const children = [
    ...(type === "prompt"
      ? [{ ...part("textbox", message, "answer"), value: answer, editable: true, focused: true } as UiNode]
      : []),
    type === "print"
      ? part("text", "The browser is asking the user how to print this page.", "notice")
      : ({ ...part("button", "OK", "ok"), default: true } as UiNode),
    ...(type === "alert" ? [] : [part("button", "Cancel", "cancel")]),
  ];
  const name = type === "beforeunload" ? LEAVING : message;
  const box: UiNode = { ...part("dialog", name, "box"), description: type, modal: true, children };
  const page = behind ?? { ...part("document", "", "page"), url };
  // What a frame of another site says stays under a node that names that site.
  const own = url.startsWith("about:") || sameOrigin(url, page.url ?? "");
  return {
    ...page,
    children: [...page.children, own ? box : { ...part("iframe", "", "frame"), url, children: [box] }],
  };
}

/** What an input means to an open dialog: a yes or a no, or new text for its field. */
export function meaningOf(input: Input, dialog: Dialog): { accept: boolean } | { answer: string } {
  const node = "at" in input ? input.at?.node : "node" in input ? input.node : undefined;
  if (node && !node.key.startsWith(`${dialog.key}.`) && dialog.type !== "print") throw new Blocked();
  const part = node?.key.slice(dialog.key.length + 1);
  const [chord, another] = input.kind === "press" ? input.chords : [];
  if (dialog.type === "print" && part !== "cancel" && chord?.key !== "escape") {
    throw new Problem("covered", "the print preview is open", { next: 'Click "Cancel", or ask the user to print.' });
  }
  if ((input.kind === "click" || input.kind === "act") && (part === "ok" || part === "cancel"))
    return { accept: part === "ok" };
  if (input.kind === "submit") return { accept: dialog.type !== "print" };
  if (input.kind === "type" && dialog.type === "prompt") {
    return { answer: input.mode === "replace" ? input.text : dialog.answer + input.text };
  }
  if (chord && !another && /^(enter|escape)$/.test(chord.key))
    return { accept: chord.key === "enter" && part !== "cancel" };
  throw node
    ? new Problem("unsupported", "a JavaScript dialog only takes its buttons", { next: 'Click "OK" or "Cancel".' })
    : new Blocked();
}
