/** Reads what `uiautomator dump` prints. */
import { XMLParser } from "fast-xml-parser";
import { messageOf, Problem } from "../../../src/protocol/errors.ts";
import { LIMITS } from "../../../src/protocol/limits.ts";
import type { Rect } from "../../../src/protocol/node.ts";
import { quote } from "../../../src/protocol/text.ts";
import { blankSketch, conceal, type Sketch } from "../common/phone/phone.ts";
import { sketches } from "../common/phone/screens.ts";

interface Element {
  hierarchy?: Element[];
  node?: Element[];
  ":@"?: Record<string, string | undefined>;
}

/** By the end of the class name. The first that fits wins. */
const ROLES: [RegExp, string][] = [
  [/(EditText|AutoCompleteTextView)$/, "textbox"],
  [/(Switch|SwitchCompat|SwitchMaterial|ToggleButton)$/, "switch"],
  [/RadioButton$/, "radio"],
  [/CheckBox$/, "checkbox"],
  [/Button$/, "button"],
  [/Spinner$/, "combobox"],
  [/(SeekBar|RatingBar)$/, "slider"],
  [/ProgressBar$/, "progressbar"],
  [/NumberPicker$/, "spinbutton"],
  [/(RecyclerView|ListView|GridView|ViewPager)$/, "list"],
  [/RadioGroup$/, "radiogroup"],
  [/TabWidget$/, "tablist"],
  [/[.$]Tab$/, "tab"],
  [/Toolbar$/, "toolbar"],
  [/WebView$/, "group"],
  [/(SurfaceView|TextureView)$/, "canvas"],
  [/(ImageView|\.Image)$/, "img"],
];
const LABELLED_BY_CHILD = new Set(["button", "listitem", "tab", "checkbox", "radio", "switch", "textbox"]);

export function parseBounds(text: string): Rect {
  const [x = 0, y = 0, right = 0, bottom = 0] = (text.match(/-?\d+/g) ?? []).map(Number);
  return { x, y, width: Math.max(0, right - x), height: Math.max(0, bottom - y) };
}

function roleOf(node: Sketch, inList: boolean): string {
  const role = ROLES.find(([pattern]) => pattern.test(node.kind))?.[1];
  // Compose states a control's role in a blank child that takes no taps.
  const blank = !node.tappable && !node.name && !node.disabled && !node.identifier && node.checked === undefined;
  if (blank && ["button", "checkbox", "radio", "switch", "img"].includes(role ?? "")) return "generic";
  if (role && !(role === "img" && node.tappable)) return role;
  if (node.checked !== undefined) return "checkbox";
  if (inList && (node.tappable || node.children.length > 0)) return "listitem";
  // A layout that takes taps only to close the keyboard is no button.
  const holdsControls = (): boolean => sketches(node).some((each) => each !== node && each.tappable);
  if (node.tappable && (node.name || !holdsControls())) return "button";
  if (!node.name) return "generic";
  return node.children.length > 0 ? "group" : "text";
}

/** The first text in a control that is not part of another control. */
function labelIn(node: Sketch): Sketch | undefined {
  for (const child of node.children) {
    const label = child.tappable ? undefined : child.name ? child : labelIn(child);
    if (label) return label;
  }
  return undefined;
}

function convert(element: Element, inList: boolean): Sketch {
  const attributes = element[":@"] ?? {};
  const { class: kind = "", text = "", hint = "", "content-desc": label = "", bounds = "" } = attributes;
  const is = (flag: string): boolean => attributes[flag] === "true";
  const node = blankSketch(kind, parseBounds(bounds));
  node.children = childrenOf(element.node, ROLES.find(([pattern]) => pattern.test(kind))?.[1] === "list");
  node.name = text || label;
  // Compose stops calling a tab clickable once it is selected.
  node.tappable = is("clickable") || is("checkable") || (is("selected") && is("focusable"));
  node.scrolls = is("scrollable");
  // A dump holds nothing that is out of view. Flutter calls each row of a list scrollable too.
  if (node.scrolls && node.children.length > (node.tappable ? 1 : 0)) node.virtual = true;
  const identifier = attributes["resource-id"]?.replace(/^[\w.]+:id\//, "");
  if (identifier) node.identifier = identifier;
  if (attributes.enabled === "false") node.disabled = true;
  if (is("focused")) node.focused = true;
  if (is("selected")) node.selected = true;
  if (is("checkable")) node.checked = is("checked");
  node.role = is("password") ? "textbox" : roleOf(node, inList);
  if (node.role === "textbox") {
    node.editable = true;
    node.name = label || hint;
    // An empty field reports its hint as its text. Only Android 16 and later say what the hint is.
    node.value = text === hint ? "" : text;
    if (text.includes("\n")) node.multiline = true;
  } else if (node.role === "combobox") {
    node.name = label;
    node.value = text || (labelIn(node)?.name ?? "");
  } else if (text && label && text !== label) {
    // A switch's text may be only its state.
    [node.name, node.description] = node.role === "switch" ? [label, text] : [text, label];
  }
  const inner = !node.name && LABELLED_BY_CHILD.has(node.role) ? labelIn(node) : undefined;
  if (inner && inner.name !== text) {
    node.name = inner.name;
    if (inner.role === "img") inner.role = "text";
  }
  if (is("password")) conceal(node);
  return node;
}

function childrenOf(elements: Element[] | undefined, inList: boolean): Sketch[] {
  return (elements ?? []).filter((element) => element.node).map((element) => convert(element, inList));
}

/** The window in a dump and the package that owns it, or undefined if the output holds no whole dump. */
export function parseHierarchy(output: string): { owner: string; nodes: Sketch[] } | undefined {
  const [start, end] = [output.indexOf("<hierarchy"), output.lastIndexOf("</hierarchy>")];
  if (start < 0 || end < start) return undefined;
  const parser = new XMLParser({
    preserveOrder: true,
    ignoreAttributes: false,
    attributeNamePrefix: "",
    trimValues: false,
    // Without this, numeric references such as &#10; stay as they are.
    htmlEntities: true,
    maxNestedTags: LIMITS.depth,
  });
  let document: Element[];
  try {
    document = parser.parse(`${output.slice(start, end)}</hierarchy>`);
  } catch (cause) {
    // The parser's message may go on to quote the screen.
    const why = quote(messageOf(cause).replace(/:.*/s, ""));
    throw new Problem("unavailable", `the screen's hierarchy cannot be read: ${why}`, { next: "Take a screenshot." });
  }
  const windows = document[0]?.hierarchy?.filter((element) => element.node) ?? [];
  const owner = windows[0]?.[":@"]?.package;
  const own = windows.filter((element) => element[":@"]?.package === owner);
  return owner === undefined ? undefined : { owner, nodes: childrenOf(own, false) };
}
