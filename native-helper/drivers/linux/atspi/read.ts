import type { UiNode } from "../../../../src/protocol/node.ts";
import { fold } from "../../../../src/protocol/text.ts";
import type { Call } from "../../../call.ts";
import type { ReadRequest } from "../../driver.ts";
import { assemble, markHit, type Place } from "./assemble.ts";
import type { Element } from "./element.ts";
import type { Item } from "./item.ts";
import type { Recollection } from "./memory.ts";
import { Reader } from "./reader.ts";
import { Survey } from "./survey.ts";

/** Roles whose text can change without anything else doing so. */
const SIMPLE: ReadonlySet<string> = new Set([
  "button",
  "meter",
  "progressbar",
  "slider",
  "spinbutton",
  "status",
  "text",
  "textbox",
]);

function itemsOf(root: Item): Item[] {
  const items = [root];
  for (const item of items) for (const child of item.children) items.push(child);
  return items;
}

function termsOf(texts: string[], roles: string[]): string[] {
  // No folded text holds a space.
  return [...texts, ...roles.map((role) => `role ${role}`)];
}

/** The items that must be read again for the rest to stand, or undefined if it cannot. */
function staleItems(
  { root, sought, changed }: Recollection,
  texts: string[],
  roles: string[],
  keys: string[],
): Item[] | undefined {
  const items = itemsOf(root);
  if (
    termsOf(texts, roles).some((term) => !sought.includes(term)) &&
    items.some(({ node, away }) => !node && away === "scrolled")
  )
    return undefined;
  const shown = items.filter(({ node, away }) => node && !away);
  const matches = ({ name, role }: UiNode): boolean =>
    roles.includes(role) || (texts.length > 0 && texts.includes(fold(name)));
  const groups = [
    ...[...keys, ...changed].map((key) => shown.filter(({ node }) => node?.key === key)),
    ...(texts.length + roles.length > 0 ? [shown.filter(({ node }) => node && matches(node))] : []),
  ];
  const stale = groups.flat();
  if (groups.some(({ length }) => length === 0) || !stale.every(({ node }) => SIMPLE.has(node?.role ?? "")))
    return undefined;
  const { toolkit, memory } = root.element.link;
  // Qt announces nothing of its tables.
  const tables = toolkit === "qt" && memory.afterInput ? shown.filter(({ element }) => element.offers("Table")) : [];
  return [...new Set([...stale, ...tables])];
}

/** Reads the tree under a window's frame. */
export async function readFrame(
  frame: Element,
  place: Place | Promise<Place>,
  request: ReadRequest,
  call: Call,
): Promise<UiNode> {
  const { link } = frame;
  const { scope, fresh, bounds, seek: { texts: written = [], roles = [], keys = [], ...beyond } = {} } = request;
  const texts = written.map(fold);
  const plain =
    scope === "view" &&
    !bounds &&
    !Object.values(beyond).some((value) => (Array.isArray(value) ? value.length : value));
  const { known, keep } = link.memory.recall(frame);
  const stale =
    known && plain && !fresh && texts.length + roles.length + keys.length > 0
      ? staleItems(known, texts, roles, keys)
      : undefined;
  if (known && stale && (await new Reader(frame, new Survey(), request, call).refresh(stale))) {
    link.memory.served ||= !link.memory.afterInput;
    keep(known.root, known.sought);
    return assemble(known.root, await place);
  }
  const survey = await Survey.of(frame);
  const item = await new Reader(frame, survey, request, call).read(frame);
  if (survey.wasteful) frame.bulk = false;
  if (plain && link.toolkit !== "web") keep(item, termsOf(texts, roles));
  const root = assemble(item, await place);
  if (request.seek?.point) markHit(root, request.seek.point, link.toolkit === "gtk4");
  return root;
}
