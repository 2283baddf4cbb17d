/** Turns one element into a node: its role in ARIA's words, its name, its flags and its value. */

import type { UiNode } from "../../../../src/protocol/node.ts";
import { FIELDS, NAMED_BY_CONTENT, RANGES, TOGGLES } from "../../../../src/protocol/roles.ts";
import { isBrittle } from "./brittle.ts";
import { choiceOf, replacedCombo } from "./drop-downs.ts";
import type { Element } from "./element.ts";
import { type Item, lineOf, within } from "./item.ts";
import { ariaRole, has, ROLE, UNDESCRIBED } from "./roles.ts";
import { isSheetCell } from "./sheet.ts";
import type { Survey } from "./survey.ts";
import { characterCount, documentUrl, isSecret, readText } from "./text.ts";

/** Colour, file and font choosers, which are as often a part of a dialog as a whole one. */
const CHOOSERS = [9, 19, 22];
const GTK_CLASS = /^(Gtk|Adw)[A-Z]\w*$/;
const ANY_CLASS = /^([A-Z][a-z0-9]+){2,}$/;

function roleOf({ element, parent, look }: Item): string {
  const { role, link } = element;
  const above = parent?.element.role;
  // Java calls each entry of a list a label.
  const entry = role === ROLE.menuItem || role === ROLE.listItem || (role === ROLE.label && above === ROLE.list);
  if (entry && within(parent, (item) => item.element.role === ROLE.combo)) return "option";
  if (above === ROLE.combo && (role === ROLE.menu || role === ROLE.list)) return "listbox";
  // In GTK 3 an item with a submenu and that submenu are one element.
  if (role === ROLE.menu && link.toolkit === "atk" && element.offers("Action")) return "menuitem";
  if (role === ROLE.panel && link.toolkit === "atk" && has(look.states, "modal")) return "dialog";
  if (link.toolkit === "gtk4" && look.name === "GtkTooltipWindow") return "tooltip";
  if (CHOOSERS.includes(role) && parent) return "group";
  if (role === ROLE.label && link.toolkit === "web" && !look.name) return "generic";
  if (role === ROLE.text && link.toolkit === "web" && !has(look.states, "editable")) return "text";
  if (role === ROLE.page && link.toolkit === "atk" && element.offers("Text") && !look.name) return "text";
  return ariaRole(role);
}

/** Qt hands out rich text with its markup, and some apps pad their menu items. */
function plainText(text: string): string {
  return (
    /^\s*<(p|html|qt|b|center|div|span)\b/i.test(text) ? text.replace(/<[^<>]*>/g, " ").replace(/\s+/g, " ") : text
  ).trim();
}

/** GTK 4.8 names a button that has a mnemonic twice over: "_Open Open". */
function withoutMnemonicTwin(name: string): string {
  const plain = name.slice(name.length / 2 + 1);
  return name.includes("_") && name.replace("_", "") === `${plain} ${plain}` ? plain : name;
}

function ownName({ element, look }: Item, role: string): string {
  const { toolkit } = element.link;
  if (toolkit === "qt" && role === "tablist") return "";
  // Qt puts a shortcut after a tab.
  if (toolkit === "qt" && role.startsWith("menu")) return look.name.replace(/\t.*/s, "");
  if (toolkit !== "gtk4" || role === "text") return look.name;
  const stock = role === "tab" || role === "tablist" || (role === "generic" && look.name === "Tab");
  const fromClass = GTK_CLASS.test(look.name) || (!NAMED_BY_CONTENT.has(role) && ANY_CLASS.test(look.name));
  return fromClass || (stock && /^Tab( list)?$/.test(look.name)) ? "" : withoutMnemonicTwin(look.name);
}

/** Java ties a label to a combobox only from the label's side. */
async function labelsFor(element: Element): Promise<Element[]> {
  const own = await element.related("labelledBy");
  if (own.length > 0 || element.link.dialect !== "java") return own;
  const siblings = element.parent?.children ?? [];
  const targets = await Promise.all(siblings.map((sibling) => sibling.related("labelFor")));
  return siblings.filter((_, at) => targets[at]?.includes(element));
}

