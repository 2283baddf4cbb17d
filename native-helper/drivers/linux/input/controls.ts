/** Accessibility routes for buttons, lists and the like. Each resolves to undefined where the toolkit has none. */
import type { UiNode } from "../../../../src/protocol/node.ts";
import type { Delivery } from "../../driver.ts";
import { isDropDownList } from "../atspi/drop-downs.ts";
import type { Element } from "../atspi/element.ts";
import { ariaRole, has, ROLE } from "../atspi/roles.ts";
import { isSheetCell } from "../atspi/sheet.ts";
import { action, byBus, type Message, message, noting } from "./message.ts";
import { selectInSheet } from "./sheet-selection.ts";

const PRESS = [
  "click",
  "press",
  "toggle",
  "jump",
  "showmenu",
  "open",
  "check",
  "uncheck",
  "select",
  "switch",
  "togglepopup",
];
/** A browser names a click after what it would do. */
const PRESS_IN_PAGE = ["expand", "collapse", "close", "sort", "cycle", "activate", "dodefault", "clickancestor"];
const EXPAND = ["expand or contract", "expand or collapse"];
const ROW_PARTS: ReadonlySet<string> = new Set(["row", "cell", "listitem", "treeitem", "option"]);
/** Other names for the actions that every platform offers. */
const SYNONYMS: Record<string, string[]> = {
  confirm: ["activate"],
  open: ["activate", "showmenu", "jump"],
  increment: ["increase"],
  decrement: ["decrease"],
};

function byAction(press: Message | undefined): Delivery | undefined {
  return press && byBus("accessibility action", press);
}

/** The cell of a table that is read by rows, where the element is one or lies in one. */
export function cellOf(element: Element): Element | undefined {
  return element.lineage().find((at) => at.row !== undefined);
}

/** Leaves this row as the only one selected, as a click does. */
async function selecting(cell: Element): Promise<Message[]> {
  const table = cell.parent as Element;
  // Rows may have moved since the cell was read.
  const index = await cell.ask<number>("Accessible.GetIndexInParent");
  const [row, selected = []] = await Promise.all([
    table.ask<number>("Table.GetRowAtIndex", "i", index ?? -1),
    table.ask<number[]>("Table.GetSelectedRows"),
  ]);
  if (row === undefined || row < 0) return [];
  const others = selected.filter((other) => other !== row);
  const remove = others.map((other) => message(table, "Table.RemoveRowSelection", "i", other));
  return [message(table, "Table.AddRowSelection", "i", row), ...remove];
}

async function selectRow(cell: Element): Promise<Delivery | undefined> {
  const messages = await selecting(cell);
  if (messages.length === 0) return undefined;
  const delivery = byBus("accessibility selection", ...messages);
  return cell.link.toolkit === "qt" ? noting(delivery, { of: "row-not-current" }) : delivery;
}

/** A GTK 4 list view counts rows that it does not show, so a row's index is known only while the view is at its start. */
async function isScrolledView(view: Element): Promise<boolean> {
  const { link, parent: scroller } = view;
  if (link.toolkit !== "gtk4" || scroller?.role !== ROLE.scrollPane) return false;
  const bars = (await scroller.readChildren()).filter((child) => child !== view);
  // The value is on a child of the bar.
  const handles = (await Promise.all(bars.map((bar) => bar.readChildren()))).flat();
  const offsets = handles.map((handle) => handle.get<number>("Value", "CurrentValue"));
  return (await Promise.all(offsets)).some(Boolean);
}

async function selectChild(container: Element | undefined, child: Element): Promise<Delivery | undefined> {
  if (!container?.offers("Selection") || (await isScrolledView(container))) return undefined;
  const index = (await child.parent?.readChildren())?.indexOf(child) ?? -1;
  return index < 0
    ? undefined
    : byBus("accessibility selection", message(container, "Selection.SelectChild", "i", index));
}

export function comboOf(element: Element): Element | undefined {
  return element.lineage().find((at) => at.role === ROLE.combo);
}

/** Activating takes the row that has the table's cursor, whichever cell is asked. */
async function chooseRow(cell: Element): Promise<Delivery | undefined> {
  const press = await action(cell, "activate");
  return press && byBus("accessibility action", message(cell, "Component.GrabFocus"), press);
}

export async function select(element: Element, node?: UiNode): Promise<Delivery | undefined> {
  const { toolkit } = element.link;
  const combo = comboOf(element);
  if (toolkit === "web") return byAction(await action(element, "select", ...PRESS));
  // In Qt and GTK 4 the list of a combobox can be selected in, but that chooses nothing.
  if (combo) return toolkit === "atk" && element.link.dialect !== "java" ? selectChild(combo, element) : undefined;
  if (isSheetCell(element)) return selectInSheet(element, node);
  const cell = cellOf(element);
  // Selecting a row of a drop-down list only highlights it.
  if (cell?.parent && isDropDownList(cell.parent)) return chooseRow(cell);
  // Selecting leaves Qt's current row where it was, and that is the one that most apps then act on.
  if (cell) return toolkit === "qt" ? undefined : selectRow(cell);
  if (element.role === ROLE.tab && toolkit === "qt") return byAction(await action(element, "press"));
  // GTK 4.14 calls a list view's row selectable only once it has been selected.
  const inView = toolkit === "gtk4" && element.link.minor === 14 && element.parent?.parent?.role === ROLE.scrollPane;
  return inView || has(await element.states(), "selectable") ? selectChild(element.parent, element) : undefined;
}

