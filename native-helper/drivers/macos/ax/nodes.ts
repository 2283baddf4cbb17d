/** From an element's attributes to a node. */

import { LIMITS } from "../../../../src/protocol/limits.ts";
import type { UiNode } from "../../../../src/protocol/node.ts";
import { SWITCHES } from "../../../../src/protocol/roles.ts";
import { type Attributes, FRAME, flagOf, numberOf, textOf } from "./attributes.ts";

// biome-ignore format: a table
export const NODE_ATTRIBUTES = [
  "AXRole", "AXSubrole", "AXTitle", "AXDescription", "AXValue", "AXHelp", "AXPlaceholderValue", "AXTitleUIElement",
  "AXIdentifier", "AXDOMIdentifier", "AXURL", "AXEnabled", "AXFocused", "AXSelected", "AXExpanded", "AXDisclosing",
  "AXMinValue", "AXMaxValue", "AXMenuItemMarkChar", "AXElementBusy", "AXInvalid", "AXModal", "AXIndex", ...FRAME,
];

// biome-ignore format: a table
const ROLES = new Map(Object.entries({
  AXWindow: "window", AXSheet: "dialog", AXPopover: "dialog", AXDrawer: "complementary", AXHelpTag: "tooltip",
  AXButton: "button", AXMenuButton: "button", AXDisclosureTriangle: "button", AXColorWell: "button", AXDockItem: "button",
  AXCheckBox: "checkbox", AXRadioButton: "radio", AXRadioGroup: "radiogroup", AXTabGroup: "tablist",
  AXPopUpButton: "combobox", AXComboBox: "combobox", AXTextField: "textbox", AXTextArea: "textbox",
  AXSecureTextField: "textbox", AXDateField: "textbox", AXTimeField: "textbox", AXDateTimeArea: "textbox",
  AXStaticText: "text", AXHeading: "heading", AXLink: "link", AXImage: "img", AXWebArea: "document",
  AXSlider: "slider", AXIncrementor: "spinbutton", AXProgressIndicator: "progressbar", AXBusyIndicator: "progressbar",
  AXLevelIndicator: "meter", AXRelevanceIndicator: "meter", AXSplitter: "separator", AXToolbar: "toolbar",
  AXMenuBar: "menubar", AXMenu: "menu", AXMenuBarItem: "menuitem", AXMenuItem: "menuitem",
  AXTable: "table", AXOutline: "tree", AXGrid: "grid", AXList: "list", AXRow: "row", AXCell: "cell",
}));

// biome-ignore format: a table
const SUBROLES = new Map(Object.entries({
  AXDialog: "dialog", AXSystemDialog: "dialog", AXApplicationDialog: "dialog", AXApplicationAlertDialog: "alertdialog",
  AXSwitch: "switch", AXTabButton: "tab", AXTabPanel: "tabpanel", AXSearchField: "searchbox", AXSortButton: "columnheader",
  AXApplicationAlert: "alert", AXApplicationStatus: "status", AXApplicationLog: "log", AXApplicationTimer: "timer",
  AXLandmarkMain: "main", AXLandmarkNavigation: "navigation", AXLandmarkBanner: "banner", AXLandmarkSearch: "search",
  AXLandmarkRegion: "region", AXLandmarkContentInfo: "contentinfo", AXLandmarkComplementary: "complementary",
  AXDocumentArticle: "article", AXUserInterfaceTooltip: "tooltip",
}));

// biome-ignore format: a table
const UNTITLED = new Map(Object.entries({
  AXCloseButton: "Close", AXMinimizeButton: "Minimize", AXZoomButton: "Zoom", AXFullScreenButton: "Full Screen",
  AXIncrementArrow: "Increment", AXDecrementArrow: "Decrement",
}));

export const FIELDS = new Set(["AXTextField", "AXTextArea", "AXSecureTextField", "AXComboBox"]);
const RANGES = new Set(["slider", "spinbutton", "progressbar", "meter"]);

export interface Surroundings {
  parentRole?: string;
  /** Inside web content. */
  web?: boolean;
  /** The app is a terminal. */
  terminal?: boolean;
}

export function isField(attributes: Attributes): boolean {
  return FIELDS.has(textOf(attributes.AXRole));
}

export function isPassword({ AXRole, AXSubrole }: Attributes): boolean {
  return AXRole === "AXSecureTextField" || AXSubrole === "AXSecureTextField";
}

