/** Steps 3 and 4: whether a person could do this now, and whether the user must agree first. */

import { Problem } from "../../../src/protocol/errors.ts";
import { type UiNode, walk } from "../../../src/protocol/node.ts";
import { quote } from "../../../src/protocol/text.ts";
import type { Delivery, Input } from "../../drivers/driver.ts";
import { classify } from "../../gate/destructive.ts";
import { addressOf } from "../../gate/gate.ts";
import { pastes } from "../../gate/paste.ts";
import { blockerOf } from "../apps/registry.ts";
import type { CallContext } from "../context.ts";
import type { ResolvedTarget } from "../locate/resolve.ts";
import { natureOf } from "../nature.ts";
import { label, nodeLine } from "../tree/lines.ts";

/** How much of a dialog that is in the way a refusal shows. */
const SHOWN_PARTS = 6;
const PASSIVE = new Set<Input["kind"]>(["hover", "scroll", "reveal"]);
const OF_THE_WINDOW = new Set<Input["kind"]>(["window", "place", "navigate"]);

/** Toolkits accept input that a person could not give, and report success. */
export function requireActionable({ snapshot, tree, node }: ResolvedTarget, input: Input, context: CallContext): void {
  if (OF_THE_WINDOW.has(input.kind)) return;
  const blocker = blockerOf(tree.window, snapshot.handles);
  if (blocker) {
    const { id, title } = blocker.window;
    const name =
      title && context.gate.shows(context.session, blocker.window) ? `the dialog ${quote(title)}` : "a dialog";
    const dialog = snapshot.trees.find(({ window }) => window.id === id);
    const parts = [...(dialog?.nodes() ?? [])].filter(({ role }) => role === "text" || role === "button");
    throw new Problem("covered", `the window is blocked by ${name}`, {
      next: "Answer that dialog first.",
      lines: parts.slice(0, SHOWN_PARTS).map((part) => nodeLine(part, dialog ?? tree, context.refs)),
    });
  }
  if (!node) return;
  const line = tree.lineage(node);
  const modal = tree.modal();
  // A list or a menu that a dialog opens is often built outside it.
  const floats = line.some(({ role }) => role === "menu" || role === "listbox" || role === "dialog");
  if (
    modal &&
    !line.includes(modal) &&
    !tree.lineage(modal).includes(node) &&
    !(floats && natureOf(tree.window).custom)
  ) {
    const buttons = [...walk(modal)].filter(({ role }) => role === "button").slice(0, SHOWN_PARTS);
    throw new Problem("covered", `${label(node)} is behind ${label(modal)}`, {
      next: "Answer that first.",
      lines: buttons.map((button) => nodeLine(button, tree, context.refs)),
    });
  }
  const off = line.find(
    (each, index) => each.disabled && (index === 0 || /^(?:button|menu.*|combobox)$/.test(each.role)),
  );
  if (off && !PASSIVE.has(input.kind)) {
    throw new Problem("disabled", `${label(off)} is disabled`, {
      next: "Something else must be done first to enable it.",
    });
  }
  if (node.readonly && ["type", "toggle", "number", "files"].includes(input.kind)) {
    throw new Problem("readonly", `${label(node)} is read-only`, { next: "If it has a picker, click it." });
  }
}

function requireNotOwnFiles(
  input: Input,
  node: UiNode | undefined,
  text: string | undefined,
  { gate }: CallContext,
): void {
  const texts = [
    input.kind === "type" ? input.text : "",
    ...(input.kind === "files" ? input.paths : []),
    node?.name ?? "",
  ];
  // A path may be typed in pieces, so what the field holds counts when it is submitted.
  if (node && !node.multiline) texts.push(text ?? (input.kind === "type" ? "" : (node.value ?? "")));
  gate.ownFiles.requireUnmentioned(...texts);
}

/** Keys go wherever the focus is, which may be a page that is not approved. Resolves to true if the user was asked. */
export async function admitReceiver(
  { tree, node }: ResolvedTarget,
  input: Input,
  context: CallContext,
): Promise<boolean> {
  if (tree.withheld.size === 0 || OF_THE_WINDOW.has(input.kind)) return false;
  const keys = ["press", "submit", "type"].includes(input.kind);
  const receiver = node ?? (keys ? tree.focused() : undefined) ?? tree.root;
  const url = tree.withheld.get(receiver);
  if (url !== undefined) {
    await context.gate.admit(context.session, tree.window.app, url, "work in the page", context.call);
    return true;
  }
  if (input.kind === "press" && input.chords.slice(0, -1).some(({ key }) => key === "tab")) {
    throw new Problem("bad-arguments", "Tab may lead into a frame that is not approved", {
      next: "Send the keys that follow each Tab in a call of their own, or give them a target.",
    });
  }
  return false;
}

async function holdsOwnText({ session, registry, call }: CallContext): Promise<boolean> {
  return session.copied !== undefined && session.copied === (await call.race(registry.desktop.readClipboard(call)));
}

/** Asks for whatever this input needs beyond its app. Resolves to true if the user was asked, so that time has passed. */
export async function confirmInput(
  found: ResolvedTarget,
  input: Input,
  delivery: Delivery,
  text: string | undefined,
  context: CallContext,
): Promise<boolean> {
  const { gate, session, call } = context;
  const { tree } = found;
  const { app } = tree.window;
  const node =
    found.node ?? (["press", "submit", "type"].includes(input.kind) ? (tree.focused() ?? tree.root) : undefined);
  requireNotOwnFiles(input, node, text, context);
  const line = node ? tree.lineage(node) : [];
  const url = line.find((each) => each.url && each.role !== "link")?.url ?? addressOf(tree.window);
  let asked = Boolean(delivery.foreground) && (await gate.admitForeground(session, app, call));
  if (input.kind === "files") {
    const detail = input.paths.join("\n");
    asked =
      (await gate.confirm(
        session,
        { kind: "upload", app, url, action: "upload a file", detail, covers: detail },
        call,
      )) || asked;
  }
  if (!gate.config.read().confirmDestructive) return asked;
  const { presses } = delivery;
  if (pastes(input, presses ?? node) && !(await holdsOwnText(context))) {
    const action = "paste the clipboard, which lets it read what is there";
    asked = (await gate.confirm(session, { kind: "clipboard", action, covers: "read" }, call)) || asked;
  }
  const hazard =
    classify(input, line, text) ??
    (presses && classify({ kind: "click", at: { node: presses }, button: "left", count: 1, modifiers: [] }, [presses]));
  if (!hazard) return asked;
  const { action, detail, control } = hazard;
  return (
    (await gate.confirm(
      session,
      { kind: "destructive", app, url, action, detail, covers: control, element: node?.key },
      call,
    )) || asked
  );
}
