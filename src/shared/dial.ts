import { createConnection, type Socket } from "node:net";

/** Resolves to undefined if nothing listens there. */
export function dial(path: string): Promise<Socket | undefined> {
  return new Promise((resolve) => {
    const socket = createConnection(path, () => resolve(socket));
    socket.once("error", () => resolve(undefined));
  });
}
