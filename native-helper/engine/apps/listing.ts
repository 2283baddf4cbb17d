/** How apps and windows are written in a result. */

import { quote } from "../../../src/protocol/text.ts";
import type { App, Window } from "../../drivers/driver.ts";
import type { Access } from "../../gate/access.ts";
import { originOf } from "../../gate/origins.ts";

/** A window as `apps` lists it. The title of a page that is not approved is withheld. */
export function windowLine(window: Window, access: Access): string | undefined {
  const level = access.windowLevel(window);
  if (level === "never") return undefined;
  const { kind, id, title, url, bounds, active, minimized, maximized, modal, guest, app } = window;
  if (level !== "allowed") return `${kind} id ${id} at ${quote(originOf(url ?? "", app) ?? "")} (not approved)`;
  return [
    `${kind} ${quote(title)} id ${id}`,
    url && quote(url),
    guest && `showing ${quote(guest.id)}`,
    bounds && `at ${bounds.x},${bounds.y} size ${bounds.width}x${bounds.height}`,
    active && "active",
    minimized ? "minimized" : maximized && "maximized",
    modal && "modal",
  ]
    .filter(Boolean)
    .join(" ");
}

export function appLine({ name, id, pid, state }: App): string {
  return [quote(name), id !== name && `id ${quote(id)}`, pid && `pid ${pid}`, state && `(${state})`]
    .filter(Boolean)
    .join(" ");
}
