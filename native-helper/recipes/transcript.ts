/** Turns the user's clicks and keys into the verbs that would have done the same. */
import { randomUUID } from "node:crypto";
import { type Chord, formatKeys } from "../../src/protocol/keys.ts";
import { contains, type Point, type UiNode, walk } from "../../src/protocol/node.ts";
import { whole } from "../../src/protocol/rect.ts";
import type { UserInput } from "../drivers/driver.ts";
import { isControl } from "../engine/match.ts";
import { findByKey, type Located, type Scene } from "../engine/scene.ts";
import type { View } from "../engine/view.ts";
import { characterOf, Draft, edits } from "./draft.ts";
import type { StepArgs } from "./step.ts";
import { menuTarget } from "./template.ts";

const MENU_PART = /^menu(?:item.*)?$/;
const ITEM = /^(?:option|menuitem|listitem|treeitem|cell|text)$/;

/** Where an input went. `before` is the last reading from before it. */
interface Spot {
  view: View;
  node?: UiNode;
  before: Scene;
}

export interface Act extends Spot {
  verb: "click" | "drag" | "type" | "set" | "press";
  args: StepArgs;
  secret?: boolean;
  /** What a drag ended on. */
  goal?: UiNode;
}

/** Input that has a window. */
export type Placed = Extract<UserInput, { window: string }>;

export const SCROLLING =
  "not recorded: scrolling. A step finds its element by itself, but one that goes by position may land elsewhere";
const ODD_DRAG = "not recorded: a drag that left its window, or was made with a modifier or another button";

