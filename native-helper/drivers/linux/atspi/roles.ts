/** The AT-SPI roles that the driver treats in a way of their own. The numbers are those of `AtspiRole`. */
// biome-ignore format: a table
export const ROLE = {
  combo: 11, fileChooser: 19, filler: 20, innerFrame: 28, label: 29, list: 31, listItem: 32, menu: 33, menuBar: 34, menuItem: 35,
  tab: 37, panel: 39, password: 40, popupMenu: 41, rootPane: 46, scrollBar: 48, scrollPane: 49, statusBar: 54,
  table: 55, cell: 56, text: 61, toggle: 62, viewport: 68, window: 69, page: 84, webDocument: 95,
} as const;

// biome-ignore format: a table
const WORDS: Record<string, number[]> = {
  alert: [2, 101, 102], article: [109], blockquote: [105], button: [43, 62, 129], calendar: [5], canvas: [6, 18],
  cell: [56], checkbox: [7], columnheader: [10, 57], combobox: [11], definition: [108, 123], dialog: [9, 16, 19, 22],
  document: [82, 92, 93, 94, 95, 96], form: [87], group: [99], heading: [83], image: [3, 26, 27, 80, 100], link: [88],
  list: [31, 121], listbox: [98], listitem: [32], log: [111], math: [113], menu: [33, 41], menubar: [34],
  menuitem: [35, 59], menuitemcheckbox: [8], menuitemradio: [45], meter: [103], note: [97, 124], paragraph: [73],
  progressbar: [42], radio: [44], region: [110], row: [90], rowheader: [47, 58], scrollbar: [48], separator: [50],
  slider: [15, 51], spinbutton: [52], status: [54], switch: [130], tab: [37], table: [55], tablist: [38], term: [122],
  terminal: [60], text: [1, 29, 81, 116], textbox: [12, 40, 61, 77, 79], timer: [115], toolbar: [63], tooltip: [64],
  tree: [65], treegrid: [66], treeitem: [91],
};

const BY_NUMBER = new Map(Object.entries(WORDS).flatMap(([word, roles]) => roles.map((role) => [role, word] as const)));

export function ariaRole(role: number): string {
  return BY_NUMBER.get(role) ?? "generic";
}

/** The bit of each state, as in `AtspiStateType`. */
// biome-ignore format: a table
const STATE = {
  active: 1, busy: 3, checked: 4, defunct: 6, editable: 7, enabled: 8, expandable: 9, expanded: 10, focusable: 11, focused: 12,
  horizontal: 14, iconified: 15, modal: 16, multiline: 17, pressed: 20, selectable: 22, selected: 23, sensitive: 24,
  showing: 25, vertical: 29, visible: 30, managesDescendants: 31, indeterminate: 32, invalid: 36, default: 39,
  checkable: 41, readonly: 43,
} as const;

export type States = readonly number[];

export function has(states: States, state: keyof typeof STATE): boolean {
  const bit = STATE[state];
  return (((states[bit >> 5] ?? 0) >>> (bit & 31)) & 1) === 1;
}

/** Roles whose description is not worth a call. */
export const UNDESCRIBED: ReadonlySet<string> = new Set([
  "cell",
  "columnheader",
  "generic",
  "option",
  "separator",
  "text",
]);