function roleOf(attributes: Attributes, { parentRole, web, terminal }: Surroundings): string {
  const role = textOf(attributes.AXRole);
  if (role === "AXTextArea" && terminal) return "terminal";
  if (role === "AXWebArea" && web) return "iframe";
  if (role === "AXRadioButton" && parentRole === "AXTabGroup") return "tab";
  if (role === "AXGroup" && parentRole === "AXList") return "listitem";
  if (
    role === "AXMenuItem" &&
    !attributes.AXTitle &&
    !attributes.AXDescription &&
    flagOf(attributes.AXEnabled) === false
  ) {
    return "separator";
  }
  const named = role === "AXGroup" && (attributes.AXTitle || attributes.AXDescription);
  return SUBROLES.get(textOf(attributes.AXSubrole)) ?? ROLES.get(role) ?? (named ? "group" : "generic");
}

function valueText(value: unknown): string | undefined {
  if (value instanceof Date) return Number.isNaN(value.getTime()) ? undefined : value.toISOString();
  // Sliders hold 32-bit floats, whose widening adds digits that nobody set.
  if (typeof value === "number")
    return String(Math.fround(value) === value && value % 1 !== 0 ? Number(value.toPrecision(7)) : value);
  return typeof value === "string" ? value : undefined;
}

function addValue(node: UiNode, attributes: Attributes): void {
  const { AXValue, AXRole } = attributes;
  const value = valueText(AXValue);
  if (isPassword(attributes)) node.password = true;
  else if (SWITCHES.has(node.role)) node.checked = AXValue === 2 ? "mixed" : flagOf(AXValue) === true;
  else if (AXRole === "AXDisclosureTriangle") node.expanded = flagOf(AXValue) === true;
  else if (node.role === "tab") node.selected = flagOf(AXValue) || undefined;
  else if (node.role === "text" && (!node.name || node.name === value)) node.name = value ?? "";
  else if (isField(attributes)) node.value = value ?? "";
  else if (value && node.role !== "heading" && node.role !== "separator") node.value = value;
  if (node.value && node.value.length > LIMITS.text) {
    node.value = node.value.slice(0, LIMITS.text);
    node.valueCut = true;
  }
  // What could not be read must not pass for an empty field.
  if (node.value === "" && attributes.failed?.includes("AXValue")) node.valueCut = true;
  const [min, max] = [numberOf(attributes.AXMinValue), numberOf(attributes.AXMaxValue)];
  if (RANGES.has(node.role) && min !== undefined && max !== undefined && max > min) node.range = { min, max };
}

function addStates(node: UiNode, attributes: Attributes): void {
  const { AXRole, AXInvalid } = attributes;
  // AppKit calls containers and labels disabled that merely take no input themselves, such as Finder's desktop.
  const inert = node.role === "generic" || node.role === "text" || node.role === "separator";
  if (flagOf(attributes.AXEnabled) === false && !inert) node.disabled = true;
  if (flagOf(attributes.AXFocused)) node.focused = true;
  if (flagOf(attributes.AXSelected)) node.selected = true;
  if (flagOf(attributes.AXElementBusy) || AXRole === "AXBusyIndicator") node.busy = true;
  if (AXRole === "AXSheet" || (flagOf(attributes.AXModal) && AXRole !== "AXWindow")) node.modal = true;
  if (typeof AXInvalid === "string" && AXInvalid !== "" && AXInvalid !== "false") node.invalid = true;
  if (attributes.AXMenuItemMarkChar) node.checked = attributes.AXMenuItemMarkChar === "-" ? "mixed" : true;
  // Web engines answer false for every element, and AppKit for every row, whether it can open or not.
  const expanded = flagOf(attributes.AXExpanded) ?? flagOf(attributes.AXDisclosing);
  if (expanded || (expanded === false && node.role === "combobox")) node.expanded = expanded;
  if (isField(attributes) || node.role === "textbox") node.editable = true;
  if (AXRole === "AXTextArea") node.multiline = true;
}

export function toNode(key: string, attributes: Attributes, surroundings: Surroundings): UiNode {
  const role = roleOf(attributes, surroundings);
  const title = textOf(attributes.AXTitle);
  const label = textOf(attributes.AXDescription);
  const name = title || label || UNTITLED.get(textOf(attributes.AXSubrole)) || "";
  const node: UiNode = { key, role, name, children: [] };
  const description = [label, textOf(attributes.AXPlaceholderValue), textOf(attributes.AXHelp)].find(
    (text) => text && text !== name,
  );
  if (description) node.description = description;
  // AppKit numbers the views of a nib as `_NS:12`, which changes from build to build.
  const identifier = textOf(attributes.AXDOMIdentifier) || textOf(attributes.AXIdentifier);
  if (identifier && !identifier.startsWith("_NS:")) node.identifier = identifier;
  if (attributes.AXURL && (role === "link" || role === "document" || role === "iframe"))
    node.url = textOf(attributes.AXURL);
  addValue(node, attributes);
  addStates(node, attributes);
  return node;
}
