/** Every role that a node may have, and the groups of them that mean the same in all drivers. */

function roles(list: string, ...groups: ReadonlySet<string>[]): ReadonlySet<string> {
  return new Set([...list.split(/\s+/).filter(Boolean), ...groups.flatMap((group) => [...group])]);
}

/** ARIA's roles, and `window`, `document`, `iframe`, `text`, `terminal`, `canvas` and `calendar`. */
export const ROLES = roles(`
  alert alertdialog application article banner blockquote button calendar canvas caption cell checkbox code columnheader
  combobox complementary contentinfo definition dialog document feed figure form generic grid gridcell group heading
  iframe image img link list listbox listitem log main math menu menubar menuitem menuitemcheckbox menuitemradio meter
  navigation note option paragraph progressbar radio radiogroup region row rowgroup rowheader scrollbar search searchbox
  separator slider spinbutton status switch tab table tablist tabpanel term terminal text textbox timer toolbar tooltip
  tree treegrid treeitem window`);

const MENU_ITEMS = roles("menuitem menuitemcheckbox menuitemradio");
export const MENU_PARTS = roles("menu", MENU_ITEMS);
/** Pressing one gives a command. */
export const BUTTONS = roles("button link", MENU_ITEMS);
/** They stand alone, and are on or off. */
export const SWITCHES = roles("checkbox switch radio");
export const TOGGLES = roles("menuitemcheckbox menuitemradio", SWITCHES);
/** They hold a value that a person enters. */
export const FIELDS = roles("textbox searchbox combobox spinbutton slider");
export const RANGES = roles("meter progressbar slider spinbutton");
export const CONTROLS = roles("tab option treeitem listbox terminal", BUTTONS, TOGGLES, FIELDS);
/** They do the same wherever they are hit. */
export const WHOLE_TARGETS = roles("tab", BUTTONS, SWITCHES);
export const IMAGES = roles("image img");
/** They may act as soon as they are pressed. Apps make buttons of plain boxes, pictures and text too. */
export const PRESSABLE = roles("switch option generic text", BUTTONS, IMAGES);
/** They are pressed on their label. A field's label is beside it. */
export const PRESSED_ON_LABEL = roles("button link tab menuitem option listitem treeitem cell heading text", SWITCHES);

export const DIALOGS = roles("dialog alertdialog");
/** The parts of a page that lie around its content. */
export const PAGE_MARGINS = roles("banner navigation complementary contentinfo");
/** They may show a page, and then have its `url`. */
export const PAGE_HOLDERS = roles("window document iframe");
export const TABLES = roles("table grid treegrid");
export const DATA_CELLS = roles("cell gridcell");
export const CELLS = roles("columnheader rowheader", DATA_CELLS);
/** What is in one is about one thing. */
export const ROWS = roles("row listitem");
/** One of many alike, told apart by its text. */
export const ITEMS = roles("treeitem option article", ROWS);
/** Their state is whether they are selected. */
export const SELECTABLE = roles("tab option treeitem", ROWS);
/** `set` chooses one of their `OPTIONS`. */
export const CHOOSERS = roles("combobox listbox radiogroup tablist list");
export const OPTIONS = roles("option menuitem menuitemradio radio tab listitem cell treeitem");
/** What opening a combobox brings up. */
export const DROP_DOWN_PARTS = roles("listbox option menu tree");

/** Their name is the text inside them. */
export const NAMED_BY_CONTENT = roles("heading option tab term tooltip treeitem", BUTTONS, TOGGLES, CELLS);
/** A target may call one by any text that it holds. */
export const FOUND_BY_CONTENT = roles("treeitem article status alert tooltip", ROWS, DATA_CELLS);
/** Their text reports, and says nothing of what the controls after it belong to. */
export const LIVE_REGIONS = roles("status alert log timer progressbar tooltip");
/** They say nothing without a name or a value. */
export const MUTE = roles("generic group text separator paragraph rowgroup tabpanel none", IMAGES);

/** For a role in a target, the others that an agent cannot be expected to tell from it. */
export const ROLE_KIN: ReadonlyMap<string, ReadonlySet<string>> = new Map([
  ["dialog", DIALOGS],
  ["textbox", roles("textbox searchbox")],
  ["menuitem", MENU_ITEMS],
  ["cell", DATA_CELLS],
  ["table", TABLES],
  ["image", IMAGES],
  ["img", IMAGES],
]);
