/** Bringing an element into view. */
import { centre } from "../../../../src/protocol/node.ts";
import type { Call } from "../../../call.ts";
import type { Element } from "../atspi/element.ts";
import { has } from "../atspi/roles.ts";
import { isSheetCell } from "../atspi/sheet.ts";
import { cellOf } from "./controls.ts";
import { type Message, message, post } from "./message.ts";
import { type Bar, type LayOut, moveTo, nearestBar } from "./scrolling.ts";

const ANYWHERE = 6;

/** `before` is called as each piece leaves. */
export type Reveal = (call: Call, before: () => void) => Promise<void>;

function sending(messages: Message[], layOut: LayOut): Reveal | undefined {
  return messages.length > 0 ? (call, before) => layOut(() => post(messages, call, before), call) : undefined;
}

async function centring(element: Element, across: Bar | undefined, down: Bar | undefined): Promise<Message[]> {
  const box = await element.box();
  const axes = [
    ["x", "width", across],
    ["y", "height", down],
  ] as const;
  return axes.flatMap(([axis, size, bar]) => {
    if (!box || !bar || (box[axis] >= bar.view[axis] && box[axis] + box[size] <= bar.view[axis] + bar.view[size]))
      return [];
    return moveTo(bar, bar.value + (centre(box)[axis] - centre(bar.view)[axis]) / bar.unit);
  });
}

/** GTK 3 does not tell where something is until it shows, so it is looked for a page at a time, onwards first. */
function paging(element: Element, bar: Bar, vertical: boolean, layOut: LayOut): Reveal {
  const page = Math.max(1, vertical ? bar.view.height : bar.view.width);
  const onwards = Array.from(
    { length: Math.ceil((bar.max - bar.value) / page) },
    (_, at) => bar.value + (at + 1) * page,
  );
  const back = Array.from({ length: Math.ceil((bar.value - bar.min) / page) }, (_, at) => bar.value - (at + 1) * page);
  return async (call, before) => {
    for (const value of [...onwards, ...back, bar.value]) {
      await post([moveTo(bar, value)], call, before);
      if (!has(await call.race(element.states()), "showing")) continue;
      await layOut(async () => {}, call);
      const moved = { ...bar, value: Math.min(bar.max, Math.max(bar.min, value)) };
      const middle = await call.race(centring(element, vertical ? undefined : moved, vertical ? moved : undefined));
      return sending(middle, layOut)?.(call, before);
    }
  };
}

/** Undefined where nothing on the bus can scroll to it. */
export async function revealing(element: Element, layOut: LayOut): Promise<Reveal | undefined> {
  const { toolkit } = element.link;
  if (toolkit === "web") return sending([message(element, "Component.ScrollTo", "u", ANYWHERE)], layOut);
  // The bars of a spreadsheet take no value, and its cells take input wherever they are.
  if (isSheetCell(element)) return undefined;
  const cell = cellOf(element);
  if (cell?.parent) {
    if (toolkit === "qt") return undefined;
    // A row that is out of view has no place, so it is found by its share of the whole.
    const [bar, rows] = await Promise.all([
      nearestBar(cell.lineage().slice(2, 3), true),
      cell.parent.get<number>("Table", "NRows"),
    ]);
    if (!bar || !rows) return undefined;
    return sending(
      [moveTo(bar, (((cell.row ?? 0) + 0.5) / rows) * (bar.max + bar.view.height) - bar.view.height / 2)],
      layOut,
    );
  }
  const above = element.lineage().slice(1);
  const [box, across, down] = await Promise.all([element.box(), nearestBar(above, false), nearestBar(above, true)]);
  const bar = down ?? across;
  return box || !bar
    ? sending(await centring(element, across, down), layOut)
    : paging(element, bar, bar === down, layOut);
}
