/** KWin writes a picture into a pipe that comes with the request. Node can neither make a pipe nor send one. */
import { createConnection, type Socket } from "node:net";
import type * as Koffi from "koffi";
import { requireNative } from "../../../../native.ts";

const O_CLOEXEC = 0x80000;
const [SOL_SOCKET, SCM_RIGHTS, MSG_NOSIGNAL] = [1, 1, 0x4000];
/** The size of `struct cmsghdr` on a 64-bit Linux. */
const CONTROL_HEADER = 16;

interface Libc {
  pipe2(ends: Int32Array, flags: number): number;
  sendmsg(socket: number, message: object, flags: number): number;
}

let loaded: Libc | undefined;

function libc(): Libc {
  if (loaded) return loaded;
  const koffi: typeof Koffi = requireNative("koffi");
  const library = koffi.load("libc.so.6");
  const iovec = koffi.struct({ base: "void *", length: "size_t" });
  const msghdr = koffi.struct({
    name: "void *",
    nameLength: "uint32_t",
    parts: koffi.pointer(iovec),
    partCount: "size_t",
    control: "void *",
    controlLength: "size_t",
    flags: "int",
  });
  loaded = {
    pipe2: library.func("pipe2", "int", ["void *", "int"]),
    sendmsg: library.func("sendmsg", "long", ["int", koffi.pointer(msghdr), "int"]),
  };
  return loaded;
}

export function createPipe(): [read: number, write: number] {
  const ends = new Int32Array(2);
  if (libc().pipe2(ends, O_CLOEXEC) !== 0) throw new Error("no pipe could be made");
  return [ends[0] as number, ends[1] as number];
}

/** A socket with the method through which dbus-native sends a message that has descriptors. */
export function connectWithDescriptors(path: string): Socket {
  const socket = createConnection(path);
  const writeWithFds = (bytes: Buffer, descriptors: number[]): boolean => {
    const length = CONTROL_HEADER + 4 * descriptors.length;
    const control = Buffer.alloc(Math.ceil(length / 8) * 8);
    control.writeBigUInt64LE(BigInt(length));
    for (const [at, value] of [SOL_SOCKET, SCM_RIGHTS, ...descriptors].entries())
      control.writeInt32LE(value, 8 + 4 * at);
    const parts = { base: bytes, length: bytes.length };
    const message = {
      name: null,
      nameLength: 0,
      parts,
      partCount: 1,
      control,
      controlLength: control.length,
      flags: 0,
    };
    const { fd } = (socket as unknown as { _handle: { fd: number } })._handle;
    // It must not cut into a message that Node is still writing.
    const sent = socket.writableLength === 0 ? libc().sendmsg(fd, message, MSG_NOSIGNAL) : -1;
    if (sent < 0) throw new Error("the session bus is busy");
    return sent === bytes.length || socket.write(bytes.subarray(sent));
  };
  return Object.assign(socket, { writeWithFds });
}
