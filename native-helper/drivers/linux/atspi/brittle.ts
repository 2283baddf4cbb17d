/**
 * LibreOffice keeps elements on the bus after their windows have gone, with pointers to what has been freed. Asking such
 * a one for its children crashes the app, and so may `GetItems`, which goes through all of them.
 */
import { readFile } from "node:fs/promises";
import type { Link } from "./link.ts";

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

/** Whether only elements that are known to be alive may be asked for their children. */
export function isBrittle(link: Link): Promise<boolean> {
  const answer = known.get(link) ?? ask(link);
  known.set(link, answer);
  answer.catch(() => known.delete(link));
  return answer;
}