async function labelOf(element: Element, survey: Survey): Promise<string> {
  const related = await labelsFor(element);
  const looks = await Promise.all(related.map((label) => survey.look(label)));
  // Qt takes a group box for the label of all that is in it.
  const labels = related.map(async (label, at) => {
    if (element.link.toolkit === "qt" && label === element.parent) return "";
    // The label of a GTK 4 menu item has a text and no name.
    const name =
      looks[at]?.name || (label.offers("Text") && !label.offers("EditableText") && (await readText(label))?.text);
    return name && !GTK_CLASS.test(name) ? name : "";
  });
  return (await Promise.all(labels)).filter(Boolean).join(" ");
}

function setFlags(node: UiNode, { element, look: { states }, away, parent }: Item): void {
  const { toolkit } = element.link;
  const tab = node.role === "tab";
  // GTK 4 leaves what is inside a disabled container marked sensitive.
  const inherited =
    toolkit === "gtk4" && within(parent, ({ look }) => has(look.states, "visible") && !has(look.states, "sensitive"));
  if (!(has(states, "sensitive") || has(states, "enabled")) || inherited) node.disabled = true;
  if (away) node.offscreen = true;
  // Qt marks the current tab as focused, and not as selected.
  if (has(states, "focused") && !(tab && toolkit === "qt")) node.focused = true;
  if (tab && toolkit === "qt" && has(states, "focused")) node.selected = true;
  if (has(states, "selected") && !node.role.startsWith("menu")) node.selected = true;
  if (has(states, "invalid")) node.invalid = true;
  if (has(states, "busy")) node.busy = true;
  if (has(states, "default")) node.default = true;
  if (has(states, "expandable")) node.expanded = has(states, "expanded");
  if (toolkit === "web" && node.role.endsWith("dialog") && has(states, "modal")) node.modal = true;
  element.toggles ||= element.link.dialect === "gecko" && has(states, "pressed");
  const toggles = element.toggles || element.role === ROLE.toggle;
  const pressed = has(states, "pressed") && (toolkit === "gtk4" ? !tab : toggles);
  const on = has(states, "checked") || pressed;
  if (on || TOGGLES.has(node.role) || toggles || has(states, "checkable")) {
    node.checked = has(states, "indeterminate") ? "mixed" : on;
  }
}

async function addText(node: UiNode, { element, look: { states } }: Item): Promise<void> {
  if (node.role !== "terminal") node.editable = true;
  if (node.editable && (has(states, "readonly") || !has(states, "editable"))) node.readonly = true;
  if (has(states, "multiline")) node.multiline = true;
  const [secret, count] = await Promise.all([
    element.role === ROLE.password || (!node.multiline && isSecret(element)),
    characterCount(element),
  ]);
  if (secret) {
    node.password = true;
    if (element.role !== ROLE.password && !element.secret) node.maybePassword = true;
    return;
  }
  const read = await readText(element, 0, count);
  if (read) node.value = read.text;
  if (read?.cut) node.valueCut = true;
}

async function addContent(node: UiNode, { element, look }: Item): Promise<void> {
  node.sheetCell = true;
  node.value = look.text ?? (await readText(element))?.text;
  if (has(look.states, "editable")) node.editable = true;
}

async function addNumber(node: UiNode, { element, look }: Item): Promise<void> {
  const settable = node.role === "slider" || node.role === "spinbutton";
  const properties = settable ? ["CurrentValue", "MinimumValue", "MaximumValue"] : ["CurrentValue"];
  const [value, min, max] = await Promise.all(properties.map((name) => element.get<number>("Value", name)));
  if (value !== undefined) node.value = String(Number(value.toPrecision(12)));
  if (min !== undefined && max !== undefined && max > min) node.range = { min, max };
  // Qt's spin button takes text without saying so.
  const takesText = element.link.toolkit === "qt" ? element.offers("EditableText") : has(look.states, "editable");
  if (node.role === "spinbutton" && takesText && !has(look.states, "readonly")) node.editable = true;
  // GTK 3 repeats a slider's number as its description.
  if (node.description && !Number.isNaN(Number(node.description))) delete node.description;
}

/** GTK 3 and Qt name a combobox after its choice. */
async function addChoice(node: UiNode, item: Item, survey: Survey): Promise<void> {
  const { element, look } = item;
  const { toolkit } = element.link;
  if (toolkit === "web" && has(look.states, "editable")) return addText(node, item);
  if (toolkit === "gtk4") return;
  if (toolkit !== "web") node.name = "";
  const [list = element] = toolkit === "web" ? await element.readChildren() : [];
  const chosen = toolkit === "qt" ? undefined : await list.find("Selection.GetSelectedChild", "i", 0);
  node.value = (chosen && (await survey.look(chosen))?.name) ?? (toolkit === "qt" ? look.name : "");
}

