/** Turns the user's clicks and keys into the verbs that would have done the same. */

import { randomUUID } from "node:crypto";
import { type Chord, formatKeys } from "../../../src/protocol/keys.ts";
import { contains, type Point, type UiNode, walk } from "../../../src/protocol/node.ts";
import { whole } from "../../../src/protocol/rect.ts";
import type { UserInput } from "../../drivers/driver.ts";
import { isControl } from "../../engine/locate/match.ts";
import { type AppSnapshot, findByKey, type TreeNode } from "../../engine/tree/app-snapshot.ts";
import type { WindowTree } from "../../engine/tree/window-tree.ts";
import type { StepArgs } from "../batch/step.ts";
import { menuTarget } from "../store/template.ts";
import { characterOf, Draft, edits } from "./draft.ts";

const MENU_PART = /^menu(?:item.*)?$/;
const ITEM = /^(?:option|menuitem|listitem|treeitem|cell|text)$/;

/** Where an input went. `before` is the last reading from before it. */
interface Spot {
  tree: WindowTree;
  node?: UiNode;
  before: AppSnapshot;
}

export interface Act extends Spot {
  verb: "click" | "drag" | "type" | "set" | "press";
  args: StepArgs;
  secret?: boolean;
  /** What a drag ended on. */
  postcondition?: UiNode;
}

/** Input that has a window. */
export type Placed = Extract<UserInput, { window: string }>;

export const SCROLLING =
  "not recorded: scrolling. A step finds its element by itself, but one that goes by position may land elsewhere";
const ODD_DRAG = "not recorded: a drag that left its window, or was made with a modifier or another button";

/** The smallest element at a point, or the control that it is a part of. */
function elementAt(tree: WindowTree, point: Point): UiNode | undefined {
  const area = ({ bounds }: UiNode): number => (bounds ? bounds.width * bounds.height : 0);
  const [hit] = [...walk(tree.modal() ?? tree.root)]
    .filter((node) => node !== tree.root && node.bounds && !node.offscreen && contains(node.bounds, point))
    .reverse()
    .sort((a, b) => area(a) - area(b));
  return hit && (tree.lineage(hit).slice(0, 3).find(isControl) ?? hit);
}

function pointTarget({ x, y }: Point): string {
  return `@${Math.round(x)},${Math.round(y)}`;
}

function takesText(node: UiNode | undefined): boolean {
  return node?.editable === true && !node.readonly && node.role !== "terminal";
}

/** A list or a slider: what matters is the value that it is left at. */
function holdsChoice(node: UiNode | undefined): boolean {
  return !takesText(node) && (node?.role === "combobox" || node?.role === "slider");
}

function opensMenu({ role, expanded, children }: UiNode): boolean {
  return role === "menu" || expanded !== undefined || children.some((child) => MENU_PART.test(child.role));
}

export class Transcript {
  readonly acts: Act[] = [];
  /** What was done and is in no act, as lines for the user. */
  readonly gaps = new Set<string>();
  #draft: Draft | undefined;
  /** The last click, which may yet turn out to have begun a drag. */
  #pressed: Act | undefined;
  /** Enter in a field of several lines either sent its text or broke a line, which shows only afterwards. */
  #entered: { text: string; time: number } | undefined;
  /** A click that opened a list or a menu, with the menus' names. It is no step if a choice follows from it. */
  #opener: { act: Act; menus?: string[] } | undefined;
  /** The field that the user last clicked or typed in. */
  #focus: TreeNode | undefined;

  /** The field that the next key goes to, unless another window has come up. */
  get focus(): TreeNode | undefined {
    return this.#focus;
  }