/** Qt leaves a menu open when its item is pressed. One that hangs from the menu bar is closed by showing it again. */
async function pressInQtMenu(item: Element, press: Message | undefined): Promise<Delivery | undefined> {
  const line = item.lineage();
  const owners = line.flatMap((at, index) => (at.role === ROLE.popupMenu ? [line[index + 1]] : []));
  if (!press || owners.some((owner) => owner?.role !== ROLE.menuItem)) return undefined;
  const closing = await Promise.all(
    owners.map(async (owner) => {
      const open = owner?.children?.[0] && has(await owner.children[0].states(), "showing");
      return (open && (await action(owner, "showmenu"))) || [];
    }),
  );
  return byBus("accessibility action", ...closing.flat(), press);
}

/** The action "toggle" of a box in a table leaves the box as it is: in GTK 3 it opens the row, and in Qt it selects it. */
function isTickCell(element: Element, { checked, opensEditor }: UiNode): boolean {
  const { toolkit, dialect } = element.link;
  if (toolkit === "qt") return opensEditor === true;
  return toolkit === "atk" && !dialect && checked !== undefined && element.role === ROLE.cell;
}

/** The action of a GTK 3 menu only ever opens it. One of the bar is closed by letting go of the bar's selection. */
function closeMenu({ parent: bar }: Element): Delivery | undefined {
  return bar?.role === ROLE.menuBar
    ? byBus("accessibility selection", message(bar, "Selection.ClearSelection"))
    : undefined;
}

export async function click(element: Element, node: UiNode): Promise<Delivery | undefined> {
  const { toolkit } = element.link;
  if (isSheetCell(element)) return select(element, node);
  // Clicking a field means putting the caret there, which no action does.
  if (node.editable || node.role === "slider" || node.role === "terminal") return undefined;
  if (toolkit === "web") return byAction(await action(element, ...PRESS, ...PRESS_IN_PAGE));
  const ticks = node.checked !== undefined && node.role !== "row";
  if (node.role === "tab" || (ROW_PARTS.has(node.role) && !ticks)) return select(element);
  if (isTickCell(element, node)) return undefined;
  // Only the pointer can choose from the list of these, and an open list holds the user's keyboard.
  if (toolkit === "gtk4" && comboOf(element)) return undefined;
  if (element.link.dialect === "java" && comboOf(element) && element.role !== ROLE.combo) return undefined;
  if (element.role === ROLE.menu && node.expanded) return closeMenu(element);
  const own = await action(element, ...PRESS, ...(node.expanded === undefined ? [] : ["activate"]));
  const inOpenMenu = toolkit === "qt" && element.parent?.role === ROLE.popupMenu && !node.offscreen;
  if (inOpenMenu && node.expanded === undefined) return pressInQtMenu(element, own);
  if (own || !["text", "image", "generic"].includes(node.role)) return byAction(own);
  // A click on a label goes to the control that it lies in.
  const holder = element
    .lineage()
    .slice(1, 4)
    .find((at) => ariaRole(at.role) !== "generic");
  const role = holder ? ariaRole(holder.role) : "";
  if (holder && (role === "tab" ? toolkit === "gtk4" : ROW_PARTS.has(role))) return select(holder);
  return holder && role === "button" ? byAction(await action(holder, ...PRESS)) : undefined;
}

/** What a double click or Enter does to a row. */
export async function activate(element: Element): Promise<Delivery | undefined> {
  const press = await action(element, "activate");
  const cell = cellOf(element);
  if (!press || !cell?.parent) return byAction(press);
  // Handlers of an activated row often act on the selection.
  return byBus("accessibility action", ...(await selecting(cell)), press);
}

async function expand(element: Element, node: UiNode): Promise<Delivery | undefined> {
  const cells = node.role === "row" ? node.children.flatMap(({ key }) => element.link.known(key) ?? []) : [];
  for (const cell of cells) {
    if (has(await cell.states(), "expandable")) return byAction(await action(cell, ...EXPAND));
  }
  return cellOf(element) ? undefined : (byAction(await action(element, ...EXPAND)) ?? click(element, node));
}

export async function act(element: Element, node: UiNode, name: string): Promise<Delivery | undefined> {
  const cell = comboOf(element) ? undefined : cellOf(element);
  if (name === "toggle" && node.checked !== undefined && isTickCell(element, node)) return undefined;
  if (name === "select" && cell) return selectRow(cell);
  if (name === "select" || name === "pick")
    return (await select(element, node)) ?? (name === "pick" ? click(element, node) : undefined);
  if (name === "expand" || name === "collapse")
    return node.expanded === (name === "expand") ? undefined : expand(element, node);
  if (name === "open" && cellOf(element)) return activate(element);
  return name.includes(".") ? undefined : byAction(await action(element, name, ...(SYNONYMS[name] ?? [])));
}
