/**
 * Deskhand's GNOME Shell extension. No portal tells where a window is or whose it is, and none raises one, so this
 * does. It runs inside the Shell, and does nothing while no helper is connected.
 */
import type { Point } from "../../../../../../src/protocol/node.ts";
import { INTERFACE, type Methods, PATH, REVISION, SOCKET } from "../messages.ts";
import { connect, type Gnome, type GObject } from "./gnome.ts";
import { Pictures } from "./pictures.ts";
import { Recorder } from "./recorder.ts";
import {
  commitText,
  createPointer,
  currentPress,
  movePointer,
  placeOf,
  readClipboard,
  seatOf,
  writeClipboard,
} from "./seat.ts";
import { actorOf, carryOut, isAnimated, shellHasInput, stateOf, watchState, windowAt } from "./windows.ts";

const DESCRIPTION = `<node><interface name="${INTERFACE}"><method name="Call">
  <arg type="s" direction="in"/><arg type="s" direction="in"/><arg type="s" direction="out"/><arg type="ay" direction="out"/>
</method></interface></node>`;

type Handlers = {
  [Name in Exclude<keyof Methods, "capture">]: (
    ...args: Parameters<Methods[Name]>
  ) => ReturnType<Methods[Name]> | Promise<ReturnType<Methods[Name]>>;
};

/** Serves one helper. Returns what ends that. */
function serve(gnome: Gnome, connection: GObject, description: GObject): () => void {
  const { Clutter, Config, Gio, GLib } = gnome;
  const signal = (name: string, value: unknown): void => {
    if (connection.is_closed()) return;
    connection.emit_signal(null, PATH, INTERFACE, name, new GLib.Variant("(s)", [JSON.stringify(value)]));
  };
  const pictures = new Pictures(gnome, (id) => signal("Painted", id));
  const recorder = new Recorder(gnome, (press) => signal("Recorded", press));
  /** One signal is enough until the helper has asked for the state again. */
  let told = true;
  let pointer: GObject;
  const changed = (): void => {
    if (!told) signal("Changed", null);
    told = true;
  };
  let tellsPresses = false;
  /** A click both uses and activates a window. */
  let lastPress = "";
  const used = (): void => {
    const press = currentPress(gnome);
    if (!press) return;
    const place = placeOf(gnome, press);
    const id = `${press.get_time()} ${place ? JSON.stringify(place) : press.get_key_code()}`;
    if (id === lastPress) return;
    lastPress = id;
    recorder.hear(press);
    if (tellsPresses && !(press.get_flags() & Clutter.EventFlags.FLAG_REPEATED)) signal("Pressed", place);
  };
  const stopWatching = watchState(gnome, changed, used);
  const handlers: Handlers = {
    hello: () => ({ revision: REVISION, name: `GNOME Shell ${Config.PACKAGE_VERSION}` }),
    state(): ReturnType<Methods["state"]> {
      told = false;
      return stateOf(gnome);
    },
    seat: () => seatOf(gnome),
    isSettled(id: number): boolean {
      const actor = actorOf(gnome, id);
      return Boolean(actor?.visible) && !isAnimated(actor) && !shellHasInput(gnome);
    },
    tellPresses(on: boolean): void {
      tellsPresses = on;
    },
    record: (pids) => recorder.follow(pids),
    windowAt: (point) => windowAt(gnome, point),
    movePointer(point: Point): Promise<boolean> {
      pointer ??= createPointer(gnome);
      return movePointer(gnome, pointer, point);
    },
    commitText: (text) => commitText(gnome, text),
    request: (id, request) => carryOut(gnome, id, request),
    follow: (id, on) => pictures.follow(id, on),
    readClipboard: () => readClipboard(gnome),
    writeClipboard: (text) => writeClipboard(gnome, text),
  };
  const answer = async (name: keyof Methods, args: [number, number]): Promise<[unknown, Uint8Array?]> =>
    name === "capture"
      ? pictures.capture(...args)
      : [await (handlers[name] as (...all: unknown[]) => unknown)(...args)];
  const exported = Gio.DBusExportedObject.wrapJSObject(description, {
    async CallAsync([name, args]: [keyof Methods, string], invocation: GObject): Promise<void> {
      try {
        const [value = null, bytes = new Uint8Array()] = await answer(name, JSON.parse(args));
        invocation.return_value(new GLib.Variant("(say)", [JSON.stringify(value), bytes]));
      } catch (error) {
        invocation.return_dbus_error(`${INTERFACE}.Error`, String(error));
      }
    },
  });
  exported.export(connection, PATH);
  return () => {
    stopWatching();
    pictures.close();
    recorder.follow([]);
    pointer?.run_dispose();
    exported.unexport();
    connection.close(null, null);
  };
}

/**
 * The Shell disables an extension while the screen is locked, and every helper loses its connection then.
 * @public The entry file that install.ts writes calls this.
 */
export function create(gnome: Gnome): { enable(): void; disable(): void } {
  const { Gio, GLib } = gnome;
  const path = `${GLib.get_user_runtime_dir()}/${SOCKET}`;
  const helpers = new Set<() => void>();
  // GJS has GLib cache a description by its address for good, so one that was freed would corrupt the next.
  const description = Gio.DBusInterfaceInfo.new_for_xml(DESCRIPTION);
  let server: GObject;
  return {
    enable(): void {
      GLib.unlink(path);
      const address = `unix:path=${Gio.dbus_address_escape_value(path)}`;
      const flags = Gio.DBusServerFlags.AUTHENTICATION_REQUIRE_SAME_USER;
      server = Gio.DBusServer.new_sync(address, flags, Gio.dbus_generate_guid(), null, null);
      connect(server, ["new-connection"], (_, connection) => {
        const stop = serve(gnome, connection, description);
        helpers.add(stop);
        connect(connection, ["closed"], () => helpers.delete(stop) && stop());
        return true;
      });
      server.start();
    },
    disable(): void {
      server?.stop();
      server = undefined;
      for (const stop of helpers) stop();
      helpers.clear();
    },
  };
}