  /** `view` is the input's window in `before` or, if it is new, since. `focused` is a key in it. */
  hear(input: Placed, time: number, before: AppSnapshot, tree: WindowTree, focused: string | undefined): void {
    this.#settleEnter(before, input.kind === "edit" ? input.value : undefined);
    if (input.kind === "menu") {
      this.#flush(before);
      this.#keepOpener();
      this.acts.push({ tree, before, verb: "click", args: { target: menuTarget(input.path) } });
      return;
    }
    if (input.kind === "click" || input.kind === "drag") {
      const spot = { tree, before, node: tree.get(input.key ?? "") ?? elementAt(tree, input.point) };
      if (input.kind === "click") this.#click(input, spot);
      else this.#drag(input, spot);
      return;
    }
    const node =
      tree.get(input.key ?? this.#focus?.node.key ?? "") ?? (input.key ? undefined : tree.get(focused ?? ""));
    if (input.kind === "key") this.#key(input.chord, time, { tree, before, node });
    else if (node) {
      this.#opener = undefined;
      this.#draftFor({ node, tree }, before).report(input.value);
    }
  }

  finish(snapshot: AppSnapshot): void {
    this.#settleEnter(snapshot, undefined);
    this.#flush(snapshot);
  }

  #click({ point, button, count, modifiers }: UserInput & { kind: "click" }, spot: Spot): void {
    const { node, tree, before } = spot;
    const isLeft = button === "left";
    const args = {
      target: pointTarget(point),
      button: isLeft ? undefined : button,
      modifiers: modifiers.length > 0 ? modifiers : undefined,
    };
    const act: Act = { ...spot, verb: "click", args };
    this.#pressed = act;
    this.#focus = node && takesText(node) ? { node, tree } : undefined;
    if (isLeft && node && node.key === this.#draft?.at.node.key) return;
    this.#flush(before);
    if (isLeft && node && this.#chooses(act, node)) return;
    this.#keepOpener();
    const previous = this.acts.at(-1);
    // Two quick presses of a button are two presses, and only elsewhere a double click.
    const doubles = count > 1 && (!node || !isControl(node) || ITEM.test(node.role));
    if (!isLeft) this.acts.push(act);
    else if (node?.role === "slider") this.#draftFor({ node, tree }, before);
    else if (holdsChoice(node)) this.#opener = { act };
    else if (doubles && previous?.verb === "click" && previous.node?.key === node?.key) {
      previous.args.count = Math.min(count, 3);
    } else this.acts.push(act);
  }

  #drag(input: UserInput & { kind: "drag" }, spot: Spot): void {
    const pressed = this.#pressed;
    // A menu is also used by pressing on it and letting go over an item.
    if (spot.node && spot.node.key !== pressed?.node?.key && (this.#opener || MENU_PART.test(spot.node.role))) {
      this.#click({ ...input, kind: "click", button: "left", count: 1, modifiers: [] }, spot);
      return;
    }
    // On a slider or in a field it only leads to a value, which is read afterwards.
    if (!pressed || pressed !== this.acts.at(-1) || takesText(pressed.node)) return;
    const { tree, node, args } = pressed;
    const { bounds } = tree.window;
    this.acts.pop();
    if (node?.role === "scrollbar") this.gaps.add(SCROLLING);
    else if (args.button || args.modifiers || (bounds && !contains(whole(bounds), input.point)))
      this.gaps.add(ODD_DRAG);
    else {
      // A replay finds both ends before anything has moved.
      const postcondition = tree.get(input.key ?? "") ?? elementAt(tree, input.point);
      const to = pointTarget(input.point);
      this.acts.push({
        ...pressed,
        verb: "drag",
        args: { ...args, to },
        postcondition: postcondition === node ? undefined : postcondition,
      });
    }
  }

  /** Takes a click that is a part of choosing from a menu bar or from an open list, and says whether it was. */
  #chooses(act: Act, node: UiNode): boolean {
    const opener = this.#opener;
    const name = [...walk(node)].find((each) => each.name)?.name.trim();
    if (!name) return false;
    const inMenu = MENU_PART.test(node.role);
    const above = act.tree.parent(node)?.role === "menubar" ? [] : opener?.menus;
    if (inMenu && above) {
      const menus = [...above, name];
      const opens = above.length === 0 || opensMenu(node);
      const click = { ...act, args: { target: menuTarget(menus) } };
      this.#opener = opens ? { act: click, menus } : undefined;
      if (!opens) this.acts.push(click);
      return true;
    }
    if (!opener || opener.menus || !ITEM.test(node.role)) return false;
    this.#opener = undefined;
    this.acts.push({ ...opener.act, verb: "set", args: { value: name } });
    return true;
  }

  #keepOpener(): void {
    if (this.#opener) this.acts.push(this.#opener.act);
    this.#opener = undefined;
  }

  #key(chord: Chord, time: number, spot: Spot): void {
    const { node, tree, before } = spot;
    const isEnter = formatKeys([chord]) === "enter";
    const isTab = /^(?:shift\+)?tab$/.test(formatKeys([chord]));
    const chooser = this.#opener && !this.#opener.menus ? this.#opener.act : holdsChoice(node) ? spot : undefined;
    if (chooser?.node && !isTab) {
      this.#opener = undefined;
      this.#draftFor({ node: chooser.node, tree: chooser.tree }, before);
      return;
    }
    this.#keepOpener();
    this.#focus = undefined;
    if (node && takesText(node) && (isEnter || edits(chord, node))) {
      const draft = this.#draftFor({ node, tree }, before);
      if (isEnter && !node.multiline) this.#flush(before, draft.value(before));
      else {
        if (isEnter) this.#entered = { text: draft.value(before), time };
        draft.press(chord, time);
        this.#focus = { node, tree };
      }
      return;
    }
    this.#flush(before);
    // Each step names its element, so moving the focus is no step.
    if (!isTab) this.#press(chord, spot);
  }

