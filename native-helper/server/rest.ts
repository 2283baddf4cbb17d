import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { messageOf } from "../../src/protocol/errors.ts";
import { DEFAULT_PORT } from "../../src/protocol/rest.ts";
import { newToken, readToken, tokenPath } from "../../src/shared/token.ts";
import type { Host } from "./connection.ts";
import { handleRest } from "./rest-routes.ts";

type Listening = { url?: string; fault?: string };

function addressOf(listen: string): { host: string; port: number } {
  const [, host = "127.0.0.1", port = DEFAULT_PORT] =
    /^(?:http:\/\/)?(localhost|127(?:\.\d{1,3}){3}|\[::1\])?(?:(?:^|:)(\d{1,5}))?\/?$/i.exec(listen) ?? [undefined, ""];
  if (!host) throw new Error(`listen must be a loopback address, such as 127.0.0.1:${DEFAULT_PORT}`);
  return { host: host.toLowerCase() === "localhost" ? "127.0.0.1" : host, port: Number(port) };
}

/** The REST API, which listens for as long as `listen` is set in the configuration. */
export class Rest {
  readonly #host: Host;
  #server: Server | undefined;
  #listen: string | undefined;
  #state: Promise<Listening> = Promise.resolve({});

  constructor(host: Host) {
    this.#host = host;
  }

  get listening(): boolean {
    return this.#server?.listening === true;
  }

  /** Brings the server in line with the configuration as it is now. */
  sync(): Promise<Listening> {
    this.#state = this.#state.then((state) => {
      const listen = this.#configured();
      return listen === this.#listen && !state.fault ? state : this.#restart(listen);
    });
    return this.#state;
  }

  #configured(): string | undefined {
    try {
      const { listen } = this.#host.runner.gate.config.read();
      return listen === 0 || listen ? String(listen) : undefined;
    } catch {
      return undefined;
    }
  }

  async #restart(listen: string | undefined): Promise<Listening> {
    this.#server?.close();
    this.#listen = listen;
    if (listen === undefined) return {};
    try {
      const { home } = this.#host.runner.services;
      const { host, port } = addressOf(listen);
      if (!readToken(tokenPath(home))) newToken(home);
      const { createServer } = await import("node:http");
      this.#server = createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
        if (this.#configured() === listen) return void handleRest(request, response, this.#host);
        request.socket.destroy();
        void this.sync();
      }).listen(port, host.replace(/[[\]]/g, ""));
      await once(this.#server, "listening");
      return { url: `http://${host}:${(this.#server.address() as AddressInfo).port}` };
    } catch (error) {
      return { fault: messageOf(error) };
    }
  }
}
