/** Method calls as bytes. A read makes thousands that differ only in their path, so the rest is encoded once. */
import marshallBody from "dbus-native/lib/marshall.js";
import { marshall } from "dbus-native/lib/message.js";

const METHOD_CALL = 1;
/** Where a message's header has these numbers, and where its fields begin. */
const [BODY_LENGTH, SERIAL, FIELDS_LENGTH, FIELDS] = [4, 8, 12, 16];
/** The code of the path field and the signature of its value, `o`. */
const PATH_FIELD = 0x006f0101;
const REMEMBERED = 500;
const NO_BODY = Buffer.alloc(0);

/** An object on a bus. */
export interface Address {
  name: string;
  path: string;
}

export interface MethodCall {
  head: Buffer;
  path: string;
  body: Buffer;
}

const heads = new Map<string, Buffer>();

export function methodCall(
  { name, path }: Address,
  iface: string,
  member: string,
  signature?: string,
  body?: unknown[],
): MethodCall {
  const key = `${name} ${iface} ${member} ${signature}`;
  let head = heads.get(key);
  if (!head) {
    if (heads.size >= REMEMBERED) heads.clear();
    head = marshall({ type: METHOD_CALL, serial: 1, destination: name, interface: iface, member, signature });
    heads.set(key, head);
  }
  return { head, path, body: signature && body ? marshallBody(signature, body) : NO_BODY };
}

/** A path is ASCII. Its field has eight bytes before it and a zero after it, and is padded to a multiple of eight. */
function bodyStart({ head, path }: MethodCall): number {
  return head.length + ((path.length + 16) & ~7);
}

/** The calls one after another, numbered from `serial`. */
export function encode(calls: MethodCall[], serial: number): Buffer {
  const bytes = Buffer.alloc(calls.reduce((sum, call) => sum + bodyStart(call) + call.body.length, 0));
  let at = 0;
  for (const [index, call] of calls.entries()) {
    const { head, path, body } = call;
    const field = at + head.length;
    bytes.set(head, at);
    bytes.writeUInt32LE(body.length, at + BODY_LENGTH);
    bytes.writeUInt32LE(serial + index, at + SERIAL);
    bytes.writeUInt32LE(head.length - FIELDS + 9 + path.length, at + FIELDS_LENGTH);
    bytes.writeUInt32LE(PATH_FIELD, field);
    bytes.writeUInt32LE(path.length, field + 4);
    bytes.write(path, field + 8, "latin1");
    bytes.set(body, at + bodyStart(call));
    at += bodyStart(call) + body.length;
  }
  return bytes;
}
