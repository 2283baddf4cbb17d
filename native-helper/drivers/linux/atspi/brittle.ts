/**
 * LibreOffice keeps elements on the bus after their windows have gone, with pointers to what has been freed. Asking such
 * a one for its children or its name crashes the app, and so may `GetItems`, which goes through all of them.
 */
import { readFile } from "node:fs/promises";
import type { Element, Look } from "./element.ts";
import type { Link } from "./link.ts";

/** The role of a chart or another object in a document. */
const EMBEDDED = 78;

const known = new WeakMap<Link, Promise<boolean>>();

async function ask({ toolkit, pid, root }: Link): Promise<boolean> {
  if (toolkit !== "atk") return false;
  // It calls its toolkit "gtk". In a sandbox the process on the bus is a proxy, so the name counts too.
  const [name, libraries] = await Promise.all([
    root.get<string>("Accessible", "Name"),
    readFile(`/proc/${pid}/maps`, "latin1").catch(() => ""),
  ]);
  return name === "soffice" || libraries.includes("/libvclplug_");
}

/** Whether only elements that are known to be alive may be asked anything but their states. */
export function isBrittle(link: Link): Promise<boolean> {
  const answer = known.get(link) ?? ask(link);
  known.set(link, answer);
  answer.catch(() => known.delete(link));
  return answer;
}

/** A document goes on listing an object that has been removed, as a cancelled chart is, so none is asked for its name. */
export async function lookWithCare(element: Element): Promise<Look | undefined> {
  if ((element.role || (await element.readRole())) !== EMBEDDED) return element.look();
  const states = await element.states();
  return states.length > 0 ? { name: "Embedded object", description: "", states, childCount: 0 } : undefined;
}