async function addActions(node: UiNode, element: Element): Promise<void> {
  // Names with a dot are GTK 4's inner commands, such as clipboard.paste, which no person sees on the element.
  const actions = (await element.actions()).filter(
    (action) => action && !action.includes(".") && action !== "setfocus",
  );
  if (actions.length > 0) node.actions = actions;
  if (!actions.includes("toggle") || element.link.toolkit === "qt") return;
  if (node.role === "button") node.role = "switch";
  if (node.role === "cell" || node.role === "switch") node.checked ??= false;
}

async function addAttributes(node: UiNode, element: Element): Promise<void> {
  const attributes = await element.attributes();
  const placeholder = attributes["placeholder-text"] ?? attributes.placeholder;
  if (placeholder) node.description ??= placeholder;
  if (attributes.id) node.identifier = attributes.id;
}

async function addUrl(node: UiNode, element: Element): Promise<void> {
  const url = await documentUrl(element);
  if (url) node.url = url;
}

async function asDropDown(node: UiNode, button: Element, combo: Element, survey: Survey): Promise<UiNode> {
  const { checked, ...rest } = node;
  const [label, hiddenLabel, value] = await Promise.all([
    labelOf(button, survey),
    labelOf(combo, survey),
    checked ? undefined : choiceOf(button),
  ]);
  const name = node.name || label || hiddenLabel;
  return { ...rest, role: "combobox", name, expanded: checked === true, ...(value ? { value } : { drawnValue: true }) };
}

/** GTK keeps the tooltip of a toolbar's button on the item round it. */
async function addItemTooltip(node: UiNode, item: Item): Promise<void> {
  const holder = lineOf(item)
    .slice(1, 3)
    .find(({ parent }) => parent && ariaRole(parent.element.role) === "toolbar");
  const tooltip = plainText((await holder?.element.get<string>("Accessible", "Description")) ?? "");
  if (tooltip) node.description = tooltip;
}

export async function describe(item: Item, survey: Survey): Promise<UiNode> {
  const { element, look } = item;
  const role = roleOf(item);
  const node: UiNode = { key: element.key, role, name: plainText(ownName(item, role)), children: [] };
  if (look.description.trim() && !UNDESCRIBED.has(role)) node.description = plainText(look.description);
  setFlags(node, item);
  if (node.disabled && item.away === "menu" && (await isBrittle(element.link))) node.maybeEnabled = true;
  if (element.link.toolkit === "qt" && element.row !== undefined && role !== "option") node.opensEditor = true;
  if (element.role === ROLE.fileChooser) node.identifier = "file-chooser";
  // The fields of LibreOffice's status bar, and the pages of a PDF, have a text and no name.
  if (role === "text" && !node.name && (element.role === ROLE.page || item.parent?.element.role === ROLE.statusBar))
    node.name = plainText((await readText(element))?.text ?? "");
  if (role === "generic" || role === "text") return node;
  const combo = role === "button" && (await replacedCombo(element));
  if (combo) return asDropDown(node, element, combo, survey);
  const work: Promise<void>[] = [];
  // A word processor's document has no text of its own: each of its paragraphs is a field.
  const block = (role === "paragraph" || role === "heading") && element.offers("EditableText");
  if (role === "textbox" || role === "terminal" || (block && element.link.toolkit !== "web"))
    work.push(addText(node, item));
  if (isSheetCell(element)) work.push(addContent(node, item));
  if (RANGES.has(role)) work.push(addNumber(node, item));
  if (role === "combobox") work.push(addChoice(node, item, survey));
  if (element.role === ROLE.webDocument) work.push(addUrl(node, element));
  if (element.offers("Action") && element.link.toolkit !== "web") work.push(addActions(node, element));
  if (role === "textbox") work.push(addAttributes(node, element));
  await Promise.all(work);
  const menuItem = element.link.toolkit === "gtk4" && role.startsWith("menuitem");
  if (!node.name && (FIELDS.has(role) || menuItem || node.checked !== undefined))
    node.name = await labelOf(element, survey);
  if (role === "button" && element.link.toolkit === "atk" && !node.name && !node.description)
    await addItemTooltip(node, item);
  return node;
}
