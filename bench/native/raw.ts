// The floors: AT-SPI and X11 used directly, with nothing resolved, checked or rendered.
import dbus from "dbus-native";
import { until } from "../race.ts";
import { startX } from "./raw-x11.ts";

/** A bus name and an object path. */
export type Address = [string, string];

interface RawNode {
  address: Address;
  name: string;
  role: number;
}

export type Raw = Awaited<ReturnType<typeof startRaw>>;

export const STATE = { visible: 1 << 30, showing: 1 << 25, managesDescendants: 1 << 31 };

type Fits = (node: RawNode) => boolean;
export const named =
  (wanted: string): Fits =>
  ({ name }) =>
    name === wanted;
/** AT-SPI's roles "text" and "entry". */
export const isField: Fits = ({ role }) => role === 61 || role === 79;

export async function startRaw(stack: AsyncDisposableStack) {
  const ask = (bus: any, [destination, path]: Address, member: string, signature?: string, ...body: unknown[]) => {
    const dot = member.lastIndexOf(".");
    const message = {
      destination,
      path,
      interface: member.slice(0, dot),
      member: member.slice(dot + 1),
      signature,
      body,
    };
    return new Promise<any>((resolve, reject) =>
      bus.invoke(message, (error: unknown, value: unknown) =>
        error ? reject(new Error(String(error))) : resolve(value),
      ),
    );
  };
  const session = dbus.sessionBus();
  const busAddress = await ask(session, ["org.a11y.Bus", "/org/a11y/bus"], "org.a11y.Bus.GetAddress");
  session.connection.end();
  const bus = dbus.createClient({ busAddress });
  stack.defer(() => void bus.connection.end());
  /** GTK 3 offers a socket straight into the app, which saves the hop through the bus. */
  const direct = new Map<string, unknown>();
  const route = ([owner]: Address): unknown => direct.get(owner) ?? bus;
  async function connectDirectly(app: Address): Promise<Address> {
    const offered = await atspi(app, "Application.GetApplicationBusAddress").catch(() => "");
    if (offered && !direct.has(app[0])) {
      const peer = dbus.createClient({ busAddress: offered, direct: true });
      peer.connection.on("error", () => direct.delete(app[0]));
      direct.set(app[0], peer);
    }
    return app;
  }
  const atspi = (node: Address, member: string, signature?: string, ...body: unknown[]): Promise<any> =>
    ask(route(node), node, `org.a11y.atspi.${member}`, signature, ...body);

  const property = async (node: Address, owner: string, name: string): Promise<any> =>
    (await ask(route(node), node, "org.freedesktop.DBus.Properties.Get", "ss", `org.a11y.atspi.${owner}`, name))[1][0];

  /** Reads the name, role, states and children of what is showing, without waiting between calls. `skip` is a path. */
  async function walk(address: Address, skip = "", depth = 0, shown = STATE.showing): Promise<RawNode[]> {
    if (address[1] === skip) return [];
    const [name, role, [states], children] = await Promise.all([
      property(address, "Accessible", "Name"),
      atspi(address, "Accessible.GetRole"),
      atspi(address, "Accessible.GetState"),
      atspi(address, "Accessible.GetChildren"),
    ]);
    if (depth > 0 && !(states & shown)) return [];
    // GTK 4 marks only its windows as showing.
    const mark = address[1].startsWith("/org/a11y/") ? shown : STATE.visible;
    const below = await Promise.all(children.map((child: Address) => walk(child, skip, depth + 1, mark)));
    return [{ address, name, role }, ...below.flat()];
  }

  /** Each app on the accessibility bus. */
  async function apps(): Promise<{ address: Address; pid: number }[]> {
    const daemon: Address = ["org.freedesktop.DBus", "/org/freedesktop/DBus"];
    const all = await atspi(["org.a11y.atspi.Registry", "/org/a11y/atspi/accessible/root"], "Accessible.GetChildren");
    const pidOf = ([owner]: Address): Promise<number> =>
      ask(bus, daemon, "org.freedesktop.DBus.GetConnectionUnixProcessID", "s", owner).catch(() => 0);
    return Promise.all(all.map(async (address: Address) => ({ address, pid: await pidOf(address) })));
  }

  const app = (pid: number, pauseMs?: number): Promise<Address> =>
    until(
      "the app to join the accessibility bus",
      async () => (await apps()).find((it) => it.pid === pid)?.address,
      pauseMs,
    );
  const root = (pid: number): Promise<Address> => app(pid, 2).then(connectDirectly);

  return {
    ...(await startX(stack)),
    atspi,
    property,
    setValue: (node: Address, value: number): Promise<void> =>
      ask(route(node), node, "org.freedesktop.DBus.Properties.Set", "ssv", "org.a11y.atspi.Value", "CurrentValue", [
        "d",
        value,
      ]),
    walk,
    apps,
    app,
    root,
    find: (pid: number, fits: Fits): Promise<Address> =>
      until("the element", async () => (await walk(await root(pid))).find(fits)?.address),
    /** The middle of an element, on the screen. */
    async middle(node: Address): Promise<{ x: number; y: number }> {
      const [x, y, width, height] = await atspi(node, "Component.GetExtents", "u", 0);
      return { x: x + (width >> 1), y: y + (height >> 1) };
    },
  };
}
