/** LibreOffice enables a menu's items only as the menu opens, and a disabled item takes no press. */
import { Problem } from "../../../../src/protocol/errors.ts";
import type { UiNode } from "../../../../src/protocol/node.ts";
import { quote } from "../../../../src/protocol/text.ts";
import type { Call } from "../../../call.ts";
import { soon } from "../../common/soon.ts";
import type { Delivery } from "../../driver.ts";
import { isBrittle } from "../atspi/brittle.ts";
import type { Element } from "../atspi/element.ts";
import { has, ROLE } from "../atspi/roles.ts";
import { action, byBus, message, post } from "./message.ts";

const OPENING_MS = 3000;
/** The app works out what is enabled some tenths of a second after a command. */
const UPDATE_MS = 1200;

/** Opens a menu of the bar, and closes it again once its item is enabled or has had the time to be. */
async function refresh(menu: Element, bar: Element, isEnabled: () => Promise<boolean>, call: Call): Promise<void> {
  const open = await action(menu, "click");
  if (!open) return;
  call.step("opening the menu to learn what it enables");
  try {
    await post([open], call, () => call.signal.throwIfAborted());
    await soon(async () => has(await menu.states(), "selected"), OPENING_MS, call);
    await soon(isEnabled, UPDATE_MS, call);
  } finally {
    // An open menu holds the user's keyboard, so it is closed also if the call has ended.
    const { iface, member } = message(bar, "Selection.ClearSelection");
    await call.race(bar.link.busFor(bar).call(bar, iface, member));
  }
}

/** An item whose label changes, as from "Redo" to "Redo: Sort", is replaced by a new one. */
async function rebuilt(item: Element, name: string): Promise<Element | undefined> {
  const siblings = (await item.parent?.readChildren()) ?? [];
  if (siblings.includes(item)) return undefined;
  const stem = (label = ""): string | undefined => label.split(":")[0]?.trim();
  const labels = await Promise.all(siblings.map((each) => each.get<string>("Accessible", "Name")));
  const [heir, another] = siblings.filter((_, at) => stem(labels[at]) === stem(name));
  return another ? undefined : heir;
}

/** Undefined unless the item is in such a menu while it is closed, and is marked as disabled or lies under one that is. */
export async function pressOnceFresh(item: Element, node: UiNode): Promise<Delivery | undefined> {
  const line = item.lineage();
  const depth = line.findIndex(({ role }) => role === ROLE.menuBar);
  const [menu, bar] = [line[depth - 1], line[depth]];
  if (!node.offscreen || !menu || !bar || !(await isBrittle(item.link))) return undefined;
  const isSensitive = async (each: Element): Promise<boolean> => has(await each.states(), "sensitive");
  const allEnabled = async (own: Element): Promise<boolean> =>
    (await Promise.all([own, ...line.slice(1, depth)].map(isSensitive))).every(Boolean);
  if (await allEnabled(item)) return undefined;
  // A disabled item lists no action. An enabled one has just this one.
  const press = message(item, "Action.DoAction", "i", 0);
  const isEnabled = async (): Promise<boolean> => {
    press.to = (await rebuilt(item, node.name)) ?? item;
    return allEnabled(press.to);
  };
  return {
    ...byBus("accessibility action", press),
    async ready(call: Call): Promise<boolean> {
      await refresh(menu, bar, isEnabled, call);
      if (await call.race(isEnabled())) return true;
      throw new Problem("disabled", `${node.role} ${quote(node.name)} is disabled`, {
        next: "Something else must be done first to enable it.",
      });
    },
  };
}
