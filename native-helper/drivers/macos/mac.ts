/** The parts of the driver that live as long as it does, and the threads behind them. */
import { Problem } from "../../../src/protocol/errors.ts";
import { quote } from "../../../src/protocol/text.ts";
import type { Call } from "../../call.ts";
import type { App } from "../driver.ts";
import { Apps } from "./apps.ts";
import type { AppService } from "./ax/service.ts";
import { Connection } from "./connection.ts";
import { Grants } from "./grants.ts";
import type { MacHost } from "./host.ts";
import { Events } from "./input/events.ts";
import { System } from "./native/system.ts";
import { Screen } from "./screen.ts";
import type { SystemService } from "./services/service.ts";
import { Thread } from "./thread.ts";
import { Workspace } from "./workspace.ts";

export class Mac {
  readonly host: MacHost;
  readonly system: System;
  readonly workspace: Workspace;
  readonly screen: Screen;
  readonly events: Events;
  readonly apps = new Apps(this);
  readonly grants: Grants;
  readonly #services = new Map<string, Thread<SystemService>>();
  readonly #connections = new Map<number, Connection>();
  readonly #closing = new Set<Promise<void>>();
  #started = 0;

  constructor(home: string, host: MacHost) {
    this.host = host;
    this.system = new System(host.standIn);
    this.workspace = new Workspace(this.system);
    this.screen = new Screen(this.system, this.workspace);
    this.events = new Events(this.system);
    this.grants = new Grants(this, home);
  }

  /** One thread for each purpose, so that a long recognition or a consent alert holds up nothing else. */
  service(purpose: "identity" | "guarded identity" | "vision" | "pasteboard"): Thread<SystemService> {
    const known = this.#services.get(purpose);
    const thread = known?.usable ? known : new Thread<SystemService>(this.system, this.host.standIn);
    this.#services.set(purpose, thread);
    return thread;
  }

  /** Undefined if the app is not running, or its pid has passed to another. */
  async find(app: App, call: Call): Promise<Connection | undefined> {
    const identity = await this.apps.identify(app.pid, call);
    const pid = identity?.app.id === app.id ? app.pid : undefined;
    if (!identity || pid === undefined) {
      this.#sweep();
      return undefined;
    }
    await this.grants.require("Accessibility", call);
    let connection = this.#connections.get(pid);
    if (!connection?.thread.usable || connection.app.id !== app.id) {
      this.#sweep(pid);
      const { traits } = identity.app;
      const setup = {
        pid,
        prefix: String(++this.#started),
        terminal: traits.includes("terminal"),
        browser: traits.includes("browser"),
      };
      connection = new Connection(identity, pid, new Thread<AppService>(this.system, this.host.standIn, setup));
      this.#connections.set(pid, connection);
    }
    connection.touch();
    return connection;
  }

  async connect(app: App, call: Call): Promise<Connection> {
    const connection = await this.find(app, call);
    if (!connection) throw new Problem("no-app", `${quote(app.name)} is not running`, { next: "Open it first." });
    return connection;
  }

  async close(): Promise<void> {
    const holders = [...this.#connections.values(), ...this.#services.values()];
    await Promise.all([...holders.map((holder) => holder.close()), ...this.#closing]);
    this.workspace.close();
  }

  /** Ends the threads of apps that have quit, and the one for `replaced`. */
  #sweep(replaced?: number): void {
    for (const [pid, connection] of this.#connections) {
      if (pid !== replaced && this.workspace.withPid(pid)) continue;
      this.#connections.delete(pid);
      const closing: Promise<void> = connection.close().finally(() => this.#closing.delete(closing));
      this.#closing.add(closing);
    }
  }
}
