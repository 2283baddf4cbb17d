/** The connection to Deskhand's GNOME Shell extension. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { messageOf, Problem } from "../../../../src/protocol/errors.ts";
import type { Point } from "../../../../src/protocol/node.ts";
import { Bus } from "../atspi/bus.ts";
import { INTERFACE, type Methods, PATH, REVISION, type ShellState, SOCKET } from "./messages.ts";

const ADDRESS = { name: INTERFACE, path: PATH };

function unavailable(why: string): Problem {
  return new Problem("unavailable", `Deskhand's GNOME Shell extension ${why}`);
}

export class Shell {
  readonly changeListeners = new Set<() => void>();
  onPaint: (id: number) => void = () => {};
  onPress: (point: Point | undefined) => void = () => {};
  name = "";
  readonly #bus: Bus;
  #state: Promise<ShellState> | undefined;

  private constructor(path: string) {
    this.#bus = new Bus(`unix:path=${path}`);
    this.#bus.onSignal = ({ member, body }) => {
      if (member === "Painted") return this.onPaint(JSON.parse(body?.[0] as string));
      if (member === "Pressed") return this.onPress(JSON.parse(body?.[0] as string) ?? undefined);
      this.#state = undefined;
      // The next change is signalled only once the state has been asked for.
      if (this.changeListeners.size > 0) this.state().catch(() => {});
      for (const listener of this.changeListeners) listener();
    };
  }

  static async connect(): Promise<Shell> {
    const path = join(process.env.XDG_RUNTIME_DIR ?? "/", SOCKET);
    if (!existsSync(path)) throw unavailable("is not running");
    const shell = new Shell(path);
    const hello = await shell.ask("hello").catch(() => undefined);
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

  /** Asked once between two changes. */
  state(): Promise<ShellState> {
    this.#state ??= this.ask("state");
    return this.#state;
  }

  async ask<Name extends keyof Methods>(
    name: Name,
    ...args: Parameters<Methods[Name]>
  ): Promise<ReturnType<Methods[Name]>> {
    return (await this.askWithBytes(name, ...args))[0];
  }

  async askWithBytes<Name extends keyof Methods>(
    name: Name,
    ...args: Parameters<Methods[Name]>
  ): Promise<[ReturnType<Methods[Name]>, Buffer]> {
    const [json, bytes] = await this.#bus
      .call<[string, Buffer]>(ADDRESS, INTERFACE, "Call", "ss", [name, JSON.stringify(args)])
      .catch((error: unknown) => {
        throw unavailable(`failed: ${messageOf(error)}`);
      });
    return [JSON.parse(json), bytes];
  }

  close(): void {
    this.#bus.close();
  }
}