/** The smallest element at a point, or the control that it is a part of. */
function elementAt(view: View, point: Point): UiNode | undefined {
  const area = ({ bounds }: UiNode): number => (bounds ? bounds.width * bounds.height : 0);
  const [hit] = [...walk(view.modal() ?? view.root)]
    .filter((node) => node !== view.root && node.bounds && !node.offscreen && contains(node.bounds, point))
    .reverse()
    .sort((a, b) => area(a) - area(b));
  return hit && (view.line(hit).slice(0, 3).find(isControl) ?? hit);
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
  #focus: Located | undefined;

  /** The field that the next key goes to, unless another window has come up. */
  get focus(): Located | undefined {
    return this.#focus;
  }

  /** `view` is the input's window in `before` or, if it is new, since. `focused` is a key in it. */
  hear(input: Placed, time: number, before: Scene, view: View, focused: string | undefined): void {
    this.#settleEnter(before, input.kind === "edit" ? input.value : undefined);
    if (input.kind === "menu") {
      this.#flush(before);
      this.#keepOpener();
      this.acts.push({ view, before, verb: "click", args: { target: menuTarget(input.path) } });
      return;
    }
    if (input.kind === "click" || input.kind === "drag") {
      const spot = { view, before, node: view.get(input.key ?? "") ?? elementAt(view, input.point) };
      if (input.kind === "click") this.#click(input, spot);
      else this.#drag(input, spot);
      return;
    }
    const node =
      view.get(input.key ?? this.#focus?.node.key ?? "") ?? (input.key ? undefined : view.get(focused ?? ""));
    if (input.kind === "key") this.#key(input.chord, time, { view, before, node });
    else if (node) {
      this.#opener = undefined;
      this.#draftFor({ node, view }, before).report(input.value);
    }
  }

  finish(scene: Scene): void {
    this.#settleEnter(scene, undefined);
    this.#flush(scene);
  }

  #click({ point, button, count, modifiers }: UserInput & { kind: "click" }, spot: Spot): void {
    const { node, view, before } = spot;
    const isLeft = button === "left";
    const args = {
      target: pointTarget(point),
      button: isLeft ? undefined : button,
      modifiers: modifiers.length > 0 ? modifiers : undefined,
    };
    const act: Act = { ...spot, verb: "click", args };
    this.#pressed = act;
    this.#focus = node && takesText(node) ? { node, view } : undefined;
    if (isLeft && node && node.key === this.#draft?.at.node.key) return;
    this.#flush(before);
    if (isLeft && node && this.#chooses(act, node)) return;
    this.#keepOpener();
    const previous = this.acts.at(-1);
    // Two quick presses of a button are two presses, and only elsewhere a double click.
    const doubles = count > 1 && (!node || !isControl(node) || ITEM.test(node.role));
    if (!isLeft) this.acts.push(act);
    else if (node?.role === "slider") this.#draftFor({ node, view }, before);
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
    const { view, node, args } = pressed;
    const { bounds } = view.window;
    this.acts.pop();
    if (node?.role === "scrollbar") this.gaps.add(SCROLLING);
    else if (args.button || args.modifiers || (bounds && !contains(whole(bounds), input.point)))
      this.gaps.add(ODD_DRAG);
    else {
      // A replay finds both ends before anything has moved.
      const goal = view.get(input.key ?? "") ?? elementAt(view, input.point);
      const to = pointTarget(input.point);
      this.acts.push({ ...pressed, verb: "drag", args: { ...args, to }, goal: goal === node ? undefined : goal });
    }
  }

  /** Takes a click that is a part of choosing from a menu bar or from an open list, and says whether it was. */
  #chooses(act: Act, node: UiNode): boolean {
    const opener = this.#opener;
    const name = [...walk(node)].find((each) => each.name)?.name.trim();
    if (!name) return false;
    const inMenu = MENU_PART.test(node.role);
    const above = act.view.parent(node)?.role === "menubar" ? [] : opener?.menus;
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
    const { node, view, before } = spot;
    const isEnter = formatKeys([chord]) === "enter";
    const isTab = /^(?:shift\+)?tab$/.test(formatKeys([chord]));
    const chooser = this.#opener && !this.#opener.menus ? this.#opener.act : holdsChoice(node) ? spot : undefined;
    if (chooser?.node && !isTab) {
      this.#opener = undefined;
      this.#draftFor({ node: chooser.node, view: chooser.view }, before);
      return;
    }
    this.#keepOpener();
    this.#focus = undefined;
    if (node && takesText(node) && (isEnter || edits(chord, node))) {
      const draft = this.#draftFor({ node, view }, before);
      if (isEnter && !node.multiline) this.#flush(before, draft.value(before));
      else {
        if (isEnter) this.#entered = { text: draft.value(before), time };
        draft.press(chord, time);
        this.#focus = { node, view };
      }
      return;
    }
    this.#flush(before);
    // Each step names its element, so moving the focus is no step.
    if (!isTab) this.#press(chord, spot);
  }

  #press(chord: Chord, spot: Spot): void {
    const { node, view } = spot;
    const keys = formatKeys([chord]);
    // A page says for certain where its focus is. Elsewhere, text that goes nowhere known may be a password.
    const blind = node ? node.role === "terminal" || node.role === "canvas" : view.window.kind !== "tab";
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

  #draftFor(at: Located, before: Scene): Draft {
    if (this.#draft?.at.node.key !== at.node.key) this.#flush(before);
    this.#draft ??= new Draft(at, before);
    return this.#draft;
  }

  #settleEnter(scene: Scene, reported: string | undefined): void {
    const [draft, entered] = [this.#draft, this.#entered];
    this.#entered = undefined;
    if (!draft || !entered?.text.trim() || (reported === undefined && scene.at < entered.time)) return;
    const now = (reported ?? findByKey(scene, draft.at.node.key)?.node.value ?? "").replace(/\s/g, "");
    const typed = entered.text.replace(/\s/g, "");
    const lags = reported === undefined && now !== "" && typed.startsWith(now);
    if (!now.includes(typed) && !lags) this.#flush(scene, entered.text);
  }

  /** `submitted` is what the field held when Enter was pressed in it. */
  #flush(scene: Scene, submitted?: string): void {
    const draft = this.#draft;
    if (!draft) return;
    this.#draft = undefined;
    const { at, before, initial } = draft;
    const { password, multiline } = at.node;
    // What stands in for a password only has to differ from all other text.
    const text = password ? randomUUID() : (submitted ?? draft.value(scene));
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
