/** The user at the dialog in which the desktop asks about remote control. */
import { setTimeout as delay } from "node:timers/promises";
import { connect } from "./dbus.ts";
import type { Desktop } from "./desktop.ts";

export type Answer = "allow" | "cancel" | "look";
type Node = [name: string, path: string];

const CHECK_BOX = 7;
const PUSH_BUTTON = 43;

/** Waits for the dialog, and answers it or only looks. `consent` is a box that must be ticked for a yes. */
export async function answerPortal(desktop: Desktop, answer: Answer, consent?: RegExp) {
  const session = connect(desktop.env.DBUS_SESSION_BUS_ADDRESS);
  const [address] = await session
    .call("org.a11y.Bus", "/org/a11y/bus", "org.a11y.Bus", "GetAddress")
    .finally(session.end);
  const { call, end } = connect(address);
  const ask = async (node: Node, method: string, signature?: string, body?: unknown[]) =>
    (await call(...node, `org.a11y.atspi.${method.split(".")[0]}`, method.split(".")[1], signature, body))[0];
  const nameOf = async (node: Node): Promise<string> =>
    (await call(...node, "org.freedesktop.DBus.Properties", "Get", "ss", ["org.a11y.atspi.Accessible", "Name"]))[0];
  /** Innermost first, since a row bears the name and the role of its switch. */
  async function search(node: Node, role: number, name: RegExp): Promise<Node[]> {
    const [its, children] = await Promise.all([ask(node, "Accessible.GetRole"), ask(node, "Accessible.GetChildren")]);
    const below = (await Promise.all(children.map((child) => search(child, role, name)))).flat();
    return its === role && name.test(await nameOf(node)) ? [...below, node] : below;
  }
  async function find(role: number, name: RegExp, press: boolean) {
    for (const deadline = Date.now() + 90_000; Date.now() < deadline; await delay(200)) {
      const apps: Node[] = await ask(
        ["org.a11y.atspi.Registry", "/org/a11y/atspi/accessible/root"],
        "Accessible.GetChildren",
      );
      const found = await Promise.allSettled(
        apps.map(async (app) => (/portal/i.test(await nameOf(app)) ? search(app, role, name) : [])),
      );
      const [node] = found.flatMap((result) => (result.status === "fulfilled" ? result.value : []));
      if (node && (!press || (await ask(node, "Action.DoAction", "i", [0])))) return;
    }
    throw new Error(`The portal's dialog showed no ${name}`);
  }
  try {
    if (consent) await find(CHECK_BOX, consent, answer === "allow");
    await find(PUSH_BUTTON, answer === "allow" ? /Share$/ : /Cancel$/, answer !== "look");
  } finally {
    end();
  }
}
