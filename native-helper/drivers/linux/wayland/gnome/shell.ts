/** GNOME Shell, through the connection to Deskhand's extension. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { messageOf, Problem } from "../../../../../src/protocol/errors.ts";
import type { Point } from "../../../../../src/protocol/node.ts";
import type { Call } from "../../../../call.ts";
import { Bus } from "../../atspi/bus.ts";
import { OwnPresses } from "../../own-presses.ts";
import type { Press } from "../../window-system.ts";
import { Compositor, type Picture, type Switch } from "../compositor.ts";
import type { SeatState } from "../messages.ts";
import type { Portal } from "../portal.ts";
import { INTERFACE, type Methods, PATH, REVISION, SOCKET } from "./messages.ts";

const ADDRESS = { name: INTERFACE, path: PATH };
const MUTTER = { name: "org.gnome.Mutter.IdleMonitor", path: "/org/gnome/Mutter/IdleMonitor/Core" };

function unavailable(why: string): Problem {
  return new Problem("unavailable", `Deskhand's GNOME Shell extension ${why}`);
}

export class Shell extends Compositor {
  readonly deafWhileSending = false;
  readonly #bus: Bus;
  readonly #portal: Portal;
  readonly #own = new OwnPresses();
  /** Each with the process that it records. */
  readonly #recorders = new Map<(press: Press) => void, number>();

  private constructor(path: string, portal: Portal) {
    super();
    this.#portal = portal;
    this.#bus = new Bus(`unix:path=${path}`);
    this.#bus.onSignal = ({ member, body }) => {
      const value = JSON.parse(body?.[0] as string);
      if (member === "Painted") this.onPaint(value);
      else if (member === "Changed") this.changed();
      else if (member === "Recorded") for (const listener of this.#recorders.keys()) listener(value);
      else if (!this.#own.strike(value ? "PointerButton" : "KeyboardKeycode")) this.onPress(value ?? undefined);
    };
  }

  static async connect(portal: Portal): Promise<Shell> {
    const path = join(process.env.XDG_RUNTIME_DIR ?? "/", SOCKET);
    if (!existsSync(path)) throw unavailable("is not running");
    const shell = new Shell(path, portal);
    const hello = await shell.send<ReturnType<Methods["hello"]>>("hello").catch(() => undefined);
    if (hello?.revision !== REVISION) {
      shell.close();
      throw unavailable(hello ? "is from another version of Deskhand" : "is not running");
    }
    shell.name = hello.name;
    return shell;
  }

  get open(): boolean {
    return this.#bus.open;
  }

  close(): void {
    this.#bus.close();
  }

  seat(): Promise<SeatState> {
    return this.send("seat");
  }

  pointer(): Promise<SeatState> {
    return this.seat();
  }

  tellPresses(on: boolean): Promise<void> {
    return this.send("tellPresses", on);
  }

  override async record(pid: number | undefined, listener: (press: Press) => void): Promise<() => void> {
    const tell = (): Promise<void> => this.send("record", [...this.#recorders.values()]);
    this.#recorders.set(listener, pid ?? 0);
    await tell();
    return () => {
      this.#recorders.delete(listener);
      tell().catch(() => {});
    };
  }

  movePointer(point: Point): Promise<boolean> {
    return this.send("movePointer", point);
  }

  press(kind: Switch, code: number, down: boolean): Promise<void> {
    if (down) this.#own.note(kind);
    return this.#portal.notify(kind, "iu", code, Number(down));
  }

  turnWheel(axis: number, notches: number): Promise<void> {
    return this.#portal.notify("PointerAxisDiscrete", "ui", axis, notches);
  }

  commitText(text: string): Promise<boolean> {
    return this.send("commitText", text);
  }

  flush(): Promise<void> {
    return this.#portal.flush((bus) => bus.call(MUTTER, MUTTER.name, "GetIdletime"));
  }

  async capture(id: number, known: Picture | undefined): Promise<Picture | undefined> {
    const [taken, bytes] = await this.#call<ReturnType<Methods["capture"]>>("capture", [id, known?.version ?? 0]);
    if (!taken) return undefined;
    const { version, area, rows } = taken;
    if (!rows) return known;
    const { width, height, stride, from } = rows;
    const line = 3 * width;
    const data = Buffer.alloc(line * height);
    known?.pixels.data.copy(data);
    for (let row = 0; row * stride < bytes.length; row++)
      bytes.copy(data, (from + row) * line, row * stride, row * stride + line);
    return { version, area, pixels: { format: "rgb", data, width, height } };
  }

  readClipboard(): Promise<ReturnType<Methods["readClipboard"]>> {
    return this.send("readClipboard");
  }

  writeClipboard(text: string, call: Call): Promise<void> {
    call.markSent();
    return this.send("writeClipboard", text);
  }

  protected async send<T>(method: keyof Methods, ...args: unknown[]): Promise<T> {
    return (await this.#call<T>(method, args))[0];
  }

  async #call<T>(method: keyof Methods, args: unknown[]): Promise<[T, Buffer]> {
    const [json, bytes] = await this.#bus
      .call<[string, Buffer]>(ADDRESS, INTERFACE, "Call", "ss", [method, JSON.stringify(args)])
      .catch((error: unknown) => {
        throw unavailable(`failed: ${messageOf(error)}`);
      });
    return [JSON.parse(json), bytes];
  }
}
