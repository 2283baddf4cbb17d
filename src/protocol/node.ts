export interface Point {
  x: number;
  y: number;
}

export interface Rect extends Point {
  width: number;
  height: number;
}

/**
 * One element of a window. Roles use ARIA's words, plus `window`, `document`, `iframe`, `text` for static text,
 * `terminal`, `canvas`, and `generic` for a container with no meaning. A flag that does not hold is left out.
 */
export interface UiNode {
  /** The driver's name for this element: stable while it lives, unique in its app, never given to another. */
  key: string;
  role: string;
  name: string;
  /** The whole text of a field, the number of a slider, the choice of a combobox. Never set on a password. */
  value?: string;
  /** The value is longer than `LIMITS.text`, and only its start is here. */
  valueCut?: true;
  /** It has a value that the app only draws. */
  drawnValue?: true;
  /** A tooltip, a placeholder or help text. */
  description?: string;
  /** The text of the label that a page ties to a control, where that is not the control's name. */
  label?: string;
  /** The developer's id: AXIdentifier, a DOM id, a resource id. */
  identifier?: string;
  /** What the app calls the icon of a control that has no name: a class, a file or a symbol. */
  icon?: string;
  /** The key that presses it with a modifier, where the app says so. */
  accessKey?: string;
  /** What a `document` or an `iframe` shows, or where a `link` leads. */
  url?: string;
  disabled?: true;
  /** With `disabled`: the app updates that only as the item's menu opens, so a `menu:` path opens it to find out. */
  maybeEnabled?: true;
  /** Takes text. With `readonly` it is a field that a person could not change now. */
  editable?: true;
  readonly?: true;
  multiline?: true;
  password?: true;
  /** With `password`: this read could not tell, so it counts as one only until the next. */
  maybePassword?: true;
  /** A password field that shows its text on the screen, as after "Show password". */
  revealed?: true;
  /** A spreadsheet's cell, named by its address. Typing into it ends with Enter, and it shows a result, not the text. */
  sheetCell?: true;
  /** A range of a spreadsheet, named as in `A1:C6`. It is in a tree only when it is sought. */
  sheetRange?: true;
  /** A cell that may open an editor. Typing into it ends with Enter, and its name is the text that it holds. */
  opensEditor?: true;
  focused?: true;
  /** Set, to false as well, on everything that toggles. */
  checked?: boolean | "mixed";
  selected?: true;
  /** Set, to false as well, on everything that opens. */
  expanded?: boolean;
  /** On the header of the column that a table is sorted by. */
  sorted?: "ascending" | "descending";
  invalid?: true;
  busy?: true;
  /** It has no control's role, but the page treats it as one: it has a listener, or a hand for a cursor. */
  clickable?: true;
  /** The cross that takes a chip or a tag away. This is the chip's text. */
  removesChip?: string;
  /** A button or a read-only field that brings up a list or a menu. */
  hasPopup?: true;
  /** With `hasPopup`: a select that a page draws with no role. Its `value` is its choices, and its field only searches. */
  plainSelect?: true;
  /** With `plainSelect`: its `value` is text in its field, which may be a search and no choice yet. */
  searching?: true;
  /** The choices that its `value` is joined from, any of which may hold a comma. */
  choices?: string[];
  /** A combobox that brings up a dialog, such as a calendar, and no list of options. */
  opensDialog?: true;
  /** A field that offers a list as one types, and does not say when that is open. */
  suggests?: true;
  /** A list, tree or grid in which several items may be selected. */
  multiple?: true;
  /** One box of a code or a number that is spread over several. This is the key of the next one. */
  continuesIn?: string;
  /** Nothing outside this element takes input while it shows. */
  modal?: true;
  /** The button that Enter presses. */
  default?: true;
  /** Scrolled out of view, or inside a closed menu or list. */
  offscreen?: true;
  /** Read from pixels, not from the app. */
  fromPixels?: true;
  /** Matched the `css` or the `point` that the read was asked to seek. */
  hit?: true;
  range?: { min: number; max: number };
  /** Which rows of a long table or list are among the children, counted from 1. */
  rows?: { first: number; last: number; total: number };
  /** Scrolls, and builds only the items near its view, so the others are found only by scrolling. */
  virtual?: true;
  /** Has children that were not read, being out of view or past a limit. */
  more?: true;
  /** Has parts that a search cannot reach, being past a limit, not built, a phone's toast, or a tree that hangs. What is sought may be in them. */
  unsearched?: true | "toast" | "hung";
  /** Relative to the window's top left corner, in the units of input. */
  bounds?: Rect;
  /** The element's own actions, in lower case. */
  actions?: string[];
  children: UiNode[];
}

/** Visits a tree in reading order without recursion, so that no depth overflows the stack. */
export function* walk(root: UiNode): Generator<UiNode> {
  const stack: UiNode[] = [root];
  for (let node = stack.pop(); node; node = stack.pop()) {
    yield node;
    for (let i = node.children.length - 1; i >= 0; i--) stack.push(node.children[i] as UiNode);
  }
}

export function centre(rect: Rect): Point {
  return { x: rect.x + rect.width / 2, y: rect.y + rect.height / 2 };
}

export function contains(rect: Rect, point: Point): boolean {
  return point.x >= rect.x && point.y >= rect.y && point.x < rect.x + rect.width && point.y < rect.y + rect.height;
}

/** The radio buttons of a group, if no name tells them apart. They are then a rating's stars, which go by their order. */
export function starsIn(group: UiNode): UiNode[] {
  const radios = [...walk(group)].filter(({ role }) => role === "radio");
  return radios.every(({ name }) => name === radios[0]?.name) ? radios : [];
}
