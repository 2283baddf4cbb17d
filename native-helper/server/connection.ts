import type { Socket } from "node:net";
import * as z from "zod";
import { LIMITS } from "../../src/protocol/limits.ts";
import { callVerb, hello, type Identity, ping, shutDown } from "../../src/protocol/messages.ts";
import { clip } from "../../src/protocol/text.ts";
import { BUILD } from "../../src/shared/build.ts";
import { desktopVariables, namesDesktop } from "../../src/shared/desktop-variables.ts";
import { Peer } from "../../src/shared/peer.ts";
import type { Runner } from "../engine/runner.ts";
import { endEmulations } from "../engine/verbs/window-page.ts";
import type { Sessions } from "../session.ts";
import type { Lifetime } from "./lifetime.ts";

const greeting = z.object({
  client: z.string().transform((name) => clip(name.trim(), 80) || "An agent"),
  session: z.string().min(1).max(200),
  role: z.enum(["agent", "shell", "user"]),
  started: z.number().optional(),
  build: z.object({ version: z.string(), id: z.string() }),
  desktop: z.record(z.string(), z.string()).default({}),
});
const request = z.object({ verb: z.string(), args: z.record(z.string(), z.unknown()) });

/** Offers further methods on a connection of the user's own: an editor's or the CLI's, never an agent's. */
export type UserService = (peer: Peer, identity: Identity) => void;

export interface Host {
  runner: Runner;
  sessions: Sessions;
  lifetime: Lifetime;
  userServices: UserService[];
  /** Ends the helper now, cutting short the calls under way. */
  stop(): void;
}

function endSession(id: string, { runner, sessions }: Host): void {
  const {
    gate,
    services: { registry },
  } = runner;
  const used = sessions.all().some((session) => session.id === id);
  gate.prompts.withdraw((session) => session.id === id);
  sessions.end(id);
  void endEmulations(id);
  void registry.programs.stop(({ session }) => session.id === id);
  gate.emit("change");
  if (!used || sessions.all().some(({ role }) => role === "agent")) return;
  for (const driver of registry.drivers) driver.unused?.().catch((error: unknown) => console.error(error));
}

export function serveConnection(socket: Socket, host: Host): void {
  const { runner, sessions, lifetime } = host;
  const peer = new Peer(socket, LIMITS.messageBytes);
  peer.serve(ping, () => null);
  peer.serve(hello, (params) => {
    const { build, desktop, ...identity } = greeting.parse(params);
    // A helper that was started outside any desktop, as over SSH, takes that of the first client which has one.
    if (!namesDesktop(process.env) && (desktop.DISPLAY || desktop.WAYLAND_DISPLAY))
      Object.assign(process.env, desktopVariables(desktop));
    const part = lifetime.join(build, identity.role === "user", () => peer.dismiss());
    void peer.closed.then(() => {
      part();
      if (identity.role === "agent") endSession(identity.session, host);
    });
    peer.serve(callVerb, (call, exchange) => {
      const { verb, args } = request.parse(call);
      return lifetime.leaving ? null : lifetime.during(() => runner.run(sessions.of(identity), verb, args, exchange));
    });
    if (identity.role !== "agent") {
      peer.serve(shutDown, () => {
        host.stop();
        return null;
      });
      for (const service of host.userServices) service(peer, identity);
    }
    return { build: BUILD, pid: process.pid, leaving: lifetime.leaving };
  });
}
