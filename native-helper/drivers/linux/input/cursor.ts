/**
 * Keys act on the row that has a GTK 3 table's cursor. A person's click moves it, but selecting a row does not, and
 * moving it activates the window. So in a window that is not active it is moved just before the next keys.
 */
import type { Call } from "../../../call.ts";
import type { Delivery, Input } from "../../driver.ts";
import type { Element } from "../atspi/element.ts";
import { has } from "../atspi/roles.ts";
import { cellOf } from "./controls.ts";
import { accessible, type Destination } from "./destination.ts";
import { message, noting, post } from "./message.ts";

/** For each frame, the cell that its last click was on. */
const owed = new WeakMap<Element, Element>();

async function moveTo(cell: Element, call: Call): Promise<void> {
  await post([message(cell, "Component.GrabFocus")], call, () => call.signal.throwIfAborted());
}

/** Whether selecting a row would leave the cursor behind. An app may load the row that has it, as wxWidgets apps do. */
export function leavesCursor({ window, systemId }: Destination, element: Element): boolean {
  const { toolkit, dialect } = element.link;
  return toolkit === "atk" && !dialect && !window.active && systemId !== undefined && cellOf(element) !== undefined;
}

export function withCursor(delivery: Delivery, destination: Destination, input: Input): Delivery {
  const { frame, window } = destination;
  if (frame?.link.toolkit !== "atk" || input.kind === "scroll" || input.kind === "press") return delivery;
  const selects = input.kind === "click" && delivery.route === "accessibility selection";
  const element = selects ? accessible(destination, input.at.node) : undefined;
  const cell = element && cellOf(element);
  const behind = cell && leavesCursor(destination, cell);
  return {
    ...(behind ? noting(delivery, { of: "cursor-behind" }) : delivery),
    async send(call: Call): Promise<void> {
      owed.delete(frame);
      await delivery.send(call);
      if (cell && window.active) await moveTo(cell, call);
      else if (cell) owed.set(frame, cell);
    },
  };
}

/** For a window that has been activated. A selection that has changed since the click is left alone. */
export async function catchUpCursor({ frame }: Destination, call: Call): Promise<void> {
  const cell = frame && owed.get(frame);
  if (!cell) return;
  owed.delete(frame);
  const [states, rows] = await Promise.all([cell.states(), cell.parent?.ask<number[]>("Table.GetSelectedRows")]);
  if (has(states, "selected") && rows?.length === 1) await moveTo(cell, call);
}
