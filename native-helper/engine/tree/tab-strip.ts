/** A browser's own window names every tab in its strip, and says of none but the front one which site it shows. */

import { type UiNode, walk } from "../../../src/protocol/node.ts";
import { PAGE_HOLDERS } from "../../../src/protocol/roles.ts";
import type { Access } from "../../gate/access.ts";
import type { WindowTree } from "./window-tree.ts";

const KEPT = 200;
const WITHHELD = "(title withheld)";
/** A site that no entry of the configuration names, so that only a rule for all sites covers it. */
const ANY_SITE = "https://any.invalid/";

/** The addresses of the pages that each session has been shown, by title. */
const seenPages = new WeakMap<Access, Map<string, string>>();

/** Browsers add to a title in the strip, as in "Inbox - Memory usage - 80 MB". */
function isTitled(name: string, title: string): boolean {
  return name === title || name.startsWith(`${title} - `);
}

/** Takes the title from each tab of the strip that is not known to show an approved page. */
export function withholdTabTitles(tree: WindowTree, access: Access): void {
  const { app, kind } = tree.window;
  if (kind === "tab" || !app.traits.includes("browser") || access.pageLevel(app, ANY_SITE) === "allowed") return;
  const pages = seenPages.get(access) ?? new Map<string, string>();
  seenPages.set(access, pages);
  const nodes = [...tree.nodes()];
  for (const node of nodes) {
    if (node.role === "document" && node.name && node.url && !tree.withheld.has(node)) pages.set(node.name, node.url);
  }
  for (const title of [...pages.keys()].slice(0, -KEPT)) pages.delete(title);
  const isInPage = (node: UiNode): boolean =>
    tree
      .lineage(node)
      .some((each) => each !== tree.root && PAGE_HOLDERS.has(each.role) && !/^chrome:/.test(each.url ?? ""));
  const isApproved = ({ name }: UiNode): boolean =>
    [...pages].some(([title, url]) => isTitled(name, title) && access.pageLevel(app, url) === "allowed");
  for (const tab of nodes.filter((node) => node.role === "tab" && !isInPage(node) && !isApproved(node))) {
    for (const part of walk(tab)) {
      // A button such as "Close" keeps its label, unless that names the page, as in "Close Inbox".
      if (part.role !== "button" || part.name.includes(" ")) part.name = "";
      part.description = part.value = part.url = undefined;
    }
    tab.name = WITHHELD;
    tree.withheldTabs.add(tab);
  }
}
