/** Reads the accessibility tree that `idb ui describe-all --nested` and `axe describe-ui` both print. */

import * as z from "zod";
import { Problem } from "../../../src/protocol/errors.ts";
import { LIMITS } from "../../../src/protocol/limits.ts";
import { centre, contains, type Rect } from "../../../src/protocol/node.ts";
import { SWITCHES } from "../../../src/protocol/roles.ts";
import { blankSketch, conceal, guestApp, rootSketch, type Screen, type Sketch } from "../common/phone/phone.ts";
import { sketches } from "../common/phone/screens.ts";
import type { Trait } from "../driver.ts";
import { parseOutput } from "./simctl.ts";

const text = z.string().nullish();
const Element = z.object({
  type: text,
  role: text,
  subrole: text,
  AXLabel: text,
  AXValue: z.union([z.string(), z.number(), z.boolean()]).nullish(),
  AXUniqueId: text,
  title: text,
  help: text,
  pid: z.number().nullish(),
  enabled: z.boolean().nullish(),
  frame: z.object({ x: z.number(), y: z.number(), width: z.number(), height: z.number() }),
  get children() {
    return z.array(Element).nullish();
  },
});
type Element = z.infer<typeof Element>;

// biome-ignore format: a table
/** By subrole, else by type, without the AX. */
const ROLES = new Map(Object.entries({
  Button: "button", Link: "link", Heading: "heading", StaticText: "text", Image: "img",
  TextField: "textbox", SecureTextField: "textbox", TextArea: "textbox", TextView: "textbox", SearchField: "searchbox",
  CheckBox: "checkbox", Switch: "switch", Toggle: "switch", RadioButton: "radio", TabButton: "tab", TabGroup: "tablist",
  Slider: "slider", PopUpButton: "button", ProgressIndicator: "progressbar", Cell: "listitem", Table: "list",
  List: "list", Toolbar: "toolbar", Alert: "alertdialog", Sheet: "dialog", MenuItem: "menuitem",
}));
const TAPPABLE = /^(button|link|textbox|searchbox|checkbox|switch|radio|tab|listitem|menuitem)$/;
const TRAITS = new Map<string, Trait>([
  ["Settings", "settings"],
  ["Passwords", "secrets"],
]);
/** The width of a UISwitch, in points. */
const SWITCH = 51;
/** In points. No tab bar or navigation bar is higher. */
const BAR_HEIGHT = 110;

function convert(element: Element, area: Rect, depth: number): Sketch {
  const kinds = [element.subrole, element.type, element.role].map((name) => name?.replace(/^AX/, "") ?? "");
  const node = blankSketch(kinds.join(" "), element.frame);
  const children = element.children ?? [];
  if (depth < LIMITS.depth) node.children = children.map((child) => convert(child, area, depth + 1));
  else if (children.length > 0) node.more = node.unsearched = true;
  node.name = element.AXLabel || element.title || "";
  const unknown = !node.name ? "generic" : children.length > 0 ? "group" : "text";
  node.role = kinds.map((kind) => ROLES.get(kind)).find(Boolean) ?? unknown;
  node.tappable = TAPPABLE.test(node.role);
  if (element.AXUniqueId) node.identifier = element.AXUniqueId;
  if (element.help) node.description = element.help;
  if (element.enabled === false) node.disabled = true;
  const value = String(element.AXValue ?? "");
  const on = value === "1" || value === "true";
  if (node.role === "textbox" || node.role === "searchbox") {
    node.editable = true;
    node.value = value;
    if (kinds.includes("TextArea") || kinds.includes("TextView")) node.multiline = true;
    // Some toolkits mask a field without calling it secure.
    if (kinds.includes("SecureTextField") || value.startsWith("••")) conceal(node);
  } else if (SWITCHES.has(node.role)) node.checked = on;
  else if (node.role === "tab" && on) node.selected = true;
  else if (node.role !== "tab" && value) node.value = value;
  if (node.role === "switch" && node.bounds.width > SWITCH * 2) {
    // A labelled switch is reported as its whole row, with the switch last. A stretched bare one is drawn first.
    const { x, width } = node.bounds;
    node.grip = { ...node.bounds, x: node.name ? x + width - SWITCH - 10 : x, width: SWITCH };
  }
  if (!contains(area, centre(node.bounds)) && node.children.every((child) => child.offscreen)) node.offscreen = true;
  return node;
}

/** A simulator's apps are known only by the name that they show. */
export function screenOf(name: string, area: Rect, children: Sketch[]): Screen {
  const trait = TRAITS.get(name);
  const root = rootSketch(name, area, children);
  return { guest: guestApp(name, trait ? [trait] : []), area, scope: name, root };
}

/** The groups with no children that span the screen near its top or its bottom. */
export function emptyBars({ root, area }: Screen): Sketch[] {
  return sketches(root).filter(({ kind, children, bounds: { y, width, height } }) => {
    const atEdge = y < BAR_HEIGHT || y + height > area.height - BAR_HEIGHT / 2;
    return (
      /Group|TabBar|NavigationBar|Toolbar/.test(kind) &&
      children.length === 0 &&
      width >= area.width * 0.9 &&
      height <= BAR_HEIGHT &&
      atEdge
    );
  });
}

export function parseElement(json: string, tool: string, area: Rect): Sketch {
  return convert(parseOutput(Element, json, tool), area, 1);
}

export function parseTree(json: string, tool: string): Screen {
  const [app] = parseOutput(z.array(Element), json, tool);
  if (!app?.frame.width) {
    throw new Problem("unavailable", `${tool} found no app on the simulator's screen`, {
      next: "It may still be starting. Try again, or take a screenshot.",
    });
  }
  const area = { ...app.frame, x: 0, y: 0 };
  const children = (app.children ?? []).map((child) => convert(child, area, 1));
  // The home screen's name is a space.
  return { ...screenOf(app.AXLabel?.trim() || "SpringBoard", area, children), pid: app.pid ?? undefined };
}
