/** The device's side of the adb protocol, as in adb's protocol.txt and shell_protocol.h. Commands go to a real shell. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { type AddressInfo, createServer, type Socket } from "node:net";

const VERSION = 0x01000001;
const MAX_PAYLOAD = 256 * 1024;
/** Android's own shell, where this machine has it. */
const SHELL = existsSync("/bin/mksh") ? "/bin/mksh" : "/bin/sh";

export interface AdbdOptions {
  model: string;
  /** The shell's whole PATH, and its working folder. */
  folder: string;
  unauthorized?: boolean;
}

function serve(socket: Socket, options: AdbdOptions, complaints: string[]) {
  const send = (command: string, arg0: number, arg1: number, data: Buffer = Buffer.alloc(0)) => {
    const header = Buffer.alloc(24);
    const id = Buffer.from(command).readUInt32LE();
    const sum = data.reduce((total, byte) => total + byte, 0);
    for (const [i, word] of [id, arg0, arg1, data.length, sum, ~id].entries()) header.writeUInt32LE(word >>> 0, i * 4);
    socket.write(Buffer.concat([header, data]));
  };
  const streams = new Map<number, { input(data: Buffer): void; next(): void; end(): void }>();

  const open = (id: number, service: string) => {
    const [, kind, line] = /^(shell,v2[^:]*|exec):(.*)$/s.exec(service) ?? [];
    if (!kind) return send("CLSE", 0, id);
    const framed = kind !== "exec";
    const child = spawn(SHELL, ["-c", line], { env: { PATH: options.folder }, cwd: options.folder });
    // Each write waits for the host's OKAY. Undefined stands for the end.
    const queue: (Buffer | undefined)[] = [];
    let waiting = false;
    let unread = Buffer.alloc(0);
    const flush = () => {
      if (waiting || queue.length === 0) return;
      const data = queue.shift();
      waiting = true;
      if (data) send("WRTE", id, id, data);
      else if (streams.delete(id)) send("CLSE", id, id);
    };
    const emit = (channel: number, data: Buffer) => {
      const header = Buffer.of(channel, 0, 0, 0, 0);
      header.writeUInt32LE(data.length, 1);
      queue.push(framed ? Buffer.concat([header, data]) : data);
      flush();
    };
    child.stdin.on("error", () => {});
    child.stdout.on("data", (data) => emit(1, data));
    child.stderr.on("data", (data) => {
      complaints.push(String(data));
      emit(2, data);
    });
    child.on("close", (code) => {
      if (framed) emit(3, Buffer.of(code ?? 137));
      queue.push(undefined);
      flush();
    });
    streams.set(id, {
      input(data) {
        if (!framed) return void child.stdin.write(data);
        // A packet is its kind, its length and its data. Kind 0 is standard input, and 4 closes that.
        unread = Buffer.concat([unread, data]);
        while (unread.length >= 5 && unread.length >= 5 + unread.readUInt32LE(1)) {
          const end = 5 + unread.readUInt32LE(1);
          if (unread[0] === 0) child.stdin.write(unread.subarray(5, end));
          if (unread[0] === 4) child.stdin.end();
          unread = unread.subarray(end);
        }
      },
      next() {
        waiting = false;
        flush();
      },
      end: () => child.kill(),
    });
    send("OKAY", id, id);
  };

  let buffer = Buffer.alloc(0);
  socket.setNoDelay().on("error", () => {});
  socket.on("close", () => {
    for (const stream of streams.values()) stream.end();
  });
  socket.on("data", (chunk) => {
    buffer = Buffer.concat([buffer, chunk]);
    while (buffer.length >= 24 && buffer.length >= 24 + buffer.readUInt32LE(12)) {
      const [command, id] = [buffer.toString("latin1", 0, 4), buffer.readUInt32LE(4)];
      const data = buffer.subarray(24, 24 + buffer.readUInt32LE(12));
      buffer = buffer.subarray(24 + data.length);
      // AUTH 2 is a signature, which is turned down. AUTH 3 is the key that a person would now be asked about.
      if (options.unauthorized) {
        if (command === "CNXN" || id === 2) send("AUTH", 1, 0, Buffer.alloc(20, 7));
      } else if (command === "CNXN") {
        const banner = `device::ro.product.name=standin;ro.product.model=${options.model};ro.product.device=standin;features=shell_v2,cmd`;
        send("CNXN", VERSION, MAX_PAYLOAD, Buffer.from(banner));
      } else if (command === "OPEN") open(id, data.toString().replace(/\0$/, ""));
      else if (command === "OKAY") streams.get(id)?.next();
      else if (command === "WRTE") {
        streams.get(id)?.input(data);
        send("OKAY", id, id);
      } else if (command === "CLSE") {
        streams.get(id)?.end();
        streams.delete(id);
      }
    }
  });
}

export async function startAdbd(options: AdbdOptions) {
  const sockets = new Set<Socket>();
  /** What the shell wrote to standard error, such as a command that it did not find. */
  const complaints: string[] = [];
  let plugged = true;
  const server = createServer((socket) => {
    sockets.add(socket);
    if (plugged) serve(socket, options, complaints);
    else socket.destroy();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const unplug = () => {
    plugged = false;
    for (const socket of sockets) socket.destroy();
  };
  const close = () => {
    unplug();
    server.close();
  };
  return { port: (server.address() as AddressInfo).port, complaints, unplug, close };
}
