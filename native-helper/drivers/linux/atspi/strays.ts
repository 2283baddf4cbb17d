/** Qt and GTK 4 leave a context menu out of the app's tree. It is found from the elements that have announced themselves. */
import type { Element, Reference } from "./element.ts";
import type { Link } from "./link.ts";
import { ariaRole } from "./roles.ts";

const MAX_DEPTH = 60;
const REMEMBERED = 8;

/** The element and its ancestors as the app names them. */
export async function ancestry(start: Element): Promise<Element[]> {
  const line: Element[] = [];
  for (let at: Element | undefined = start; at && at !== start.link.root && line.length < MAX_DEPTH; ) {
    line.push(at);
    const [parent]: [Reference | undefined, number] = await Promise.all([
      at.get<Reference>("Accessible", "Parent"),
      at.readRole(),
    ]);
    at = start.link.element(parent);
  }
  return line;
}

async function strayAbove(start: Element): Promise<Element[]> {
  const line = await ancestry(start);
  const place = line.findLastIndex(({ role }) => ariaRole(role) === "menu");
  const [menu, ...above] = place < 0 ? [] : line.slice(place);
  if (!menu) return [];
  // A read does not look inside fields, nor through the children of a table, which may be thousands.
  const closed = above.some(({ role }) => /^(textbox|table|tree|treegrid)$/.test(ariaRole(role)));
  const reached = !closed && (await above[0]?.readChildren())?.includes(menu);
  return reached ? [] : [menu];
}

export async function strayMenus(link: Link): Promise<Element[]> {
  if (link.toolkit !== "qt" && link.toolkit !== "gtk4") return [];
  const found = (await Promise.all(link.announced.map(strayAbove))).flat();
  link.strays = [...new Set([...found, ...link.strays])].slice(0, REMEMBERED);
  return link.strays;
}
