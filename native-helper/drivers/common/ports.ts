/** Ports on this computer. */

import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";

const LOOPBACK = /^(?:localhost|.+\.localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1?\])$/i;

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** The port of a web address on this computer, and undefined for any other. */
export function localPortOf(url: string | undefined): number | undefined {
  if (url === undefined || !URL.canParse(url)) return undefined;
  const { protocol, hostname, port } = new URL(url);
  if (!/^https?:$/.test(protocol) || !LOOPBACK.test(hostname)) return undefined;
  return Number(port || (protocol === "https:" ? 443 : 80));
}

/** A server for `localhost` may listen on either loopback address. Nothing is sent to it. */
export async function isListening(port: number): Promise<boolean> {
  const attempts = ["127.0.0.1", "::1"].map((host) => {
    const socket = connect(port, host);
    return once(socket, "connect").finally(() => socket.destroy());
  });
  return (await Promise.allSettled(attempts)).some(({ status }) => status === "fulfilled");
}
