/** wxWidgets shows as GTK, but handles keys and clicks before GTK does, so some of GTK's actions go past the app. */
import { readFileSync } from "node:fs";
import { ifThere } from "../apps/entries.ts";
import type { Link } from "../atspi/link.ts";

const known = new WeakMap<Link, boolean>();

export function isWx(link: Link): boolean {
  const loaded =
    known.get(link) ?? ifThere(() => readFileSync(`/proc/${link.pid}/maps`, "latin1"))?.includes("/libwx_gtk");
  known.set(link, loaded === true);
  return loaded === true;
}
