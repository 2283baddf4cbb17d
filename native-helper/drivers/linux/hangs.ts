/**
 * An app's tree may stop answering while its windows go on working, as when Java's bridge deadlocks. The app then counts
 * as one without a tree until it answers again. An app that is busy or frozen as a whole is waited for instead.
 */
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import type { Call } from "../../call.ts";
import type { App } from "../driver.ts";
import { ifThere } from "./apps/entries.ts";
import type { Link } from "./atspi/link.ts";
import type { Desktop } from "./desktop.ts";

/** Work that ends sooner costs no test. */
const GRACE_MS = 1000;
const LOOK_MS = 250;
/** A silent tree hangs once its app has been seen this often with nothing to do. */
const IDLE_LOOKS = 10;

/** Whether every thread waits for something to happen. One that is short of processor time, or stopped, does not. */
function isAsleep(pid: number): boolean {
  const threads = ifThere(() => readdirSync(`/proc/${pid}/task`)) ?? [];
  const stateOf = (thread: string): string =>
    ifThere(() => readFileSync(`/proc/${pid}/task/${thread}/stat`, "latin1"))?.replace(/.*\) /s, "")[0] ?? "S";
  return threads.length > 0 && threads.every((thread) => stateOf(thread) === "S");
}

async function isIdle(desktop: Desktop, pid: number, call: Call): Promise<boolean> {
  const system = await desktop.optionalSystem();
  const window = (await system?.list())?.find((each) => each.managed && each.pid === pid);
  return window !== undefined && isAsleep(pid) && Boolean(await system?.isResponsive(window.id, LOOK_MS, call));
}

/** Resolves to whether the link has been marked as hung. */
async function probe(link: Link, idle: () => Promise<boolean>, call: Call): Promise<boolean> {
  let answered = false;
  const recover = (): void => {
    answered = true;
    link.hung = false;
  };
  link.root.states().then(recover, recover);
  for (let looks = 0; !answered && looks < IDLE_LOOKS; await call.sleep(LOOK_MS)) if (await idle()) looks++;
  link.hung = !answered;
  return link.hung;
}

/** Does `work`, and starts it again without the app's tree if that hangs meanwhile. */
export async function orWithoutTree<T>(desktop: Desktop, app: App, call: Call, work: () => Promise<T>): Promise<T> {
  const { pid, traits } = app;
  // Only its tree tells which site a browser shows.
  if (!pid || traits.includes("browser")) return work();
  const ended = new AbortController();
  const awaitHang = async (): Promise<T> => {
    for (;;) {
      await delay(GRACE_MS, undefined, ended);
      const links = await desktop.linksOf(pid);
      const hung = await Promise.all(links.map((link) => probe(link, () => isIdle(desktop, pid, call), call)));
      call.signal.throwIfAborted();
      if (hung.includes(true) && !ended.signal.aborted) return work();
    }
  };
  try {
    return await Promise.race([work(), awaitHang()]);
  } finally {
    ended.abort();
  }
}
