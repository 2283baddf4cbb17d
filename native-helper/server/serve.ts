import { Problem } from "../../src/protocol/errors.ts";
import type { Build } from "../../src/protocol/messages.ts";
import { restAddress } from "../../src/protocol/rest.ts";
import { setSuccessor } from "../../src/shared/succession.ts";
import type { Assembly } from "../assemble.ts";
import { withCall } from "../call.ts";
import { DEFAULTS } from "../gate/config.ts";
import { type Host, serveConnection, type UserService } from "./connection.ts";
import { Lifetime } from "./lifetime.ts";
import { permissionNotices } from "./permission-notices.ts";
import { Rest } from "./rest.ts";
import { claimSocket } from "./socket.ts";

const DISPOSE_MS = 5_000;

/** Serves the home until it is time to leave, then ends the process. Exits at once if another helper serves it. */
export async function serve(home: string, build: () => Assembly, stay: boolean): Promise<void> {
  let host: Host | undefined;
  // Nothing is built before the socket is ours, so a helper that loses the race has touched no file.
  const server = await claimSocket(home, (socket) => host && serveConnection(socket, host));
  if (!server) process.exit(0);
  setSuccessor(home, undefined);
  const assembly = build();
  const {
    gate,
    services: { registry, ids },
  } = assembly.runner;
  const idleMs = (): number => (gate.state().fault ? DEFAULTS : gate.config.read()).idleExitSec * 1000;
  const mustStay = (): boolean =>
    stay ||
    rest.listening ||
    registry.programs.running.length > 0 ||
    gate.prompts.all().length > 0 ||
    registry.drivers.some((driver) => driver.mustStay?.());
  let exiting = false;
  const exit = async (successor?: Build): Promise<void> => {
    if (exiting) return;
    exiting = true;
    gate.prompts.withdraw(() => true);
    await registry.programs.stop();
    await Promise.allSettled(registry.drivers.map((driver) => withCall(DISPOSE_MS, () => driver.dispose())));
    ids.close();
    setSuccessor(home, successor?.id);
    server.close();
    process.exit(0);
  };
  const lifetime = new Lifetime(idleMs, mustStay, exit);
  const stop = (): void => {
    const reason = new Problem("unavailable", "the helper was stopped", { next: "Try again." });
    for (const { running } of assembly.sessions.all()) for (const controller of running) controller.abort(reason);
    lifetime.leave();
  };
  // A change to `listen` is picked up whenever the user's editor or shell connects.
  const restService: UserService = (peer) => {
    void rest.sync();
    peer.serve(restAddress, () => rest.sync());
  };
  host = {
    ...assembly,
    userServices: [...assembly.userServices, restService, permissionNotices(assembly.runner)],
    lifetime,
    stop,
  };
  const rest = new Rest(host);
  void rest.sync();
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"] as const) process.on(signal, stop);
}