  #press(chord: Chord, spot: Spot): void {
    const { node, tree } = spot;
    const keys = formatKeys([chord]);
    // A page says for certain where its focus is. Elsewhere, text that goes nowhere known may be a password.
    const blind = node ? node.role === "terminal" || node.role === "canvas" : tree.window.kind !== "tab";
    if (blind && characterOf(chord) !== undefined) {
      const previous = this.acts.at(-1);
      if (previous?.args.mode === "keys" && previous.node?.key === node?.key) return;
      this.acts.push({ ...spot, verb: "type", args: { text: randomUUID(), mode: "keys" }, secret: true });
    } else if (keys === "space" && node?.checked !== undefined) this.acts.push({ ...spot, verb: "click", args: {} });
    else {
      const aimed = node && isControl(node) && chord.modifiers.length === 0 && characterOf(chord)?.trim() !== keys;
      this.acts.push({ ...spot, node: aimed ? node : undefined, verb: "press", args: { keys } });
    }
  }

  #draftFor(at: TreeNode, before: AppSnapshot): Draft {
    if (this.#draft?.at.node.key !== at.node.key) this.#flush(before);
    this.#draft ??= new Draft(at, before);
    return this.#draft;
  }

  #settleEnter(snapshot: AppSnapshot, reported: string | undefined): void {
    const [draft, entered] = [this.#draft, this.#entered];
    this.#entered = undefined;
    if (!draft || !entered?.text.trim() || (reported === undefined && snapshot.at < entered.time)) return;
    const now = (reported ?? findByKey(snapshot, draft.at.node.key)?.node.value ?? "").replace(/\s/g, "");
    const typed = entered.text.replace(/\s/g, "");
    const lags = reported === undefined && now !== "" && typed.startsWith(now);
    if (!now.includes(typed) && !lags) this.#flush(snapshot, entered.text);
  }

  /** `submitted` is what the field held when Enter was pressed in it. */
  #flush(snapshot: AppSnapshot, submitted?: string): void {
    const draft = this.#draft;
    if (!draft) return;
    this.#draft = undefined;
    const { at, before, initial } = draft;
    const { password, multiline } = at.node;
    // What stands in for a password only has to differ from all other text.
    const text = password ? randomUUID() : (submitted ?? draft.value(snapshot));
    if (text === initial && submitted === undefined) return;
    if (!takesText(at.node)) {
      this.acts.push({ ...at, verb: "set", args: { value: text }, before });
      return;
    }
    const appends = multiline && initial.trim() !== "" && text.startsWith(initial);
    const args: StepArgs = {
      text: appends ? text.slice(initial.length) : text,
      mode: appends ? "append" : multiline ? "replace" : undefined,
      submit: submitted === undefined ? undefined : true,
    };
    this.acts.push({ ...at, verb: "type", args, secret: password, before });
  }
}
