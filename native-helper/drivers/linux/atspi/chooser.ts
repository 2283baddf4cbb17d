/** Tells a file chooser from other dialogs by its widgets. No text that another app could put into a dialog counts. */
import type { Element } from "./element.ts";
import { ariaRole, ROLE } from "./roles.ts";

const DEPTH = 24;
const MOST_ELEMENTS = 600;

export async function isFileChooser(frame: Element): Promise<boolean> {
  const headers = new Set<string>();
  let level = [frame];
  for (let depth = 0, seen = 0; depth < DEPTH && level.length > 0 && seen < MOST_ELEMENTS; depth++) {
    seen += level.length;
    const looks = await Promise.all(level.map((element) => element.look()));
    for (const [at, { role }] of level.entries()) {
      const name = looks[at]?.name ?? "";
      // GTK 4 has no role for it. It named the widget after its class until it gave the list of files column headers.
      if (role === ROLE.fileChooser || (role === ROLE.filler && name === "GtkFileChooserWidget")) return true;
      if (ariaRole(role) === "columnheader") headers.add(name);
    }
    if (headers.has("Size") && headers.has("Modified")) return true;
    const containers = level.filter((element) => !element.offers("Table") && element.role !== ROLE.listItem);
    level = (await Promise.all(containers.map((element) => element.readChildren()))).flat();
  }
  return false;
}
