import type { Socket } from "node:net";
import { Problem } from "../protocol/errors.ts";
import { hello, type Identity } from "../protocol/messages.ts";
import { BUILD } from "../shared/build.ts";
import { desktopVariables } from "../shared/desktop-variables.ts";
import { dial } from "../shared/dial.ts";
import { logPath, prepareHome, socketPath } from "../shared/home.ts";
import { ConnectionLost, Peer } from "../shared/peer.ts";
import { unlessFrozen } from "./watchdog.ts";

const START_MS = 20_000;
/** A helper that was leaving may have made ours exit, so ours is started again after this long. */
const RELAUNCH_MS = 2_000;

async function greet(socket: Socket, home: string, identity: Identity): Promise<Peer | undefined> {
  const peer = new Peer(socket);
  try {
    const greeting = { ...identity, build: BUILD, desktop: desktopVariables(process.env) };
    const { leaving } = await unlessFrozen(peer, home, peer.request(hello, greeting));
    if (!leaving) return peer;
    await unlessFrozen(peer, home, peer.closed);
  } catch (error) {
    if (!(error instanceof ConnectionLost)) throw error;
  }
  return undefined;
}

/** Connects to this home's helper if one is running. */
export async function connectIfRunning(home: string, identity: Identity): Promise<Peer | undefined> {
  const socket = await dial(socketPath(prepareHome(home)));
  return socket && greet(socket, home, identity);
}

/** Connects to this home's helper, starting it from the build in `dist` if need be. */
export async function connect(home: string, dist: string, identity: Identity): Promise<Peer> {
  const running = await connectIfRunning(home, identity);
  if (running) return running;
  const { launchHelper } = await import("./launch.ts");
  let failure: unknown;
  let launched = 0;
  for (const deadline = Date.now() + START_MS; Date.now() < deadline && !failure; ) {
    if (Date.now() - launched > RELAUNCH_MS) {
      launched = Date.now();
      launchHelper(prepareHome(home), dist).catch((error: unknown) => {
        failure = error;
      });
    }
    await new Promise((resolve) => setTimeout(resolve, 10));
    const socket = await dial(socketPath(prepareHome(home)));
    const peer = socket && (await greet(socket, home, identity));
    if (peer) return peer;
    // That helper has left. Waiting would let a busy client of its build start it again every time.
    if (socket) launched = 0;
  }
  // A helper that macOS started is no child of ours, so only its log tells of a crash.
  const next = `Try again, or see ${logPath(home, "helper.log")}.`;
  throw failure ?? new Problem("unavailable", "the helper did not start in time", { next });
}
